"""The read-only pages."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from forge.web import access
from forge.web.pages.routes.responses import address_in, show
from forge.web.pages.views.ask import ask_page
from forge.web.pages.views.registry import VIEWS, page_at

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
        return show(request, workspace, lambda reader: page_at(reader, address))

    return read


for _view in ("", "ontology", "sessions"):
    router.add_api_route(f"/{_view}", _handler(_view), methods=["GET", "HEAD"])
router.add_api_route("/nodes", _handler("ontology"))
for _view in filter(None, VIEWS):
    router.add_api_route(f"/{_view}/{{name:path}}", _handler(_view), methods=["GET", "HEAD"])
