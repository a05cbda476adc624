"""The workspace's current state, and the suggested next step."""

from dataclasses import dataclass

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.session_lookup import current_session, named_session, statuses
from forge.store import branches, log
from forge.store.changes import uncommitted
from forge.store.commit.preflight import how_to_finish, operation_in_progress
from forge.store.remote.pending_merge import PendingMerge
from forge.text.fingerprints import same_content


@dataclass(frozen=True)
class RunStatus:
    """A run that can be continued. Its state is `running`, `waiting`, `unfinished` (interrupted) or `failed`."""

    session: str
    run: str
    workflow: str
    state: str
    step: str | None
    reason: str | None
    detail: str | None


@dataclass(frozen=True)
class Status:
    session: str | None
    session_title: str | None
    session_status: str | None
    branch: str | None
    unsaved: list[str]
    unpushed_turns: int
    next: str
    run: RunStatus | None = None  # filled in by the relay, like `inbox`
    inbox: int = 0  # how many things wait for a person


def status(project: Project, session_name: str | None) -> Status:
    repo = project.repo
    found = named_session(project, session_name) if session_name else current_session(project)
    session = found.session if found else None
    state = statuses(project, [session])[0] if session else None
    unsaved = unsaved_nodes(project)
    unpushed = branches.unpushed_commits(repo)
    brought = log.turns_added(repo, project.folders, unpushed) if unpushed else {}
    turns = len(set().union(*brought.values()))
    if (merge := PendingMerge.load(repo)) and not merge.conflicts:
        step = "A sync is running, or was interrupted. Finish it with `forge sync`."
    elif operation := operation_in_progress(repo):
        step = f"A {operation} is in progress. {how_to_finish(repo, operation)}"
    elif state == "paused":
        step = "Continue with `forge session resume`."
    elif unsaved and state == "active":
        step = "Record your edits with `forge save -m TEXT`."
    elif turns and not unsaved:
        step = "Share your turns with `forge sync`."
    elif state == "active":
        step = "Add a message with `forge say TEXT`, or decide with `forge decide TITLE --because TEXT`."
    elif state is None and project.sessions.has_turns:
        step = "Continue a Session with `forge session use SESSION`, or start one with `forge session new TITLE`."
    else:
        step = "Start a Session with `forge session new TITLE`."
    title = session.title if session else None
    return Status(session.id if session else None, title, state, repo.branch(), unsaved, turns, step)


def unsaved_nodes(project: Project) -> list[str]:
    """The nodes that are new, changed or deleted since HEAD."""
    paths = [path for path in uncommitted(project.repo, project.settings.node_folders) if project.is_node(path)]
    committed = project.repo.objects([f"HEAD:{path}" for path in paths])
    return [path for path, blob in zip(paths, committed, strict=True) if _differs(project, path, blob)]


def _differs(project: Project, path: str, committed: bytes | None) -> bool:
    try:
        return not same_content(committed, project.read(path))
    except ForgeError as error:
        return error.code != "outside-workspace"
