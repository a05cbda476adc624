"""Export the graph in formats that other tools read."""

import json

import networkx as nx

from forge.formats.mermaid import flowchart
from forge.index.graph import Graph
from forge.index.project import Project
from forge.model.node import GOVERNS
from forge.queries.arguments import one_of
from forge.store.branches import commit_at
from forge.text.display import visible

FORMS = ("json", "graphml", "mermaid")


def export(project: Project, form: str, at: str | None = None, with_sessions: bool = False) -> str:
    form = one_of("format", form, FORMS)
    seen = project.at(commit_at(project.repo, at)) if at else project
    graph = seen.graph.copy()
    graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    for node in seen.nodes.all():
        graph.add_node(node.path, kind="node", title=node.title, type=node.type, status=node.status, date=node.date)
    if with_sessions:
        _add_sessions(graph, seen)
    if form == "mermaid":
        return flowchart({ref: about["title"] for ref, about in graph.nodes.items()}, graph.edges(keys=True))
    return _graphml(graph) if form == "graphml" else _json(graph)


def _add_sessions(graph: Graph, project: Project) -> None:
    """Add the Sessions, the turns that wrote files, the artifacts, and the code that nodes govern."""
    for scope in project.nodes.scopes():
        graph.add_node(scope.glob, kind="code", title=scope.glob)
        graph.add_edge(scope.source, scope.glob, key=GOVERNS)
    for session in project.sessions.all():
        graph.add_node(session.id, kind="session", title=session.title)
        for turn, path in project.sessions.writes_of(session.path):
            if path not in graph and not project.files.exists(path):
                continue
            graph.add_node(turn, kind="turn", title=turn)
            graph.add_edge(session.id, turn, key="contains")
            if path not in graph:
                graph.add_node(path, kind="code", title=path)
            graph.add_edge(turn, path, key="wrote")
        for artifact in project.sessions.artifacts(session.path):
            if graph.nodes.get(artifact.ref, {}).get("kind") != "node":
                graph.add_node(artifact.ref, kind=artifact.kind, title=artifact.ref)
            graph.add_edge(session.id, artifact.ref, key="produced")


def _json(graph: Graph) -> str:
    nodes = [
        {
            "id": ref,
            "path": ref if about["kind"] == "node" else None,
            "type": None,
            "status": None,
            "date": None,
        }
        | about
        for ref, about in graph.nodes.items()
    ]
    edges = [{"source": source, "target": target, "relation": key} for source, target, key in graph.edges(keys=True)]
    return json.dumps({"nodes": nodes, "edges": edges}, ensure_ascii=False, indent=2) + "\n"


def _graphml(graph: Graph) -> str:
    """GraphML does not allow nulls or control characters, and requires unique edge ids."""
    plain: Graph = nx.MultiDiGraph()
    for ref, about in graph.nodes.items():
        plain.add_node(visible(ref), **{key: visible(value) for key, value in about.items() if value})
    for number, (source, target, relation) in enumerate(graph.edges(keys=True)):
        plain.add_edge(visible(source), visible(target), key=f"e{number}", relation=relation)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *nx.generate_graphml(plain), ""])
