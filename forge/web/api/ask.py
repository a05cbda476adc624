"""The queries. None gives out the text of a file that is not one of the record's documents."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from fastapi import Query, Response

import forge
from forge.index.project import Project
from forge.queries.provenance.blame import blame_node
from forge.queries.provenance.replay import replay as replay_session
from forge.text.names import is_markdown
from forge.web.access import Reader
from forge.web.api.operations import NodeQuery, Operations, SessionQuery
from forge.workspace import Workspace

router = Operations(tags=["Ask"])

_MEDIA_TYPES = {"json": "application/json", "graphml": "application/graphml+xml", "mermaid": "text/plain"}
FileQuery = Annotated[str, Query(description="A node, or any file's path from the repository's root.")]
Revision = Annotated[str | None, Query(description="A Git revision or a date.")]
Limit = Annotated[int, Query(ge=1)]


@dataclass(frozen=True)
class Graph:
    nodes: list[dict[str, Any]]
    edges: list[forge.Relation]


@router.get("/who-wrote")
def who_wrote(client: Reader, path: FileQuery) -> forge.WhoWrote:
    """The last Session to write a file, and the hand edits since."""
    return Workspace._of(client).who_wrote(path)


@router.get("/blame")
def blame(client: Reader, path: NodeQuery) -> forge.Blame:
    """Each line of a node, with its Session, turn and decision, or its Git author."""
    return client.read(lambda project: blame_node(project, path))


@router.get("/history")
def history(client: Reader, path: FileQuery) -> forge.History:
    """Every revision, newest first."""
    return Workspace._of(client).history(path)


@router.get("/why")
def why(client: Reader, q: Annotated[str, Query(description="A question or a path.")], limit: Limit = 3) -> forge.Why:
    """The decisions that explain it, best first. With nothing on record, `answers` is empty."""
    return Workspace._of(client).why(q, limit=limit)


@router.get("/search")
def search(
    client: Reader, q: str, type: str | None = None, status: str | None = None, limit: Limit = 20
) -> forge.SearchResult:
    """The nodes and turns that hold every word."""
    return Workspace._of(client).search(q, type=type, status=status, limit=limit)


@router.get("/status")
def status(client: Reader, session: str | None = None) -> forge.Status:
    """The served worktree's branch and unsaved edits, with this Session or else its current one."""
    return Workspace._of(client._replace(session=session)).status()


@router.get("/sessions")
def list_sessions(client: Reader, status: str | None = None) -> forge.SessionList:
    return Workspace._of(client).sessions(status=status)


@router.get("/sessions/{session:path}")
def show_session(client: Reader, session: str) -> forge.SessionDetail:
    """A Session with its turns."""
    return Workspace._of(client).session(session or " ")  # an empty name would mean the worktree's current Session


@router.get("/replay")
def replay(client: Reader, session: SessionQuery, until: str | None = None) -> forge.Replay:
    """The timeline with each diff, up to the turn `until`. In `texts`, code is null."""

    def query(project: Project) -> forge.Replay:
        result = replay_session(project, session, until)
        shown = {path: text for path, text in result.texts.items() if project.is_record(path) and is_markdown(path)}
        return replace(result, texts=dict.fromkeys(result.texts) | shown)

    return client.read(query)


@router.get("/nodes")
def list_nodes(client: Reader, type: str | None = None) -> forge.NodeList:
    return Workspace._of(client).nodes(type=type)


@router.get("/nodes/{path:path}")
def show_node(client: Reader, path: str, at: Revision = None) -> forge.NodeCard:
    """A node's card. Pass its `revision` as `base` when writing it."""
    return Workspace._of(client).node(path, at=at)


@router.get("/impact")
def impact(client: Reader, path: NodeQuery) -> forge.Impact:
    """What a change to a node reaches, each with its route."""
    return Workspace._of(client).impact(path)


@router.get("/context")
def context(
    client: Reader,
    path: Annotated[list[str], Query(default_factory=list, description="Code or nodes; may be repeated.")],
    q: str | None = None,
    budget: Annotated[int, Query(ge=1, description="In tokens.")] = 4000,
) -> forge.Context:
    """What is in force for this code or task, as markdown for a prompt."""
    return Workspace._of(client).context(path, query=q, budget=budget)


@router.get("/diff")
def diff(client: Reader, base: str) -> forge.Diff:
    """The decisions and nodes changed since a revision, and the decisions governing the code touched."""
    return Workspace._of(client).diff(base)


@router.get("/check")
def check(client: Reader, base: Revision = None) -> forge.Check:
    """Broken links, stale nodes, contradictions and more. With `base`, only those that are new since."""
    return Workspace._of(client).check(base=base)


@router.get("/export", response_model=Graph, responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}})
def export(
    client: Reader,
    ontology: Literal["json", "graphml", "mermaid"] = "json",
    at: Revision = None,
    with_sessions: bool = False,
) -> Response:
    """The graph, in the format that `ontology` names."""
    text = Workspace._of(client).export(ontology, at=at, with_sessions=with_sessions)
    return Response(text.encode("utf-8", "backslashreplace"), media_type=_MEDIA_TYPES[ontology])
