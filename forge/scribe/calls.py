"""Call the agent of a role with a prompt from a template. A team overrides a prompt in `.forge/prompts`."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from forge.agents import Agent, AgentAnswer, AgentTask, AgentUsage, Limits, ask
from forge.agents.prompt_text import quoted
from forge.index.project import Project
from forge.model.node import DECISION
from forge.model.turn_data import CallData
from forge.queries.ask.context import context
from forge.queries.why.questions import nodes_about
from forge.reports.rendering import render_from
from forge.search.query import subject_terms
from forge.search.terms import pairs, tokens
from forge.store.repo import Repo
from forge.text.display import one_line
from forge.text.redaction import redact

T = TypeVar("T")
SCRIBE = "scribe"
_SUBJECT_WORDS = 40
_CONTEXT_TOKENS = 3000
_NODES = 5
_LIMITS = Limits(seconds=900, tokens=200_000)


def scribe_prompt(project: Project, name: str, **values: Any) -> str:
    values |= {"quoted": quoted, "one_line": one_line}
    return redact(render_from(project, "prompts", "forge.scribe", f"{name}.md.j2", values, escaping=False))


def call(agent: Agent, prompt: str, read: Callable[[str], T], session: str = "") -> AgentAnswer[T]:
    """A command runs in an empty repository, so that orders hidden in the material cannot reach the team's files."""
    with tempfile.TemporaryDirectory(prefix="forge-scribe-", ignore_cleanup_errors=True) as folder:
        return ask(agent, AgentTask(prompt, Repo.create(Path(folder)).root, session, _LIMITS), read)


def in_budget(items: Iterable[T], size_of: Callable[[T], int], budget: int, most: int = 0) -> Iterator[list[T]]:
    """Group the items for one call each. An item that is over the budget is alone in its group."""
    group: list[T] = []
    size = 0
    for item in items:
        if group and (len(group) == most or size + size_of(item) > budget):
            yield group
            group, size = [], 0
        group.append(item)
        size += size_of(item)
    if group:
        yield group


@dataclass
class Spending:
    """The usage of several calls together."""

    input: int = 0
    output: int = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def add(self, usage: AgentUsage) -> None:
        self.input += usage.input_tokens
        self.output += usage.output_tokens
        self.seconds += usage.seconds

    def turn_data(self, agent: Agent) -> CallData:
        return CallData(
            role=agent.role,
            model=agent.model,
            flavor=agent.flavor,
            seconds=round(self.seconds, 3),
            **AgentUsage(self.input, self.output).turn_data(),
        )


class RecordExtract(NamedTuple):
    decisions: str  # as `forge context` prints them
    nodes: dict[str, str]  # the text of each design node, story or risk, by path
    paths: list[str]


def record_for(project: Project, subject: str) -> RecordExtract:
    """The part of the record that best matches the most frequent words of `subject`."""
    counts = Counter(part for token, is_run in tokens(subject) for part in (pairs(token) if is_run else [token]))
    query = " ".join([word for word, _ in counts.most_common() if subject_terms(word)][:_SUBJECT_WORDS])
    if not query or not project.nodes.paths():
        return RecordExtract("", {}, [])
    others = {node.path for node in project.nodes.all() if node.type != DECISION}
    found = context(project, (), query, _CONTEXT_TOKENS, leave_out=others)
    paths = [path for path in dict.fromkeys(nodes_about(project, query, 3 * _NODES)) if path in others][:_NODES]
    return RecordExtract(found.text, {path: project.readable_text(path).text for path in paths}, [*found.nodes, *paths])


def name_of(agent: Agent) -> str:
    return agent.model or agent.flavor
