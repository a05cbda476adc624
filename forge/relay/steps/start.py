"""Choose a new run's Session and branch, so that it never takes over unrelated work, and record its first turn."""

from collections.abc import Iterator
from contextlib import contextmanager

from forge.actions.client import Client, retrying
from forge.actions.recording.turns import Recording
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.session import Session
from forge.model.turn_data import RunData, TurnKind
from forge.queries.session_lookup import current_session, find_session, named_session, statuses
from forge.relay.run_lookup import find_run
from forge.relay.run_state import Run, latest_run
from forge.relay.workflows.model import Workflow
from forge.store import branches, state
from forge.text.display import one_line

_TITLE_LENGTH = 80


def begin(client: Client, run: str, requirement: str, name: str, workflow: Workflow, open_pr: bool) -> Client:
    """Return a client for the run's Session and branch."""

    def write(client: Client) -> Client:
        data = RunData(run=run, workflow=name, branch=None)
        # Store a copy of the workflow, so that an edit or a different clone cannot change the rules during the run.
        data |= {"definition": workflow.source, "next": next(iter(workflow.steps))}
        if not open_pr:
            data["no_pr"] = True
        return client.in_session(client.write("run", lambda r: _record(r, requirement, data), requirement))

    if not (router := client.router):
        with _away_from_earlier_work(client, requirement):
            return write(client)

    def write_on_own_branch() -> Client:
        here = client.fixed()
        is_shared = here.branch in (router.served, router.branches.current().default)
        if not (is_shared or here.read(lambda p: _is_taken(p, find_session(p, client.session).session))):
            return write(here)
        here.read(lambda project: _require_no_run(project, client.session))
        # Lock the old branch, so that no turn of this Session is written there after the new one has started.
        with (
            client.locked("run", client.listener),
            router.new_branch(client.caller, _title(requirement), here.branch) as new,
        ):
            return write(client.on_branch(new))

    return retrying(write_on_own_branch)


def _title(requirement: str) -> str:
    return one_line(requirement.strip().partition("\n")[0], _TITLE_LENGTH)


def _record(recording: Recording, requirement: str, data: RunData) -> str:
    project, repo = recording.project, recording.project.repo
    requirement = recording.clean_nonempty(requirement, "requirement").strip()
    title = _title(requirement)
    _require_no_run(project, recording.caller.session)
    if session := _session_to_join(project, recording.caller.session, requirement):
        recording.use_session()
    else:
        recording.start_session(title)
    previous, default = repo.branch(), branches.default_branch(repo)
    is_on_topic = previous and (previous.startswith(branches.OWN_PREFIX) or default not in (None, previous))
    if _is_taken(project, session):
        project.listener.notice(f"This run gets its own branch, but that starts from {previous} and includes its work.")
        is_on_topic = False
    branch = previous if is_on_topic else recording.use_new_branch(title)
    recording.add(TurnKind.RUN, requirement, data | {"branch": branch})
    return recording.commit(f"run {title}").session


def failed_run_for(project: Project, session: str | None, requirement: str, workflow: str) -> Run | None:
    """The last run, if it was for this requirement and can go on. A new one would write the same plan again."""
    run = find_run(project, session)
    if run is None or run.state != "failed" or run.branch != project.repo.branch():
        return None
    is_same = run.is_for(requirement) and run.workflow == workflow
    return run if is_same and (run.can_retry or not run.is_over) else None


@contextmanager
def _away_from_earlier_work(client: Client, requirement: str) -> Iterator[None]:
    """On the branch of an earlier Session's run, a new Session starts from the default branch."""

    def must_leave(project: Project) -> bool:
        _require_no_run(project, client.session)
        # A person's own branch may have what the run needs.
        is_own_branch = (project.repo.branch() or "").startswith(branches.OWN_PREFIX)
        return (
            is_own_branch
            and _session_to_join(project, client.session, requirement) is None
            and _is_taken(project, None)
        )

    default = branches.default_branch(client.repo)
    if default and client.read(must_leave):
        client.listener.notice(f"{client.repo.branch()} has earlier work, so this run starts from {default}.")
        with branches.starting_from(client.repo, default):
            yield
    else:
        yield


def _session_to_join(project: Project, named: str | None, requirement: str) -> Session | None:
    """The named Session, or the one last chosen on this branch unless it has code here for another requirement."""
    if named:
        return named_session(project, named).session
    on_branch, anywhere = state.last_used(project.repo, project.repo.branch())
    current = current_session(project)
    if not current or not on_branch or statuses(project, [current.session]) != ["active"]:
        return None
    is_latest = on_branch == anywhere or project.repo.branch() != branches.default_branch(project.repo)
    run = latest_run(current.session)
    has_code = run and run.branch == project.repo.branch() and run.code_steps
    is_other_work = run and has_code and not run.is_for(requirement)
    return current.session if is_latest and not is_other_work else None


def _is_taken(project: Project, own: Session | None) -> bool:
    """Whether this branch has another Session's run."""
    branch = project.repo.branch()
    runs = (turn for turn in project.sessions.turns_of_kind(TurnKind.RUN) if turn.data.get("branch") == branch)
    return branch != branches.default_branch(project.repo) and any(not own or turn.session != own.id for turn in runs)


def _require_no_run(project: Project, session: str | None) -> None:
    run = find_run(project, session)
    if run and not run.is_over and run.state != "failed" and statuses(project, [run.session]) == ["active"]:
        message = f"The run for “{one_line(run.requirement, 60)}” is {run.state} at {run.position}."
        raise ForgeError("run-unfinished", message, "Continue with `forge run`, or end it with `forge run --cancel`.")
