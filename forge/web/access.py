"""FastAPI dependencies that identify the caller. `Guard` has already rejected unauthorized requests.

Handlers that take a `Reader`, `Member` or `Writer` are plain `def`, since a Workspace blocks.
"""

import hmac
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import Depends, Request, Response
from starlette.concurrency import run_in_threadpool

from forge.model.caller import Caller
from forge.model.errors import ForgeError
from forge.store.repo import Repo
from forge.store.tokens import find_teammate, proof_of
from forge.web.runs import BackgroundRuns
from forge.workspace.serving import ServedWorkspace

OPENAPI_PATH = "/openapi.json"
SIGN_IN_PATH = "/sign-in"
SIGN_OUT_PATH = "/sign-out"
STATIC_PATH = "/static"  # these three need no token, even on a non-loopback address
CSRF_FIELD = "csrf"
CSRF_HEADER = "X-CSRF-Token"
_FORM_FIELDS = 1000
_COOKIE_SECONDS = 30 * 24 * 3600
_GET_A_TOKEN = (
    "The owner opens the link that `forge serve` printed, or sends FORGE_TOKEN as `Authorization: Bearer`. "
    "A teammate asks the owner for a token from `forge token add NAME`."
)


@dataclass(frozen=True)
class Visitor:
    name: str | None  # the teammate's name; None for the owner, who acts as the Git user
    csrf: str = field(repr=False)  # for each form's `csrf` field, or a script's X-CSRF-Token header
    by_cookie: bool
    email: str | None = None

    @property
    def is_owner(self) -> bool:
        return self.name is None


class Access:
    """One server's workspace, and the tokens that give access to it."""

    def __init__(self, repo: Repo, owner_tokens: Iterable[str], all_sources: bool) -> None:
        self.repo = repo
        self.all_sources = all_sources
        self.workspace = ServedWorkspace(repo.root)
        # Browsers share cookies among a host's ports, so each workspace has its own cookie name.
        self.cookie = f"forge-{proof_of(str(repo.root))[:8]}"
        self._owner_hashes = {proof_of(proof_of(token)) for token in owner_tokens if token}

    def is_owner(self, proof: str) -> bool:
        return proof_of(proof) in self._owner_hashes

    def identify(self, proof: str, *, by_cookie: bool) -> Visitor | None:
        """Reads a file, unless the proof is the owner's."""
        csrf = proof_of(f"csrf {proof}")
        if self.is_owner(proof):
            return Visitor(None, csrf, by_cookie)
        teammate = find_teammate(self.repo, proof)
        return Visitor(teammate.name, csrf, by_cookie, teammate.email) if teammate else None


def token_required() -> ForgeError:
    return ForgeError("token-required", "This needs a token.", _GET_A_TOKEN)


def bad_token() -> ForgeError:
    return ForgeError(
        "bad-token", "That token is not valid here: it is mistyped, revoked or out of date.", _GET_A_TOKEN
    )


def access_of(request: Request) -> Access:
    access: Access = request.app.state.access
    return access


def visitor_of(request: Request) -> Visitor | None:
    """The signed-in visitor, if any. For code that cannot use FastAPI dependencies, such as an error page."""
    return getattr(request.state, "visitor", None)


def is_api_request(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.startswith("/api/") or path == OPENAPI_PATH


def session_of(request: Request) -> str | None:
    """The Session whose branch this request reads."""
    return request.path_params.get("session") or request.query_params.get("session")


def notices_of(request: Request) -> list[str]:
    """The notices from this request's Workspace so far, such as that a secret was masked."""
    notices: list[str] = request.scope.setdefault("state", {}).setdefault("notices", [])
    return notices


def sign_in(request: Request, response: Response, token: str) -> None:
    """Set the sign-in cookie on `response`, or raise `bad-token`. Blocks."""
    access, proof = access_of(request), proof_of(token.strip())
    if access.identify(proof, by_cookie=True) is None:
        raise bad_token()
    secure = request.scope["scheme"] == "https"
    response.set_cookie(access.cookie, proof, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")


def sign_out(request: Request, response: Response) -> None:
    response.delete_cookie(access_of(request).cookie, httponly=True)


def local_url(path: str, query: str) -> str:
    """The URL to open after sign-in, without the token. It is always on this site, so never `//host`."""
    rest = urlencode([pair for pair in parse_qsl(query) if pair[0] != "token"], errors="replace")
    return quote("/" + path.lstrip("/"), errors="replace") + (f"?{rest}" if rest else "")


async def form_of(request: Request) -> dict[str, str]:
    """Parse the form here: Starlette rejects fields over 1 MiB, and URL encoding triples the size of Chinese text."""
    try:
        return dict(parse_qsl((await request.body()).decode(errors="replace"), max_num_fields=_FORM_FIELDS))
    except ValueError:
        raise ForgeError("usage", "The form has too many fields.", "Reload the page and try again.") from None


def _reader(request: Request) -> ServedWorkspace:
    visitor = visitor_of(request)
    caller = Caller(access="guest")
    if visitor:
        caller = Caller(visitor.name, access="owner" if visitor.is_owner else "teammate", email=visitor.email)
    access = access_of(request)
    workspace = access.workspace.as_caller(
        replace(caller, all_sources=access.all_sources), on_notice=notices_of(request).append
    )
    workspace = workspace.viewing(session_of(request), or_last_started=is_api_request(request))
    if request.method == "GET" and (named := request.query_params.get("session")):
        workspace.require_session(named)  # a mistyped one must not silently show the served branch
    return workspace


def _member(request: Request) -> ServedWorkspace:
    if visitor_of(request) is None:
        raise token_required()
    return _reader(request)


async def _writer(request: Request) -> ServedWorkspace:
    visitor = visitor_of(request)
    if visitor and visitor.by_cookie:
        given = request.headers.get(CSRF_HEADER) or (await form_of(request)).get(CSRF_FIELD, "")
        if not hmac.compare_digest(proof_of(given), proof_of(visitor.csrf)):
            message = "This form is out of date, or did not come from Forge's own page."
            raise ForgeError("bad-csrf", message, "Copy your text, reload the page and send it again.")
    return await run_in_threadpool(_member, request)


async def _runs(request: Request) -> BackgroundRuns:
    runs: BackgroundRuns = request.app.state.runs
    return runs


Reader = Annotated[ServedWorkspace, Depends(_reader)]
Member = Annotated[ServedWorkspace, Depends(_member)]  # a signed-in reader, for pages that show a form
# A Writer's caller is the token's holder. It has no Session: choose one with `in_session`.
Writer = Annotated[ServedWorkspace, Depends(_writer)]
Runs = Annotated[BackgroundRuns, Depends(_runs)]
