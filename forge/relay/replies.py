"""Parse the JSON replies of the PM, the Architect and reviewers."""

import re
from dataclasses import dataclass
from typing import Any

from forge.agents.prompt_text import well_formed
from forge.model.node import RejectedOption, known_type
from forge.scribe.json_replies import ReplyFields, last_object, objects_in
from forge.text.display import one_line
from forge.text.names import fold, is_markdown, is_portable

_PRIORITIES = {"high": "high", "medium": "medium", "low": "low", "高": "high", "中": "medium", "低": "low"}
_VERDICTS = {"pass": "pass", "fail": "fail"}
_DESIGN_TYPES = ("Architecture", "TechStack", "DesignSpec", "Risk")


@dataclass(frozen=True, slots=True)
class Story:
    title: str
    story: str
    acceptance: tuple[str, ...]
    priority: str  # high, medium or low


@dataclass(frozen=True, slots=True)
class Stories:
    stories: tuple[Story, ...]
    questions: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PlannedDecision:
    title: str
    chose: str
    because: str
    over: tuple[RejectedOption, ...]
    supersedes: tuple[str, ...]
    context: str | None = None
    consequences: tuple[str, ...] = ()
    governs: tuple[str, ...] = ()
    card: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class PlannedNode:
    path: str  # from the Ontology's folder: `Architecture/cost-alert.md`
    section: str | None
    text: str
    implements: tuple[str, ...]  # stories, by path or title


@dataclass(frozen=True, slots=True)
class PlannedRisk:
    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Plan:
    decisions: tuple[PlannedDecision, ...]
    nodes: tuple[PlannedNode, ...]
    risks: tuple[PlannedRisk, ...]
    stories: tuple[Story, ...] = ()  # those that a review comment has changed


@dataclass(frozen=True, slots=True)
class ReviewReply:
    verdict: str  # pass or fail
    findings: tuple[str, ...]


def read_stories(reply: str) -> Stories:
    root = last_object(reply, "stories", "questions")
    stories = tuple(map(_story, root.objects("stories")))
    for number, story in enumerate(stories):
        if not story.acceptance:
            root.problems.append(f"stories[{number}].acceptance must list at least one testable criterion")
    root.require_distinct("stories", "title", [story.title for story in stories])
    questions = root.texts("questions")
    if not stories and not questions:
        root.problems.append("give at least one story, or a question if you cannot")
    root.finish()
    return Stories(stories, questions)


def _story(item: ReplyFields) -> Story:
    return Story(item.line("title"), item.text("story"), item.texts("acceptance"), item.choice("priority", _PRIORITIES))


def read_plan(reply: str) -> Plan:
    root = last_object(reply, "decisions", "nodes")
    plan = Plan(
        tuple(map(_decision, root.objects("decisions"))),
        tuple(
            PlannedNode(_node_path(item), item.optional_line("section"), item.text("text"), item.texts("implements"))
            for item in root.objects("nodes")
        ),
        tuple(PlannedRisk(item.line("title"), item.text("text")) for item in root.objects("risks")),
        tuple(map(_story, root.objects("stories"))),
    )
    root.require_distinct("decisions", "title", [decision.title for decision in plan.decisions])
    root.require_distinct(
        "nodes", "path and section", [node.path and f"{node.path} {node.section or ''}" for node in plan.nodes]
    )
    root.require_distinct("risks", "title", [risk.title for risk in plan.risks])
    if not plan.decisions and not plan.nodes:
        root.problems.append("give at least one node or decision")
    root.finish()
    return plan


def read_review(reply: str) -> ReviewReply:
    root = last_object(reply, "verdict")
    verdict = root.choice("verdict", _VERDICTS)
    # A verdict quoted from the work under review must never be mistaken for the reviewer's own.
    given = {
        str(found["verdict"]).strip().lower() for found in objects_in(reply, ("verdict",)) if isinstance(found, dict)
    }
    if given >= _VERDICTS.keys():
        root.problems.append("there are both verdicts; give exactly one JSON object")
    findings = tuple(filter(None, map(_finding, root.items("findings"))))
    root.finish()
    return ReviewReply(verdict, findings)


def _decision(item: "ReplyFields") -> PlannedDecision:
    title, chose, because = item.line("title"), item.line("chose"), item.text("because")
    over = tuple(RejectedOption(other.line("option"), other.optional_line("reason")) for other in item.objects("over"))
    if chose and any(fold(rejected.option) == fold(chose) for rejected in over):
        item.add_problem("over", "must not hold the chosen option")
    more = (
        item.optional_line("context"),
        item.texts("consequences"),
        item.texts("governs"),
        item.optional_object("card"),
    )
    return PlannedDecision(title, chose, because, over, item.texts("supersedes"), *more)


def _node_path(item: "ReplyFields") -> str:
    written = item.line("path")
    folder, *rest = written.replace("\\", "/").split("/")
    while rest[1:] and not known_type(folder) and re.fullmatch(r"\w[\w.-]*", folder):  # the Ontology's own folder
        folder, *rest = rest
    path = "/".join([known_type(folder) or "", *rest])
    is_plain = rest and all(part and not part.startswith(".") for part in rest) and is_portable(path)
    if written and not (is_plain and known_type(folder) in _DESIGN_TYPES):
        folders = ", ".join(f"{name}/" for name in _DESIGN_TYPES)
        item.add_problem("path", f"must be a plain file name in one of {folders}, not “{one_line(written, 80)}”")
    return path if is_markdown(path) or not written else f"{path}.md"


def _finding(value: Any) -> str:
    """Models often return a finding as an object with their own fields. Join those fields into one string."""
    if isinstance(value, dict):
        value = "; ".join(f"{key}: {part}" for key, part in value.items())
    return "" if value is None else well_formed(str(value)).strip()
