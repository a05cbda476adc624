"""Look up the links between decisions and nodes, turns and code."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name
from forge.model.node import DECISION, Node, Scope
from forge.text.display import one_line
from forge.text.globs import covers_everything, governs, literal_prefix


class StatedLink(NamedTuple):
    decision: Node
    evidence: str
    is_repository_wide: bool = False


def decisions_at(project: Project, paths: Iterable[str]) -> list[Node]:
    """The Decisions among `paths`, without duplicates, following any renames."""
    catalog = project.nodes
    nodes = (catalog.get(path) or catalog.get(current_name(project, path) or "") for path in dict.fromkeys(paths))
    return list({node.path: node for node in nodes if node and node.type == DECISION}.values())


def decisions_on(project: Project, path: str) -> list[Node]:
    """The decisions that wrote a node or say that they affect it."""
    declared = [edge.source for edge in project.nodes.edges_to(path) if edge.relation == "affects"]
    turns = [written.turn for written in project.provenance(path).in_order]
    # A decision also writes the records it supersedes, but that does not mean it affects them.
    writing = [
        turn.data["decision"]
        for turn in turns
        if "decision" in turn.data and path not in turn.data.get("supersedes", ())
    ]
    return [node for node in decisions_at(project, [*writing, *declared]) if node.path != path]


def nodes_affected_by(project: Project, decision: str) -> list[str]:
    paths = [edge.target for edge in project.nodes.edges_from(decision) if edge.relation == "affects" and edge.target]
    if turn := deciding_turn(project, decision):
        written = [path for turn_id, path in project.sessions.writes_of(turn.session_path) if turn_id == turn.id]
        own = {turn.data["decision"], *turn.data.get("supersedes", ())}
        paths += [now for path in written if path not in own and (now := current_name(project, path))]
    return list(dict.fromkeys(paths))


def globs_of(project: Project, path: str) -> list[str]:
    return [scope.glob for scope in project.nodes.scopes(path)]


def deciding_turn(project: Project, decision: str) -> TurnEntry | None:
    """The turn that made the decision, under this path or an earlier one."""

    def deciding(name: str) -> list[TurnEntry]:
        return [turn for turn in project.sessions.turns_referring_to("decision", name) if "verdict" not in turn.data]

    if turns := deciding(decision):
        return turns[0]
    if not project.sessions.has_turns:
        return None
    provenance = project.provenance(decision)
    named = [(turn, name) for name in provenance.names[1:] for turn in deciding(name)]
    # Another decision may have taken a former path since.
    own = [turn for turn, name in named if (turn.id, name) in provenance.writes]
    return next(iter(own or [turn for turn, _ in named]), None)


def nodes_governing(project: Project, path: str) -> list[str]:
    return list(dict.fromkeys(scope.source for scope in scopes_reaching(project, path)))


def scopes_reaching(project: Project, path: str) -> list[Scope]:
    """The globs that cover a file, or anything in a folder."""
    inside = f"{path}/".lstrip("/")
    is_folder = not path or (project.files.exists(path) and project.repo.file(path).is_dir())
    spellings = [path] if project.files.exists(path) else [path, inside]  # a new path may be meant as a folder

    @cache
    def reaches(glob: str, exclusions: tuple[str, ...]) -> bool:
        if not is_folder:
            return any(governs(glob, name, exclusions) for name in spellings)
        if governs(glob, inside, exclusions) or f"{literal_prefix(glob)}/".startswith(inside):
            return True
        may_reach = inside.startswith(literal_prefix(glob))
        return may_reach and any(file.startswith(inside) for file in project.governed(glob, exclusions))

    return [scope for scope in project.nodes.scopes() if reaches(scope.glob, scope.exclusions)]


def decisions_governing(project: Project, path: str) -> list[Node]:
    return [link.decision for link in stated_links(project, path)]


def stated_links(project: Project, path: str) -> list[StatedLink]:
    """The decisions that govern a code path, directly or through a node, or come from a Session that wrote it."""
    if node := project.nodes.get(path):
        if node.type == DECISION:
            return [StatedLink(node, "it is this record")]
        return [
            StatedLink(found, "it affects this node") for found in _current_first(project, decisions_on(project, path))
        ]
    if parts := project.nodes.in_file(path):
        return [StatedLink(found, "it is in this file") for found in decisions_at(project, parts)]
    direct, through, made = [], [], []
    for scope in scopes_reaching(project, path):
        is_wide = covers_everything(scope.glob)
        what = "the whole repository" if is_wide else f"`{one_line(scope.glob, 100)}`"
        if own := decisions_at(project, [scope.source]):
            direct.append(StatedLink(own[0], f"it governs {what}", is_wide))
        else:
            evidence = f"it affects {scope.source}, which governs {what}"
            through += [StatedLink(found, evidence, is_wide) for found in decisions_on(project, scope.source)]
    written = project.provenance(path).in_order if project.sessions.has_turns else []
    for session, title in {turn.session_path: turn.session_title for turn, _ in written}.items():
        decided = decisions_at(project, (ref for _, ref in project.sessions.refs_of(session, "decision")))
        made += [StatedLink(found, f"the Session “{title}” decided it and wrote this file") for found in decided]
    links = [
        link
        for group in (direct, through, made)
        for link in sorted(group, key=lambda link: link.decision.date or "")[::-1]
    ]
    links.sort(key=lambda link: (not project.nodes.is_in_force(link.decision), link.is_repository_wide))
    first_links: dict[str, StatedLink] = {}
    for link in links:
        first_links.setdefault(link.decision.path, link)
    return list(first_links.values())


def _current_first(project: Project, decisions: list[Node]) -> list[Node]:
    return sorted(_newest_first(decisions), key=lambda decision: not project.nodes.is_in_force(decision))


def _newest_first(decisions: list[Node]) -> list[Node]:
    return sorted(decisions, key=lambda decision: decision.date or "")[::-1]


def replaced_by(project: Project, path: str) -> list[str]:
    """The paths that this decision says it supersedes."""
    return [edge.target for edge in project.nodes.edges_from(path) if edge.relation == "supersedes" and edge.target]
