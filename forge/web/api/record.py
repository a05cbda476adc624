"""The write operations. Each names its Session, and none takes a path on the server's disk."""

from pydantic import BaseModel, Field

import forge
from forge.web.access import Writer
from forge.web.api.operations import Authored, InSession, NodeField, Operations

router = Operations(tags=["Record"])


class NewSession(Authored):
    title: str
    participants: list[str] = Field([])
    branch: bool | None = Field(None, description="Give it a branch of its own. Null: team setting.")
    goal: str | None = None


class Shipping(InSession):
    on_merge: bool = False


class Renaming(InSession):
    title: str


class Text(InSession):
    text: str


class Saying(Text):
    goal: bool = Field(False, description="Whether this states the Session's goal.")


class OfNode(InSession):
    path: NodeField


class Deciding(InSession):
    title: str
    because: str
    chose: str | None = None
    over: list[forge.RejectedOption | str] = Field([], description="A string is `OPTION: REASON`.")
    supersedes: list[NodeField] = Field([])
    governs: list[str] = Field([], description="Globs of the code that it governs.")
    status: str | None = Field(None, description="By default `accepted`, or `proposed` for an agent.")
    nodes: list[NodeField] = Field([])
    section: str | None = None
    text: str | None = Field(None, description="New text for the one node in `nodes`.")
    replace: bool = False
    anyway: bool = False
    context: str | None = None
    consequences: list[str] = Field([])
    sources: list[str] = Field([], description="The turns that led to it.")
    base: str | None = Field(None, description="The node's `revision` that `text` was written on.")
    on_accept: bool = Field(False, description="Only propose it, and change its nodes when it is accepted.")


class NodeLink(BaseModel):
    relation: str
    target: str


class NodeWrite(OfNode):
    section: str | None = None
    text: str | None = None
    fields: dict[str, str | list[str]] = Field({})
    links: list[NodeLink] = Field([])
    base: str | None = Field(None, description="The card's `revision`. Later edits are merged; a conflict fails.")
    message: str | None = None


class Confirming(OfNode):
    message: str | None = None


class Moving(OfNode):
    to: NodeField


class Saving(InSession):
    nodes: list[NodeField] = Field([])
    message: str | None = None
    allow_secrets: bool = False


class Undoing(InSession):
    turn: str | None = Field(None, description="By default the Session's last turn.")


class Generating(InSession):
    force: bool = Field(False, description="Also rewrite documents that were changed by hand.")


class Linking(InSession):
    url: str


class Syncing(InSession):
    pr: bool = Field(False, description="Also open the branch's pull request, and link it to the Session.")


@router.post("/sessions", status_code=201)
def new_session(writer: Writer, body: NewSession) -> forge.SessionState:
    return body.workspace(writer).new_session(
        body.title, participants=body.participants, branch=body.branch, goal=body.goal
    )


@router.post("/session/pause")
def pause_session(writer: Writer, body: InSession) -> forge.SessionState:
    return body.workspace(writer).pause_session()


@router.post("/session/resume")
def resume_session(writer: Writer, body: InSession) -> forge.SessionState:
    return body.workspace(writer).resume_session()


@router.post("/session/ship")
def ship_session(writer: Writer, body: Shipping) -> forge.SessionState:
    return body.workspace(writer).ship_session(on_merge=body.on_merge)


@router.post("/session/rename")
def rename_session(writer: Writer, body: Renaming) -> forge.Recorded:
    return body.workspace(writer).rename_session(body.title)


@router.post("/session/link")
def link_node(writer: Writer, body: OfNode) -> forge.Recorded:
    """Link a node to the Session without changing the node."""
    return body.workspace(writer).link_node(body.path)


@router.post("/say")
def say(writer: Writer, body: Saying) -> forge.Recorded:
    return body.workspace(writer).say(body.text, goal=body.goal)


@router.post("/decide")
def decide(writer: Writer, body: Deciding) -> forge.Decided:
    """Write a Decision and, in the same commit, each node that it affects."""
    return body.workspace(writer).decide(**{key: value for key, value in body if key not in InSession.model_fields})


@router.post("/node/write")
def write_node(writer: Writer, body: NodeWrite) -> forge.Recorded:
    """Create or rewrite a node's body, one section, or fields."""
    return body.workspace(writer).write_node(
        body.path,
        section=body.section,
        text=body.text,
        fields=body.fields,
        links=[(link.relation, link.target) for link in body.links],
        base=body.base,
        message=body.message,
    )


@router.post("/node/mv")
def move_node(writer: Writer, body: Moving) -> forge.Recorded:
    return body.workspace(writer).move_node(body.path, body.to)


@router.post("/node/rm")
def remove_node(writer: Writer, body: OfNode) -> forge.Recorded:
    return body.workspace(writer).remove_node(body.path)


@router.post("/node/confirm")
def confirm_node(writer: Writer, body: Confirming) -> forge.Recorded:
    """Record that a stale node is still correct."""
    return body.workspace(writer).confirm_node(body.path, message=body.message)


@router.post("/save")
def save(writer: Writer, body: Saving) -> forge.Recorded:
    """Record the edits made by hand in the served worktree. For the owner only."""
    return body.workspace(writer).save(body.nodes, message=body.message, allow_secrets=body.allow_secrets)


@router.post("/undo")
def undo(writer: Writer, body: Undoing) -> forge.Recorded:
    return body.workspace(writer).undo(body.turn)


@router.post("/import/minutes")
def import_minutes(writer: Writer, body: Text) -> forge.ImportedMinutes:
    """Record meeting notes, a transcript or a chat log as turns. For the owner only."""
    return body.workspace(writer).import_minutes(body.text)


@router.post("/artifact/prd")
def write_prd(writer: Writer, body: Generating) -> forge.Documents:
    return body.workspace(writer).write_prd(force=body.force)


@router.post("/artifact/adr")
def write_adrs(writer: Writer, body: Generating) -> forge.Documents:
    return body.workspace(writer).write_adrs(force=body.force)


@router.post("/artifact/link")
def link_url(writer: Writer, body: Linking) -> forge.Linked:
    return body.workspace(writer).link_url(body.url)


@router.post("/sync")
def sync(writer: Writer, body: Syncing) -> forge.Synced:
    """Fetch, merge and push the Session's branch. Never force-pushes."""
    return body.workspace(writer).sync(pr=body.pr)
