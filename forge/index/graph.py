"""The NetworkX graph of nodes, Sessions, turns, artifacts and code."""

import networkx as nx

from forge.index.catalog.nodes import relations
from forge.index.project import Project
from forge.model.node import GOVERNS


def ontology_graph(project: Project) -> "nx.MultiDiGraph[str]":
    """The nodes and their relations. An edge's key is its relation."""
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for node in project.nodes.all():
        graph.add_node(node.path, kind="node", title=node.title, type=node.type, status=node.status, date=node.date)
    for source, target, relation in relations(project.nodes.edges()):
        graph.add_edge(source, target, key=relation)
    return graph


def add_record(graph: "nx.MultiDiGraph[str]", project: Project) -> None:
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
