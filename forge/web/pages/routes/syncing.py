"""Share the record: sync, and open the branch's pull request."""

from fastapi import APIRouter, Request, Response

from forge.model.errors import ForgeError
from forge.queries.status import status
from forge.store.remote import remotes
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import Typed, show, show_form_again

router = APIRouter()


@router.get("/sync")
def sync_form(request: Request, workspace: access.Member, session: str = "") -> Response:
    return show(request, workspace, lambda reader: _form(reader, session))


@router.post("/sync")
def sync(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    """Show the result without a redirect, since submitting this form twice is harmless."""
    try:
        synced = workspace.in_session(typed["session"] or None).sync(pr=bool(typed["pr"]))
    except ForgeError as error:
        return show_form_again(request, workspace, typed, error, lambda reader: _form(reader, typed["session"]))
    return show(request, workspace, lambda reader: _form(reader, typed["session"]).adding(synced=synced))


def _form(reader: Reader, session: str) -> Page:
    values = {"state": status(reader.project, None), "remotes": remotes.names(reader.project.repo)}
    return Page("sync", Address("sync"), values).adding(session=session, synced=None)
