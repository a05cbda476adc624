"""Signals: errors, lessons and warnings that say the same thing, merged, scored and ranked."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from forge.model.journal import IMPROVABLE, SEVERITIES, JournalEntry
from forge.queries.learn.summary_keys import summary_key
from forge.text.display import one_line
from forge.text.fingerprints import digest
from forge.text.names import fold

_NAME_LENGTH = 80
_SUMMARY_LENGTH = 300
_READ_LENGTH = 2000  # a summary may be a whole log; only its start identifies the problem


@dataclass(frozen=True)
class Signal:
    id: str  # the proposed improvement's id; derived from the key, so it is the same in every report
    key: str
    category: str
    area: str
    severity: str
    summary: str  # from the latest entry
    score: float
    frequency: int  # distinct Sessions
    mean_attempts: float
    confidence: float
    flavors: list[str]
    sessions: list[str]
    entries: list[str]
    success_measure: str


def ranked_signals(entries: Iterable[JournalEntry], flavors: Mapping[str, str | None] | None = None) -> list[Signal]:
    """`flavors` maps each Session to its flavor, used for entries that have none."""
    signals = [_signal(key, merged, flavors or {}) for key, merged in by_signal(entries).items()]
    return sorted(signals, key=lambda s: (s.area != "security", len(s.flavors) < 2, -s.score, -s.frequency, s.key))


def by_signal(entries: Iterable[JournalEntry]) -> dict[str, list[JournalEntry]]:
    merged: dict[str, list[JournalEntry]] = {}
    for entry in entries:
        is_warning = entry.category in ("observation", "state-change") and entry.severity != "info"
        if entry.category in IMPROVABLE or is_warning:
            merged.setdefault(_key(entry), []).append(entry)
    return merged


def watched_keys(key: str) -> list[str]:
    """The signals that should stop if the improvement works. A lesson with a class also watches that error class."""
    return [key, key.replace("lesson", "error", 1)] if key.startswith("lesson:class:") else [key]


def key_name(text: str) -> str:
    """Normalize `text` for a key: one case-folded word that is safe in a code span or a table."""
    name = re.sub(r"[\s`|<>\\_]+", "-", fold(one_line(text)))
    return name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH - 9]}-{digest(name.encode())[:8]}"


def _key(entry: JournalEntry) -> str:
    if entry.classes:
        return f"{entry.category}:class:{key_name(entry.classes[0])}"
    if entry.category == "error" and entry.step:
        return f"error:step:{key_name('/'.join(filter(None, (entry.workflow, entry.step))))}"
    start = entry.summary[:_READ_LENGTH]
    return f"{entry.category}:summary:{key_name(summary_key(start) or start)}"


def _signal(key: str, entries: list[JournalEntry], flavors: Mapping[str, str | None]) -> Signal:
    attempts: dict[str, int] = {}
    for entry in entries:
        attempts[entry.session] = max(attempts.get(entry.session, 1), entry.attempt or 1)
    weight = max(SEVERITIES.index(entry.severity) for entry in entries) + 1
    mean_attempts = fmean(attempts.values())
    confidence = 0.5 + fmean(bool(entry.evidence) for entry in entries) / 2
    areas = Counter(entry.area for entry in entries)
    return Signal(
        id=f"imp_{digest(key.encode())[:10]}",
        key=key,
        category=entries[0].category,
        area=min(areas, key=lambda area: (area != "security", area == "other", -areas[area], area)),
        severity=SEVERITIES[weight - 1],
        summary=one_line(entries[-1].summary, _SUMMARY_LENGTH),
        score=round(len(attempts) * weight * mean_attempts * confidence, 4),
        frequency=len(attempts),
        mean_attempts=round(mean_attempts, 4),
        confidence=round(confidence, 4),
        flavors=sorted({flavor for entry in entries if (flavor := entry.flavor or flavors.get(entry.session))}),
        sessions=list(attempts),
        entries=[entry.id for entry in entries],
        success_measure=f"No new `{'` or `'.join(watched_keys(key))}` entry in the Sessions that follow.",
    )
