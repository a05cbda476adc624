"""Share the record: sync, and open the branch's pull request."""

from fastapi import APIRouter, Request, Response

from forge.actions.sync import sync
from forge.model.errors import ForgeError
from forge.queries.status import status
from forge.relay.pull_requests import sync_with_pull_request
from forge.store.remote import remotes
from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import Typed, hand_back, show

router = APIRouter()


@router.get("/sync")
def sync_form(request: Request, client: access.Member, session: str = "") -> Response:
    return show(request, client, lambda reader: _form(reader, session))


@router.post("/sync")
def exchange(request: Request, client: access.Writer, typed: Typed) -> Response:
    """Its result is shown at once: sending it twice does no harm."""
    own = client._replace(session=typed["session"] or None)
    try:
        synced = sync_with_pull_request(own) if typed["pr"] else sync(own)
    except ForgeError as error:
        return hand_back(request, client, typed, error, lambda reader: _form(reader, typed["session"]))
    return show(request, client, lambda reader: _form(reader, typed["session"]).adding(synced=synced))


def _form(reader: Reader, session: str) -> Page:
    values = {"state": status(reader.project, None), "remotes": remotes.names(reader.project.repo)}
    return Page("sync", Address("sync"), values).adding(session=session, synced=None)
