"""The main loop of a run: compute its state from its turns, execute the next step, and record why it stops."""

from dataclasses import replace

from forge.actions.recording.turns import Recording
from forge.agents.interface import BadReply
from forge.model.cancellation import Cancelled, raise_if_cancelled
from forge.model.errors import ForgeError
from forge.model.turn_data import RunStateData, TurnKind
from forge.queries.session_lookup import named_session
from forge.relay import pending_code
from forge.relay.agent_calls import forget_receipt
from forge.relay.driver import RELAY, RETRY_HINT, Attempt, Driver, Stop
from forge.relay.plan_nodes import withdraw_plan
from forge.relay.pull_requests import missing_host
from forge.relay.run_state import Run, latest_run
from forge.relay.steps.approval import await_approval
from forge.relay.steps.cancelling import take_request
from forge.relay.steps.code import implement
from forge.relay.steps.design import write_design
from forge.relay.steps.gate import check
from forge.relay.steps.publish import publish
from forge.relay.steps.review import review
from forge.relay.steps.stories import write_stories
from forge.relay.workflows.model import ENDS, Step
from forge.store.remote import remotes
from forge.text.redaction import redact_values

_STEP_HANDLERS = {
    "pm": write_stories,
    "architect": write_design,
    "code": implement,
    "gate": check,
    "approval": await_approval,
    "review": review,
    "publish": publish,
}
# After these errors, a turn that records the failure would itself be refused or be committed in the wrong place.
_UNRECORDABLE_ERRORS = ("wrong-branch", "git-busy", "locked", "session-paused", "session-shipped")
_SETUP_ERRORS = ("no-agent", "missing-key", "missing-extra", "bad-config", "bad-template", "bad-workflow")


def load_run(driver: Driver) -> Run:
    driver.require_branch()
    run = driver.client.read(lambda project: latest_run(named_session(project, driver.client.session or "").session))
    if run is None:
        raise ForgeError("no-run", "The run's first turn has been undone.", "Start with `forge run REQUIREMENT`.")
    return run


def continue_run(driver: Driver, *, has_written: bool) -> Run:
    """Execute steps until the run waits or ends. A setup error before the first write is raised, not recorded."""
    while True:
        run = load_run(driver)
        try:
            raise_if_cancelled()
            _advance(driver, run)
            has_written = True
            continue
        except Cancelled:
            canceller = take_request(driver.client.checkout, run.id, driver.client.session)
            return record_cancellation(replace(driver, client=driver.client._replace(caller=canceller)))
        except Stop as stop:
            return record_stop(driver, stop)
        except ForgeError as error:
            if error.code in _UNRECORDABLE_ERRORS or (error.code in _SETUP_ERRORS and not has_written):
                raise
            hint = f"{error.hint}\n\n{RETRY_HINT}" if "\n" in error.hint else f"{error.hint} {RETRY_HINT}"
            reason = f"The step {run.position} could not finish ({error.code})"
            return record_stop(driver, Stop("failed", reason, hint, detail=error.message, resumable=True))


def record_cancellation(driver: Driver) -> Run:
    hint = "Whatever was not approved is withdrawn. `forge run REQUIREMENT` starts a new run."
    return record_stop(driver, Stop("cancelled", "The run was cancelled", hint))


def record_stop(driver: Driver, stop: Stop) -> Run:
    """Record why the run has stopped, unless its last turn already records the same reason."""
    run = load_run(driver)
    last = run.last(TurnKind.STEP)
    step = last.data.get("step") if last and run.position in ENDS else run.position
    data = RunStateData(run=run.id, step=step) | stop.data
    if not driver.opens_pr:
        data["no_pr"] = True
    # The advice in `next` is left out, since its wording differs between releases.
    if run.stop and run.stop.data | {"next": ""} == redact_values(data | {"next": ""}):
        return run
    is_cancelled = data["state"] == "cancelled"
    is_turned_down = data["state"] == "failed" and last and last.data.get("outcome") == "rejected"

    def record(recording: Recording) -> None:
        if is_cancelled or (is_turned_down and not data.get("resumable")):
            withdraw_plan(recording, run)
        recording.add(TurnKind.RUN_STATE, stop.text, data, actor=None if is_cancelled else RELAY)
        recording.commit(f"run {data['state']}: {data['reason']}")

    driver.write(record)
    return load_run(driver)


def _advance(driver: Driver, run: Run) -> None:
    step = driver.workflow.steps.get(run.position)
    if run.work and (run.position == "completed" or (step and step.kind == "publish")):
        pending_code.land(driver, run)
        return
    if run.position in ENDS:
        raise _final_stop(driver, run)
    if step is None:
        raise Stop("failed", "The run's turns lead to no step of its workflow", _restart_hint(run), detail=run.position)
    _check_limits(driver, run, step)
    try:
        _STEP_HANDLERS[step.role or step.kind](Attempt(driver, run, step))
    except BadReply as error:  # the reply was valid, but the Ontology has since changed or a secret was masked
        forget_receipt(driver.client.repo)
        reason = f"The reply at {step.id} cannot be recorded"
        raise Stop("failed", reason, RETRY_HINT, detail=str(error), resumable=True) from None
    forget_receipt(driver.client.repo)


def _check_limits(driver: Driver, run: Run, step: Step) -> None:
    moves = [(turn.data.get("step") or "", turn.data.get("outcome", "")) for turn in run.moves]
    if not moves:
        return
    source, outcome = moves[-1]
    edge = driver.workflow.steps[source].on.get(outcome) if source in driver.workflow.steps else None
    if sum(name == step.id for name, _ in moves) >= step.max_attempts:
        reason = f"The step {step.id} has had all its attempts ({step.max_attempts}), and {source} gave “{outcome}”"
        field = f"steps.{step.id}.max_attempts"
    elif edge and edge.max_transitions and moves.count(moves[-1]) > edge.max_transitions:
        reason = f"The step {source} has led to {step.id} as often as it may ({edge.max_transitions})"
        field = f"steps.{source}.on.{outcome}.max_transitions"
    elif len(moves) > driver.workflow.max_transitions:
        reason, field = f"The run has made all its transitions ({driver.workflow.max_transitions})", "max_transitions"
    else:
        return
    raise Stop("failed", reason, _restart_hint(run), field=field, detail=run.moves[-1].text)


def _final_stop(driver: Driver, run: Run) -> Stop:
    last = run.moves[-1] if run.moves else run.start
    if run.position != "completed":
        reason = f"The step {last.data.get('step')} gave “{last.data.get('outcome')}”"
        field = f"steps.{last.data.get('step')}.on"
        return Stop(run.position, reason, _restart_hint(run), field=field, detail=last.text)
    return Stop("completed", "Every step is done", _merge_hint(driver, run))


def _merge_hint(driver: Driver, run: Run) -> str:
    repo = driver.client.repo
    if run.pull_request and run.has_pushed:
        return (
            "Review the pull request and merge it; the Session then counts as shipped. `forge revise` answers comments."
        )
    if not run.turns(TurnKind.CODE) and not run.nodes:
        return f"Read the result with `forge session show {run.session.id}`."
    if not remotes.names(repo):
        return f"Merge {driver.branch} with Git; or add a remote, and open a pull request with `forge sync --pr`."
    if host_error := missing_host(repo):
        return f"The branch is {'pushed' if run.has_pushed else 'not pushed'}. {host_error.message} {host_error.hint}"
    return "Open the pull request with `forge sync --pr`."


def _restart_hint(run: Run) -> str:
    kept = f"See the code with `git show {run.work_branch}`, or take it with `git cherry-pick {run.work_branch}`. "
    kept *= bool(run.work and run.work.data.get("files"))
    again = "`forge run --retry [-m TEXT]` tries again" if run.is_coding else "`forge run REQUIREMENT` starts a new run"
    return f"{kept}`forge session show` has each step's output; {again}."
