"""Start a Session, add messages to it, and change its title, links or status."""

from dataclasses import dataclass

from forge.actions.client import Client
from forge.actions.recording.turns import Recorded, Recording
from forge.index.project import Project
from forge.model.session import Session
from forge.model.turn_data import MessageData, NodesData, RenameData, StatusData, TurnKind
from forge.queries.session_lookup import find_session, statuses
from forge.store import state

_VERBS = {"active": "resume", "paused": "pause", "shipped": "ship"}


@dataclass(frozen=True)
class SessionState:
    id: str
    title: str
    status: str
    path: str
    ships_on_merge: bool


def new_session(
    client: Client, title: str, participants: list[str], branch: bool | None, goal: str | None
) -> SessionState:
    router = client.router
    if router:
        client = client.on_branch(router.served)
    on_own_branch = client.read(lambda project: project.settings.branch_per_session) if branch is None else branch

    def start(recording: Recording) -> SessionState:
        session = recording.start_session(title, participants, branch=on_own_branch)
        if goal:
            recording.add(TurnKind.MESSAGE, recording.clean_nonempty(goal, "goal"), MessageData(goal=True))
        recording.commit(f"start {session.title}")
        return SessionState(session.id, session.title, "active", session.path, False)

    if router and on_own_branch:
        with router.new_branch(client.caller, title, router.branches.current().default) as name:
            return client.on_branch(name).write("session new", start, title)
    return client.write("session new", start, title)


def use_session(project: Project, name: str | None) -> SessionState:
    session = find_session(project, name).session
    state.remember(project.repo, project.repo.branch(), state.Remembered(session.id, session.path))
    return _state(project, session)


def set_status(recording: Recording, status: str, on_merge: bool = False) -> SessionState:
    """Nothing is recorded if the Session already has this status."""
    project = recording.project
    session = recording.use_session(any_status=True)
    before = _state(project, session)
    if (before.status == status and not before.ships_on_merge) or (on_merge and before.ships_on_merge):
        return before
    text = "Ships when this turn reaches the default branch" if on_merge else f"The Session is {status}"
    turn = recording.add(
        TurnKind.STATUS, text, StatusData(status=status, on_merge=True) if on_merge else StatusData(status=status)
    )
    recording.commit(f"{_VERBS[status]}{' on merge' * on_merge} {session.title}")
    return _state(project, Session(session.id, session.title, session.created, session.path, (*session.turns, turn)))


def rename_session(recording: Recording, title: str) -> Recorded:
    title = recording.line(title, "title")
    recording.add(TurnKind.RENAME, title, RenameData(title=title))
    return recording.commit(f"rename the Session to {title}")


def link_node(recording: Recording, name: str) -> Recorded:
    from forge.queries.node_lookup import find_node

    path = find_node(recording.project, name)
    recording.add(TurnKind.LINK, f"Linked {path}", NodesData(nodes=[path]))
    return recording.commit(f"link {path}")


def say(recording: Recording, text: str, goal: bool = False) -> Recorded:
    turn = recording.add(TurnKind.MESSAGE, recording.clean_nonempty(text), MessageData(goal=True) if goal else None)
    return recording.commit(f"say {turn.text[:200]}")


def _state(project: Project, session: Session) -> SessionState:
    (status,) = statuses(project, [session])
    return SessionState(
        session.id, session.title, status, session.path, bool(session.ships_with) and status != "shipped"
    )
