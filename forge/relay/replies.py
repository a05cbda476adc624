"""Parse the JSON replies of the PM, the Architect and reviewers. Error messages are worded for the agent to act on."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from forge.agents.interface import BadReply
from forge.agents.prompt_text import well_formed
from forge.model.node import RejectedOption, known_type
from forge.text.display import one_line
from forge.text.names import fold, is_markdown, is_portable

_PRIORITIES = {"high": "high", "medium": "medium", "low": "low", "高": "high", "中": "medium", "低": "low"}
_VERDICTS = {"pass": "pass", "fail": "fail"}
_DESIGN_TYPES = ("Architecture", "TechStack", "DesignSpec", "Risk")
_MAX_ITEMS = 100
_MAX_BROKEN_OBJECTS = 2000
_OBJECT_START = re.compile(r"""\{\s*["']""")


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


@dataclass(frozen=True, slots=True)
class ReviewReply:
    verdict: str  # pass or fail
    findings: tuple[str, ...]


def read_stories(reply: str) -> Stories:
    root = _last_object(reply, "stories", "questions")
    stories = tuple(
        Story(item.line("title"), item.text("story"), item.texts("acceptance"), item.choice("priority", _PRIORITIES))
        for item in root.objects("stories")
    )
    for number, story in enumerate(stories):
        if not story.acceptance:
            root.problems.append(f"stories[{number}].acceptance must list at least one testable criterion")
    root.require_distinct("stories", "title", [story.title for story in stories])
    questions = root.texts("questions")
    if not stories and not questions:
        root.problems.append("give at least one story, or a question if you cannot")
    root.finish()
    return Stories(stories, questions)


def read_plan(reply: str) -> Plan:
    root = _last_object(reply, "decisions", "nodes")
    plan = Plan(
        tuple(map(_decision, root.objects("decisions"))),
        tuple(
            PlannedNode(_node_path(item), item.optional_line("section"), item.text("text"), item.texts("implements"))
            for item in root.objects("nodes")
        ),
        tuple(PlannedRisk(item.line("title"), item.text("text")) for item in root.objects("risks")),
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
    root = _last_object(reply, "verdict")
    verdict = root.choice("verdict", _VERDICTS)
    # A verdict quoted from the work under review must never be mistaken for the reviewer's own.
    given = {
        str(found["verdict"]).strip().lower() for found in _objects(reply, ("verdict",)) if isinstance(found, dict)
    }
    if given >= _VERDICTS.keys():
        root.problems.append("there are both verdicts; give exactly one JSON object")
    findings = tuple(filter(None, map(_finding, root.items("findings"))))
    root.finish()
    return ReviewReply(verdict, findings)


def _decision(item: "_Fields") -> PlannedDecision:
    title, chose, because = item.line("title"), item.line("chose"), item.text("because")
    over = tuple(RejectedOption(other.line("option"), other.optional_line("reason")) for other in item.objects("over"))
    if chose and any(fold(rejected.option) == fold(chose) for rejected in over):
        item.add_problem("over", "must not hold the chosen option")
    return PlannedDecision(title, chose, because, over, item.texts("supersedes"))


def _node_path(item: "_Fields") -> str:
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


class _Fields:
    """A JSON object being read. Problems are collected, so that one correction request can list them all."""

    def __init__(self, values: dict[str, Any], prefix: str, problems: list[str]) -> None:
        self._values = values
        self._prefix = prefix
        self.problems = problems

    def add_problem(self, key: str, problem: str) -> None:
        self.problems.append(f"{self._prefix}{key} {problem}")

    def text(self, key: str) -> str:
        value = self._values.get(key)
        text = well_formed(value).strip() if isinstance(value, str) else ""
        if not text:
            self.add_problem(key, "must be a string that is not empty")
        return text

    def line(self, key: str) -> str:
        return one_line(self.text(key))

    def optional_line(self, key: str) -> str | None:
        return None if self._values.get(key) in (None, "") else self.line(key)

    def choice(self, key: str, choices: dict[str, str]) -> str:
        chosen = choices.get(str(self._values.get(key)).strip().lower(), "")
        if not chosen:
            self.add_problem(key, f"must be one of {', '.join(dict.fromkeys(choices.values()))}")
        return chosen

    def items(self, key: str) -> list[Any]:
        value = self._values.get(key)
        if value is not None and (not isinstance(value, list) or len(value) > _MAX_ITEMS):
            self.add_problem(key, f"must be a list of at most {_MAX_ITEMS} items")
            return []
        return value or []

    def texts(self, key: str) -> tuple[str, ...]:
        items = self.items(key)
        if not all(isinstance(item, str) for item in items):
            self.add_problem(key, "must hold only strings")
        return tuple(text for item in items if (text := well_formed(str(item)).strip()))

    def objects(self, key: str) -> list["_Fields"]:
        items = self.items(key)
        if not all(isinstance(item, dict) for item in items):
            self.add_problem(key, "must hold only objects")
            return []
        return [_Fields(item, f"{self._prefix}{key}[{number}].", self.problems) for number, item in enumerate(items)]

    def require_distinct(self, key: str, what: str, names: list[str]) -> None:
        folded = [fold(name) for name in names if name]
        if len(set(folded)) < len(folded):
            self.add_problem(key, f"must each have a {what} of their own")

    def finish(self) -> None:
        if self.problems:
            raise BadReply("In the JSON, " + "; ".join(self.problems[:12]) + ".")


def _last_object(reply: str, *keys: str) -> _Fields:
    """The last object with one of `keys`. Earlier objects may be drafts or an echo of the prompt."""
    found = list(_objects(reply, keys))
    if not found:
        raise BadReply(f'The reply holds no JSON object with the key "{keys[0]}".')
    if isinstance(found[-1], BadReply):
        raise found[-1]
    return _Fields(found[-1], "", [])


def _objects(reply: str, keys: tuple[str, ...]) -> Iterator[dict[str, Any] | BadReply]:
    """Each outermost object that has one of `keys`, or why it cannot be read."""
    if reply.lstrip().startswith("<think>"):
        reply = reply.partition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)  # allow raw line breaks in strings; their meaning is clear
    named = re.compile(rf"""["'](?:{"|".join(keys)})["']\s*:""")
    position = broken = 0
    while start := _OBJECT_START.search(reply, position):
        try:
            value, position = decoder.raw_decode(reply, start.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, start.end())
            if named.search(reply, start.start(), position + 20):
                yield _syntax_error(reply, error)
            if (broken := broken + 1) > _MAX_BROKEN_OBJECTS:
                raise BadReply("The reply holds too much that only looks like JSON.") from None
        except (ValueError, RecursionError):
            raise BadReply("The JSON is nested too deeply, or holds a number that is too long.") from None
        else:
            if any(key in value for key in keys):
                yield value


def _syntax_error(reply: str, error: json.JSONDecodeError) -> BadReply:
    if error.msg.startswith("Unterminated") or not reply[error.pos :].strip("` \n"):
        return BadReply("The JSON is cut off. It must be shorter, with every string and bracket closed.")
    near = one_line(reply[max(error.pos - 40, 0) : error.pos + 20])
    return BadReply(f"The JSON is not valid: {error.msg.removesuffix(' at')} near `{near}`.")
