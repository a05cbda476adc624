"""The weekly retro: each repository's top three signals, and Session statistics compared with the previous window."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from forge.actions.client import Client
from forge.model.errors import ForgeError
from forge.model.journal import PROPOSED, REJECTED, JournalEntry
from forge.model.ordering import instant
from forge.queries.arguments import at_least_one
from forge.queries.learn.digest import digest_of
from forge.queries.learn.signals import Signal, by_signal, ranked_signals
from forge.reports.retro import SCHEMA
from forge.reports.retro.fleet import FleetSnapshot, Span, snapshot
from forge.reports.retro.follow_up import RESULTS, FollowUp, follow_ups
from forge.reports.retro.patterns import pattern_for, recommendation_for
from forge.reports.retro.repository import RepoRecord, distinct, read_record
from forge.text.display import one_line
from forge.text.redaction import redact

_SUGGESTIONS_PER_REPO = 3
_MAX_DAYS = 36_500
_CLOCK_SKEW = 3600  # seconds by which another machine's clock may be ahead of this one's
_NO_AGENT = ("native", "relay")  # a digest's flavors for a Session that names no agent


@dataclass(frozen=True)
class Window:
    """The window ends at `generated_at`. It has dates but no times, so that a report is reproducible."""

    days: int
    since: str
    until: str


@dataclass(frozen=True)
class RetroSuggestion(Signal):
    repo: str
    session_titles: list[str]
    recommendation: str
    pattern: str | None  # the title of the pattern that recommends it
    lesson: str | None  # the latest lesson that has the signal's class or refers to one of its entries
    previous_frequency: int
    status: str  # from the latest review


@dataclass(frozen=True)
class Measure:
    current: FleetSnapshot
    previous: FleetSnapshot
    improvements: list[FollowUp]


@dataclass(frozen=True)
class RepoWindow:
    name: str
    current: FleetSnapshot
    previous: FleetSnapshot
    signals: int
    rejected: int  # how many of the signals were rejected and left out
    unsettled: list[JournalEntry]  # this window's open contradictions, hypotheses, experiments and skill-candidates


@dataclass(frozen=True)
class WindowRetro:
    schema: int
    window: Window
    generated_at: str
    repos: list[RepoWindow]
    suggestions: list[RetroSuggestion]
    measure: Measure
    published: bool = False


def window_retro(
    clients: Sequence[Client], days: int = 7, *, all_branches: bool = False, now: datetime | None = None
) -> WindowRetro:
    """Give one client for each repository."""
    if at_least_one("number of days", days) > _MAX_DAYS:
        raise ForgeError("bad-value", f"The number of days is {days}.", f"Give at most {_MAX_DAYS}.")
    now = now or datetime.now().astimezone()
    length = timedelta(days=days)
    since, earliest = now - length, now - 2 * length
    current = Span(since.timestamp(), now.timestamp() + _CLOCK_SKEW)
    previous = Span(earliest.timestamp(), since.timestamp())
    records = distinct([c.read(lambda project: read_record(project, earliest, all_branches)) for c in clients])
    parts = [_repo_window(record, current, previous) for record in records]
    improvements = [found for record in records for found in follow_ups(record, length.total_seconds())]
    improvements.sort(key=lambda found: (RESULTS.index(found.result), -instant(found.accepted_at), found.key))
    return WindowRetro(
        schema=SCHEMA,
        window=Window(days, since.date().isoformat(), now.date().isoformat()),
        generated_at=now.isoformat(timespec="seconds"),
        repos=[repo for repo, _ in parts],
        suggestions=[suggestion for _, suggestions in parts for suggestion in suggestions],
        measure=Measure(snapshot(records, current), snapshot(records, previous), improvements),
    )


def _repo_window(record: RepoRecord, current: Span, previous: Span) -> tuple[RepoWindow, list[RetroSuggestion]]:
    journal = record.journal
    entries = [entry for entry in record.entries if current.contains(entry.at)]
    flavors = {id: digest_of(session, record.name).flavor for id, session in record.recent.items()}
    signals = ranked_signals(entries, {id: flavor for id, flavor in flavors.items() if flavor not in _NO_AGENT})
    not_rejected = [signal for signal in signals if journal.status_of(signal.id, signal.sessions) != REJECTED]
    earlier = by_signal(entry for entry in record.entries if previous.contains(entry.at))
    repo = RepoWindow(
        name=record.name,
        current=snapshot([record], current),
        previous=snapshot([record], previous),
        signals=len(signals),
        rejected=len(signals) - len(not_rejected),
        unsettled=[entry for entry in entries if entry.status == PROPOSED or journal.is_open_contradiction(entry)],
    )
    return repo, [
        _suggestion(record, signal, earlier.get(signal.key, [])) for signal in not_rejected[:_SUGGESTIONS_PER_REPO]
    ]


def _suggestion(record: RepoRecord, signal: Signal, earlier: list[JournalEntry]) -> RetroSuggestion:
    pattern = pattern_for(signal, record.patterns)
    return RetroSuggestion(
        **vars(signal),
        repo=record.name,
        session_titles=[redact(record.listed[session].title) for session in signal.sessions],
        recommendation=recommendation_for(signal, record.patterns),
        pattern=pattern.title if pattern else None,
        lesson=_lesson(record, signal) if signal.category != "lesson" else None,
        previous_frequency=len({entry.session for entry in earlier}),
        status=record.journal.status_of(signal.id),
    )


def _lesson(record: RepoRecord, signal: Signal) -> str | None:
    lessons, errors = [entry for entry in record.entries if entry.category == "lesson"], set(signal.entries)
    same_class = {entry.id for entry in by_signal(lessons).get(signal.key.replace(signal.category, "lesson", 1), ())}
    relevant = [lesson for lesson in lessons if lesson.id in same_class or errors.intersection(lesson.related)]
    return one_line(relevant[-1].summary, 300) if relevant else None
