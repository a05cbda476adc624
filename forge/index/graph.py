"""The NetworkX graph behind `impact`, the graph page, the cycle check and exports. NetworkX is slow to import."""

from typing import TypeAlias

import networkx as nx

from forge.index.catalog.nodes import NodeCatalog

Graph: TypeAlias = "nx.MultiDiGraph[str]"


def relation_graph(nodes: NodeCatalog) -> Graph:
    """The links between nodes. An edge's key is its relation."""
    graph: Graph = nx.MultiDiGraph()
    graph.add_nodes_from(nodes.paths())
    for source, target, relation in nodes.relations():
        graph.add_edge(source, target, relation)
    return graph
