"""The queries. `actions/policy.py` says who may see docs, commit messages and code."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import Query, Response

import forge
from forge.web.access import Reader
from forge.web.api.operations import NodeQuery, Operations, SessionQuery

router = Operations(tags=["Ask"])

_MEDIA_TYPES = {"json": "application/json", "graphml": "application/graphml+xml", "mermaid": "text/plain"}
FileQuery = Annotated[str, Query(description="A node, or any file's path from the repository's root.")]
Revision = Annotated[str | None, Query(description="A Git revision or a date.")]
Kinds = Annotated[list[str], Query(default_factory=list, description="decision, node, doc, commit or all; repeatable.")]
Date = Annotated[str | None, Query(description="A day, a month or a year, such as 2026-03-01.")]
Limit = Annotated[int, Query(ge=1)]


@dataclass(frozen=True)
class Graph:
    nodes: list[dict[str, Any]]
    edges: list[forge.Relation]


@router.get("/who-wrote")
def who_wrote(workspace: Reader, path: FileQuery) -> forge.WhoWrote:
    """The last Session that wrote a file, and any later hand edits."""
    return workspace.who_wrote(path)


@router.get("/blame")
def blame(workspace: Reader, path: NodeQuery) -> forge.Blame:
    """Each line of a node, with its Session, turn and decision, or its Git author."""
    return workspace.blame(path)


@router.get("/history")
def history(workspace: Reader, path: FileQuery) -> forge.History:
    """Every revision, newest first."""
    return workspace.history(path)


@router.get("/why")
def why(
    workspace: Reader,
    q: Annotated[str, Query(description="A question, a path, or `PATH:LINE`.")],
    kind: Kinds,
    limit: Limit = 3,
    since: Date = None,
    until: Date = None,
) -> forge.Why:
    """What explains a question, a path or a line, best first. `answers` holds only the decisions."""
    return workspace.why(q, limit=limit, kinds=kind, since=since, until=until)


@router.get("/search")
def search(
    workspace: Reader,
    q: str,
    kind: Kinds,
    type: str | None = None,
    status: str | None = None,
    limit: Limit = 20,
    since: Date = None,
    until: Date = None,
) -> forge.SearchResult:
    """The nodes and turns that contain every word, and the docs and commits if `kind` names them."""
    return workspace.search(q, type=type, status=status, limit=limit, kinds=kind, since=since, until=until)


@router.get("/guard")
def guard(
    workspace: Reader,
    q: Annotated[str | None, Query(description="A plan in words.")] = None,
    base: Revision = None,
    staged: bool = False,
) -> forge.Guarded:
    """Check a plan against the decisions in force. The owner can instead check a change, with `base` or `staged`."""
    return workspace.guard(q, base=base, staged=staged)


@router.get("/status")
def status(workspace: Reader, session: str | None = None) -> forge.Status:
    """The branch and its unsaved edits, with the given Session or else the current one."""
    return workspace.in_session(session).status()


@router.get("/sessions")
def list_sessions(workspace: Reader, status: str | None = None) -> forge.SessionList:
    """The Sessions of all open branches."""
    return workspace.sessions(status=status)


@router.get("/sessions/{session:path}")
def show_session(workspace: Reader, session: str) -> forge.SessionDetail:
    """A Session with its turns."""
    return workspace.session(session or " ")  # an empty name would mean the worktree's current Session


@router.get("/replay")
def replay(workspace: Reader, session: SessionQuery, until: str | None = None) -> forge.Replay:
    """The timeline with each diff, up to the turn `until`. In `texts`, the text of a code file is null."""
    return workspace.replay(session, until=until)


@router.get("/nodes")
def list_nodes(workspace: Reader, type: str | None = None) -> forge.NodeList:
    return workspace.nodes(type=type)


@router.get("/nodes/{path:path}")
def show_node(workspace: Reader, path: str, at: Revision = None) -> forge.NodeCard:
    """A node's card. Pass its `revision` as `base` when writing it."""
    return workspace.node(path, at=at)


@router.get("/impact")
def impact(workspace: Reader, path: NodeQuery) -> forge.Impact:
    """Everything that a change to a node affects, and through which links."""
    return workspace.impact(path)


@router.get("/context")
def context(
    workspace: Reader,
    path: Annotated[list[str], Query(default_factory=list, description="Code or nodes; may be repeated.")],
    q: str | None = None,
    budget: Annotated[int, Query(ge=1, description="In tokens.")] = 4000,
) -> forge.Context:
    """The decisions in force for this code or task, as markdown for a prompt."""
    return workspace.context(path, query=q, budget=budget)


@router.get("/diff")
def diff(workspace: Reader, base: str) -> forge.Diff:
    """The decisions and nodes changed since a revision, and the decisions that govern the changed code.

    Only the owner gets `conflicts`, since they quote code.
    """
    return workspace.diff(base)


@router.get("/check")
def check(workspace: Reader, base: Revision = None) -> forge.Check:
    """Broken links, stale nodes, contradictions and more. With `base`, only problems added since that revision."""
    return workspace.check(base=base)


@router.get("/export", response_model=Graph, responses={200: {"content": {kind: {} for kind in _MEDIA_TYPES.values()}}})
def export(
    workspace: Reader,
    ontology: Literal["json", "graphml", "mermaid"] = "json",
    at: Revision = None,
    with_sessions: bool = False,
) -> Response:
    """The graph, in the format that `ontology` names."""
    text = workspace.export(ontology, at=at, with_sessions=with_sessions)
    return Response(text.encode("utf-8", "backslashreplace"), media_type=_MEDIA_TYPES[ontology])
