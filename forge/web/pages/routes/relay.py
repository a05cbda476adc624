"""Start a run, answer it, approve or reject it. It goes on in the background, and the Session's page follows it."""

import math
import time
from collections.abc import Callable
from concurrent.futures import wait

from fastapi import APIRouter, Request, Response

from forge.model.errors import ForgeError
from forge.model.session import Session
from forge.queries.session_lookup import named_session
from forge.relay.run_state import latest_run
from forge.web import access
from forge.web.pages.routes.responses import Typed, latest_url, nothing_to_do, submit
from forge.web.pages.routes.sessions import live_page
from forge.web.runs import BackgroundRuns
from forge.workspace import Workspace
from forge.workspace.base import read_project

router = APIRouter()
_RESUME_SECONDS = 3


@router.post("/sessions/{name}/run")
def steer(request: Request, workspace: access.Writer, runs: access.Runs, typed: Typed, name: str) -> Response:
    def act() -> str:
        session = _session(workspace, name)
        own, verb, words = workspace.in_session(session.id), typed["do"], typed["words"].strip()
        work: dict[str, Callable[[Workspace], object]] = {
            "start": lambda w: w.start_run(typed["text"], workflow=typed["workflow"] or None),
            "approve": lambda w: w.approve(words or None),
            "degrade": lambda w: w.approve(words or None, degrade=True),
            "reject": lambda w: w.reject(words),
            "answer": Workspace.resume_run,
            "resume": Workspace.resume_run,
        }
        if verb == "cancel":
            own.cancel_run()
        elif verb not in work:
            raise nothing_to_do()
        else:
            if verb in ("degrade", "reject") and not words:
                raise ForgeError("needs-reason", "The reason is empty.", "Give one.")
            if verb in ("approve", "degrade", "reject"):
                _require_unmoved(session, typed["stop"])
            if verb == "answer":
                own.say(words)
            # Going on carries no text, and its first turn may be a whole agent's work away.
            _begin(own, runs, work[verb], _RESUME_SECONDS if verb in ("answer", "resume") else math.inf)
        return latest_url(session.id)

    return submit(request, workspace, typed, act, lambda reader: live_page(reader, runs, name))


def _session(workspace: Workspace, name: str) -> Session:
    return read_project(workspace, lambda project: named_session(project, name).session)


def _require_unmoved(session: Session, seen: str) -> None:
    """A verdict is on the plan and the commands that the page showed, and on no later ones."""
    run = latest_run(session)
    if run is None or run.stop is None or run.stop.id != seen:
        raise ForgeError("run-moved-on", "The run has moved on since this page was shown.", "Read it again first.")


def _begin(workspace: Workspace, runs: BackgroundRuns, work: Callable[[Workspace], object], patience: float) -> None:
    """Wait for its first turn, so that a refusal still finds the form and its text."""
    name = workspace.caller.session or ""
    before = len(_session(workspace, name).turns)
    future, deadline = runs.start(workspace, work), time.monotonic() + patience
    while not wait([future], 0.2).done:
        if time.monotonic() > deadline or len(_session(workspace, name).turns) > before:
            return
    future.result()
