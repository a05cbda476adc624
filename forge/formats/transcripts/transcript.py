"""The data collected from one conversation while its rows are read. The reader for each layout reports to it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from forge.formats.transcripts.error_classes import REFUSAL, TOOL_ERROR, ErrorClass, classify
from forge.formats.transcripts.privacy import excerpt, label
from forge.model import limits
from forge.model.journal import note_data
from forge.model.turn_data import Payload, TurnKind
from forge.text.names import derived_id
from forge.text.redaction import MASK

MAX_NOTES = 2000
CONVERSATION_BYTES = 6 * limits.MIB
MESSAGE_LENGTH = 20_000
SHORT_MESSAGE_LENGTH = 500  # applies once half of CONVERSATION_BYTES is used
_TURN_OVERHEAD_BYTES = 300  # a turn's size in the file, excluding its text


class TranscriptEntry(NamedTuple):
    """A turn that will be recorded: a message, or a note about a failure."""

    id: str
    at: datetime | None
    kind: TurnKind
    text: str
    by_agent: bool
    data: Payload | None


@dataclass
class Part:
    """One thread's work on one day. Splitting by day assigns a long conversation's cost to the right weeks."""

    subagent: bool
    started: datetime | None
    ended: datetime | None
    outcome: str = "unfinished"
    tokens: Counter[str] = field(default_factory=Counter)
    tools: Counter[str] = field(default_factory=Counter)


class Transcript:
    def __init__(self, flavor: str, full: bool) -> None:
        self.flavor = flavor
        self.parts: dict[str, Part] = {}
        self.entries: dict[str, TranscriptEntry] = {}
        self.skipped_lines = 0
        self.left_out = 0
        self.has_secrets = False
        self._full = full
        self._bytes_left = CONVERSATION_BYTES
        self._notes = 0
        self._thread = ""
        self._subagent = False
        self._at: datetime | None = None
        self._part: Part | None = None
        self._labels: dict[str, str] = {}
        # Keyed by hashes, which take a fraction of the memory of the ids.
        self._calls: dict[int, str] = {}
        self._usages: dict[int, tuple[int, int]] = {}

    def move_to(self, thread: str, at: datetime | None, subagent: bool = False) -> None:
        """Set the thread and time for the next reports. A row without a time uses the previous row's time."""
        self._at = at or (self._at if thread == self._thread else None)
        self._thread, self._subagent, self._part = thread, subagent, None

    @property
    def part(self) -> Part:
        if self._part is None:
            at = self._at
            key = f"{self._thread}\0{at.date() if at else ''}"
            part = self._part = self.parts.get(key) or self.parts.setdefault(key, Part(self._subagent, at, at))
            if at and part.started and part.ended:
                part.started, part.ended = min(part.started, at), max(part.ended, at)
        return self._part

    def used(self, key: str, input_tokens: int, output_tokens: int) -> None:
        """Record token usage. Reports with the same key describe one request, and the largest figures are used."""
        request = hash((self._thread, key))
        known_input, known_output = self._usages.get(request, (0, 0))
        input_tokens, output_tokens = max(input_tokens, known_input), max(output_tokens, known_output)
        self._usages[request] = (input_tokens, output_tokens)
        self.part.tokens["input"] += input_tokens - known_input
        self.part.tokens["output"] += output_tokens - known_output

    def called(self, key: str, tool: str) -> None:
        if tool not in self._labels:
            self._labels[tool] = label(tool) or "unknown"
        if self.tool_of(key) is None:
            self._calls[hash((self._thread, key))] = self._labels[tool]
            self.part.tools[self._labels[tool]] += 1

    def tool_of(self, key: str) -> str | None:
        return self._calls.get(hash((self._thread, key)))

    def has_seen(self, thread: str, key: str) -> bool:
        """Whether that thread has a request, a call or a message with this key."""
        if hash((thread, key)) in self._usages or hash((thread, key)) in self._calls:
            return True
        return self._full and derived_id("turn", self.flavor, thread, TurnKind.MESSAGE, key) in self.entries

    def failed(self, key: str, output: str, otherwise: ErrorClass = TOOL_ERROR, tool: str = "A tool") -> None:
        """Record a failure. `tool` is the name to use if `key` does not match a recorded call."""
        if self._notes == MAX_NOTES:
            self.left_out += 1
            return
        kind = classify(output, otherwise)
        category, severity = ("observation", "info") if kind is REFUSAL else ("error", "error")
        data = note_data(category, kind.area, severity, [f"class:{kind.name}"]) | {"flavor": self.flavor}
        self._notes += self._keep(TurnKind.NOTE, key, f"{self.tool_of(key) or tool}: {kind.summary}", True, data)

    def said(self, key: str, text: str, by_agent: bool) -> None:
        if not self._full or not text.strip():
            return
        if self._bytes_left <= 0:
            self.left_out += 1
            return
        shown = excerpt(text, MESSAGE_LENGTH if self._bytes_left > CONVERSATION_BYTES // 2 else SHORT_MESSAGE_LENGTH)
        self.has_secrets |= MASK in shown and MASK not in text
        if self._keep(TurnKind.MESSAGE, key, shown, by_agent, None):
            self._bytes_left -= len(shown.encode()) + 5 * shown.count("\n") + _TURN_OVERHEAD_BYTES

    def _keep(self, kind: TurnKind, key: str, text: str, by_agent: bool, data: Payload | None) -> bool:
        turn_id = derived_id("turn", self.flavor, self._thread, kind, key)
        entry = TranscriptEntry(turn_id, self._at, kind, text, by_agent, data)
        return self.entries.setdefault(turn_id, entry) is entry
