"""Start and steer a run. It runs in the background; the Session's page shows its progress."""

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
from forge.web.pages.routes.responses import Typed, bad_action, latest_url, submit
from forge.web.pages.routes.sessions import live_page
from forge.web.runs import BackgroundRuns
from forge.workspace import Workspace
from forge.workspace.base import read_project

router = APIRouter()
_RESUME_SECONDS = 3


@router.post("/sessions/{name}/run")
def control_run(request: Request, workspace: access.Writer, runs: access.Runs, typed: Typed, name: str) -> Response:
    def act() -> str:
        session = _session(workspace, name)
        writer, verb, words = workspace.in_session(session.id), typed["do"], typed["words"].strip()
        work: dict[str, Callable[[Workspace], object]] = {
            "start": lambda w: w.start_run(typed["text"], workflow=typed["workflow"] or None),
            "approve": lambda w: w.approve(words or None),
            "degrade": lambda w: w.approve(words or None, degrade=True),
            "reject": lambda w: w.reject(words),
            "revise": lambda w: w.revise(words or None),
            "retry": lambda w: w.retry_run(words or None),
            "answer": Workspace.resume_run,
            "resume": Workspace.resume_run,
        }
        if verb == "cancel":
            writer.cancel_run()
        elif verb not in work:
            raise bad_action()
        else:
            if verb in ("degrade", "reject") and not words:
                raise ForgeError("needs-reason", "The reason is empty.", "Enter a reason.")
            if verb in ("approve", "degrade", "reject"):
                _require_same_stop(session, typed["stop"])
            if verb == "answer":
                writer.say(words)
            # Resuming has no form text to lose, and its first turn may not come until an agent finishes.
            _start(writer, runs, work[verb], _RESUME_SECONDS if verb in ("answer", "resume") else math.inf)
            if verb == "revise" and len(_session(workspace, name).turns) == len(session.turns):
                message = "There is no new failed check, and no new comment from someone with write access."
                raise ForgeError("no-feedback", message, "Describe the change that you want.")
        return latest_url(session.id)

    return submit(request, workspace, typed, act, lambda reader: live_page(reader, runs, name))


def _session(workspace: Workspace, name: str) -> Session:
    return read_project(workspace, lambda project: named_session(project, name).session)


def _require_same_stop(session: Session, seen: str) -> None:
    """A verdict applies only to the plan and commands that the page showed, not to later ones."""
    run = latest_run(session)
    if run is None or run.stop is None or run.stop.id != seen:
        raise ForgeError("run-moved-on", "The run has advanced since this page was shown.", "Read it again first.")


def _start(workspace: Workspace, runs: BackgroundRuns, work: Callable[[Workspace], object], timeout: float) -> None:
    """Wait for the run's first turn, so that an early error can be shown in the form with the user's text."""
    name = workspace.caller.session or ""
    before = len(_session(workspace, name).turns)
    future, deadline = runs.start(workspace, work), time.monotonic() + timeout
    while not wait([future], 0.2).done:
        if time.monotonic() > deadline or len(_session(workspace, name).turns) > before:
            return
    future.result()
