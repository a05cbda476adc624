"""Responses to a browser: pages in its language, and forms that either succeed or are shown again with their text."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated
from urllib.parse import quote, unquote, urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from forge.model.errors import ForgeError
from forge.text.translation import LANGUAGES, preferred_language
from forge.web import access
from forge.web.errors import status_of
from forge.web.pages.addresses import LAST_PAGE, Address, ServerLinks
from forge.web.pages.reader import Page, Reader
from forge.web.pages.refusals import refusal_of, without_commands
from forge.web.pages.rendering import Visit, render
from forge.workspace.base import read_project
from forge.workspace.serving import ServedWorkspace

_LANGUAGE_COOKIE = "forge-language"
_NOTICE_COOKIE = "forge-notices"
_SENT_COOKIE = "forge-sent"  # tells the page's script that it can drop its copy of the typed text
_COOKIE_LENGTH = 3500
_YEAR = 365 * 24 * 3600


async def _typed(request: Request) -> dict[str, str]:
    """A field that was not sent is empty. A browser sends every line end as CRLF."""
    form = await access.form_of(request)
    return defaultdict(str, {name: value.replace("\r\n", "\n") for name, value in form.items()})


Typed = Annotated[dict[str, str], Depends(_typed)]


def number_in(request: Request, name: str) -> int | None:
    given = request.query_params.get(name, "")
    return LAST_PAGE if given == "last" else int(given) if given.isdecimal() and len(given) < 10 else None


def address_in(request: Request, view: str, name: str = "") -> Address:
    return Address(view, name, number_in(request, "page") or 1)


def links_for(request: Request, workspace: ServedWorkspace | None) -> ServerLinks:
    session = access.session_of(request)
    is_elsewhere = session and workspace and workspace.branch() != workspace.viewing(None).branch()
    return ServerLinks(session if is_elsewhere else None)


def show(request: Request, workspace: ServedWorkspace, view: Callable[[Reader], Page], status: int = 200) -> Response:
    def answer(reader: Reader) -> Response:
        return respond(request, view(reader), status, reader)

    return read_project(workspace, lambda project: answer(Reader(project, workspace)))


def respond(request: Request, page: Page, status: int = 200, reader: Reader | None = None) -> Response:
    chosen = request.query_params.get("lang")
    preferences = (chosen, request.cookies.get(_LANGUAGE_COOKIE), request.headers.get("accept-language"))
    language = preferred_language(",".join(filter(None, preferences)))
    carried = unquote(request.cookies.get(_NOTICE_COOKIE, "")).splitlines()
    notices = [*carried, *access.notices_of(request)]
    visitor = access.visitor_of(request)
    links = links_for(request, reader.served if reader else None)
    visit = Visit(
        links,
        language,
        {code: _translation(request, links.to(page.address), code) for code in LANGUAGES},
        is_live=True,
        writer=writer_name(request) if visitor else None,
        is_owner=visitor is not None and visitor.is_owner,
        hidden_fields={access.CSRF_FIELD: visitor.csrf} if visitor else {},
        notices=tuple(dict.fromkeys(filter(None, map(without_commands, notices)))) if reader else (),
        session=links.session,
    )
    response = HTMLResponse(render(page, visit, reader).encode(errors="replace"), status)
    if chosen in LANGUAGES:
        response.set_cookie(_LANGUAGE_COOKIE, language, _YEAR, httponly=True)
    if carried and reader:
        response.delete_cookie(_NOTICE_COOKIE)
    return response


def submit(
    request: Request,
    workspace: ServedWorkspace,
    typed: dict[str, str],
    act: Callable[[], str | Address],
    form: Callable[[Reader], Page],
) -> Response:
    """Call `act` and redirect to what it returns. If it fails, show `form` again with the error and the input."""
    try:
        target = act()
    except ForgeError as error:
        return show_form_again(request, workspace, typed, error, form)
    response = RedirectResponse(target if isinstance(target, str) else links_for(request, workspace).to(target), 303)
    response.set_cookie(_SENT_COOKIE, "1", 60)
    if notices := "\n".join(access.notices_of(request)):
        while len(quote(notices, safe="", errors="replace")) > _COOKIE_LENGTH:
            notices = notices[: len(notices) * 3 // 4] + "…"
        response.set_cookie(_NOTICE_COOKIE, quote(notices, safe="", errors="replace"), 60, httponly=True)
    return response


def show_form_again(
    request: Request,
    workspace: ServedWorkspace,
    typed: dict[str, str],
    error: ForgeError,
    form: Callable[[Reader], Page],
) -> Response:
    values = {"typed": typed, "refusal": refusal_of(error)}
    try:
        return show(request, workspace, lambda reader: form(reader).adding(**values), status_of(error))
    except ForgeError:  # the form's node or Session is gone, but the user's text must not be lost
        return respond(request, Page("error", Address(""), values), status_of(error))


def latest_url(session: str, turn: str = "latest") -> str:
    return f"{ServerLinks().to(Address('sessions', session, LAST_PAGE))}#{turn}"


def bad_action() -> ForgeError:
    return ForgeError("usage", "The form does not specify a valid action.", "Reload the page and try again.")


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _translation(request: Request, url: str, language: str) -> str:
    kept = {
        name: value for name, value in request.query_params.items() if name in ("q", "type", "since", "until", "step")
    }
    return f"{url}{'&' if '?' in url else '?'}{urlencode(kept | {'lang': language}, errors='replace')}"


def writer_name(request: Request) -> str:
    visitor = access.visitor_of(request)
    return (visitor and visitor.name) or access.access_of(request).repo.config("user.name") or "Owner"
