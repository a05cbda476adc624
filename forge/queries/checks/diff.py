"""For a reviewer: what a branch decides and rewrites, and which decisions govern the code it touches."""

from dataclasses import dataclass

from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.queries.decisions import decisions_governing
from forge.store.branches import fork_point
from forge.store.changes import changed_between, uncommitted
from forge.text.escaping import escape_line
from forge.text.git_host_commands import disable_host_commands

_FILES_SHOWN = 5


@dataclass(frozen=True)
class Governed:
    path: str
    decisions: list[str]


@dataclass(frozen=True)
class Diff:
    decisions: list[str]
    nodes: list[str]
    governed: list[Governed]
    markdown: str


def diff(project: Project, base: str) -> Diff:
    fork = fork_point(project.repo, base)
    past = project.at(fork)
    changed = dict.fromkeys(uncommitted(project.repo)) | changed_between(project.repo, fork, "HEAD")
    decisions: dict[str, list[str]] = {}
    nodes: dict[str, list[str]] = {}
    governed: dict[str, list[Node]] = {}
    for path, former in sorted(changed.items()):
        old, new = past.nodes.get(former or path), project.nodes.get(path)
        if node := new or old:
            lines = [f"- **{escape_line(node.title)}** ({_what_happened(old, new)}): {escape_line(path)}"]
            is_decision = node.type == DECISION
            (decisions if is_decision else nodes)[path] = lines + (_facts(node) if is_decision and not old else [])
        elif not project.is_record(path):
            found = [d for name in filter(None, (path, former)) for d in decisions_governing(project, name)]
            if in_force := [decision for decision in dict.fromkeys(found) if project.nodes.is_in_force(decision)]:
                governed[path] = in_force
    sections = {
        "Decisions": [line for lines in decisions.values() for line in lines],
        "Nodes": [line for lines in nodes.values() for line in lines],
        "Decisions that govern the code touched": _governing_lines(governed, set(decisions)),
    }
    blocks = [f"### {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    nothing = "No decision or node has changed, and no decision governs the code touched."
    markdown = "\n\n".join([f"## The record since {escape_line(base)}", *(blocks or [nothing])]) + "\n"
    listed = [Governed(path, [decision.path for decision in found]) for path, found in governed.items()]
    return Diff(list(decisions), list(nodes), listed, disable_host_commands(markdown))


def _what_happened(old: Node | None, new: Node | None) -> str:
    if new is None or old is None:
        return "removed" if new is None else ", ".join(filter(None, ("new", new.status)))
    events = [f"moved from {escape_line(old.path)}"] if old.path != new.path else []
    if old.status != new.status:
        return ", ".join([*events, f"{old.status or 'no status'} → {new.status or 'no status'}"])
    return ", ".join(events + ["rewritten"] * (old.substance != new.substance)) or "links or fields changed"


def _facts(decision: Node) -> list[str]:
    facts = [(label, text) for label, text in (("Chose", decision.chose), ("Because", decision.because)) if text]
    facts += [("Rejected", ": ".join(filter(None, (r.option, r.reason)))) for r in decision.over]
    return [f"  - {label}: {escape_line(text, 400)}" for label, text in facts]


def _governing_lines(governed: dict[str, list[Node]], described: set[str]) -> list[str]:
    files: dict[Node, list[str]] = {}
    for path, decisions in governed.items():
        for decision in decisions:
            files.setdefault(decision, []).append(path)
    lines = []
    for decision, paths in files.items():
        more = f" and {len(paths) - _FILES_SHOWN} more" if len(paths) > _FILES_SHOWN else ""
        lines.append(f"- **{escape_line(decision.title)}**: {escape_line(decision.path)}")
        lines += [] if decision.path in described else _facts(decision)
        lines.append(f"  - Touched: {escape_line(', '.join(paths[:_FILES_SHOWN]))}{more}")
    return lines
