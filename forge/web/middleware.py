"""Checks applied to every request before routing, so that no route can forget a check."""

from collections.abc import Awaitable, Callable
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forge.model import limits
from forge.model.errors import ForgeError
from forge.store.tokens import proof_of
from forge.web import access
from forge.web.access import is_api_request
from forge.web.host_names import Hosts
from forge.web.security_policy import SERVER_POLICY

HEALTH_PATH = "/health"
BODY_BYTES = 8 * limits.MIB
_READS = ("GET", "HEAD")
_NOTICES, _NOTICE_LENGTH = 5, 300  # proxies refuse long headers
_HEADERS = {
    b"content-security-policy": SERVER_POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
    b"referrer-policy": b"same-origin",  # `no-referrer` would blank the Origin of our own forms
    b"cross-origin-opener-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Hosts, refuse: Callable[[Request, Exception], Awaitable[Response]]) -> None:
        self._app = app
        self._hosts = hosts
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        notices = access.notices_of(request)
        response_started = False

        async def send_guarded(message: Message) -> None:
            nonlocal response_started
            if message["type"] == "http.response.start":
                response_started = True
                given = list(message.get("headers", ()))
                extra = map(_notice_header, notices[:_NOTICES]) if is_api_request(request) else ()
                names = {name for name, _ in given}
                message["headers"] = [*given, *(pair for pair in _HEADERS.items() if pair[0] not in names), *extra]
            await send(message)

        try:
            if scope["path"] == HEALTH_PATH and request.method in _READS:  # a proxy's probe has no token or host name
                await JSONResponse({"status": "ok"})(scope, receive, send_guarded)
                return
            self._hosts.check(request.headers)
            if request.method == "GET" and not is_api_request(request) and "token" in request.query_params:
                await (await _sign_in_from_link(request))(scope, receive, send_guarded)
                return
            if request.method not in _READS and not is_api_request(request):
                # Read a form first, so that its text can be given back if the sign-in has ended.
                request = Request(scope, await _limit_body(request))
                await request.body()
            await self._authenticate(request)
            await self._app(scope, receive if request.method in _READS else await _limit_body(request), send_guarded)
        except ClientDisconnect:
            return
        except Exception as error:
            if response_started:
                raise
            await (await self._refuse(request, error))(scope, receive, send_guarded)

    async def _authenticate(self, request: Request) -> None:
        auth = access.access_of(request)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        proof = proof_of(token.strip()) if is_bearer else request.cookies.get(auth.cookie)
        if proof and auth.is_owner(proof):
            visitor = auth.identify(proof, by_cookie=not is_bearer)
        else:
            visitor = await run_in_threadpool(auth.identify, proof, by_cookie=not is_bearer) if proof else None
        request.state.visitor = visitor
        if visitor:
            return
        path: str = request.scope["path"]
        is_public = path in (access.SIGN_IN_PATH, access.SIGN_OUT_PATH) or path.startswith(f"{access.STATIC_PATH}/")
        is_open = is_public or (request.method in _READS and self._hosts.reads_are_open(request.headers))
        if is_bearer or not is_open:
            raise access.bad_token() if proof else access.token_required()


async def _sign_in_from_link(request: Request) -> Response:
    """Sign in, then go to the same page without the token in its address."""
    response = RedirectResponse(access.local_url(request.scope["path"], str(request.query_params)), 303)
    await run_in_threadpool(access.sign_in, request, response, request.query_params["token"])
    return response


async def _limit_body(request: Request) -> Receive:
    """Count the body's bytes as they arrive, since a chunked request has no Content-Length."""
    stated = request.headers.get("content-length", "")
    message = f"The request is over the limit of {BODY_BYTES // limits.MIB} MiB."
    too_large = ForgeError("too-large", message, "Split the text, or keep it in a file and link to that.")
    if stated.isdecimal() and int(stated) > BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_BYTES:
            raise too_large
    pending: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return pending.pop() if pending else await request.receive()

    return receive


def _notice_header(notice: str) -> tuple[bytes, bytes]:
    return b"forge-notice", quote(notice[:_NOTICE_LENGTH].strip(), safe=" /:`'()", errors="replace").encode()
