"""Find everything that a change to a node affects, and the route to each item."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import networkx as nx

from forge.index.graph import Graph
from forge.index.project import Project
from forge.model.node import DECISION, MENTIONS, Node, Scope
from forge.queries.node_lookup import find_node
from forge.queries.nodes import node_at

_REASONS = {"implements": "implements it", "depends_on": "depends on it", "mitigates": "mitigates it"}
_FILES_PER_GLOB = 200  # above this, list the glob instead of its files

Step = tuple[str, str, str, str]  # the affected item's ref, kind, title and reason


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
    return impact_of(project, node_at(project, find_node(project, name)))


def impact_of(project: Project, start: Node) -> Impact:
    """Builds a tree of routes from the node. Each item keeps the first route found to it."""
    graph = project.graph
    routes: nx.DiGraph[str] = nx.DiGraph()
    routes.add_node(start.path)

    def extend(source: str, steps: Iterable[Step]) -> None:
        for ref, kind, title, reason in steps:
            if ref not in routes:
                routes.add_node(ref, kind=kind, title=title, reason=reason)
                routes.add_edge(source, ref)

    dependants = cache(partial(_dependants, graph))
    for source, path in nx.generic_bfs_edges(graph, start.path, lambda path: iter(dependants(path))):
        extend(source, [_node_step(project, path, dependants(source)[path])])
    for path in list(routes):
        extend(path, _decisions_behind(project, path))
    for path in list(routes):
        extend(path, _code_and_sessions(project, path))
    for session in [ref for ref, about in routes.nodes.items() if about.get("kind") == "session"]:
        extend(session, _session_outputs(project, session))
    extend(start.path, (_node_step(project, path, "mentions it") for path in _linking(graph, start.path, MENTIONS)))
    via = nx.single_source_shortest_path(routes, start.path)
    affected = [Affected(ref, via=via[ref][:-1], **about) for ref, about in routes.nodes.items() if about]
    return Impact(start.path, start.title, affected)


def _node_step(project: Project, path: str, reason: str) -> Step:
    return path, "node", node_at(project, path).title, reason


def _linking(graph: Graph, path: str, relation: str) -> list[str]:
    return [source for source, relations in graph.pred[path].items() if relation in relations]


def _dependants(graph: Graph, path: str) -> dict[str, str]:
    """The nodes directly affected by a change to `path`, each with the reason."""
    shaped = {target: "is shaped by it" for target, relations in graph.succ[path].items() if "affects" in relations}
    found = {source: _REASONS[key] for source, _, key in graph.in_edges(path, keys=True) if key in _REASONS}
    return found | shaped


def _decisions_behind(project: Project, path: str) -> Iterator[Step]:
    """The decisions that affect `path`. They may need review, but the impact does not spread to their other nodes."""
    for node in (node_at(project, source) for source in _linking(project.graph, path, "affects")):
        if node.type == DECISION and (node.status == "proposed" or project.nodes.is_in_force(node)):
            yield node.path, "node", node.title, "decided it"


def code_refs(project: Project, scope: Scope) -> list[str]:
    """The files that a glob covers, or the glob itself if there are none or too many."""
    files = project.governed(scope.glob, scope.exclusions)
    return files if 0 < len(files) <= _FILES_PER_GLOB else [scope.glob]


def _code_and_sessions(project: Project, path: str) -> Iterator[Step]:
    for scope in project.nodes.scopes(path):
        yield from ((ref, "code", ref, "is governed by it") for ref in code_refs(project, scope))
    names = project.provenance(path).names
    for session, title, reason in project.sessions.touching(names):
        yield session, "session", title, reason


def _session_outputs(project: Project, session_id: str) -> Iterator[Step]:
    if entry := project.sessions.get(session_id):
        artifacts = project.sessions.artifacts(entry.path)
        yield from ((a.ref, a.kind, a.ref, "came of it") for a in artifacts if a.kind != "link")
        for _, path in project.sessions.writes_of(entry.path):
            if not project.is_record(path) and project.files.exists(path):
                yield path, "code", path, "was written in it"
