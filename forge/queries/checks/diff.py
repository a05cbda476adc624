"""For a reviewer: what a branch decides and rewrites, and which decisions govern the code it touches."""

from dataclasses import dataclass, field

from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.queries.guard.changes import guard_changes
from forge.queries.guard.findings import GuardConflict
from forge.queries.why.code_links import links_by_path
from forge.queries.why.results import STATED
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
    inferred: list[Governed] = field(default_factory=list)  # like `governed`, for links that Forge only infers
    conflicts: list[GuardConflict] = field(default_factory=list)
    comment: str | None = None  # the URL of the comment that was posted


def diff(project: Project, base: str, with_conflicts: bool = True) -> Diff:
    fork = fork_point(project.repo, base)
    past = project.at(fork)
    changed = dict.fromkeys(uncommitted(project.repo)) | changed_between(project.repo, fork, "HEAD")
    decisions: dict[str, list[str]] = {}
    nodes: dict[str, list[str]] = {}
    code: dict[str, str | None] = {}
    for path, former in sorted(changed.items()):
        for old, new in _versions(past, project, former or path, path):
            node = new or old
            assert node
            lines = [f"- **{escape_line(node.title)}** ({_what_happened(old, new)}): {escape_line(node.path)}"]
            is_decision = node.type == DECISION
            (decisions if is_decision else nodes)[node.path] = lines + (_facts(node) if is_decision and not old else [])
        if not (project.is_record(path) or project.is_node(path) or past.nodes.in_file(path)):
            code[path] = former
    links = links_by_path(project, [name for pair in code.items() for name in pair if name])
    governed: dict[str, list[Node]] = {}
    inferred: dict[str, list[Node]] = {}
    for path, former in code.items():
        for decision, link, _ in [*links[path], *links.get(former or "", ())]:
            if project.nodes.is_in_force(decision) and decision not in (
                *governed.get(path, ()),
                *inferred.get(path, ()),
            ):
                (governed if link == STATED else inferred).setdefault(path, []).append(decision)
    conflicts = guard_changes(project, base, staged=False).conflicts if with_conflicts else []
    sections = {
        "Conflicts with decisions in force": [line for conflict in conflicts for line in _conflict_lines(conflict)],
        "Decisions": [line for lines in decisions.values() for line in lines],
        "Nodes": [line for lines in nodes.values() for line in lines],
        "Decisions that govern the code touched": _governing_lines(governed, set(decisions)),
        "Decisions that may apply (inferred)": _governing_lines(
            inferred, set(project.nodes.paths() if inferred else ())
        ),
    }
    blocks = [f"### {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    nothing = "No decision or node has changed, and no decision governs the code touched."
    markdown = "\n\n".join([f"## The record since {escape_line(base)}", *(blocks or [nothing])]) + "\n"
    return Diff(
        list(decisions), list(nodes), _listed(governed), disable_host_commands(markdown), _listed(inferred), conflicts
    )


def _conflict_lines(conflict: GuardConflict) -> list[str]:
    """Names the added line but does not quote it, since the markdown may be published before the code is."""
    facts = {"Rejected": conflict.option, "Because": conflict.reason, "Added at": f"{conflict.path}:{conflict.line}"}
    heading = f"- **{escape_line(conflict.title)}**: {escape_line(conflict.decision)}"
    return [heading, *(f"  - {label}: {escape_line(text, 400)}" for label, text in facts.items() if text)]


def _listed(governed: dict[str, list[Node]]) -> list[Governed]:
    return [Governed(path, [decision.path for decision in found]) for path, found in governed.items()]


def _versions(past: Project, project: Project, former: str, path: str) -> list[tuple[Node | None, Node | None]]:
    """A changed file's nodes, before and after. In a file with several decisions, only those that changed."""
    old = {name.removeprefix(former): past.nodes.get(name) for name in past.nodes.in_file(former)}
    new = {name.removeprefix(path): project.nodes.get(name) for name in project.nodes.in_file(path)}
    pairs = ((slug, old.get(slug), new.get(slug)) for slug in old | new)
    return [
        (a, b) for slug, a, b in pairs if not (slug and a and b and (a.substance, a.status) == (b.substance, b.status))
    ]


def _what_happened(old: Node | None, new: Node | None) -> str:
    if new is None or old is None:
        return "removed" if new is None else ", ".join(filter(None, ("new", new.status)))
    events = [f"moved from {escape_line(old.path)}"] if old.path != new.path else []
    if old.status != new.status:
        return ", ".join([*events, f"{old.status or 'no status'} → {new.status or 'no status'}"])
    return ", ".join(events + ["rewritten"] * (old.substance != new.substance)) or "links or fields changed"


def _facts(decision: Node) -> list[str]:
    if decision.status == "rejected":
        return [f"  - Turned down: {escape_line(decision.chose or decision.title, 400)}"]
    facts = [(label, text) for label, text in (("Chose", decision.chose), ("Because", decision.because)) if text]
    facts += [("Rejected", r.with_reason()) for r in decision.over]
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
