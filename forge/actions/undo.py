"""Undo a turn by adding a new one. The old turn stays in the record."""

from forge.actions.recording.turns import Recorded, Recording
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name, later_names
from forge.model.errors import ForgeError
from forge.model.session import Change, Session, Turn, Write
from forge.model.turn_data import TurnKind, UndoData
from forge.queries.provenance.replay import Versions
from forge.queries.session_lookup import current_session, find_turn, named_session
from forge.text.alignment import merge_change_bytes
from forge.text.display import one_line
from forge.text.fingerprints import fingerprint

_NOT_UNDOABLE_HINTS = {
    TurnKind.START: "Pause the Session with `forge session pause`.",
    TurnKind.STATUS: "Change it back with `forge session resume`, `pause` or `ship`.",
    TurnKind.RENAME: "Change it back with `forge session rename`.",
}


def undo(recording: Recording, name: str | None) -> Recorded:
    """With no name, undo the last turn that has not been undone and is not itself an undo."""
    session, turn = _target(recording, name)
    versions = Versions(recording.project, session)
    changes = [change for write in turn.writes if (change := reverse(recording, versions, turn, write))]
    recording.save_hand_edits([change.moved_from or change.path for change in changes])
    summary = one_line(turn.text.partition("\n")[0], 200)
    recording.add(TurnKind.UNDO, f"Took back {turn.id}: {summary}", UndoData(undoes=turn.id), changes)
    recorded = recording.commit(f"undo {summary}")
    removed = "".join(f"; {change.path} is removed" for change in changes if change.content is None)
    recording.project.listener.notice(f"Undid {turn.id}, “{summary}”{removed}.")
    return recorded


def _target(recording: Recording, name: str | None) -> tuple[Session, Turn]:
    project = recording.project
    if name is None:
        session = recording.use_session()
        candidates = [
            turn for turn in session.effective_turns if turn.kind not in (TurnKind.UNDO, *_NOT_UNDOABLE_HINTS)
        ]
        if not candidates:
            raise ForgeError("nothing-to-undo", f"“{session.title}” has no turn to undo.", "Name a turn by its id.")
        return session, candidates[-1]
    entry = find_turn(project, name)
    if not recording.caller.session and current_session(project) is None:
        recording.redirect(entry.session)
    recording.use_session()
    session = named_session(project, entry.session).session
    turn = next(turn for turn in session.turns if turn.id == entry.id)
    if turn.kind in _NOT_UNDOABLE_HINTS:
        raise ForgeError("cannot-undo", f"A {turn.kind} turn cannot be undone.", _NOT_UNDOABLE_HINTS[turn.kind])
    if entry.undone:
        undos = project.sessions.turns_of_kind(TurnKind.UNDO)
        undoing = next(undo.id for undo in undos if undo.data.get("undoes") == turn.id and not undo.undone)
        message = f"{turn.id} has already been undone."
        raise ForgeError("already-undone", message, f"`forge undo {undoing}` restores it.")
    return session, turn


def _current_path(project: Project, turn: Turn, write: Write) -> str:
    """The current path of the file that the turn wrote. After a move, another file may have its old name."""
    names = list(later_names(project, write.path))[::-1]  # the latest first
    own = [name for name in names if len(names) == 1 or (turn.id, write.path) in project.provenance(name).writes]
    return max(own, key=project.files.exists) if own else current_name(project, write.path) or write.path


def reverse(recording: Recording, versions: Versions, turn: Turn, write: Write) -> Change | None:
    """The change that undoes one write, keeping later edits. Refused if they overlap."""
    files = recording.files
    path = write.path if write.after is None else _current_path(recording.project, turn, write)
    current, before = files.read(path), versions.before(turn.id, write)
    if write.before is not None and before is None:
        hint = "Restore the file by hand, then run `forge save`."
        raise ForgeError("cannot-undo", f"The text of {path} before {turn.id} is no longer in this clone.", hint)
    if current is None and write.before is None:
        return None
    is_untouched = fingerprint(current) == write.after
    after = versions.after(turn.id, write)
    # Splicing keeps the checkout's line endings. Restore Git's bytes only if the file matches Git's bytes exactly.
    restored = before if current == after else merge_change_bytes(after, before, current)
    if restored is None and is_untouched:
        restored = before
    name_is_taken = write.moved_from and files.read(write.moved_from) is not None
    if (restored is None and not is_untouched) or name_is_taken:
        hint = "Undo the later change first (`forge history` lists them), or edit the file and run `forge save`."
        raise ForgeError("undo-overlap", f"{path} has been changed since {turn.id}, in the same place.", hint)
    if write.moved_from:
        return Change(write.moved_from, restored, path)
    return Change(path, restored, is_artifact=write.diff is None)
