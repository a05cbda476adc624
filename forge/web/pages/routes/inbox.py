"""The inbox, where a person accepts, edits or rejects each proposal."""

from fastapi import APIRouter, Request, Response

from forge.web import access
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import Page, Reader
from forge.web.pages.routes.responses import Typed, address_in, bad_action, lines_of, show, submit
from forge.web.pages.routes.syncing import sync_failures

router = APIRouter()
_ITEMS_PER_PAGE = 30


@router.get("/inbox")
def show_inbox(request: Request, workspace: access.Reader) -> Response:
    return show(request, workspace, lambda reader: _page(request, reader))


@router.post("/inbox")
def settle(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    def act() -> Address:
        refs, message = [typed["ref"]], typed["message"].strip() or None
        if typed["do"] == "reject":
            workspace.reject_proposals(refs, message=message)
        elif typed["do"] in ("accept", "supersede", "anyway"):
            workspace.accept_proposals(
                refs,
                message=message,
                **_amendment(typed),
                supersedes=lines_of(typed["conflicts"]) if typed["do"] == "supersede" else (),
                anyway=typed["do"] == "anyway",
            )
        else:
            raise bad_action()
        access.notices_of(request).append(
            "The proposal is rejected." if typed["do"] == "reject" else "The proposal is accepted."
        )
        return Address("inbox")

    return submit(request, workspace, typed, act, lambda reader: _page(request, reader))


def _amendment(typed: Typed) -> dict[str, str | None]:
    """Nothing, unless the person changed the text or its place."""
    node, section, text = (typed[key].strip() for key in ("node", "section", "text"))
    shown = typed["held"]  # the three values that the form started with
    if not text or shown == f"{node}\n{section}\n{text}":
        return {}
    base = typed["base"] if shown.startswith(f"{node}\n") else None
    return {"node": node or None, "section": section or None, "text": typed["text"], "base": base or None}


def _page(request: Request, reader: Reader) -> Page:
    assert reader.served
    address = address_in(request, "inbox")
    items = paged(reader.served.inbox().items, address.page, _ITEMS_PER_PAGE)
    return Page("inbox", address, {"items": items, "failures": sync_failures(request)}, items.pages)
