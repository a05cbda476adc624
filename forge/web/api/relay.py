"""Routes for runs. A run executes in the background, so it continues if the client disconnects."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from fastapi import Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from forge import RunResult, Workspace
from forge.model.errors import ForgeError
from forge.relay.driver import OnStep
from forge.web.access import Reader, Runs, Writer
from forge.web.api.operations import InSession, Operations, SessionQuery
from forge.web.errors import ErrorDetail, detail_of, json_response
from forge.web.runs import BackgroundRuns, RunActivity

router = Operations(tags=["Relay"])


@dataclass(frozen=True)
class RunProgress:
    session: str
    running: bool  # whether this server is executing the run now
    run: RunResult | None
    last_error: ErrorDetail | None
    activity: RunActivity | None  # what this server is doing for it


class Driving(InSession):
    wait: float | None = Field(
        None, ge=0, le=86_400, description="Return 202 after this many seconds. By default, wait until the run stops."
    )


class Running(Driving):
    requirement: str | None = Field(None, description="Starts a run. Without it, the Session's run is resumed.")
    workflow: str | None = None
    yes: bool = Field(False, description="Approve the plan and the gate commands. For the owner only.")
    no_pr: bool = False


class Retrying(Driving):
    message: str | None = Field(None, description="Goes straight to the Code agent.")


class Revising(Retrying):
    anyone: bool = Field(False, description="Also take comments from people without write access. For the owner only.")


class Approving(Driving):
    message: str | None = None
    degrade: bool = Field(False, description="Accept the lower review quorum.")


class Rejecting(Driving):
    message: str


class Cancelling(InSession):
    run: str | None = Field(None, description="A run's id. Refused if a newer run has started.")


_STILL_RUNNING: dict[int | str, dict[str, object]] = {202: {"model": RunProgress, "description": "Still running."}}


@router.get("/run")
def run_progress(workspace: Reader, runs: Runs, session: SessionQuery) -> RunProgress:
    """The state of the Session's latest run."""
    workspace = workspace.in_session(session)
    session_id = workspace.session().id
    running, error = runs.is_running(session_id), runs.last_error(session_id)  # first, so `run` is at least as new
    latest = workspace.latest_run(session_id)
    return RunProgress(session_id, running, latest, detail_of(error) if error else None, runs.activity(session_id))


@router.post("/run", responses=_STILL_RUNNING, response_model=RunResult)
async def run(writer: Writer, runs: Runs, body: Running) -> Response:
    """Start or resume a run."""
    if body.requirement is None and body.workflow is not None:
        raise ForgeError("usage", "A run that is resumed keeps its workflow.", "Add `requirement` to start a new one.")

    def work(workspace: Workspace, on_step: OnStep) -> RunResult:
        if body.requirement is None:
            return workspace.resume_run(yes=body.yes, pr=not body.no_pr, on_step=on_step)
        return workspace.start_run(
            body.requirement, workflow=body.workflow, yes=body.yes, pr=not body.no_pr, on_step=on_step
        )

    return await _execute(writer, runs, body, work)


@router.post("/approve", responses=_STILL_RUNNING, response_model=RunResult)
async def approve(writer: Writer, runs: Runs, body: Approving) -> Response:
    """Record an approval, and continue the run."""
    return await _execute(
        writer, runs, body, lambda workspace, on: workspace.approve(body.message, degrade=body.degrade, on_step=on)
    )


@router.post("/reject", responses=_STILL_RUNNING, response_model=RunResult)
async def reject(writer: Writer, runs: Runs, body: Rejecting) -> Response:
    """Record a rejection, whose reason goes to the agents, and continue the run."""
    return await _execute(writer, runs, body, lambda workspace, on: workspace.reject(body.message, on_step=on))


@router.post("/revise", responses=_STILL_RUNNING, response_model=RunResult)
async def revise(writer: Writer, runs: Runs, body: Revising) -> Response:
    """Take new review comments and failed checks on the run's pull request through code, gate and push."""
    return await _execute(
        writer, runs, body, lambda workspace, on: workspace.revise(body.message, anyone=body.anyone, on_step=on)
    )


@router.post("/run/retry", responses=_STILL_RUNNING, response_model=RunResult)
async def retry_run(writer: Writer, runs: Runs, body: Retrying) -> Response:
    """After the code attempts ran out, try again with the approved plan."""
    return await _execute(writer, runs, body, lambda workspace, on: workspace.retry_run(body.message, on_step=on))


@router.post("/run/cancel")
def cancel_run(writer: Writer, body: Cancelling) -> RunResult:
    """End the run, and stop its agent or gate."""
    return body.workspace(writer).cancel_run(body.run)


async def _execute(
    writer: Writer, runs: BackgroundRuns, body: Driving, work: Callable[[Workspace, OnStep], RunResult]
) -> Response:
    """Wait asynchronously, so that a long wait does not occupy a thread that other requests need."""
    outcome = asyncio.wrap_future(await run_in_threadpool(runs.start, body.workspace(writer), work))
    try:
        await asyncio.wait([outcome], timeout=body.wait)
        if outcome.done():
            return json_response(outcome.result())
    finally:
        outcome.cancel()  # cancels only the wait; the run continues
    return json_response(await run_in_threadpool(run_progress, writer, runs, body.session), 202)
