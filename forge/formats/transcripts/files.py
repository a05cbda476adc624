"""Identify a file's agent and conversation, and combine a conversation's files into one transcript."""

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
    conversation: str  # the id that the agent gave the conversation
    is_side_chain: bool


def identify(path: Path) -> TranscriptFile | None:
    """Identify a file by the first row that a reader recognises. Unlike the file's name or end, it never changes."""
    for row in filter(None, read_rows(path)):
        for reader in _READERS:
            if found := reader.recognise(row):
                flavor, conversation = found
                conversation = conversation or derived_id("log", json.dumps(row, sort_keys=True))
                return TranscriptFile(path, reader, flavor, conversation, bool(row.get("isSidechain")))
    return None


def read_transcript(sources: Sequence[TranscriptFile], full: bool) -> Transcript:
    """`sources` are the files of one conversation: the main file, its sub-agents' files, and any copies."""
    transcript = Transcript(sources[0].flavor, full)
    for source in sorted(sources, key=lambda source: source.is_side_chain):  # originals before their copies
        reader = source.reader(transcript, source.conversation)
        for number, row in enumerate(read_rows(source.path)):
            try:
                if row is None:
                    raise BrokenRow
                # The position identifies a row that has no id; the time distinguishes two files of one conversation.
                reader.read(row, f"{number} {row.get('timestamp') or row.get('at')}")
            except BrokenRow:
                transcript.skipped_lines += 1
    return transcript
