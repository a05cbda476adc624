"""Forge's own layout, for any other agent: a `session` row, then `message`, `tool`, `usage` and `end` rows."""

from forge.formats.transcripts.error_classes import class_named
from forge.formats.transcripts.privacy import label
from forge.formats.transcripts.rows import BrokenRow, Row, count, moment, word
from forge.formats.transcripts.transcript import Transcript
from forge.text.names import slug

_OUTCOMES = ("completed", "failed", "interrupted", "unfinished")


class NeutralReader:
    @staticmethod
    def recognise(row: Row) -> tuple[str, str] | None:
        """A header with no id needs a time, to distinguish the conversation from the agent's other conversations."""
        flavor, conversation = label(word(row.get("flavor"))), _id_of(row)
        is_header = row.get("type") == "session" and flavor and (conversation or row.get("at"))
        return (slug(flavor), conversation) if is_header else None

    def __init__(self, transcript: Transcript, conversation: str) -> None:
        self._transcript = transcript
        self._conversation = conversation

    def read(self, row: Row, position: str) -> None:
        transcript, kind = self._transcript, row.get("type")
        at = moment(row.get("at"))
        if row.get("at") and not at:
            raise BrokenRow
        if kind == "session":
            self._conversation = _id_of(row) or self._conversation
        transcript.move_to(self._conversation, at)
        if kind == "message" and row.get("role") in ("user", "assistant") and isinstance(row.get("text"), str):
            transcript.said(position, row["text"], row["role"] == "assistant")
            transcript.part.outcome = "completed" if row["role"] == "assistant" else "unfinished"
        elif kind == "tool" and word(row.get("name")):
            self._tool(row, position)
        elif kind == "usage" and row.keys() & {"input_tokens", "output_tokens"}:
            transcript.used(position, count(row.get("input_tokens")), count(row.get("output_tokens")))
        elif kind == "end" and row.get("outcome") in _OUTCOMES:
            transcript.part.outcome = row["outcome"]
        elif kind != "session":
            raise BrokenRow

    def _tool(self, row: Row, position: str) -> None:
        self._transcript.called(position, row["name"])
        self._transcript.part.outcome = "unfinished"
        if named := label(word(row.get("class"))):
            self._transcript.failed(position, "", class_named(slug(named)))
        elif row.get("error"):
            self._transcript.failed(position, word(row["error"]))


def _id_of(row: Row) -> str:
    return "" if row.get("id") is None else str(row["id"])
