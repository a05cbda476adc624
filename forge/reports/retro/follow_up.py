"""Whether accepted improvements worked: how common each one's signal was before and after its review."""

from dataclasses import dataclass
from itertools import dropwhile

from forge.model.journal import ACCEPTED, JournalEntry, Review
from forge.model.ordering import instant
from forge.queries.learn.signals import by_signal, watched_keys
from forge.reports.retro.fleet import Span
from forge.reports.retro.repository import RepoRecord

RESULTS = ("recurring", "improving", "worked", "too-early")


@dataclass(frozen=True)
class Share:
    affected: int  # Sessions with the signal
    sessions: int


@dataclass(frozen=True)
class FollowUp:
    repo: str
    id: str
    key: str
    summary: str
    message: str
    accepted_by: str
    accepted_at: str
    before: Share
    since: Share
    result: str


def follow_ups(record: RepoRecord, seconds: float) -> list[FollowUp]:
    """`seconds` is the window's length. The baseline starts that long before the signal last occurred before review."""
    signals = by_signal(record.entries)
    latest = {review.id: review for review in record.journal.reviews}.values()
    return [
        _follow_up(
            record, review, [entry for key in watched_keys(review.key) for entry in signals.get(key, ())], seconds
        )
        for review in latest
        if review.key and review.verdict == ACCEPTED
    ]


def _follow_up(record: RepoRecord, review: Review, occurrences: list[JournalEntry], seconds: float) -> FollowUp:
    accepted, known = instant(review.at), {review.session, *review.sessions}
    own_turns = (turn.id for turn in record.journal.turns if turn.session == review.session)
    turns_after_review = set(dropwhile(review.turn.__ne__, own_turns))

    def is_later(at: str, session: str) -> bool:
        """Timestamps have whole seconds, and a script can do a lot in one second, so ties are broken by Session."""
        return (instant(at), session not in known) > (accepted, False)

    later = {e.id: e.session for e in record.entries if e.id in turns_after_review or is_later(e.at, e.session)}
    earlier = [entry for entry in occurrences if entry.id not in later]
    baseline = Span(max((instant(entry.at) for entry in earlier), default=accepted) - seconds, accepted)
    dated = [session for session in record.listed.values() if session.created]
    started_since = {session.id for session in dated if is_later(session.created, session.id)}
    active_before = {s.id for s in dated if s.id not in started_since and instant(s.updated) > baseline.start}
    affected_before = {entry.session for entry in earlier if baseline.contains(entry.at)}
    affected_since = {entry.session for entry in occurrences if entry.id in later}
    before = Share(len(affected_before), len(affected_before | active_before))
    since = Share(len(affected_since), len(started_since | set(later.values())))
    facts = (review.id, review.key or "", review.summary, review.message, review.actor, review.at)
    return FollowUp(record.name, *facts, before, since, _result(before, since))


def _result(before: Share, since: Share) -> str:
    if not since.affected:
        return "worked" if since.sessions else "too-early"
    return "improving" if since.affected * before.sessions < before.affected * since.sessions else "recurring"
