"""What the weekly retro reads from a repository, gathered so that no repository has to stay open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain
from pathlib import Path

from forge.index.catalog.sessions import SessionEntry, TurnEntry
from forge.index.project import Project
from forge.model.journal import JournalEntry
from forge.model.session import Session
from forge.queries.learn.digest import repo_name
from forge.queries.learn.journal import Journal, journal_turns, unmerged_branches
from forge.queries.session_lookup import open_session, statuses
from forge.reports.retro.patterns import Pattern, read_catalog
from forge.text.redaction import redact


@dataclass(frozen=True)
class RepoRecord:
    name: str
    place: Path  # the Git directory, which a repository's worktrees share
    patterns: list[Pattern]
    turns: list[TurnEntry]  # the journal's, of all time
    listed: dict[str, SessionEntry]  # every Session
    recent: dict[str, Session]  # those with a turn in this window or the one before
    shipped: set[str]  # those among them that a merge shipped

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.turns)

    @cached_property
    def entries(self) -> list[JournalEntry]:
        return self.journal.entries()

    def joined(self, other: "RepoRecord") -> "RepoRecord":
        """With what another branch or clone of the same repository adds."""
        grown = {id: _united(self.recent.get(id, session), session) for id, session in other.recent.items()}
        return replace(
            self,
            turns=[*other.turns, *self.turns],
            listed=other.listed | self.listed,
            recent=self.recent | grown,
            shipped=self.shipped | other.shipped,
        )


def read_record(project: Project, since: datetime, all_branches: bool) -> RepoRecord:
    first_day = (since - timedelta(days=2)).date().isoformat()  # early enough for a clock in any zone
    record = RepoRecord(
        redact(repo_name(project)), project.repo.common_dir, read_catalog(project).patterns, [], {}, {}, set()
    )
    known: set[str] = set()
    for seen in chain([project], unmerged_branches(project) if all_branches else ()):
        turns = [turn for turn in journal_turns(seen) if turn.id not in known]
        known.update(turn.id for turn in turns)
        listed = {entry.id: entry for entry in seen.sessions.all()}
        recent = _opened(seen, (listed[id] for id in seen.sessions.active_since(first_day)))
        on_merge = [session for session in recent.values() if session.ships_with]
        shipped = {s.id for s, status in zip(on_merge, statuses(project, on_merge), strict=True) if status == "shipped"}
        record = record.joined(replace(record, turns=turns, listed=listed, recent=recent, shipped=shipped))
    return record


def distinct(records: Sequence[RepoRecord]) -> list[RepoRecord]:
    """Worktrees and clones of one repository count once. Other repositories of the same name are numbered."""
    kept: list[RepoRecord] = []
    for record in records:
        twin = next((number for number, other in enumerate(kept) if _is_same(record, other)), None)
        if twin is None:
            kept.append(record)
        else:
            kept[twin] = kept[twin].joined(record)
    names = [record.name for record in kept]
    repeats = (names[: number + 1].count(name) for number, name in enumerate(names))
    return [replace(r, name=f"{r.name} ({n})") if n > 1 else r for r, n in zip(kept, repeats, strict=True)]


def _is_same(one: RepoRecord, other: RepoRecord) -> bool:
    """Imported turns prove nothing by themselves: one transcript gives the same ids in any repository."""
    shared = one.listed.keys() & other.listed.keys()
    own = {turn.id for turn in one.turns if not turn.agent}
    is_clone = (one.name == other.name and bool(shared)) or any(turn.id in own for turn in other.turns)
    return one.place == other.place or is_clone


def _opened(project: Project, entries: Iterable[SessionEntry]) -> dict[str, Session]:
    files = (open_session(project, entry.path) for entry in entries)
    return {file.session.id: file.session for file in files if file}


def _united(session: Session, other: Session) -> Session:
    known = {turn.id for turn in session.turns}
    return replace(session, turns=(*session.turns, *(turn for turn in other.turns if turn.id not in known)))
