"""The read-only pages."""

from collections.abc import Callable
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from forge.model.errors import ForgeError
from forge.web import access
from forge.web.pages.addresses import Address, ServerLinks
from forge.web.pages.routes.responses import address_in, show
from forge.web.pages.views.ask import ask_page
from forge.web.pages.views.moves import moved_to
from forge.web.pages.views.registry import NODE_VIEWS, VIEWS, page_at
from forge.workspace.base import read_project

router = APIRouter()


@router.get("/search")
def search(
    request: Request, workspace: access.Reader, q: str = "", type: str = "", since: str = "", until: str = ""
) -> Response:
    address = address_in(request, "search")
    return show(request, workspace, lambda reader: ask_page(reader, address, q, type, since, until))


def _handler(view: str) -> Callable[..., Response]:
    def read(request: Request, workspace: access.Reader) -> Response:
        address = address_in(request, view, request.path_params.get("name", ""))
        try:
            return show(request, workspace, lambda reader: page_at(reader, address))
        except ForgeError as error:
            is_missing = view in NODE_VIEWS and error.code == "no-such-node"
            now = read_project(workspace, lambda project: moved_to(project, address.name)) if is_missing else None
            if now is None:
                raise
        # Not a permanent redirect, since a new node may take the old name.
        return RedirectResponse(
            urlsplit(ServerLinks().to(Address(view, now)))._replace(query=request.url.query).geturl(), 302
        )

    return read


for _view in ("", "ontology", "decisions", "sessions"):
    router.add_api_route(f"/{_view}", _handler(_view), methods=["GET", "HEAD"])
router.add_api_route("/nodes", _handler("ontology"))
for _view in filter(None, VIEWS):
    router.add_api_route(f"/{_view}/{{name:path}}", _handler(_view), methods=["GET", "HEAD"])
