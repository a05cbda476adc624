"""The journal of a whole repository: its entries, and the reviews of their proposals."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from functools import cached_property

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model import journal
from forge.model.errors import ForgeError
from forge.model.journal import JournalEntry, Review
from forge.model.ordering import instant
from forge.model.session import undone_turns
from forge.model.turn_data import TurnKind
from forge.store import branches, log
from forge.text.names import fold
from forge.text.redaction import redact, redact_values


class Journal:
    """Unique turns that are not undone, oldest first. Undos, reviews and `related` links apply across Sessions."""

    def __init__(self, turns: Iterable[TurnEntry]) -> None:
        ordered = _in_order({turn.id: turn for turn in turns}.values())
        self.undone = undone_turns({t.id: t.data.get("undoes", "") for t in ordered if t.kind == TurnKind.UNDO})
        self.turns = [turn for turn in ordered if turn.id not in self.undone and turn.kind != TurnKind.UNDO]
        self.reviews = [review for turn in self.turns if turn.kind == TurnKind.REVIEW and (review := _review(turn))]
        self._reviews_of: dict[str, list[Review]] = {}
        for review in self.reviews:
            self._reviews_of.setdefault(review.id, []).append(review)

    def entries(self, session: str | None = None) -> list[JournalEntry]:
        return [
            self._entry(turn) for turn in self.turns if turn.kind != TurnKind.REVIEW and session in (None, turn.session)
        ]

    def review_of(self, reviewed: str, sessions: Collection[str] = ()) -> Review | None:
        """The latest review that covered all these Sessions. An item seen in a new Session is proposed again."""
        covering = (review for review in self._reviews_of.get(reviewed, [])[::-1] if {*sessions} <= {*review.sessions})
        return next(covering, None)

    def status_of(self, reviewed: str, sessions: Collection[str] = ()) -> str:
        review = self.review_of(reviewed, sessions)
        return review.verdict if review else journal.PROPOSED

    def is_open_contradiction(self, entry: JournalEntry) -> bool:
        return entry.category == "contradiction" and entry.id not in self._answered

    @cached_property
    def _answered(self) -> set[str]:
        answers = (turn for turn in self.turns if _category(turn) in ("decision", "lesson"))
        return {related for turn in answers for related in turn.data.get("related", [])}

    def _entry(self, turn: TurnEntry) -> JournalEntry:
        data, category = redact_values(turn.data), _category(turn)
        evidence = data.get("evidence", [])
        classes = {fold(name): name for item in evidence if (name := journal.class_of(item))}
        return JournalEntry(
            id=turn.id,
            session=turn.session,
            at=turn.at,
            actor=redact(turn.actor),
            category=category,
            area=_among(data.get("area"), journal.AREAS) or journal.default_area(category),
            severity=_among(data.get("severity"), journal.SEVERITIES) or journal.default_severity(category),
            summary=redact(turn.text.partition("\n")[0] if turn.kind == TurnKind.DECISION else turn.text),
            classes=list(classes.values()),
            evidence=evidence,
            related=data.get("related", []),
            decision=data.get("decision"),
            workflow=data.get("workflow"),
            step=data.get("step"),
            attempt=data.get("attempt"),
            flavor=data.get("flavor"),
            status=self.status_of(turn.id) if category in journal.REVIEWABLE else None,
        )


def journal_turns(project: Project) -> list[TurnEntry]:
    kinds = (TurnKind.NOTE, TurnKind.DECISION, TurnKind.REVIEW, TurnKind.UNDO)
    return [turn for kind in kinds for turn in project.sessions.turns_of_kind(kind)]


def unmerged_branches(project: Project) -> Iterator[Project]:
    """The workspace at the tip of each local or fetched branch with commits to Sessions that HEAD lacks."""
    repo = project.repo
    head = repo.head()
    tips = branches.tips(repo, *([f"--no-merged={head}"] if head else []))
    for commit, ref in {commit: ref for ref, commit in tips.items()}.items():
        if head and not log.hashes(repo, "-1", commit, f"^{head}", path=project.folders.sessions):
            continue
        try:
            seen = project.at(commit)
        except ForgeError as error:
            project.listener.notice(f"The branch {branches.short_name(ref)} was skipped: {error.message}")
            continue
        with closing(seen):
            yield seen


def _in_order(turns: Iterable[TurnEntry]) -> list[TurnEntry]:
    """Sort by time across Sessions, but keep each Session's own turn order even if its timestamps disagree."""
    reached: dict[str, float] = {}
    timed = []
    for turn in sorted(turns, key=lambda turn: (turn.session, turn.position, turn.id)):
        reached[turn.session] = max(instant(turn.at), reached.get(turn.session, 0))
        timed.append((reached[turn.session], turn))
    return [turn for _, turn in sorted(timed, key=lambda pair: pair[0])]


def _category(turn: TurnEntry) -> str:
    return (
        "decision"
        if turn.kind == TurnKind.DECISION
        else _among(turn.data.get("category"), journal.CATEGORIES) or "observation"
    )


def _among(value: str | None, allowed: tuple[str, ...]) -> str | None:
    return value if value in allowed else None


def _review(turn: TurnEntry) -> Review | None:
    data = redact_values(turn.data)
    reviewed, verdict = data.get("reviewed"), _among(data.get("verdict"), (journal.ACCEPTED, journal.REJECTED))
    if not reviewed or not verdict:
        return None
    heading, _, message = redact(turn.text).partition("\n\n")
    return Review(
        id=reviewed,
        verdict=verdict,
        summary=heading.partition(": ")[2],
        message=message,
        key=data.get("key"),
        sessions=data.get("sessions", []),
        session=turn.session,
        turn=turn.id,
        actor=redact(turn.actor),
        at=turn.at,
    )
