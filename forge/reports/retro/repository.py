"""The data that the weekly retro needs from a repository, loaded up front so that the repository can be closed."""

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
    common_dir: Path  # the Git directory, which a repository's worktrees share
    patterns: list[Pattern]
    turns: list[TurnEntry]  # all journal turns, of any date
    listed: dict[str, SessionEntry]  # every Session
    recent: dict[str, Session]  # Sessions with a turn in this window or the one before
    shipped: set[str]  # ids of the recent Sessions that were shipped by a merge

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.turns)

    @cached_property
    def entries(self) -> list[JournalEntry]:
        return self.journal.entries()

    def merged_with(self, other: "RepoRecord") -> "RepoRecord":
        """Combine this record with one from another branch or clone of the same repository."""
        merged = {id: _merge_turns(self.recent.get(id, session), session) for id, session in other.recent.items()}
        return replace(
            self,
            turns=[*other.turns, *self.turns],
            listed=other.listed | self.listed,
            recent=self.recent | merged,
            shipped=self.shipped | other.shipped,
        )


def read_record(project: Project, since: datetime, all_branches: bool) -> RepoRecord:
    first_day = (since - timedelta(days=2)).date().isoformat()  # early enough for a clock in any zone
    record = RepoRecord(
        redact(repo_name(project)), project.repo.common_dir, read_catalog(project).patterns, [], {}, {}, set()
    )
    known: set[str] = set()
    for branch_project in chain([project], unmerged_branches(project) if all_branches else ()):
        turns = [turn for turn in journal_turns(branch_project) if turn.id not in known]
        known.update(turn.id for turn in turns)
        listed = {entry.id: entry for entry in branch_project.sessions.all()}
        recent = _open_sessions(branch_project, (listed[id] for id in branch_project.sessions.active_since(first_day)))
        on_merge = [session for session in recent.values() if session.ships_with]
        shipped = {s.id for s, status in zip(on_merge, statuses(project, on_merge), strict=True) if status == "shipped"}
        record = record.merged_with(replace(record, turns=turns, listed=listed, recent=recent, shipped=shipped))
    return record


def distinct(records: Sequence[RepoRecord]) -> list[RepoRecord]:
    """Worktrees and clones of one repository count once. Other repositories of the same name are numbered."""
    kept: list[RepoRecord] = []
    for record in records:
        duplicate = next((number for number, other in enumerate(kept) if _is_same_repo(record, other)), None)
        if duplicate is None:
            kept.append(record)
        else:
            kept[duplicate] = kept[duplicate].merged_with(record)
    names = [record.name for record in kept]
    repeats = (names[: number + 1].count(name) for number, name in enumerate(names))
    return [replace(r, name=f"{r.name} ({n})") if n > 1 else r for r, n in zip(kept, repeats, strict=True)]


def _is_same_repo(one: RepoRecord, other: RepoRecord) -> bool:
    """Shared imported turns are not enough to identify a clone: a transcript gives the same ids in any repository."""
    shared = one.listed.keys() & other.listed.keys()
    own = {turn.id for turn in one.turns if not turn.agent}
    is_clone = (one.name == other.name and bool(shared)) or any(turn.id in own for turn in other.turns)
    return one.common_dir == other.common_dir or is_clone


def _open_sessions(project: Project, entries: Iterable[SessionEntry]) -> dict[str, Session]:
    files = (open_session(project, entry.path) for entry in entries)
    return {file.session.id: file.session for file in files if file}


def _merge_turns(session: Session, other: Session) -> Session:
    known = {turn.id for turn in session.turns}
    return session._replace(turns=(*session.turns, *(turn for turn in other.turns if turn.id not in known)))
