"""The description of a run's pull request."""

import re
import shlex
from collections.abc import Iterator

from forge.formats.markdown.agent_text import prose
from forge.formats.markdown.document import Document
from forge.index.project import Project
from forge.model.node import DECISION
from forge.model.session import Turn
from forge.model.turn_data import TurnKind
from forge.queries.session_lookup import named_session
from forge.relay.feedback.departures import code_paths, departures
from forge.relay.run_state import Run
from forge.reports.rendering import Markdown, render_from
from forge.reports.session_facts import node_facts, session_nodes
from forge.text.display import one_line, visible
from forge.text.escaping import fence_for, unescape
from forge.text.file import split_lines
from forge.text.names import is_chinese
from forge.text.quotes import bare
from forge.text.redaction import redact

_OUTPUT_LINES = 15
_PRIORITIES = ("high", "medium", "low")
_CRITERIA_HEADINGS = ("Acceptance criteria", "验收标准")


def pull_request_body(project: Project, run: Run) -> str:
    session = named_session(project, run.session.id).session
    nodes = [node_facts(project, session, node, turn, "README.md") for node, turn in session_nodes(project, session)]
    stories = [node for node in nodes if node.type == "UserStory"]
    steps = run.turns(TurnKind.STEP)
    latest = {turn.data.get("step"): turn for turn in steps}
    values = {
        "chinese": is_chinese(run.requirement),
        "requirement": run.requirement,
        "departures": [
            {**departure, "title": node.title if (node := project.nodes.get(departure["decision"] or "")) else None}
            for departure in departures(project, run)
        ],
        "changes": [
            {"summary": turn.text, "files": [write.path for write in turn.writes]}
            for number, turn in enumerate(run.turns(TurnKind.CODE))
            if turn.writes or not number
        ],
        "criteria": list(_criteria(project, run)),
        "stories": sorted(stories, key=lambda node: [*_PRIORITIES, node.priority].index(node.priority)),
        "decisions": [
            node for node in nodes if node.type == DECISION and node.status not in ("rejected", "superseded")
        ],
        "risks": [node for node in nodes if node.type == "Risk"],
        "gates": [_gate(turn, steps) for turn in latest.values() if turn.data.get("step_kind") == "gate"],
        "reviews": [turn.text for turn in latest.values() if turn.data.get("step_kind") == "review"],
        "approvals": [
            *{
                (t.actor, t.at[:10], t.text): t
                for t in run.turns(TurnKind.APPROVAL)
                if t.data.get("verdict") != "rejected" and "gates" not in t.data
            }.values()
        ],
        "warnings": [
            turn.text
            for turn in run.turns(TurnKind.NOTE)
            if (turn.data.get("area") == "security" and not _has_landed_since(turn, run)) or _is_conflict_note(turn)
        ],
        "documents": [artifact for artifact in session.artifacts if artifact.kind in ("prd", "adr")],
        "session": session,
        "code": _code_span,
        "prose": lambda text: Markdown(prose(text)),
    }
    return redact(render_from(project, "templates", "forge.relay", "pull-request.md.j2", values, escaping=True))


def _criteria(project: Project, run: Run) -> Iterator[dict[str, object]]:
    """Each acceptance criterion of the run's stories, with the test that the agent named for it."""
    lists = (turn.data.get("report", {}).get("tests") for turn in reversed(run.code_steps))
    named = {bare(criterion): test for criterion, test in (next(filter(None, lists), None) or {}).items()}
    for story in (path for path in run.nodes if project.folders.type_of(path) == "UserStory"):
        document = Document(project.readable_text(story))
        for section in document.sections_named(*_CRITERIA_HEADINGS):
            for item in re.findall(r"(?m)^(?:[-*+]|\d+\.) +(?:\[.\] )?(.+)", document.text_of(section)):
                test = named.get(bare(item), "")
                yield {"text": unescape(item), "test": test, "exists": _test_exists(project, test)}


def _test_exists(project: Project, test: str) -> bool:
    """`test` is `FILE::NAME`, with any classes between the two."""
    path, *names = (part.strip() for part in re.sub(r"\[.*\]$", "", test).split("::"))
    content = project.repo.blob("HEAD", path) if path in project.files.tracked() else None
    text = (content or b"").decode(errors="replace")
    has_tests = (content is not None and re.search(r"(?i)test|spec|check", path)) or "#[test]" in text
    return bool(has_tests) and all(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names)


def _has_landed_since(note: Turn, run: Run) -> bool:
    """Whether changes that were once discarded are in the pull request after all."""
    paths = set(note.text.rpartition(": ")[2].split(", "))
    return "class:protected-path" in note.data.get("evidence", []) and paths <= set(code_paths(run))


def _is_conflict_note(note: Turn) -> bool:
    return "class:rejected-elsewhere" in note.data.get("evidence", [])


def _gate(turn: Turn, steps: list[Turn]) -> dict[str, object]:
    output = "\n".join(visible(line)[:300] for line in split_lines(turn.text)[2:][-_OUTPUT_LINES:])
    fence = fence_for(output)
    return {
        "command": shlex.join(turn.data.get("command", [])),
        "passed": bool(turn.data.get("ok")),
        "seconds": round(turn.data.get("seconds", 0), 1),
        "failures": sum(t.data.get("step") == turn.data.get("step") and not t.data.get("ok") for t in steps),
        "output": Markdown(f"{fence}text\n{output}\n{fence}" if output else ""),
    }


def _code_span(text: str) -> Markdown:
    line = one_line(text)
    return Markdown(f"{fence_for(line)} {line} {fence_for(line)}" if "`" in line else f"`{line}`")
