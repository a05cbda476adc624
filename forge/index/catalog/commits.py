"""The catalog of HEAD's commits, and each file's history across renames."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from forge.index.catalog.database import Database
from forge.model.errors import ForgeError
from forge.model.folders import Folders
from forge.store import log
from forge.store.repo import Repo

_COMMIT_COLUMNS = "hash, author, at, subject, moment, generation, is_merge, id, covers"
_CHANGES = f"SELECT path, old_path, status, {_COMMIT_COLUMNS} FROM changes JOIN commits ON id = commit_id"


class Commit(NamedTuple):
    hash: str
    author: str | None  # unknown at a shallow boundary, where one commit represents all earlier history
    at: str
    subject: str
    moment: int  # the commit time, raised to a parent's time if clock skew made it earlier
    generation: int
    is_merge: bool
    number: int  # its position in this catalog, parents first
    covers: int  # every commit numbered up to this is an ancestor, which avoids most graph walks

    @property
    def rank(self) -> tuple[int, int, str]:
        return self.moment, self.generation, self.hash


class FileRevision(NamedTuple):
    commit: Commit
    path: str
    old_path: str | None
    status: str  # Git's status letter; also R if a turn records that a new file reused the name


class Lineage(NamedTuple):
    revisions: list[FileRevision]  # newest first
    names: list[str]
    others: set[str]  # commits to other files that had one of these names at another time


class _Position(NamedTuple):
    number: int
    moment: int
    generation: int
    covers: int


def _corrected(change: FileRevision, known_moves: Mapping[tuple[str, str], str | None]) -> FileRevision:
    key = (change.commit.hash, change.path)
    return change._replace(old_path=known_moves[key], status="R") if key in known_moves else change


class CommitCatalog:
    def __init__(self, db: Database, repo: Repo, folders: Folders) -> None:
        self._folders = folders
        self._db = db
        self._repo = repo
        self.head, cache_key = log.history_key(repo)
        self.cache_key = cache_key = cache_key + folders.sessions
        self.boundary = repo.shallow_boundary()
        if not self.is_current():
            with db.updating():
                self._update(cache_key)

    def is_current(self) -> bool:
        """False once another process has moved the catalog to a different HEAD."""
        return self._db.meta("history") == f"{self.head or ''} {self.cache_key}"

    @property
    def is_complete(self) -> bool:
        return not any(self.commit(name) for name in self.boundary)

    def commit(self, name: str) -> Commit | None:
        rows = self._db.rows(f"SELECT {_COMMIT_COLUMNS} FROM commits WHERE hash = ?", name)
        return self._commit(rows[0]) if rows else None

    def changes_to(self, path: str) -> list[FileRevision]:
        return self._revisions("path = ?", path)

    def changes_below(self, folder: str) -> list[FileRevision]:
        return self._revisions("path >= ?1 || '/' AND path < ?1 || '0'", folder)

    def moves_from(self, path: str) -> list[FileRevision]:
        return self._revisions("old_path = ?", path)

    def lineage(self, path: str, known_moves: Mapping[tuple[str, str], str | None]) -> Lineage:
        """Follow `path` back through renames. `known_moves` overrides Git's guess for a commit and path."""
        own: dict[str, FileRevision] = {}
        seen: set[str] = set()
        name_periods: list[tuple[str, Commit | None]] = [(path, None)]
        for name, renamed_by in name_periods:
            changes = [_corrected(change, known_moves) for change in self.changes_to(name)]
            seen.update(change.commit.hash for change in changes)
            for change in self._changes_to_same_file(changes, self.moves_from(name), renamed_by):
                own.setdefault(change.commit.hash, change)
                if change.old_path and (change.old_path, change.commit) not in name_periods:
                    name_periods.append((change.old_path, change.commit))
        revisions = sorted(own.values(), key=lambda revision: revision.commit.rank, reverse=True)
        return Lineage(revisions, list(dict.fromkeys(name for name, _ in name_periods)), seen - own.keys())

    def ancestors_among(self, commit: Commit, candidates: Iterable[Commit]) -> set[str]:
        """The hashes of the `candidates` that are ancestors of `commit`."""
        possible = [c for c in candidates if c.generation < commit.generation and c.number < commit.number]
        found = {other.hash for other in possible if other.number <= commit.covers}
        older = {other.hash: other.generation for other in possible if other.hash not in found}
        if not older:
            return found
        sql = """WITH RECURSIVE reached(id) AS (
                SELECT id FROM commits WHERE hash = ?
                UNION SELECT parent FROM parents JOIN reached ON child = id WHERE generation >= ?)
            SELECT hash FROM commits WHERE hash IN (SELECT value FROM json_each(?)) AND id IN reached"""
        return found.union(self._db.column(sql, commit.hash, min(older.values()), json.dumps(list(older))))

    def descends(self, commit: Commit, earlier: Commit) -> bool:
        return bool(self.ancestors_among(commit, [earlier]))

    def vacated_paths(self) -> list[str]:
        """Every path that a commit deleted or moved away."""
        sql = "SELECT path FROM changes WHERE status = 'D' UNION SELECT old_path FROM changes WHERE old_path NOT NULL"
        return self._db.column(sql)

    def all_turns_added(self) -> dict[str, set[str]]:
        """Calling this before a query over all nodes also fills the cache with one Git call, not one per node."""
        return self.turns_added(self._db.column("SELECT hash FROM commits WHERE turns IS NOT ''"))

    def paths_changed_by(self, names: Collection[str]) -> list[str]:
        sql = """SELECT DISTINCT path FROM changes JOIN commits ON id = commit_id
            WHERE hash IN (SELECT value FROM json_each(?)) ORDER BY path"""
        return self._db.column(sql, json.dumps(list(names)))

    def has_merge_after(self, commit: Commit) -> bool:
        return bool(self._db.rows("SELECT 1 FROM commits WHERE id > ? AND is_merge LIMIT 1", commit.number))

    def turns_added(self, names: Collection[str]) -> dict[str, set[str]]:
        """The turns each commit added. Read from Git on first use and then cached, since it requires diffs."""
        sql = "SELECT hash, turns FROM commits WHERE hash IN (SELECT value FROM json_each(?))"
        stored = dict(self._db.rows(sql, json.dumps(list(names))))
        brought = {name: set((stored.get(name) or "").split()) for name in names}
        if unread := [name for name, turns in stored.items() if turns is None]:
            brought |= log.turns_added(self._repo, self._folders, unread)
            with self._db.updating():
                self._db.run("UPDATE commits SET turns = ? WHERE hash = ?", ((" ".join(brought[n]), n) for n in unread))
        return brought

    def _changes_to_same_file(
        self, changes: list[FileRevision], departures: list[FileRevision], end: Commit | None
    ) -> list[FileRevision]:
        """Keep only the changes to one file: the file that `end` renamed, or else the one that has the name now."""
        if end:
            changes = [change for change in changes if change.commit != end and not self.descends(change.commit, end)]
        left = [departure.commit for departure in departures]
        arrivals = [
            change.commit
            for change in changes
            if (change.status == "R" or (change.status == "A" and self.ancestors_among(change.commit, left)))
            and (end is None or self.descends(end, change.commit))
        ]
        if not arrivals:
            return changes
        replaced = {name for arrival in arrivals for name in self.ancestors_among(arrival, arrivals)}
        latest = [arrival for arrival in arrivals if arrival.hash not in replaced]
        return [change for change in changes if change.commit in latest or self.ancestors_among(change.commit, latest)]

    def _revisions(self, condition: str, path: str) -> list[FileRevision]:
        rows = self._db.rows(f"{_CHANGES} WHERE {condition} ORDER BY moment DESC, generation DESC, hash DESC", path)
        return [FileRevision(self._commit(row[3:]), row[0], row[1], row[2]) for row in rows]

    def _commit(self, row: Any) -> Commit:
        return Commit._make([row[0], None if row[0] in self.boundary else row[1], *row[2:]])

    def _update(self, cache_key: str) -> None:
        known, _, known_key = (self._db.meta("history") or "").partition(" ")
        if not (self.head and known and known_key == cache_key and self._move(known, self.head)):
            for table in ("commits", "parents", "changes"):
                self._db.rows(f"DELETE FROM {table}")
            if self.head:
                self._add(log.commits(self._repo, self.head), rewound=True)
        self._db.set_meta("history", f"{self.head or ''} {cache_key}")

    def _move(self, known: str, head: str) -> bool:
        """Update incrementally. Returns False if Git no longer has the commit that the catalog was built for.

        With clock skew, Git's `A ^B` can list commits that are reachable from B, so both lists are verified.
        """
        try:
            gone = list(filter(None, map(self.commit, log.hashes(self._repo, known, f"^{head}"))))
        except ForgeError:
            return False
        new = [commit for commit in log.commits(self._repo, head, known) if not self.commit(commit.hash)]
        for kept in filter(None, map(self.commit, {head, *(parent for commit in new for parent in commit.parents)})):
            reached = {kept.hash} | self.ancestors_among(kept, gone)
            gone = [commit for commit in gone if commit.hash not in reached]
        for table, column in (("changes", "commit_id"), ("parents", "child"), ("commits", "id")):
            self._db.run(f"DELETE FROM {table} WHERE {column} = ?", ((commit.number,) for commit in gone))
        self._add(new, rewound=bool(gone))
        return True

    def _add(self, commits: Iterable[log.LogCommit], rewound: bool) -> None:
        number = self._db.column("SELECT coalesce(max(id), 0) FROM commits")[0]
        tips = set(self._db.column("SELECT id FROM commits EXCEPT SELECT parent FROM parents") if rewound else [number])
        tips.discard(0)
        sessions = tuple(f"{folder}/" for folder in self._folders.sessions_in_history)
        placed: dict[str, _Position] = {}
        rows, links, changes = [], [], []
        for commit in commits:
            parents = {placed.get(parent) or self._place(parent) for parent in commit.parents}
            number += 1
            tips -= {parent.number for parent in parents}
            placed[commit.hash] = place = _Position(
                number,
                moment=max([commit.committed, *(parent.moment for parent in parents)]),
                generation=1 + max([0, *(parent.generation for parent in parents)]),
                covers=max([0, *(parent.covers for parent in parents)]) if tips else number,
            )
            tips.add(number)
            turns = None if any(change.path.startswith(sessions) for change in commit.changes) else ""
            about = (commit.hash, commit.author, commit.at, commit.subject)
            rows.append((number, *about, place.moment, place.generation, len(parents) > 1, place.covers, turns))
            links += [(number, parent.number, parent.generation) for parent in parents]
            changes += [(number, *change) for change in commit.changes]
        self._db.run("INSERT OR IGNORE INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._db.run("INSERT OR IGNORE INTO parents VALUES (?, ?, ?)", links)
        self._db.run("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?)", changes)

    def _place(self, name: str) -> _Position:
        return _Position(*self._db.rows("SELECT id, moment, generation, covers FROM commits WHERE hash = ?", name)[0])
