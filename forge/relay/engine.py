"""The loop that drives a run: fold its turns, take the step they lead to, and stop with a reason."""

from forge.actions.recording.turns import Recording
from forge.agents.interface import BadReply
from forge.model.errors import ForgeError
from forge.model.turn_data import RunStateData, TurnKind
from forge.queries.session_lookup import named_session
from forge.relay import pending_code
from forge.relay.agent_calls import forget_receipt
from forge.relay.driver import GO_ON, RELAY, Attempt, Driver, Stop
from forge.relay.plan_nodes import settle_proposals
from forge.relay.pull_requests import missing_host
from forge.relay.run_state import Run, latest_run
from forge.relay.steps.approval import await_approval
from forge.relay.steps.code import implement
from forge.relay.steps.design import write_design
from forge.relay.steps.gate import check
from forge.relay.steps.publish import publish
from forge.relay.steps.review import review
from forge.relay.steps.stories import write_stories
from forge.relay.workflows.model import ENDS, Step
from forge.store.remote import remotes
from forge.text.redaction import redact_values

_TAKERS = {
    "pm": write_stories,
    "architect": write_design,
    "code": implement,
    "gate": check,
    "approval": await_approval,
    "review": review,
    "publish": publish,
}
# With these, a turn about the failure would itself be refused or land in the wrong place.
_UNRECORDABLE = ("wrong-branch", "git-busy", "locked", "session-paused", "session-shipped")
_SET_UP = ("no-agent", "missing-key", "missing-extra", "bad-config", "bad-template", "bad-workflow")


def load_run(drive: Driver) -> Run:
    drive.require_branch()
    run = drive.client.read(lambda project: latest_run(named_session(project, drive.client.session or "").session))
    if run is None:
        raise ForgeError("no-run", "The run's first turn has been taken back.", "Start with `forge run REQUIREMENT`.")
    return run


def drive_on(drive: Driver, *, has_written: bool) -> Run:
    """Take steps until the run waits or ends. A refusal that comes before anything is written stays a refusal."""
    while True:
        run = load_run(drive)
        try:
            _advance(drive, run)
            has_written = True
            continue
        except Stop as stop:
            return record_stop(drive, stop)
        except ForgeError as error:
            if error.code in _UNRECORDABLE or (error.code in _SET_UP and not has_written):
                raise
            hint = f"{error.hint}\n\n{GO_ON}" if "\n" in error.hint else f"{error.hint} {GO_ON}"
            reason = f"The step {run.position} could not finish ({error.code})"
            return record_stop(drive, Stop("failed", reason, hint, detail=error.message, resumable=True))


def record_stop(drive: Driver, stop: Stop) -> Run:
    """Say why the run stands still, unless its last turn says just that."""
    run = load_run(drive)
    last = run.last(TurnKind.STEP)
    step = last.data.get("step") if last and run.position in ENDS else run.position
    data = RunStateData(run=run.id, step=step) | stop.data
    if not drive.opens_pr:
        data["no_pr"] = True
    if run.stop and run.stop.data == redact_values(data):
        return run
    is_cancelled = data["state"] == "cancelled"

    def record(recording: Recording) -> None:
        changes = settle_proposals(recording, run, "rejected") if is_cancelled else ()
        recording.add(TurnKind.RUN_STATE, stop.text, data, changes, actor=None if is_cancelled else RELAY)
        recording.commit(f"run {data['state']}: {data['reason']}")

    drive.write(record)
    return load_run(drive)


def _advance(drive: Driver, run: Run) -> None:
    step = drive.workflow.steps.get(run.position)
    if run.work and (run.position == "completed" or (step and step.kind == "publish")):
        pending_code.land(drive, run)
        return
    if run.position in ENDS:
        raise _end(drive, run)
    if step is None:
        raise Stop("failed", "The run's turns lead to no step of its workflow", _start_again(run), detail=run.position)
    _check_limits(drive, run, step)
    try:
        _TAKERS[step.role or step.kind](Attempt(drive, run, step))
    except BadReply as error:  # it was usable when it came, but the Ontology has changed or a secret was masked
        forget_receipt(drive.client.repo)
        reason = f"The reply at {step.id} cannot be recorded"
        raise Stop("failed", reason, GO_ON, detail=str(error), resumable=True) from None
    forget_receipt(drive.client.repo)


def _check_limits(drive: Driver, run: Run, step: Step) -> None:
    moves = [(turn.data.get("step") or "", turn.data.get("outcome", "")) for turn in run.moves]
    if not moves:
        return
    source, outcome = moves[-1]
    edge = drive.workflow.steps[source].on.get(outcome) if source in drive.workflow.steps else None
    if sum(name == step.id for name, _ in moves) >= step.max_attempts:
        reason = f"The step {step.id} has had all its attempts ({step.max_attempts}), and {source} gave “{outcome}”"
        field = f"steps.{step.id}.max_attempts"
    elif edge and edge.max_transitions and moves.count(moves[-1]) > edge.max_transitions:
        reason = f"The step {source} has led to {step.id} as often as it may ({edge.max_transitions})"
        field = f"steps.{source}.on.{outcome}.max_transitions"
    elif len(moves) > drive.workflow.max_transitions:
        reason, field = f"The run has made all its transitions ({drive.workflow.max_transitions})", "max_transitions"
    else:
        return
    raise Stop("failed", reason, _start_again(run), field=field, detail=run.moves[-1].text)


def _end(drive: Driver, run: Run) -> Stop:
    last = run.moves[-1] if run.moves else run.start
    if run.position != "completed":
        reason = f"The step {last.data.get('step')} gave “{last.data.get('outcome')}”"
        field = f"steps.{last.data.get('step')}.on"
        return Stop(run.position, reason, _start_again(run), field=field, detail=last.text)
    return Stop("completed", "Every step is done", _how_to_merge(drive, run))


def _how_to_merge(drive: Driver, run: Run) -> str:
    repo = drive.client.repo
    if run.pull_request and run.has_pushed:
        return "Review the pull request and merge it. The Session then counts as shipped."
    if not run.turns(TurnKind.CODE) and not run.nodes:
        return f"Read the result with `forge session show {run.session.id}`."
    if not remotes.names(repo):
        return f"Merge {drive.branch} with Git; or add a remote, and open a pull request with `forge sync --pr`."
    if lack := missing_host(repo):
        return f"The branch is {'pushed' if run.has_pushed else 'not pushed'}. {lack.message} {lack.hint}"
    return "Open the pull request with `forge sync --pr`."


def _start_again(run: Run) -> str:
    kept = f"See the code with `git show {run.work_branch}`, or take it with `git cherry-pick {run.work_branch}`. "
    kept *= bool(run.work and run.work.data.get("files"))
    return f"{kept}`forge session show` has each step's output; `forge run REQUIREMENT` starts afresh."
