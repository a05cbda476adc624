"""Read the Code agent's reply: a summary in words, then an optional JSON report. A reply is never refused."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from forge.agents.interface import BadReply
from forge.index.project import Project
from forge.model.node import DECISION
from forge.model.session import Turn
from forge.model.turn_data import CodeReport, Departure
from forge.queries.node_lookup import decision_named
from forge.scribe.json_replies import objects_in
from forge.text.display import one_line
from forge.text.quotes import is_quoted_from

_KEYS = ("tests", "departures", "replies", "design")
_REPORT = rf"""(?:```\w*\s*)?\{{\s*"(?:{"|".join(_KEYS)})"\s*:"""
_DEPARTING = (
    r"(?i)\b(?:(?:depart|deviat|diverg)\w* from|against|contrary to|despite|did not follow) (?:\S+ ){0,8}"
    r"\W?(?:decision|ADR|design)|(?:偏离|违背|违反|没有?按照?|未按照?|未遵循).{0,20}(?:决[策定]|设计|ADR)"
)
_DENYING = (
    r"(?i)(?:\b(?:no|not|never|nothing|without)|n['’]t)(?: \w+){0,2} (?:depart|deviat|diverg|against)"
    r"|[未没无不]有?(?:偏离|违)"
)
_SUMMARY_LENGTH = 4000


class CodeReply(NamedTuple):
    summary: str
    report: CodeReport
    changes_design: bool  # a comment asks for something that the Architect must decide


def read_code_reply(project: Project, reply: str, comments: Sequence[Turn]) -> CodeReply:
    """`comments` are in the order that the prompt numbered them, from 1."""
    values: dict[str, Any] = {}
    with suppress(BadReply):
        values = next((found for found in [*objects_in(reply, _KEYS)][::-1] if isinstance(found, dict)), {})
    around_report = re.split(_REPORT, reply)[0].strip() or reply.rpartition("}")[2].strip("` \n")
    summary = (around_report if values else reply.strip())[-_SUMMARY_LENGTH:]
    numbered = {str(number): turn.id for number, turn in enumerate(comments, 1)}
    departures = [
        Departure(decision=decision_named(project, name), chose=one_line(chose, 200), because=because)
        for name, chose, because in _rows(values, "departures", "decision", "chose", "because")
        if chose or because
    ]
    report = CodeReport()
    if tests := {criterion: test for criterion, test in _rows(values, "tests", "criterion", "test") if criterion}:
        report["tests"] = tests
    if "departures" in values or (departures := list(_departures_in_words(project, summary))):
        report["departures"] = departures
    if replies := {numbered[n]: text for n, text in _rows(values, "replies", "comment", "text") if n in numbered}:
        report["replies"] = replies
    return CodeReply(summary, report, bool(comments and values.get("design")))


def _rows(values: dict[str, Any], key: str, *fields: str) -> Iterator[list[str]]:
    for item in values[key] if isinstance(values.get(key), list) else ():
        if isinstance(item, dict):
            yield [str(item.get(field) or "").strip()[:_SUMMARY_LENGTH] for field in fields]


def _departures_in_words(project: Project, summary: str) -> Iterator[Departure]:
    """For an agent that admits a departure and gives no report."""
    for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", summary):
        if re.search(_DEPARTING, sentence) and not re.search(_DENYING, sentence):
            named = (node.path for node in project.nodes.all(DECISION) if is_quoted_from(node.title, sentence))
            yield Departure(decision=next(named, None), chose="", because=sentence.strip())
