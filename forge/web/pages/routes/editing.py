"""Create, move or delete a node, or edit one without overwriting what someone else wrote meanwhile."""

from fastapi import APIRouter, Request, Response

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, DECISION_STATUSES, PLAIN_TYPES, RELATIONS, STATUSES
from forge.queries.checks.staleness import Staleness
from forge.queries.nodes import show_node
from forge.queries.provenance.replay import text_with_hash
from forge.text.diffs import make_diff
from forge.text.fingerprints import comparable, fingerprint
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import Typed, bad_action, latest_url, show, submit, writer_name
from forge.web.pages.views.sessions import newest_sessions
from forge.workspace.base import read_project
from forge.workspace.serving import ServedWorkspace

router = APIRouter()
_SESSIONS_OFFERED = 50


@router.get("/edit/{name:path}")
def edit_form(request: Request, workspace: access.Member, name: str) -> Response:
    return show(request, workspace, lambda reader: _edit_form(request, reader, name, None))


@router.post("/edit/{name:path}")
def edit(request: Request, workspace: access.Writer, typed: Typed, name: str) -> Response:
    def act() -> Address:
        node = read_project(workspace, lambda project: Reader(project).node(name))
        message = typed["message"].strip() or None
        base = typed["seen"] or typed["base"]
        if not base:
            raise ForgeError("usage", "The form does not say which revision was edited.", "Send it again.")
        if not typed["text"].strip():
            raise ForgeError("empty-text", "The text is empty.", "Enter some text.")
        writer = _writer(workspace, typed, message or node.title)
        # Confirm only if the submitted text matches the node's current text; otherwise this is an edit.
        if typed["confirm"] and comparable(typed["text"]) == comparable(writer.node(node.path).text):
            writer.confirm_node(node.path, message=message)
        else:
            fields = {"status": typed["status"]} if typed["status"] else {}
            links = [(typed["relation"], typed["target"].strip())] if typed["target"].strip() else []
            writer.write_node(node.path, text=typed["text"], fields=fields, links=links, base=base, message=message)
        return Address("nodes", node.path)

    return submit(request, workspace, typed, act, lambda reader: _edit_form(request, reader, name, typed["base"]))


@router.get("/move/{name:path}")
def move_form(request: Request, workspace: access.Member, name: str) -> Response:
    return show(request, workspace, lambda reader: _move_form(request, reader, name))


@router.post("/move/{name:path}")
def move_or_delete(request: Request, workspace: access.Writer, typed: Typed, name: str) -> Response:
    def act() -> str | Address:
        node = read_project(workspace, lambda project: Reader(project).node(name))
        writer = _writer(workspace, typed, node.title)
        if typed["do"] == "move":
            return Address("nodes", writer.move_node(node.path, typed["to"].strip()).writes[0])
        if typed["do"] != "delete":
            raise bad_action()
        removed = writer.remove_node(node.path)
        return latest_url(removed.session, removed.turn)

    return submit(request, workspace, typed, act, lambda reader: _move_form(request, reader, name))


@router.get("/new-node")
def new_node_form(request: Request, workspace: access.Member) -> Response:
    return show(request, workspace, lambda reader: _new_form(request, reader))


@router.post("/new-node")
def create(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    def act() -> Address:
        writer = _writer(workspace, typed, typed["title"])
        return Address("nodes", writer.create_node(typed["type"], typed["title"], typed["text"]).writes[0])

    return submit(request, workspace, typed, act, lambda reader: _new_form(request, reader))


def change_since(project: Project, path: str, base: str | None) -> str | None:
    """The diff from the revision that a form showed to the node's present text."""
    if not base or base == fingerprint(project.read(path)):
        return None
    read = text_with_hash(project, path, base)
    return make_diff(comparable(read.text) if read else [], comparable(project.readable_text(path).text))


def _writer(workspace: ServedWorkspace, typed: dict[str, str], title: str) -> ServedWorkspace:
    if not typed["session"]:
        return workspace.in_new_session(title)
    if (branch := workspace.viewing(typed["session"]).branch()) != workspace.branch():
        message = f"That Session is on the branch {branch} now, and this page is not."
        raise ForgeError("session-moved", message, "Choose another Session, and send the form again.")
    return workspace.in_session(typed["session"])


def _session_choice(request: Request, reader: Reader) -> dict[str, object]:
    """The active Sessions of this branch. The one that the visitor came from or last spoke in is selected."""
    branch = reader.project.repo.branch()
    active = {s.id: s.title for s in newest_sessions(reader) if s.status == "active" and s.branch == branch}
    own = [access.session_of(request), *reversed(reader.project.sessions.spoken_in(writer_name(request)))]
    chosen = next((session for session in own if session in active), "")
    offered = [pair for number, pair in enumerate(active.items()) if number < _SESSIONS_OFFERED or pair[0] == chosen]
    return {"sessions": offered, "own_session": chosen}


def _new_form(request: Request, reader: Reader) -> Page:
    return Page("new_node", Address("new-node"), {"types": PLAIN_TYPES} | _session_choice(request, reader))


def _move_form(request: Request, reader: Reader, name: str) -> Page:
    node = reader.node(name)
    return Page("move", Address("move", node.path), {"node": node} | _session_choice(request, reader))


def _edit_form(request: Request, reader: Reader, name: str, base: str | None) -> Page:
    project, node = reader.project, reader.node(name)
    values = {
        "node": node,
        "card": show_node(project, node.path),
        "theirs": change_since(project, node.path, base),
        "is_stale": bool(Staleness(project).problems(node)),
        "statuses": DECISION_STATUSES if node.type == DECISION else STATUSES,
        "relations": RELATIONS,
    }
    return Page("edit", Address("edit", node.path), values | _session_choice(request, reader))
