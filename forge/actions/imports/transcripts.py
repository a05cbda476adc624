"""Import coding agents' transcripts as Sessions. Ids are derived from the transcript, so nothing is recorded twice."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from forge.actions.client import Client
from forge.actions.imports.adr import Skipped
from forge.actions.imports.paths import files_named, nothing_to_import, shown_path
from forge.actions.recording.turns import Recording
from forge.formats.transcripts import Transcript, TranscriptEntry, TranscriptFile, identify, read_transcript
from forge.formats.transcripts.privacy import label
from forge.index.project import Project
from forge.model.session import Actor
from forge.model.turn_data import TranscriptData, TurnData, TurnKind
from forge.queries.learn.digest import TokenUsage, usage_of
from forge.text.names import derived_id

_AGENTS = {"claude": "Claude Code", "codex": "Codex"}
_COMPRESSED = (".zst", ".gz")
_HINT = "Name Claude Code or Codex JSONL files, or a folder of them; docs/transcripts.md has a layout for other agents."


@dataclass(frozen=True)
class ImportedTranscript:
    id: str
    path: str
    title: str
    flavor: str
    new_turns: int
    skipped_lines: int
    left_out: int  # messages and errors over the limits
    commit: str | None  # None when there was nothing new


@dataclass(frozen=True)
class ImportedTranscripts:
    sessions: list[ImportedTranscript]
    skipped: list[Skipped]
    skipped_lines: int


def import_transcripts(client: Client, names: Sequence[str], full: bool = False) -> ImportedTranscripts:
    """Make one commit per Session. Files are read outside the write lock, one conversation at a time."""
    conversations, skipped = _conversations(client, names)
    sessions = []
    for sources in client.listener.track("Importing transcripts", conversations):
        transcript = read_transcript(sources, full)
        if transcript.has_secrets:
            client.listener.notice("A secret was redacted before anything was written. If it was live, revoke it.")
        if transcript.parts:
            sessions.append(client.write("import transcript", partial(_record, sources[0].conversation, transcript)))
        else:
            skipped += [Skipped(shown_path(client.repo, s.path), "contains no work of its own.") for s in sources]
    if not sessions:
        raise nothing_to_import("transcript", skipped, _HINT)
    return ImportedTranscripts(sessions, skipped, sum(session.skipped_lines for session in sessions))


def _conversations(client: Client, names: Sequence[str]) -> tuple[list[list[TranscriptFile]], list[Skipped]]:
    found: dict[tuple[str, str], list[TranscriptFile]] = defaultdict(list)
    skipped = []
    for file in files_named(client.repo, names, (".jsonl", ".ndjson", *(f".jsonl{end}" for end in _COMPRESSED))):
        reason = "is compressed; unpack it first."
        try:
            if file.suffix not in _COMPRESSED:
                reason = "has no line in a known transcript layout."
                if source := identify(file):
                    found[source.flavor, source.conversation].append(source)
                    continue
        except OSError as error:
            reason = f"cannot be read: {error.strerror}."
        skipped.append(Skipped(shown_path(client.repo, file), reason))
    return list(found.values()), skipped


def _record(conversation: str, transcript: Transcript, recording: Recording) -> ImportedTranscript:
    flavor = transcript.flavor
    agent = Actor(_AGENTS.get(flavor, flavor), agent=True)
    person = Actor(recording.user) if recording.actor.agent else recording.actor
    start = _time(min(filter(None, (part.started for part in transcript.parts.values())), default=None))
    session_id = derived_id("sess", "transcript", flavor, conversation)
    session = recording.import_into(session_id, f"{agent.name} {label(conversation)}", start or recording.now)
    entries = [*transcript.entries.values(), *_digests(recording.project, session_id, transcript)]
    for entry in sorted(entries, key=lambda entry: entry.at.timestamp() if entry.at else 0):
        if not recording.project.sessions.turn(entry.id):
            at = _time(entry.at) or start
            actor = agent if entry.by_agent else person
            recording.add(entry.kind, entry.text, entry.data, actor=actor, at=at, turn_id=entry.id)
    commit = recording.commit(f"import {session.title}").commit if recording.turns else None
    counts = (len(recording.turns), transcript.skipped_lines, transcript.left_out)
    return ImportedTranscript(session.id, session.path, session.title, flavor, *counts, commit)


def _digests(project: Project, session_id: str, transcript: Transcript) -> Iterator[TranscriptEntry]:
    """Yield a turn for each part of the transcript that has activity not yet recorded."""
    recorded: dict[tuple[str, bool], list[TurnData]] = defaultdict(list)
    for turn in project.sessions.turns_of_kind(TurnKind.TRANSCRIPT):
        recorded[turn.data.get("part", ""), turn.session == session_id].append(turn.data)
    for key, part in transcript.parts.items():
        name = derived_id("part", transcript.flavor, key)
        # A resumed conversation starts with rows from an earlier one, which another Session may have counted.
        total = TokenUsage(part.tokens, part.tools) - usage_of(recorded[name, False])
        known = usage_of(recorded[name, True])
        added = total - known
        ended = _time(part.ended)
        is_behind = total != known or any(str(data.get("ended_at")) > str(ended) for data in recorded[name, True])
        if added == TokenUsage() and (is_behind or recorded[name, False]):
            continue
        state = TranscriptData(flavor=transcript.flavor, outcome=part.outcome, started_at=_time(part.started))
        state |= {"ended_at": ended, "part": name, "total": total.data()}
        if part.subagent:
            state["subagent"] = True
        text = (
            f"{'Sub-agent ' * part.subagent}{part.outcome}: {total.tokens['input']:,} tokens in, "
            f"{total.tokens['output']:,} out, {total.tools.total():,} tool call{'s' * (total.tools.total() != 1)}"
        )
        turn_id = derived_id("turn", session_id, json.dumps(state))
        data = TranscriptData({**state, **added.data()})
        yield TranscriptEntry(turn_id, part.ended, TurnKind.TRANSCRIPT, text.capitalize(), True, data)


def _time(at: datetime | None) -> str | None:
    return at.isoformat(timespec="seconds") if at else None
