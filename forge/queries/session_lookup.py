"""Resolve the SESSION and TURN arguments that users give, and find the current Session."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from forge.formats.session.file import read_session
from forge.index.project import Project
from forge.model.errors import ForgeError, Unreadable
from forge.model.session import Session
from forge.store import state
from forge.text.display import one_line
from forge.text.file import TextFile
from forge.text.names import fold, stem

if TYPE_CHECKING:
    from forge.index.catalog.sessions import SessionEntry, TurnEntry

Named = TypeVar("Named", bound="Session | SessionEntry")


class SessionFile(NamedTuple):
    session: Session
    file: TextFile


def find_session(project: Project, name: str | None) -> SessionFile:
    """The named Session, else the current one."""
    found = named_session(project, name) if name else current_session(project)
    if found is None:
        raise no_session(project)
    return found


def no_session(project: Project) -> ForgeError:
    hint = "Start one with `forge session new TITLE`"
    if active := [entry for entry in project.sessions.all() if entry.status == "active"]:
        hint += f", or continue “{one_line(active[-1].title, 40)}”: `forge session use {active[-1].id}`"
    return ForgeError("no-session", "There is no current Session.", f"{hint}.")


def named_session(project: Project, name: str) -> SessionFile:
    return with_undos(project, _named(project, name))


def current_session(project: Project) -> SessionFile | None:
    """The Session last used on this branch, else the last one used in this worktree if it exists and is active."""
    found = _current(project)
    return found and with_undos(project, found)


def open_session(project: Project, path: str) -> SessionFile | None:
    found = _read(project, path)
    return found and with_undos(project, found)


def session_to_append_to(project: Project, name: str | None) -> SessionFile | None:
    """The named or current Session, without other Sessions' undos. `say` can then skip reading every Session."""
    return _named(project, name) if name else _current(project)


def with_undos(project: Project, found: SessionFile) -> SessionFile:
    return found._replace(session=found.session._replace(all_undos=project.sessions.undos()))


def statuses(project: Project, sessions: Sequence["Session | SessionEntry"]) -> list[str]:
    """Each Session's status. A Session that ships on merge is shipped once the default branch has its ship turn."""
    shipped = set()
    if waiting := [session for session in sessions if session.ships_with]:
        from forge.store.branches import default_branch_tips

        for tip in default_branch_tips(project.repo):
            blobs = project.repo.objects([f"{tip}:{session.path}" for session in waiting])
            shipped |= {
                s.id for s, blob in zip(waiting, blobs, strict=True) if str(s.ships_with).encode() in (blob or b"")
            }
    return ["shipped" if session.id in shipped else session.status for session in sessions]


def find_turn(project: Project, name: str) -> "TurnEntry":
    """Find a turn by its id, or by a unique part of the id."""
    ids = project.sessions.turn_ids_containing(one_line(name).lower()) if name.strip() else []
    if len(ids) == 1 and (turn := project.sessions.turn(ids[0])):
        return turn
    hint = "`forge session show` lists a Session's turns with their ids."
    if ids:
        raise ForgeError("ambiguous-turn", f"“{one_line(name, 80)}” is part of several turns' ids.", hint)
    raise ForgeError("no-such-turn", f"There is no turn “{one_line(name, 80)}”.", hint)


def _named(project: Project, name: str) -> SessionFile:
    entry = project.sessions.get(one_line(name)) or matching(project.sessions.all(), name)
    found = _open_entry(project, entry)
    if found is None:
        raise ForgeError("changed-meanwhile", f"{entry.path} changed while Forge was reading it.", "Try again.")
    return found


def _current(project: Project) -> SessionFile | None:
    on_branch, anywhere = state.last_used(project.repo, project.repo.branch())
    if on_branch and (found := _remembered(project, on_branch)):
        return found
    if anywhere and (found := _remembered(project, anywhere)) and statuses(project, [found.session]) == ["active"]:
        return found
    return None


def _read(project: Project, path: str) -> SessionFile | None:
    file = project.text(path)
    try:
        session = read_session(path, file) if file else None
    except Unreadable as error:
        raise error.about(path) from None
    return SessionFile(session, file) if session and file else None


def _remembered(project: Project, remembered: state.Remembered) -> SessionFile | None:
    found = _read(project, remembered.path) if project.files.exists(remembered.path) else None
    if found and found.session.id == remembered.id:
        return found
    moved = project.sessions.get(remembered.id)
    return _open_entry(project, moved) if moved else None


def _open_entry(project: Project, entry: "SessionEntry") -> SessionFile | None:
    """If several files have this id, open the one this worktree writes to, else the one with the most turns."""
    paths = [entry.path, *(copy for copy, original in project.sessions.copies() if original == entry.path)]
    if len(paths) == 1:
        return _read(project, entry.path)
    used = [last.path for last in state.last_used(project.repo, project.repo.branch()) if last and last.path in paths]
    opened = filter(None, (_read(project, path) for path in used[:1] or paths))
    found = max(opened, key=lambda copy: len(copy.session.turns), default=None)
    if found:
        project.listener.notice(f"{len(paths)} files have the id {entry.id}; using {found.session.path}. Keep one.")
    return found


def matching(entries: list[Named], name: str) -> Named:
    wanted = fold(one_line(name))
    file_name = stem(wanted.replace("\\", "/"))
    found = (
        [entry for entry in entries if fold(entry.title) == wanted]
        or [entry for entry in entries if fold(stem(entry.path)) == file_name]
        or [entry for entry in entries if wanted and wanted in entry.id]
    )
    if len(found) == 1:
        return found[0]
    if found:
        message = f"“{one_line(name, 80)}” could mean {len(found)} Sessions: {_listed(found[-5:])}."
        raise ForgeError("ambiguous-session", message, "Name one by its id.")
    from difflib import get_close_matches

    titles = get_close_matches(wanted[:200], [fold(entry.title) for entry in entries], 3)
    near = [entry for entry in entries if fold(entry.title) in titles or (wanted and wanted in fold(entry.title))]
    hint = f"Did you mean {_listed(near[-3:])}?" if near else "`forge session list` shows the Sessions."
    raise ForgeError("no-such-session", f"There is no Session “{one_line(name, 80)}”.", hint)


def _listed(entries: list[Named]) -> str:
    return ", ".join(f"“{one_line(entry.title, 40)}” ({entry.id})" for entry in entries)
