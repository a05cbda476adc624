"""What a change to a node reaches, and by which route."""

from collections.abc import Iterator
from dataclasses import dataclass

from forge.index.project import Project
from forge.model.node import DECISION, MENTIONS
from forge.model.turn_data import TurnKind
from forge.queries.node_lookup import find_node
from forge.queries.nodes import node_at

_PASSES_ON = {"implements": "implements it", "depends_on": "depends on it", "mitigates": "mitigates it"}
_FILES_PER_GLOB = 200  # past this, the glob stands for its files

Step = tuple[str, str, str, str]  # what is reached, its kind, its title, and how


@dataclass(frozen=True)
class Affected:
    ref: str  # a path, a Session's id or a URL
    kind: str  # node, session, pr, prd, adr or code
    via: list[str]  # from the changed node to the step before this one
    title: str
    reason: str


@dataclass(frozen=True)
class Impact:
    path: str
    title: str
    affected: list[Affected]


def impact(project: Project, name: str) -> Impact:
    """The catalog's edges are walked directly: loading NetworkX would take longer than all of this."""
    start = node_at(project, find_node(project, name))
    reached = {start.path: Affected(start.path, "node", [], start.title, "")}

    def follow(source: str, steps: Iterator[Step]) -> list[str]:
        """The first route found to anything is kept, and nearer sources are followed first."""
        route = [*reached[source].via, source]
        new = {ref: Affected(ref, kind, route, title, why) for ref, kind, title, why in steps if ref not in reached}
        reached.update(new)
        return list(new)

    changed = [start.path]
    for path in changed:
        changed += follow(path, _dependants(project, path))
    decisions = [found for path in changed for found in follow(path, _decisions_behind(project, path))]
    for path in [*changed, *decisions]:
        follow(path, _code_and_sessions(project, path))
    for session in [ref for ref, item in reached.items() if item.kind == "session"]:
        follow(session, _products(project, session))
    follow(start.path, _mentions(project, start.path))
    return Impact(start.path, start.title, list(reached.values())[1:])


def _node_step(project: Project, path: str, reason: str) -> Step:
    return path, "node", node_at(project, path).title, reason


def _dependants(project: Project, path: str) -> Iterator[Step]:
    for edge in project.nodes.edges_to(path):
        if edge.relation in _PASSES_ON:
            yield _node_step(project, edge.source, _PASSES_ON[edge.relation])
    for edge in project.nodes.edges_from(path):
        if edge.relation == "affects" and edge.target:
            yield _node_step(project, edge.target, "is shaped by it")


def _decisions_behind(project: Project, path: str) -> Iterator[Step]:
    """These may need a second look, but pass nothing on to their other nodes."""
    for edge in project.nodes.edges_to(path):
        node = project.nodes.get(edge.source) if edge.relation == "affects" else None
        if node and node.type == DECISION and (node.status == "proposed" or project.nodes.is_in_force(node)):
            yield node.path, "node", node.title, "decided it"


def _mentions(project: Project, path: str) -> Iterator[Step]:
    return (
        _node_step(project, e.source, "mentions it") for e in project.nodes.edges_to(path) if e.relation == MENTIONS
    )


def _code_and_sessions(project: Project, path: str) -> Iterator[Step]:
    for scope in project.nodes.scopes(path):
        files = project.governed(scope.glob, scope.exclusions)
        refs = files if 0 < len(files) <= _FILES_PER_GLOB else [scope.glob]
        yield from ((ref, "code", ref, "is governed by it") for ref in refs)
    names = project.provenance(path).names
    for session, title, reason in project.sessions.touching(names):
        yield session, "session", title, reason


def _products(project: Project, session_id: str) -> Iterator[Step]:
    if entry := project.sessions.get(session_id):
        artifacts = project.sessions.artifacts(entry.path)
        yield from ((a.ref, a.kind, a.ref, "came of it") for a in artifacts if a.kind != TurnKind.LINK)
        for _, path in project.sessions.writes_of(entry.path):
            if not project.is_record(path) and project.files.exists(path):
                yield path, "code", path, "was written in it"
