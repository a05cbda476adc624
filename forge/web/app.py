"""The application: the guard, the API and the pages, over one workspace."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

import forge
from forge.model.caller import Caller
from forge.model.errors import ForgeError
from forge.store.repo import Repo
from forge.text.display import one_line
from forge.web import api, pages
from forge.web.access import OPENAPI_PATH, Access, form_of, is_api_request
from forge.web.errors import Refusal, as_refusal, detail_of, json_response, status_of
from forge.web.host_names import Hosts
from forge.web.middleware import Guard
from forge.web.periodic_sync import PeriodicSync
from forge.web.runs import DEFAULT_MAX_RUNS, BackgroundRuns


def create_app(
    root: Path,
    *owner_tokens: str,
    host: str = "127.0.0.1",
    allowed_hosts: Sequence[str] = (),
    all_sources: bool = False,
    max_runs: int = DEFAULT_MAX_RUNS,
    sync_seconds: float | None = None,
) -> FastAPI:
    """`host` is the address to listen on. If it is not loopback, or with `allowed_hosts`, reads need a token too.

    In a test: `TestClient(create_app(root, "secret"), base_url="http://127.0.0.1")`, then GET `/?token=secret`.
    """
    # With no `openapi_url`, there is no Swagger page either.
    app = FastAPI(title="Forge", version=forge.__version__, openapi_url=None, lifespan=_lifespan)
    # Paths in requests are relative to the repository root, wherever the server was started.
    app.state.access = access = Access(Repo(Repo(root).root), owner_tokens, all_sources)
    access.workspace.recover()
    app.state.runs = BackgroundRuns(max_runs)
    app.state.syncing = PeriodicSync(access.workspace.as_caller(Caller(access="owner")), sync_seconds)
    app.add_middleware(Guard, hosts=Hosts(host, allowed_hosts), refuse=_refuse)
    for kind in (ForgeError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    api.add_to(app)
    app.include_router(pages.router, include_in_schema=False)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.syncing.start()
    yield
    app.state.syncing.stop()
    await run_in_threadpool(app.state.access.workspace.close)


async def _refuse(request: Request, raised: Exception) -> Response:
    error = _as_forge_error(raised)
    status = status_of(error)
    if is_api_request(request):
        response = json_response(Refusal(detail_of(error)), status)
    else:
        typed = await form_of(request) if status == 401 and request.method == "POST" else {}
        response = await run_in_threadpool(pages.error_page, request, error, status, typed)
    if isinstance(raised, HTTPException):
        response.headers.update(raised.headers or {})
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _as_forge_error(error: Exception) -> ForgeError:
    see_schema = f"{OPENAPI_PATH} describes each request."
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):  # as `curl -d` sends it
            return ForgeError("usage", "The body is not marked as JSON.", "Send `Content-Type: application/json`.")
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:5])
        return ForgeError("usage", f"{one_line('; '.join(problems), 500)}.", see_schema)
    if not isinstance(error, HTTPException):
        return as_refusal(error)
    if error.status_code == 404:
        return ForgeError("not-found", "There is nothing at this address.", "Check the address.")
    if error.status_code == 405:
        return ForgeError("bad-method", "This address does not accept that method.", see_schema)
    return ForgeError("usage", f"{str(error.detail).rstrip('.')}.", see_schema)
