"""Routes that need no token: the static files, the sign-in form and the error page."""

from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles

from forge.model.errors import ForgeError
from forge.web import access
from forge.web.errors import status_of
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page
from forge.web.pages.refusals import refusal_of
from forge.web.pages.routes.responses import Typed, respond

router = APIRouter()
_FILES = StaticFiles(packages=[("forge.web.pages", "static")])


def error_page(request: Request, error: ForgeError, status: int, typed: dict[str, str]) -> Response:
    """Reads nothing from the workspace. `typed` is a form that was sent after its sign-in ended."""
    if status != 401:
        return respond(request, Page("error", Address(""), {"refusal": refusal_of(error)}), status)
    requested = access.local_url(request.scope["path"], str(request.query_params))
    return _sign_in_page(request, requested if request.method == "GET" else _referring_page(request), error, typed)


@router.get(f"{access.STATIC_PATH}/{{name:path}}")
async def static_file(request: Request, name: str) -> Response:
    return await _FILES.get_response(name, request.scope)


@router.get(access.SIGN_IN_PATH)
def sign_in_form(request: Request) -> Response:
    return _sign_in_page(request, _referring_page(request))


@router.post(access.SIGN_IN_PATH)
def sign_in(request: Request, typed: Typed) -> Response:
    response = RedirectResponse(_on_this_site(typed["next"]), 303)
    try:
        access.sign_in(request, response, typed["token"])
    except ForgeError as error:
        return _sign_in_page(request, typed["next"], error)
    return response


@router.post(access.SIGN_OUT_PATH)
def sign_out(request: Request) -> Response:
    response = RedirectResponse(access.SIGN_IN_PATH, 303)
    access.sign_out(request, response)
    return response


def _sign_in_page(
    request: Request, destination: str, error: ForgeError | None = None, typed: dict[str, str] | None = None
) -> Response:
    page = Page("sign_in", Address("sign-in"), {"destination": _on_this_site(destination)})
    if error is None:
        return respond(request, page)
    return respond(request, page.adding(refusal=refusal_of(error), typed=typed or {}), status_of(error))


def _referring_page(request: Request) -> str:
    return request.headers.get("referer", "").partition(f"://{request.headers['host']}/")[2]


def _on_this_site(url: str) -> str:
    path, _, query = url.partition("?")
    local = access.local_url(unquote(path), query)
    return "/" if local.startswith((access.SIGN_IN_PATH, access.SIGN_OUT_PATH)) else local
