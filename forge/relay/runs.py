"""Start, resume, approve, reject, revise or cancel a run. Each executes the run until it waits or ends."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace

from forge.actions import policy
from forge.actions.client import Client
from forge.actions.recording.turns import Recording
from forge.actions.sessions import use_session
from forge.actions.sync import sync
from forge.agents import agent_for
from forge.config import personal_settings
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.turn_data import ApprovalData, TurnKind, in_step
from forge.relay import gates
from forge.relay.driver import Attempt, Driver, OnStep
from forge.relay.engine import continue_run, load_run, record_cancellation
from forge.relay.feedback import comments
from forge.relay.pull_requests import require_no_conflicts
from forge.relay.run_lookup import find_run
from forge.relay.run_state import ReviewComment, Run, RunResult
from forge.relay.steps.approval import give_verdict
from forge.relay.steps.cancelling import ask_to_stop, executing
from forge.relay.steps.start import begin, failed_run_for
from forge.relay.workflows.catalog import DEFAULT, load_workflow
from forge.relay.workflows.model import Workflow
from forge.store import branches, log, worktrees
from forge.store.lock import is_locked, run_lock
from forge.text.names import new_id


def start_run(
    client: Client,
    requirement: str,
    *,
    workflow: str | None = None,
    yes: bool = False,
    open_pr: bool = True,
    on_step: OnStep | None = None,
) -> RunResult:
    if yes:
        policy.require_gate_approver(client.caller)
    name = workflow or DEFAULT
    definition = client.read(lambda project: load_workflow(project, name))
    _require_agents(definition)
    if failed := client.read(lambda project: failed_run_for(project, client.session, requirement, name)):
        client.listener.notice("The last run failed on this same requirement, so it goes on with its plan.")
        client = client.in_session(failed.session.id)
        if failed.can_retry:
            return retry(client, None, on_step, yes=yes, open_pr=open_pr)
        return resume_run(client, yes=yes, open_pr=open_pr, on_step=on_step)
    run = new_id("run")
    with _worktree_lock(client), executing(client.checkout, run):
        client = begin(client, run, requirement, name, definition, open_pr)
        driver = Driver(client, (definition.source, name), client.repo.branch(), yes, open_pr, on_step)
        return _conclude(driver, continue_run(driver, has_written=True))


def resume_run(client: Client, *, yes: bool = False, open_pr: bool = True, on_step: OnStep | None = None) -> RunResult:
    """If the run is already over, only return its result."""
    if yes:
        policy.require_gate_approver(client.caller)
    with _locked_run(client, on_step) as (driver, run):
        driver = replace(driver, yes=yes, opens_pr=driver.opens_pr and open_pr)
        return _conclude(driver, run if run.is_over else continue_run(driver, has_written=False))


def approve(
    client: Client, message: str | None = None, *, degrade: bool = False, on_step: OnStep | None = None
) -> RunResult:
    policy.require_person(client.caller)
    comment = (message or "").strip() or None
    if degrade and not comment:
        raise ForgeError("missing-option", "Accepting fewer reviews needs a reason.", "Add -m TEXT.")
    with _locked_run(client, on_step) as (driver, run):
        attempt = _waiting_attempt(driver, run, ("quorum",) if degrade else ("approval", "gate-approval"))
        if run.result().waits_for == "gate-approval":
            policy.require_gate_approver(client.caller)
        shown = run.result().gates if policy.owns_worktree(client.caller) else []
        if attempt.step.kind == "approval":
            give_verdict(attempt, "approved", comment)
        else:
            data = in_step(
                attempt.keys, ApprovalData(verdict="degraded" if degrade else "approved", worded=bool(comment))
            )
            data |= {} if degrade else {"gates": shown}

            def record(recording: Recording) -> None:
                turn = recording.add(TurnKind.APPROVAL, comment or "Approved the gate command", data)
                recording.commit(f"approve {turn.text}")

            driver.write(record, comment or "")
        driver.client.read(lambda project: gates.allow(project, driver.workflow.gates, shown))
        return _conclude(driver, continue_run(driver, has_written=True))


def reject(client: Client, message: str, *, on_step: OnStep | None = None) -> RunResult:
    policy.require_person(client.caller)
    if not message.strip():
        raise ForgeError("missing-option", "A rejection needs a reason, which goes to the agents.", "Add -m TEXT.")
    with _locked_run(client, on_step) as (driver, run):
        give_verdict(_waiting_attempt(driver, run, ("approval",)), "rejected", message)
        return _conclude(driver, continue_run(driver, has_written=True))


def revise(client: Client, message: str | None, anyone: bool, on_step: OnStep | None) -> RunResult:
    message = (message or "").strip()
    with _locked_run(client, on_step) as (driver, run):
        if not run.is_over:
            if message or not run.open_comments:
                text = f"The run is {run.state} at {run.position}, so it cannot be revised yet."
                raise ForgeError("run-unfinished", text, run.result().next or "Continue with `forge run`.")
            if run.pull_request:
                comments.require_open(client, run)
            return _conclude(driver, continue_run(driver, has_written=False))  # a round that was interrupted
        if not run.turns(TurnKind.CODE):
            hint = "Try again with `forge run --retry`." if run.can_retry else "Start with `forge run REQUIREMENT`."
            raise ForgeError("nothing-to-revise", f"The last run is {run.state}, and has no code to revise.", hint)
        step = _code_step(driver, run)
        driver = replace(driver, opens_pr=driver.opens_pr or bool(run.pull_request))
        pull = comments.require_open(client, run) if run.pull_request else None
        # Read the checks before the sync, which may push a commit that has none yet.
        feedback = comments.new_feedback(client, run, pull, anyone) if pull else []
        if pull or (run.has_pushed and driver.opens_pr):
            require_no_conflicts(sync(driver.client))
            run = load_run(driver)  # a teammate may have taken in the same comments
            feedback = [item for item in feedback if item.id not in comments.known_ids(run)]
        if not (feedback or message or run.open_comments):
            cause = "There is no new comment or failed check" if pull else "The run has no pull request"
            client.listener.notice(f"{cause}. To ask for a change yourself, add -m TEXT.")
            return _conclude(driver, run)
        turns = comments.restart(driver, run, "revise", step, feedback, message)
        taken = [ReviewComment(turn.actor, turn.data.get("path"), turn.data.get("line"), turn.text) for turn in turns]
        return replace(_conclude(driver, continue_run(driver, has_written=True)), comments=taken)


def retry(
    client: Client, message: str | None, on_step: OnStep | None, *, yes: bool = False, open_pr: bool = True
) -> RunResult:
    with _locked_run(client, on_step) as (driver, run):
        if not run.can_retry:
            text = f"--retry is for a run whose code attempts ran out. The last run is {run.state}."
            raise ForgeError("nothing-to-retry", text, run.result().next or "See `forge status`.")
        driver = replace(driver, yes=yes, opens_pr=driver.opens_pr and open_pr)
        comments.restart(driver, run, "retry", _code_step(driver, run), [], (message or "").strip())
        return _conclude(driver, continue_run(driver, has_written=True))


def _code_step(driver: Driver, run: Run) -> str:
    """Check that a run which has ended can go back to its code step, and return that step."""
    driver.client.read(lambda project: _require_writable(project, driver.client, run))
    agent_for("code", personal_settings())
    step = driver.workflow.writing_step("code")
    assert step, "the run has code"
    return step.id


def cancel_run(client: Client, expected: str | None) -> RunResult:
    """`expected` is the id of the run that the caller saw."""

    def require_expected(run: Run) -> None:
        if expected not in (None, run.id):
            raise ForgeError("run-moved-on", "A newer run has started, and was not cancelled.", "Look at it first.")

    seen = client.read(lambda project: find_run(project, client.session))
    if was_executing := seen is not None and is_locked(client.checkout, seen.id):
        assert seen
        require_expected(seen)
        ask_to_stop(client.checkout, seen.id, client.caller)
    with _locked_run(client, None) as (driver, run):
        require_expected(run)
        if not run.is_over:
            return _conclude(driver, record_cancellation(driver))
        if was_executing and run.state == "cancelled":
            return _conclude(driver, run)
        raise ForgeError("no-run", f"The last run has ended: {run.state}.", "Start with `forge run REQUIREMENT`.")


def _require_agents(workflow: Workflow) -> None:
    """Require an agent for every role, and enough reviewers to meet at least the degraded quorum."""
    settings = personal_settings()
    for role in workflow.roles:
        agent_for(role, settings)
    for step in workflow.steps.values():
        errors = []
        for reviewer in step.reviewers:
            try:
                agent_for(reviewer, settings)
            except ForgeError as error:
                errors.append(error)
        if len(step.reviewers) - len(errors) < (step.degraded_minimum or step.minimum):
            raise errors[0]


@contextmanager
def _locked_run(client: Client, on_step: OnStep | None) -> Iterator[tuple[Driver, Run]]:
    client = client.fixed()
    with _worktree_lock(client):
        # Use a write, so that a turn left incomplete by a killed process is recovered before the run is read.
        run = client.write("run", lambda recording: _run_on_this_branch(recording.project, client))
        workflow = (run.start.data.get("definition", ""), f"The run's workflow in {run.session.path}")
        driver = Driver(client.in_session(run.session.id), workflow, client.repo.branch(), False, True, on_step)
        with executing(client.checkout, run.id):
            worktrees.remove_abandoned(client.checkout, run.id)
            run = load_run(driver)  # another executor may have stopped only now
            yield replace(driver, opens_pr=run.opens_pr), run


def _worktree_lock(client: Client) -> AbstractContextManager[None]:
    """A checkout has one branch, so it executes one run at a time. A server gives each run its own."""
    return nullcontext() if client.router else run_lock(client.checkout)


def _run_on_this_branch(project: Project, client: Client) -> Run:
    run, branch = find_run(project, client.session), project.repo.branch()
    if run is None:
        known = dict.fromkeys(map(branches.short_name, branches.tips(project.repo)))
        others = [name for name in known if name.startswith(branches.OWN_PREFIX) and name != branch]
        hint = "Start one with `forge run REQUIREMENT`"
        hint += f", or switch to the branch that has it, such as `git switch {others[-1]}`." if others else "."
        raise ForgeError("no-run", "There is no run on this branch.", hint)
    if not run.is_over:
        _require_writable(project, client, run)
    return run


def _require_writable(project: Project, client: Client, run: Run) -> None:
    known = set(map(branches.short_name, branches.tips(project.repo)))
    if run.branch != project.repo.branch() and run.branch in known:
        hint = f"Go there with `git switch {run.branch}`, then try again."
        raise ForgeError("wrong-branch", f"The run's turns stay on {run.branch}.", hint)
    Recording(project, replace(client.caller, session=run.session.id)).use_session()  # refused if paused or shipped
    if policy.sets_current_session(client.caller):
        use_session(project, run.session.id)


def _waiting_attempt(driver: Driver, run: Run, accepted_waits: tuple[str, ...]) -> Attempt:
    result = run.result()
    step = driver.workflow.steps.get(run.position)
    if step and result.state == "waiting" and result.waits_for in accepted_waits:
        return Attempt(driver, run, step)
    message = "The run waits for something else" if result.waits_for else f"The run does not wait; it is {result.state}"
    message += f": {result.reason}." if result.reason else "."
    raise ForgeError("nothing-to-approve", message, result.next or "See `forge status`.")


def _conclude(driver: Driver, run: Run) -> RunResult:
    """Return the result. Push any turns recorded after the run's push, even if the process was killed in between."""
    client, result = driver.client, run.result()
    is_on_topic_branch = driver.branch != branches.default_branch(client.repo)
    is_shared = result.state == "completed" and run.has_pushed and driver.opens_pr and is_on_topic_branch
    if is_shared and not client.read(lambda project: _is_pushed(project, run)):
        try:
            sync(client)
        except ForgeError as error:
            client.listener.notice(f"The run's last turns are not pushed. {error}")
    return replace(result, branch=driver.branch if is_on_topic_branch else result.branch)


def _is_pushed(project: Project, run: Run) -> bool:
    brought = log.turns_added(project.repo, project.folders, branches.unpushed_commits(project.repo))
    return all(run.stop is None or run.stop.id not in turns for turns in brought.values())
