"""The form that records a decision, and the options it offers when the guard refuses the decision."""

from fastapi import APIRouter, Request, Response

from forge.model.errors import ForgeError
from forge.model.node import Node
from forge.queries.checks.conflicts import conflicts_with
from forge.queries.node_lookup import node_to_write
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import Typed, latest_url, lines_of, show, submit
from forge.web.pages.views.sessions import heading_of
from forge.workspace.base import read_project

router = APIRouter()


@router.get("/decide/{name}")
def decision_form(request: Request, workspace: access.Member, name: str) -> Response:
    return show(request, workspace, lambda reader: _form(reader, name, []))


@router.post("/decide/{name}")
def decide(request: Request, workspace: access.Writer, typed: Typed, name: str) -> Response:
    conflicts: list[Node] = []
    overruled = lines_of(typed["conflicts"]) if typed["resolve"] == "supersede" else []

    def act() -> str:
        try:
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
            )
        except ForgeError as error:
            if error.code == "contradiction":
                conflicts.extend(read_project(workspace, lambda project: _contradicted(Reader(project), typed)))
            raise
        return latest_url(decided.session, decided.turn)

    return submit(request, workspace, typed, act, lambda reader: _form(reader, name, conflicts))


def _form(reader: Reader, name: str, conflicts: list[Node]) -> Page:
    session, heading = heading_of(reader, name)
    return Page("decide", Address("decide", session.id), heading | {"conflicts": conflicts})


def _contradicted(reader: Reader, typed: dict[str, str]) -> list[Node]:
    nodes = [node_to_write(reader.project, name) for name in lines_of(typed["node"])]
    found = conflicts_with(reader.project, typed["chose"].strip() or typed["title"], nodes, lines_of(typed["governs"]))
    return [conflict.decision for conflict in found if conflict.place]
