"""Find the run that a command refers to, and describe it for `forge status`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from forge.index.project import Project
from forge.model.ordering import instant
from forge.model.session import Session
from forge.model.turn_data import TurnKind
from forge.queries.inbox import InboxItem, inbox_count
from forge.queries.session_lookup import current_session, named_session, open_session
from forge.queries.status import RunStatus, Status, status
from forge.relay.run_state import UNFINISHED, Run, latest_run
from forge.store.commit.preflight import operation_in_progress
from forge.store.lock import is_locked
from forge.store.repo import Repo
from forge.text.display import one_line


def find_run(project: Project, session_name: str | None) -> Run | None:
    """The named Session's latest run. With no name, prefer an unfinished run of the current Session or branch."""
    if session_name:
        return latest_run(named_session(project, session_name).session)
    first = None
    for run in _candidates(project):
        if not run.is_over:
            return run
        first = first or run
    return first


def status_with_run(project: Project, session_name: str | None) -> Status:
    base = replace(status(project, session_name), inbox=inbox_count(project, waiting_runs(project)))
    run = find_run(project, session_name or base.session)
    if run is None or run.is_over or base.session_status == "shipped":
        return base
    result = run.result()
    state, step = result.state, result.next or base.next
    if is_locked(project.repo, run.id):
        state, step = "running", "Another process is executing the run. Wait for it."
    elif state == UNFINISHED:
        step = f"The run was interrupted. {step}"
    elif result.waits_for == "answers" and run.is_answered:
        step = "The questions are answered. Continue with `forge run`."
    shown = RunStatus(result.session, run.id, run.workflow, state, result.step, result.reason, result.detail)
    is_blocked = operation_in_progress(project.repo) or base.session_status == "paused"
    return replace(base, run=shown, next=base.next if is_blocked else step)


def waiting_runs(project: Project) -> list[InboxItem]:
    """Each Session's latest run, if it has stopped and can go on."""
    paths = dict.fromkeys(turn.session_path for turn in project.sessions.turns_of_kind(TurnKind.RUN))
    return waiting_in(project.repo, [found.session for path in paths if (found := open_session(project, path))])


def waiting_in(repo: Repo, sessions: Iterable[Session]) -> list[InboxItem]:
    items = []
    for run in map(latest_run, sessions):
        if run and not run.is_over and not is_locked(repo, run.id):
            result = run.result()
            step = result.next or "Continue it with `forge run`."
            reason = result.reason or "The run was interrupted"
            items.append(InboxItem("run", run.id, one_line(run.requirement, 200), result.session, step, reason))
    return items


def _candidates(project: Project) -> Iterator[Run]:
    current = current_session(project)
    if current and (run := latest_run(current.session)):
        yield run
    branch = project.repo.branch()
    starts = [turn for turn in project.sessions.turns_of_kind(TurnKind.RUN) if turn.data.get("branch") == branch]
    for start in sorted(starts, key=lambda turn: instant(turn.at), reverse=True):
        found = open_session(project, start.session_path)
        if found and (run := latest_run(found.session)):
            yield run
