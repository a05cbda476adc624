"""The form that records a decision, and the choices it offers when the guard finds something."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

import forge
from forge.formats.markdown.document import Document
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.node_lookup import node_to_write
from forge.queries.proposals import section_text
from forge.text.fingerprints import fingerprint
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.editing import change_since
from forge.web.pages.routes.responses import Typed, latest_url, lines_of, show, submit
from forge.web.pages.views.sessions import heading_of
from forge.workspace.base import read_project

router = APIRouter()


class ReplacedText(NamedTuple):
    """The text that the decision would replace, as it is now."""

    path: str
    key: str  # identifies the node and the section
    text: str
    revision: str
    base: str  # the revision at which the form first showed it


@router.get("/decide/{session}")
def decision_form(request: Request, workspace: access.Member, session: str) -> Response:
    return show(request, workspace, lambda reader: _form(reader, session, defaultdict(str)))


@router.post("/decide/{session}")
def decide(request: Request, workspace: access.Writer, typed: Typed, session: str) -> Response:
    shown: list[forge.Guarded] = []
    overruled = lines_of(typed["conflicts"]) if typed["resolve"] == "supersede" else []

    def confirm(found: forge.Guarded) -> bool:
        if typed["resolve"] and not found.conflicts:
            return True
        shown.append(found)
        return False

    def form(reader: Reader) -> Page:
        return _form(reader, session, typed, next(iter(shown), None))

    if typed["do"] == "show":
        return show(request, workspace, form)

    def act() -> str:
        text = typed["text"] if typed["text"].strip() else None
        target = read_project(workspace, lambda project: _replaced(project, typed))
        if text and target and target.text.strip() and typed["shown"] != target.key:
            message = f"Your text would replace text in {target.path}, which is shown below."
            raise ForgeError("unseen-text", message, "Read it first.")
        decided = workspace.in_session(session).decide(
            typed["title"],
            typed["because"],
            chose=typed["chose"].strip() or None,
            over=lines_of(typed["over"]),
            supersedes=[*lines_of(typed["supersedes"]), *overruled],
            governs=lines_of(typed["governs"]),
            status=typed["status"] or None,
            nodes=lines_of(typed["node"]),
            section=typed["section"].strip() or None,
            text=text,
            replace=bool(text) and not typed["section"].strip(),
            base=(typed["seen"] or target.base) if text and target else None,
            anyway=typed["resolve"] == "anyway",
            context=typed["context"],
            consequences=lines_of(typed["consequences"]),
            on_accept=typed["status"] == "proposed",
            confirm=confirm,
        )
        return latest_url(decided.session, decided.turn)

    return submit(request, workspace, typed, act, form)


def _replaced(project: Project, typed: dict[str, str]) -> ReplacedText | None:
    """None if the form names no node that exists. A bad name is reported when the decision is recorded."""
    section = typed["section"].strip()
    with suppress(ForgeError):
        path = node_to_write(project, typed["node"].strip())
        if revision := fingerprint(project.read(path)):
            key, text = f"{path} {section}", section_text(project.readable_text(path), section or None) or ""
            return ReplacedText(path, key, text, revision, (typed["shown"] == key and typed["base"]) or revision)
    return None


def _form(reader: Reader, name: str, typed: dict[str, str], guarded: forge.Guarded | None = None) -> Page:
    session, heading = heading_of(reader, name)
    wants_text = typed["do"] == "show" or typed["text"].strip()
    target = _replaced(reader.project, typed) if typed["node"].strip() and wants_text else None
    values = {
        "guarded": guarded,
        "target": target,
        "sections": [s.title for s in Document(reader.project.readable_text(target.path)).sections] if target else [],
        "theirs": change_since(reader.project, target.path, target.base) if target else None,
        "typed": typed | {"text": target.text} if target and not typed["text"].strip() else typed,
    }
    return Page("decide", Address("decide", session.id), heading | values)
