"""Which agent wrote a file, which conversation it belongs to, and what the conversation's files add up to."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from forge.formats.transcripts.claude import ClaudeReader
from forge.formats.transcripts.codex import CodexReader
from forge.formats.transcripts.neutral import NeutralReader
from forge.formats.transcripts.rows import BrokenRow, read_rows
from forge.formats.transcripts.transcript import Transcript
from forge.text.names import derived_id

Reader = ClaudeReader | CodexReader | NeutralReader
_READERS: tuple[type[Reader], ...] = (ClaudeReader, CodexReader, NeutralReader)


class TranscriptFile(NamedTuple):
    path: Path
    reader: type[Reader]
    flavor: str
    conversation: str  # the agent's own id for it


def identify(path: Path) -> TranscriptFile | None:
    """By the first row that some layout knows: unlike the file's name or its end, that row never changes."""
    for row in filter(None, read_rows(path)):
        for reader in _READERS:
            if found := reader.recognise(row):
                flavor, conversation = found
                return TranscriptFile(
                    path, reader, flavor, conversation or derived_id("log", json.dumps(row, sort_keys=True))
                )
    return None


def read_transcript(sources: Sequence[TranscriptFile], full: bool) -> Transcript:
    """`sources` are one conversation's files: its own, its sub-agents', and any copies."""
    transcript = Transcript(sources[0].flavor, full)
    for source in sources:
        reader = source.reader(transcript, source.conversation)
        for number, row in enumerate(read_rows(source.path)):
            try:
                if row is None:
                    raise BrokenRow
                # Its place names a row that has no id; the time keeps apart two files of one conversation.
                reader.read(row, f"{number} {row.get('timestamp') or row.get('at')}")
            except BrokenRow:
                transcript.skipped_lines += 1
    return transcript
