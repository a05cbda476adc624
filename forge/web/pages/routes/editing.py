"""Create a node, or edit one without overwriting what someone else wrote meanwhile."""

from fastapi import APIRouter, Request, Response

from forge.actions.client import Client
from forge.actions.nodes.write import NodeEdit, write_node
from forge.actions.recording.turns import Recorded, Recording
from forge.model.errors import ForgeError
from forge.model.node import DECISION, DECISION_STATUSES, RELATIONS, STATUSES, TYPES
from forge.queries.checks.staleness import Staleness
from forge.queries.node_lookup import free_path
from forge.queries.nodes import show_node
from forge.queries.provenance.replay import text_with_hash
from forge.queries.validation import one_of
from forge.text.diffs import make_diff
from forge.text.escaping import escape_line
from forge.text.fingerprints import comparable
from forge.text.names import fold
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import LINKS, Typed, show, submit
from forge.web.pages.routes.sessions import workspace_in
from forge.web.pages.views.sessions import newest_sessions

router = APIRouter()
_NEW_TYPES = [name for name in TYPES if name != DECISION]
_SESSIONS_OFFERED = 50


@router.get("/edit/{name:path}")
def edit_form(request: Request, client: access.Member, name: str) -> Response:
    return show(request, client, lambda reader: _edit_form(reader, name, None))


@router.post("/edit/{name:path}")
def edit(request: Request, client: access.Writer, typed: Typed, name: str) -> Response:
    def act() -> str:
        node = client.read(lambda project: Reader(project).node(name))
        message = typed["message"].strip() or None
        base = typed["seen"] or typed["base"]
        if not base:
            raise ForgeError("usage", "The form does not say which revision was edited.", "Send it again.")
        if not typed["text"].strip():
            raise ForgeError("empty-text", "The text is empty.", "Give a text.")
        workspace = workspace_in(client, _session_for(client, typed, message or node.title))
        # Only the very text that the form held is confirmed; any other is an edit.
        if typed["confirm"] and comparable(typed["text"]) == comparable(workspace.node(node.path).text):
            workspace.confirm_node(node.path, message=message)
        else:
            fields = {"status": typed["status"]} if typed["status"] else {}
            links = [(typed["relation"], typed["target"].strip())] if typed["target"].strip() else []
            workspace.write_node(node.path, text=typed["text"], fields=fields, links=links, base=base, message=message)
        return LINKS.to(Address("nodes", node.path))

    return submit(request, client, typed, act, lambda reader: _edit_form(reader, name, typed["base"]))


@router.get("/new-node")
def new_node_form(request: Request, client: access.Member) -> Response:
    return show(request, client, _new_form)


@router.post("/new-node")
def create(request: Request, client: access.Writer, typed: Typed) -> Response:
    def act() -> str:
        own = client._replace(session=_session_for(client, typed, typed["title"]))
        return LINKS.to(Address("nodes", own.write("node write", lambda r: _create(r, typed)).writes[0]))

    return submit(request, client, typed, act, _new_form)


def _create(recording: Recording, typed: dict[str, str]) -> Recorded:
    project = recording.project
    title, node_type = recording.line(typed["title"], "title"), one_of("type", typed["type"], _NEW_TYPES)
    if twin := next((node for node in project.nodes.all(node_type) if fold(node.title) == fold(title)), None):
        raise ForgeError("already-exists", f"{twin.path} is already there.", "Edit that node, or choose another title.")
    path = free_path(project, node_type, title, set(map(fold, project.nodes.paths())))
    return write_node(recording, path, NodeEdit(text=f"# {escape_line(title)}\n\n{typed['text']}"))


def _session_for(client: Client, typed: dict[str, str], title: str) -> str:
    """A Session started here stays chosen if the form comes back, so that sending it again starts no second one."""
    if not typed["session"]:
        typed["session"] = workspace_in(client, None).new_session(title).id
    return typed["session"]


def _open_sessions(reader: Reader) -> list[tuple[str, str]]:
    active = [session for session in newest_sessions(reader) if session.status == "active"]
    return [(session.id, session.title) for session in active[:_SESSIONS_OFFERED]]


def _new_form(reader: Reader) -> Page:
    return Page("new_node", Address("new-node"), {"types": _NEW_TYPES, "sessions": _open_sessions(reader)})


def _edit_form(reader: Reader, name: str, base: str | None) -> Page:
    project, node = reader.project, reader.node(name)
    card = show_node(project, node.path)
    theirs = None
    if base and base != card.revision:
        read = text_with_hash(project, node.path, base)
        theirs = make_diff(comparable(read.text) if read else [], comparable(card.text))
    values = {
        "node": node,
        "card": card,
        "theirs": theirs,
        "is_stale": bool(Staleness(project).problems(node)),
        "statuses": DECISION_STATUSES if node.type == DECISION else STATUSES,
        "relations": RELATIONS,
        "sessions": _open_sessions(reader),
    }
    return Page("edit", Address("edit", node.path), values)
