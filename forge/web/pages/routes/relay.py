"""Start a run, answer it, approve or reject it. It goes on in the background, and the Session's page follows it."""

import math
import time
from collections.abc import Callable
from concurrent.futures import wait

from fastapi import APIRouter, Request, Response

from forge.actions.client import Client
from forge.model.errors import ForgeError
from forge.model.session import Session
from forge.queries.session_lookup import named_session
from forge.relay.run_state import latest_run
from forge.relay.runs import approve, cancel_run, reject, resume_run, start_run
from forge.web import access
from forge.web.pages.routes.responses import Typed, latest_url, nothing_to_do, submit
from forge.web.pages.routes.sessions import live_page, workspace_in
from forge.web.runs import BackgroundRuns

router = APIRouter()
_RESUME_SECONDS = 3


@router.post("/sessions/{name}/run")
def steer(request: Request, client: access.Writer, runs: access.Runs, typed: Typed, name: str) -> Response:
    def act() -> str:
        session = _session(client, name)
        own, verb, words = client._replace(session=session.id), typed["do"], typed["words"].strip()
        work: dict[str, Callable[[Client], object]] = {
            "start": lambda c: start_run(c, typed["text"], workflow=typed["workflow"] or None),
            "approve": lambda c: approve(c, words or None),
            "degrade": lambda c: approve(c, words or None, degrade=True),
            "reject": lambda c: reject(c, words),
            "answer": resume_run,
            "resume": resume_run,
        }
        if verb == "cancel":
            cancel_run(own)
        elif verb not in work:
            raise nothing_to_do()
        else:
            if verb in ("degrade", "reject") and not words:
                raise ForgeError("needs-reason", "The reason is empty.", "Give one.")
            if verb in ("approve", "degrade", "reject"):
                _require_unmoved(session, typed["stop"])
            if verb == "answer":
                workspace_in(client, session.id).say(words)
            # Going on carries no text, and its first turn may be a whole agent's work away.
            _begin(own, runs, work[verb], _RESUME_SECONDS if work[verb] is resume_run else math.inf)
        return latest_url(session.id)

    return submit(request, client, typed, act, lambda reader: live_page(reader, runs, name))


def _session(client: Client, name: str) -> Session:
    return client.read(lambda project: named_session(project, name).session)


def _require_unmoved(session: Session, seen: str) -> None:
    """A verdict is on the plan and the commands that the page showed, and on no later ones."""
    run = latest_run(session)
    if run is None or run.stop is None or run.stop.id != seen:
        raise ForgeError("run-moved-on", "The run has moved on since this page was shown.", "Read it again first.")


def _begin(client: Client, runs: BackgroundRuns, work: Callable[[Client], object], patience: float) -> None:
    """Wait for its first turn, so that a refusal still finds the form and its text."""
    name = client.session or ""
    before = len(_session(client, name).turns)
    future, deadline = runs.start(client, work), time.monotonic() + patience
    while not wait([future], 0.2).done:
        if time.monotonic() > deadline or len(_session(client, name).turns) > before:
            return
    future.result()
