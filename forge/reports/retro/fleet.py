"""Statistics for all Sessions in a time span: their number, outcomes and cost, and how many had an error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from forge.model.ordering import instant
from forge.model.session import Session
from forge.model.turn_data import TurnKind
from forge.queries.learn.digest import Cost, Digest, digest_of
from forge.reports.retro.repository import RepoRecord
from forge.reports.retro.session import tally


class Span(NamedTuple):
    start: float
    end: float

    def contains(self, at: str) -> bool:
        return self.start < instant(at) <= self.end


@dataclass(frozen=True)
class FleetSnapshot:
    sessions: int
    outcomes: dict[str, int]
    flavors: dict[str, int]
    input_tokens: int
    output_tokens: int
    errors: int
    sessions_with_errors: int
    error_rate: float | None  # the share of Sessions with an error entry


def snapshot(records: Sequence[RepoRecord], span: Span) -> FleetSnapshot:
    digests = [digest for record in records for digest in _digests(record, span)]
    errors = [
        (record.name, entry.session)
        for record in records
        for entry in record.entries
        if entry.category == "error" and span.contains(entry.at)
    ]
    return FleetSnapshot(
        sessions=len(digests),
        outcomes=tally(digest.outcome for digest in digests),
        flavors=tally(digest.flavor for digest in digests),
        input_tokens=sum(digest.cost.input_tokens for digest in digests),
        output_tokens=sum(digest.cost.output_tokens for digest in digests),
        errors=len(errors),
        sessions_with_errors=len(set(errors)),
        error_rate=round(len(set(errors)) / len(digests), 4) if digests else None,
    )


def _digests(record: RepoRecord, span: Span) -> list[Digest]:
    """A digest of each Session active in the span, with its state at the span's end and its cost within the span."""
    digests = []
    for session in record.recent.values():
        work = (turn for turn in session.turns if turn.kind not in (TurnKind.REVIEW, TurnKind.UNDO))
        if any(span.contains(turn.at) and turn.id not in record.journal.undone for turn in work):
            before, after = (_digest_at(record, session, moment) for moment in span)
            spent = Cost(
                after.cost.input_tokens - before.cost.input_tokens, after.cost.output_tokens - before.cost.output_tokens
            )
            digests.append(replace(after, cost=spent))
    return digests


def _digest_at(record: RepoRecord, session: Session, moment: float) -> Digest:
    then = session._replace(turns=tuple(turn for turn in session.turns if instant(turn.at) <= moment))
    return digest_of(then, record.name, "shipped" if then.ships_with and session.id in record.shipped else None)
