"""Create a node, or edit one without overwriting what someone else wrote meanwhile."""

from fastapi import APIRouter, Request, Response

from forge.model.errors import ForgeError
from forge.model.node import DECISION, DECISION_STATUSES, PLAIN_TYPES, RELATIONS, STATUSES
from forge.queries.checks.staleness import Staleness
from forge.queries.nodes import show_node
from forge.queries.provenance.replay import text_with_hash
from forge.text.diffs import make_diff
from forge.text.fingerprints import comparable
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import LINKS, Typed, show, submit
from forge.web.pages.views.sessions import newest_sessions
from forge.workspace import Workspace
from forge.workspace.base import read_project

router = APIRouter()
_SESSIONS_OFFERED = 50


@router.get("/edit/{name:path}")
def edit_form(request: Request, workspace: access.Member, name: str) -> Response:
    return show(request, workspace, lambda reader: _edit_form(reader, name, None))


@router.post("/edit/{name:path}")
def edit(request: Request, workspace: access.Writer, typed: Typed, name: str) -> Response:
    def act() -> str:
        node = read_project(workspace, lambda project: Reader(project).node(name))
        message = typed["message"].strip() or None
        base = typed["seen"] or typed["base"]
        if not base:
            raise ForgeError("usage", "The form does not say which revision was edited.", "Send it again.")
        if not typed["text"].strip():
            raise ForgeError("empty-text", "The text is empty.", "Enter some text.")
        writer = workspace.in_session(_session_for(workspace, typed, message or node.title))
        # Confirm only if the submitted text matches the node's current text; otherwise this is an edit.
        if typed["confirm"] and comparable(typed["text"]) == comparable(writer.node(node.path).text):
            writer.confirm_node(node.path, message=message)
        else:
            fields = {"status": typed["status"]} if typed["status"] else {}
            links = [(typed["relation"], typed["target"].strip())] if typed["target"].strip() else []
            writer.write_node(node.path, text=typed["text"], fields=fields, links=links, base=base, message=message)
        return LINKS.to(Address("nodes", node.path))

    return submit(request, workspace, typed, act, lambda reader: _edit_form(reader, name, typed["base"]))


@router.get("/new-node")
def new_node_form(request: Request, workspace: access.Member) -> Response:
    return show(request, workspace, _new_form)


@router.post("/new-node")
def create(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    def act() -> str:
        writer = workspace.in_session(_session_for(workspace, typed, typed["title"]))
        return LINKS.to(Address("nodes", writer.create_node(typed["type"], typed["title"], typed["text"]).writes[0]))

    return submit(request, workspace, typed, act, _new_form)


def _session_for(workspace: Workspace, typed: dict[str, str], title: str) -> str:
    """A Session started here stays selected if the form is shown again, so resubmitting does not start another."""
    if not typed["session"]:
        typed["session"] = workspace.new_session(title).id
    return typed["session"]


def _open_sessions(reader: Reader) -> list[tuple[str, str]]:
    active = [session for session in newest_sessions(reader) if session.status == "active"]
    return [(session.id, session.title) for session in active[:_SESSIONS_OFFERED]]


def _new_form(reader: Reader) -> Page:
    return Page("new_node", Address("new-node"), {"types": PLAIN_TYPES, "sessions": _open_sessions(reader)})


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
