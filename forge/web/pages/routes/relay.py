"""Start and steer a run. It runs in the background; the Session's page shows its progress."""

from collections.abc import Callable
from concurrent.futures import wait

from fastapi import APIRouter, Request, Response

from forge.model.errors import ForgeError
from forge.model.session import Session
from forge.queries.session_lookup import find_session
from forge.relay.driver import OnStep
from forge.relay.run_state import latest_run
from forge.web import access
from forge.web.pages.routes.responses import Typed, bad_action, latest_url, submit
from forge.web.pages.routes.sessions import live_page
from forge.workspace import Workspace
from forge.workspace.base import read_project

router = APIRouter()


@router.post("/sessions/{session}/run")
def control_run(request: Request, workspace: access.Writer, runs: access.Runs, typed: Typed, session: str) -> Response:
    writer, verb, words = workspace.in_session(session), typed["do"], typed["words"].strip()
    work: dict[str, Callable[[Workspace, OnStep], object]] = {
        "start": lambda w, on: w.start_run(typed["text"], workflow=typed["workflow"] or None, on_step=on),
        "approve": lambda w, on: w.approve(words or None, on_step=on),
        "degrade": lambda w, on: w.approve(words or None, degrade=True, on_step=on),
        "reject": lambda w, on: w.reject(words, on_step=on),
        "revise": lambda w, on: w.revise(words or None, on_step=on),
        "retry": lambda w, on: w.retry_run(words or None, on_step=on),
        **dict.fromkeys(("answer", "resume"), lambda w, on: w.resume_run(on_step=on)),
    }

    def act() -> str:
        before = _session(writer)
        if verb not in (*work, "cancel"):
            raise bad_action()
        if verb in ("degrade", "reject") and not words:
            raise ForgeError("needs-reason", "The reason is empty.", "Enter a reason.")
        if verb in ("approve", "degrade", "reject"):
            _require_same_stop(before, typed["stop"])
        if verb == "cancel":
            writer.cancel_run(typed["run"] or None)
        if verb == "answer" or (words and verb in ("resume", "cancel")):
            writer.say(words)
        if verb in work:
            # Wait for the first step, so that an early error can be shown in the form with the user's text.
            future = runs.start(writer, work[verb])
            while not (wait([future], 0.05).done or runs.activity(before.id)):
                pass
            if future.done():
                future.result()
        if verb == "revise" and len(_session(writer).turns) == len(before.turns):
            message = "There is no new failed check, and no new comment from someone with write access."
            raise ForgeError("no-feedback", message, "Describe the change that you want.")
        return latest_url(before.id)

    return submit(request, workspace, typed, act, lambda reader: live_page(reader, runs, session))


def _session(writer: Workspace) -> Session:
    return read_project(writer, lambda project: find_session(project, writer.caller.session).session)


def _require_same_stop(session: Session, seen: str) -> None:
    """A verdict applies only to the plan and commands that the page showed, not to later ones."""
    run = latest_run(session)
    if run is None or run.stop is None or run.stop.id != seen:
        raise ForgeError("run-moved-on", "The run has advanced since this page was shown.", "Read it again first.")
