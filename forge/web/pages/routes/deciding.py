"""The form that records a decision, and the choices it offers when the guard finds something."""

from fastapi import APIRouter, Request, Response

import forge
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import Typed, latest_url, lines_of, show, submit
from forge.web.pages.views.sessions import heading_of

router = APIRouter()


@router.get("/decide/{name}")
def decision_form(request: Request, workspace: access.Member, name: str) -> Response:
    return show(request, workspace, lambda reader: _form(reader, name))


@router.post("/decide/{name}")
def decide(request: Request, workspace: access.Writer, typed: Typed, name: str) -> Response:
    shown: list[forge.Guarded] = []
    overruled = lines_of(typed["conflicts"]) if typed["resolve"] == "supersede" else []

    def confirm(found: forge.Guarded) -> bool:
        if typed["resolve"] and not found.conflicts:
            return True
        shown.append(found)
        return False

    def act() -> str:
        decided = workspace.in_session(name).decide(
            typed["title"],
            typed["because"],
            chose=typed["chose"].strip() or None,
            over=lines_of(typed["over"]),
            supersedes=[*lines_of(typed["supersedes"]), *overruled],
            governs=lines_of(typed["governs"]),
            status=typed["status"] or None,
            nodes=lines_of(typed["node"]),
            section=typed["section"].strip() or None,
            text=typed["text"] if typed["text"].strip() else None,
            anyway=typed["resolve"] == "anyway",
            context=typed["context"],
            consequences=lines_of(typed["consequences"]),
            on_accept=typed["status"] == "proposed",
            confirm=confirm,
        )
        return latest_url(decided.session, decided.turn)

    return submit(request, workspace, typed, act, lambda reader: _form(reader, name, next(iter(shown), None)))


def _form(reader: Reader, name: str, guarded: forge.Guarded | None = None) -> Page:
    session, heading = heading_of(reader, name)
    return Page("decide", Address("decide", session.id), heading | {"guarded": guarded})
