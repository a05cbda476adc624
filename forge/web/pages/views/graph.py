"""A node's neighbourhood and impact: the diagram, and the full list below it."""

from collections import defaultdict
from functools import partial

from forge.index.project import Project
from forge.model.node import MENTIONS
from forge.queries.ask.impact import Affected, impact_of
from forge.text.globs import literal_prefix
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import Page, Reader
from forge.web.pages.views.graph_layout import Item, draw

_ROWS_PER_PAGE = 100
_INCOMING_LABELS = {"affects": "decided it", "supersedes": "supersedes it"}


def graph_page(reader: Reader, address: Address) -> Page:
    catalog, node = reader.project.nodes, reader.node(address.name)
    affected = impact_of(reader.project, node).affected
    reached_from: dict[str, list[Affected]] = defaultdict(list)
    for reached in affected:
        reached_from[reached.via[-1]].append(reached)
    direct = {reached.ref for reached in reached_from[node.path]}
    graph = reader.project.graph
    links = [(target, relation) for _, target, relation in graph.out_edges(node.path, keys=True)]
    links += [(source, _INCOMING_LABELS.get(key, key)) for source, _, key in graph.in_edges(node.path, keys=True)]
    neighbours: dict[str, Item] = {}
    for other, how in sorted(links, key=lambda link: link[1] == MENTIONS):
        if other not in direct and other != node.path and (found := catalog.get(other)):
            neighbours.setdefault(other, Item(other, "node", found.title, how))

    def item(reached: Affected) -> Item:
        return Item(reached.ref, reached.kind, reached.title, reached.reason)

    onward = [(item(near), [item(far) for far in reached_from[near.ref]]) for near in reached_from[node.path]]
    titles = {reached.ref: reached.title for reached in affected}
    listed = [(neighbour, None) for neighbour in neighbours.values()]
    rows = paged([*listed, *((item(a), titles.get(a.via[-1])) for a in affected)], address.page, _ROWS_PER_PAGE)
    picture = draw(Item(node.path, "node", node.title, ""), list(neighbours.values()), onward)
    values = {
        "node": node,
        "picture": picture,
        "rows": rows,
        "reach": len(affected),
        "further": sum(len(reached.via) > 2 for reached in affected),
        "code_query": partial(code_query, reader.project),
    }
    return Page("graph", address._replace(name=node.path), values, rows.pages)


def code_query(project: Project, ref: str) -> str:
    """What to search for to learn about a code box: its file, or the folder that its glob starts in."""
    if project.files.exists(ref) or set(ref).isdisjoint("*?["):
        return ref
    return f"{literal_prefix(ref) or '.'}/"
