"""List nodes, or show the details of one."""

from dataclasses import dataclass, field

from forge.index.project import Project
from forge.index.provenance.file_writes import Provenance
from forge.model.errors import ForgeError
from forge.model.node import GOVERNS, Node
from forge.queries.arguments import node_type
from forge.queries.node_lookup import find_node
from forge.queries.proposals import pending_on
from forge.store.branches import commit_at
from forge.text.display import listed
from forge.text.fingerprints import text_fingerprint


@dataclass(frozen=True)
class NodeSummary:
    path: str
    type: str | None
    title: str
    status: str | None
    date: str | None
    supersedes: list[str]
    superseded_by: list[str]


@dataclass(frozen=True)
class NodeList:
    nodes: list[NodeSummary]


@dataclass(frozen=True)
class Relation:
    source: str
    target: str
    relation: str


@dataclass(frozen=True)
class NodeCard(NodeSummary):
    text: str
    creator: str | None
    creator_is_agent: bool | None
    sessions: list[str]
    session_titles: dict[str, str]
    links: list[str]
    backlinks: list[str]
    relations: list[Relation]  # the links and backlinks, each with its kind
    governs: list[str]
    revision: str  # pass it as `base` when writing, so that a concurrent edit is never overwritten
    pending: list[str] = field(default_factory=list)  # proposed decisions that have changed this node, or would


def list_nodes(project: Project, type: str | None = None) -> NodeList:
    nodes = project.nodes.all(node_type(project, type) if type else None)
    return NodeList([summarize_node(project, node) for node in nodes])


def summarize_node(project: Project, node: Node) -> NodeSummary:
    catalog = project.nodes
    succession = (catalog.supersedes(node.path), catalog.superseded_by(node.path))
    return NodeSummary(node.path, node.type, node.title, node.status, node.date, *succession)


def show_node(project: Project, name: str, at: str | None = None) -> NodeCard:
    if at is None:
        return card_of(project, find_node(project, name))
    past = project.at(commit_at(project.repo, at))
    try:
        path = find_node(past, name)
    except ForgeError as missing:
        former = (old for old in _former_names(project, name) if past.nodes.get(old))
        if not (path := next(former, "")):
            raise ForgeError(missing.code, f"{missing.message[:-1]} at {at}.", missing.hint) from None
    return card_of(past, path)


def node_at(project: Project, path: str) -> Node:
    node = project.nodes.get(path)
    if node is None and (parts := project.nodes.in_file(path)):
        raise ForgeError("ambiguous-node", f"{path} holds several decisions.", f"Name one: {listed(parts)}.")
    if node is None:
        message = f"{path} is not a decision record, so it is not a node."
        raise ForgeError("no-such-node", message, "`forge import adr` on its folder says why it is skipped.")
    return node


def sessions_of(project: Project, path: str) -> dict[str, str]:
    """The title of each Session that wrote or linked a node, by id, in order of first write or link."""
    provenance = project.provenance(path)
    linking = [turn for name in provenance.names for turn in project.sessions.turns_referring_to("node", name)]
    return {turn.session: turn.session_title for turn in [*(written.turn for written in provenance.in_order), *linking]}


def card_of(project: Project, path: str) -> NodeCard:
    node = node_at(project, path)
    file = project.text(path)
    outgoing = project.nodes.edges_from(path)
    related = [Relation(*found) for found in dict.fromkeys(project.nodes.relations(path)) if found[0] != found[1]]
    sessions = sessions_of(project, path)
    creator, creator_is_agent = _creator(project.provenance(path))
    return NodeCard(
        **vars(summarize_node(project, node)),
        text=file.text if file else "",
        creator=creator,
        creator_is_agent=creator_is_agent,
        sessions=list(sessions),
        session_titles=sessions,
        links=list(dict.fromkeys(link.target for link in related if link.source == path)),
        backlinks=list(dict.fromkeys(link.source for link in related if link.target == path)),
        relations=related,
        governs=[edge.written for edge in outgoing if edge.relation == GOVERNS],
        revision=text_fingerprint(file.text if file else ""),
        pending=pending_on(project, path),
    )


def _creator(provenance: Provenance) -> tuple[str | None, bool | None]:
    first = next(iter(provenance.in_order), None)
    if first and first.write.before is None:
        return first.turn.actor, first.turn.agent
    oldest = provenance.revisions[-1].commit if provenance.revisions else None
    if oldest is None or oldest.author is None or provenance.turns_by_commit[oldest.hash]:
        return None, None
    return oldest.author, False


def _former_names(project: Project, name: str) -> list[str]:
    try:
        return project.provenance(find_node(project, name)).names
    except ForgeError:
        return []
