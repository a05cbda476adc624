"""One Session's retrospective."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from forge.index.project import Project
from forge.model.journal import IMPROVABLE, PROPOSED, JournalEntry, Review
from forge.model.turn_data import TurnKind
from forge.queries.learn.journal import Journal, journal_turns
from forge.queries.learn.signals import Signal, key_name, ranked_signals
from forge.queries.session_lookup import find_session, statuses
from forge.reports.retro import SCHEMA
from forge.reports.retro.patterns import read_catalog, recommendation_for
from forge.reports.retro.stages import ReviewAudit, Stage, review_audits, stages_of
from forge.text.redaction import redact, redact_values

_LISTED_ENTRIES = 500
_IMPROVEMENTS = 12


@dataclass(frozen=True)
class Counts:
    by_category: dict[str, int]
    by_area: dict[str, int]
    by_class: dict[str, int]


@dataclass(frozen=True)
class Improvement(Signal):
    status: str
    recommendation: str = ""


@dataclass(frozen=True)
class SessionRetro:
    schema: int
    session: str
    session_title: str
    workflow: str | None  # of the last run
    status: str
    review_decision: str  # proposed until a review; then accepted, rejected, or mixed if the reviews differ
    stages: list[Stage]
    counts: Counts
    decisions: list[JournalEntry]
    open_contradictions: list[JournalEntry]
    recurring_error_classes: list[dict[str, str | int]]
    entries: list[JournalEntry]
    proposed_improvements: list[Improvement]
    reviews: list[Review]
    evidence_audit: list[ReviewAudit]
    degraded_stage_ids: list[str]


def session_retro(project: Project, session_name: str | None) -> SessionRetro:
    session = find_session(project, session_name).session
    journal = Journal(journal_turns(project))
    turns = [turn._replace(data=redact_values(turn.data)) for turn in session.effective_turns]
    entries = journal.entries(session.id)
    signals = ranked_signals(entry for entry in entries if entry.category in IMPROVABLE)
    reviewable = [*(signal.id for signal in signals), *(entry.id for entry in entries if entry.status)]
    reviews = [review for id in reviewable if (review := journal.review_of(id, [session.id]))]
    verdicts = {review.verdict for review in reviews} or {PROPOSED}
    patterns = read_catalog(project).patterns if signals else []
    audits = review_audits(turns)
    errors = _class_counts(entry for entry in entries if entry.category == "error")
    workflows = [turn.data.get("workflow") for turn in turns if turn.kind in (TurnKind.RUN, TurnKind.STEP)]
    return SessionRetro(
        schema=SCHEMA,
        session=session.id,
        session_title=redact(session.title),
        workflow=next(filter(None, reversed(workflows)), None),
        status=statuses(project, [session])[0],
        review_decision=verdicts.pop() if len(verdicts) == 1 else "mixed",
        stages=stages_of(turns),
        counts=Counts(tally(e.category for e in entries), tally(e.area for e in entries), _class_counts(entries)),
        decisions=[entry for entry in entries if entry.category == "decision"],
        open_contradictions=[entry for entry in entries if journal.is_open_contradiction(entry)],
        recurring_error_classes=[{"class": name, "count": count} for name, count in errors.items()],
        entries=entries[-_LISTED_ENTRIES:],
        proposed_improvements=[
            Improvement(
                **vars(signal),
                status=journal.status_of(signal.id, [session.id]),
                recommendation=recommendation_for(signal, patterns),
            )
            for signal in signals[:_IMPROVEMENTS]
        ],
        reviews=reviews,
        evidence_audit=audits,
        degraded_stage_ids=list(dict.fromkeys(audit.stage for audit in audits if audit.degraded)),
    )


def tally(names: Iterable[str]) -> dict[str, int]:
    """Count the names. Sort by descending count, then by name."""
    return dict(sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])))


def _class_counts(entries: Iterable[JournalEntry]) -> dict[str, int]:
    """Classes with the same normalized name are counted together, under the first spelling."""
    spellings: dict[str, str] = {}
    return tally(spellings.setdefault(key_name(name), name) for entry in entries for name in entry.classes)
