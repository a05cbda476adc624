"""Start, resume, approve, reject and cancel a run. Each function executes the run until it waits or ends."""

from collections.abc import Iterator
from contextlib import contextmanager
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
from forge.model.turn_data import ApprovalData, RunData, TurnKind, in_step
from forge.queries.session_lookup import current_session, statuses
from forge.relay import gates
from forge.relay.driver import Attempt, Driver, OnStep, Stop
from forge.relay.engine import continue_run, record_stop
from forge.relay.run_lookup import find_run
from forge.relay.run_state import Run, RunResult
from forge.relay.steps.approval import give_verdict
from forge.relay.workflows.catalog import DEFAULT, load_workflow
from forge.relay.workflows.model import Workflow
from forge.store import branches, log, worktrees
from forge.store.lock import run_lock
from forge.text.display import one_line
from forge.text.names import new_id, slug

_TITLE_LENGTH = 80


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
    with run_lock(client.repo):
        session = client.write("run", lambda r: _begin(r, requirement, name, definition, open_pr), requirement)
        client = client.in_session(session)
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


def cancel_run(client: Client) -> RunResult:
    with _locked_run(client, None) as (driver, run):
        if run.is_over:
            raise ForgeError("no-run", f"The last run has ended: {run.state}.", "Start with `forge run REQUIREMENT`.")
        hint = f"What it recorded stays on {driver.branch}. `forge run REQUIREMENT` starts a new run."
        return _conclude(driver, record_stop(driver, Stop("cancelled", "The run was cancelled", hint)))


def _begin(recording: Recording, requirement: str, name: str, workflow: Workflow, open_pr: bool) -> str:
    project, repo = recording.project, recording.project.repo
    requirement = recording.clean_nonempty(requirement, "requirement").strip()
    title = one_line(requirement.partition("\n")[0], _TITLE_LENGTH)
    _require_no_run(project, recording.caller.session)
    current = current_session(project)
    if recording.caller.session or (current and statuses(project, [current.session]) == ["active"]):
        recording.use_session()
    else:
        recording.start_session(title)
    previous, default = repo.branch(), branches.default_branch(repo)
    is_on_topic = previous and (previous.startswith("forge/") or default not in (None, previous))
    recording.new_branch = None if is_on_topic else branches.free_name(repo, f"forge/{slug(title)}")
    data = RunData(run=new_id("run"), workflow=name, branch=recording.new_branch or previous)
    # Store a copy of the workflow, so that an edit or a different clone cannot change the rules during the run.
    data |= {"definition": workflow.source, "next": next(iter(workflow.steps))}
    if not open_pr:
        data["no_pr"] = True
    recording.add(TurnKind.RUN, requirement, data)
    return recording.commit(f"run {title}").session


def _require_no_run(project: Project, session: str | None) -> None:
    run = find_run(project, session)
    if run and not run.is_over and run.state != "failed" and statuses(project, [run.session]) == ["active"]:
        message = f"The run for “{one_line(run.requirement, 60)}” is {run.state} at {run.position}."
        raise ForgeError("run-unfinished", message, "Continue with `forge run`, or end it with `forge run --cancel`.")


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
    repo = client.repo
    with run_lock(repo):
        # Use a write, so that a turn left incomplete by a killed process is recovered before the run is read.
        run = client.write("run", lambda recording: _run_on_this_branch(recording.project, client))
        worktrees.remove_abandoned(repo, run.id)
        workflow = (run.start.data.get("definition", ""), f"The run's workflow in {run.session.path}")
        yield (
            Driver(client.in_session(run.session.id), workflow, repo.branch(), False, run.opens_pr, on_step),
            run,
        )


def _run_on_this_branch(project: Project, client: Client) -> Run:
    run, branch = find_run(project, client.session), project.repo.branch()
    known = dict.fromkeys(map(branches.short_name, branches.tips(project.repo)))
    if run is None:
        others = [name for name in known if name.startswith("forge/") and name != branch]
        hint = "Start one with `forge run REQUIREMENT`"
        hint += f", or switch to the branch that has it, such as `git switch {others[-1]}`." if others else "."
        raise ForgeError("no-run", "There is no run on this branch.", hint)
    if not run.is_over:
        if run.branch != branch and run.branch in known:
            hint = f"Go there with `git switch {run.branch}`, then try again."
            raise ForgeError("wrong-branch", f"The run's turns stay on {run.branch}.", hint)
        Recording(project, replace(client.caller, session=run.session.id)).use_session()  # refused if paused or shipped
        if policy.sets_current_session(client.caller):
            use_session(project, run.session.id)
    return run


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
