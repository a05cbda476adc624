"""The graph in a form for other tools."""

import json

import networkx as nx

from forge.formats.mermaid import flowchart
from forge.index.graph import add_record, ontology_graph
from forge.index.project import Project
from forge.queries.validation import one_of
from forge.store.branches import commit_at
from forge.text.display import visible

FORMS = ("json", "graphml", "mermaid")


def export(project: Project, form: str, at: str | None = None, with_sessions: bool = False) -> str:
    form = one_of("format", form, FORMS)
    seen = project.at(commit_at(project.repo, at)) if at else project
    graph = ontology_graph(seen)
    if with_sessions:
        add_record(graph, seen)
    if form == "mermaid":
        return flowchart({ref: about["title"] for ref, about in graph.nodes.items()}, graph.edges(keys=True))
    return _graphml(graph) if form == "graphml" else _json(graph)


def _json(graph: "nx.MultiDiGraph[str]") -> str:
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


def _graphml(graph: "nx.MultiDiGraph[str]") -> str:
    """GraphML has no null, no control characters, and wants each edge's id unique."""
    plain: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for ref, about in graph.nodes.items():
        plain.add_node(visible(ref), **{key: visible(value) for key, value in about.items() if value})
    for number, (source, target, relation) in enumerate(graph.edges(keys=True)):
        plain.add_edge(visible(source), visible(target), key=f"e{number}", relation=relation)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *nx.generate_graphml(plain), ""])
