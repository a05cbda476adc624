"""Import meeting notes or a chat log as turns."""

from dataclasses import dataclass

from forge.actions.recording.turns import Recording
from forge.formats.minutes import read_minutes
from forge.model.errors import ForgeError
from forge.model.session import Actor
from forge.model.turn_data import MessageData, TurnKind
from forge.text.file import split_lines
from forge.text.fingerprints import text_fingerprint


@dataclass(frozen=True)
class ImportedMinutes:
    session: str
    session_title: str
    turns: list[str]
    commit: str


def import_minutes(recording: Recording, text: str) -> ImportedMinutes:
    session = recording.use_session()
    # Mask before parsing. Otherwise `password: …` would be split into a speaker and a harmless-looking word.
    remarks = read_minutes(split_lines(recording.masked(text)))
    if not remarks:
        raise ForgeError("empty-text", "The minutes are empty.", "Give lines such as `Name: text` or `姓名：内容`.")
    text_hash = text_fingerprint(text)
    if any(turn.data.get("minutes") == text_hash for turn in session.effective_turns):
        raise ForgeError(
            "already-imported",
            f"These minutes are already in “{session.title}”.",
            "See `forge session show`.",
        )
    if not any(remark.speaker for remark in remarks):
        recording.project.listener.notice(
            "No line has the form `Name: text`, so the minutes are recorded as your own message."
        )
    for number, (speaker, said) in enumerate(remarks):
        data = None if number else MessageData(minutes=text_hash)
        recording.add(TurnKind.MESSAGE, said, data, actor=Actor(speaker) if speaker else None)
    recorded = recording.commit(f"import minutes ({len(remarks)} turns)")
    return ImportedMinutes(
        recorded.session, recorded.session_title, [turn.id for turn in recording.turns], recorded.commit
    )
