"""Import meeting notes or a chat log as turns."""

from collections.abc import Sequence
from dataclasses import dataclass

from forge.actions.recording.turns import Recording
from forge.formats.minutes import Utterance, read_minutes
from forge.model.errors import ForgeError
from forge.model.journal import note_data
from forge.model.session import Actor, Turn
from forge.model.turn_data import MessageData, TurnKind
from forge.text.display import counted, one_line
from forge.text.fingerprints import text_fingerprint

_EVIDENCE = "minutes:"


@dataclass(frozen=True)
class ImportedMinutes:
    session: str
    session_title: str
    turns: list[str]
    commit: str


def import_minutes(recording: Recording, text: str) -> ImportedMinutes:
    session = recording.use_session()
    remarks = read_minutes(text, recording.masked)
    if not remarks:
        raise ForgeError("empty-text", "The minutes are empty.", "Give lines such as `Name: text` or `姓名：内容`.")
    text_hash = text_fingerprint("\n".join(filter(None, map(str.strip, text.lstrip("\ufeff").splitlines()))))
    hashes = (text_hash, text_fingerprint(text))  # a stored hash may include the spacing
    if any(minutes_of(turn) in hashes for turn in session.effective_turns):
        raise ForgeError(
            "already-imported",
            f"These minutes are already in “{session.title}”.",
            "See `forge session show`.",
        )
    for speaker, said, _ in remarks:
        if speaker:
            recording.add(TurnKind.MESSAGE, said, MessageData(minutes=text_hash), actor=Actor(speaker))
        else:
            recording.add(TurnKind.NOTE, said, note_data("observation", "other", "info", [_EVIDENCE + text_hash]))
    recorded = recording.commit(f"import minutes ({len(remarks)} turns)")
    if notice := _notice(remarks):
        recording.project.listener.notice(notice)
    return ImportedMinutes(
        recorded.session, recorded.session_title, [turn.id for turn in recording.turns], recorded.commit
    )


def minutes_of(turn: Turn) -> str | None:
    """The hash of the minutes that the turn was imported from."""
    marks = (mark.removeprefix(_EVIDENCE) for mark in turn.data.get("evidence", ()) if mark.startswith(_EVIDENCE))
    return turn.data.get("minutes") or next(marks, None)


def _notice(remarks: Sequence[Utterance]) -> str | None:
    notes = [remark for remark in remarks if not remark.speaker]
    if not notes:
        return None
    notice = f"Text with no certain speaker is kept as {counted(len(notes), 'note')}."
    if doubted := ", ".join(dict.fromkeys(name for note in notes for name in note.doubted)):
        notice += f" Not taken as speakers: {one_line(doubted, 200)}. An `Attendees:` line says who is one."
    return notice
