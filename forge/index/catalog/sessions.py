"""The catalog of Sessions, their turns, and the files and references of each turn."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from forge.formats.session.turn_records import read_write
from forge.index.catalog.database import Database
from forge.index.catalog.refresh import Content, refresh
from forge.model import limits
from forge.model.listener import Listener
from forge.model.node import Problem
from forge.model.ordering import instant
from forge.model.session import Artifact, Key, Write
from forge.model.turn_data import TurnData, TurnKind
from forge.store.files import Files

_SESSION = "SELECT id, title, status, min(path), created, updated, ships_with FROM sessions"
_TURN_COLUMNS = (
    "t.id, s.id, s.title, s.path, t.position, t.at, t.actor, t.agent, t.kind, t.text, t.data, t.id IN undone"
)
_REFS = "(SELECT rowid AS place, * FROM refs WHERE turn NOT IN undone)"
_TURNS = "turns t JOIN sessions s ON s.path = t.source"


class SessionEntry(NamedTuple):
    id: str
    title: str
    status: str  # based only on its turns
    path: str
    created: str
    updated: str
    ships_with: str | None


class TurnEntry(NamedTuple):
    id: str
    session: str
    session_title: str
    session_path: str
    position: int
    at: str
    actor: str
    agent: bool
    kind: TurnKind
    text: str
    data: TurnData
    undone: bool


class Written(NamedTuple):
    turn: TurnEntry
    write: Write

    @property
    def key(self) -> Key:
        return self.turn.id, self.write.path


class SessionCatalog:
    """A Session or turn that appears in two files is returned once."""

    def __init__(self, db: Database, files: Files, folder: str, listener: Listener) -> None:
        self._db = db
        self._all_refs: dict[str, list[str]] = {}
        self._known: dict[str, TurnEntry | None] = {}
        self._writes_by_path: dict[str, dict[Key, Written]] = {}

        def index(changes: Iterator[tuple[str, Content]]) -> None:
            from forge.index.catalog.session_indexing import index_sessions

            index_sessions(db, changes)

        refresh(db, files, listener, "sessions", lambda: files.stamps([folder]), limits.SESSION_BYTES, index)
        for problem in self.problems()[:3]:
            place = f"{problem.path}:{problem.line}" if problem.line else problem.path
            listener.notice(f"{place}: {problem.message}")

    @property
    def has_turns(self) -> bool:
        return bool(self._db.rows("SELECT 1 FROM turns LIMIT 1"))

    def all(self) -> list[SessionEntry]:
        """Oldest first."""
        entries = [SessionEntry(*row) for row in self._db.rows(f"{_SESSION} GROUP BY id")]
        return sorted(entries, key=lambda entry: (instant(entry.created) if entry.created else 0, entry.path))

    def get(self, session_id: str) -> SessionEntry | None:
        rows = self._db.rows(f"{_SESSION} WHERE id = ? GROUP BY id", session_id)
        return SessionEntry(*rows[0]) if rows else None

    def copies(self) -> list[tuple[str, str]]:
        """A (copy, original) pair for each file that has the same Session id as another file."""
        return self._db.rows(
            """SELECT b.path, min(a.path) FROM sessions a JOIN sessions b ON a.id = b.id AND a.path < b.path
            GROUP BY b.path"""
        )

    def problems(self) -> list[Problem]:
        rows = self._db.rows("SELECT code, source, line, message FROM session_problems ORDER BY source, line")
        return [Problem(code, "error", path, line, message) for code, path, line, message in rows]

    def turn(self, turn_id: str) -> TurnEntry | None:
        if turn_id not in self._known:
            self._known[turn_id] = next(iter(self._turns("WHERE t.id = ?", turn_id)), None)
        return self._known[turn_id]

    def undos(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT turn, target FROM undos"))

    def turn_ids(self) -> set[str]:
        return set(self._db.column("SELECT id FROM turns"))

    def turn_ids_containing(self, part: str) -> list[str]:
        return self._db.column("SELECT DISTINCT id FROM turns WHERE instr(id, ?) ORDER BY id LIMIT 10", part)

    def turns_before(self, turn: TurnEntry, count: int) -> list[TurnEntry]:
        return self._turns(
            "WHERE t.source = ?1 AND t.position BETWEEN ?2 - ?3 AND ?2 - 1",
            turn.session_path,
            turn.position,
            count,
        )

    def turns_after(self, turn: TurnEntry, count: int) -> list[TurnEntry]:
        clause = "WHERE t.source = ?1 AND t.position BETWEEN ?2 + 1 AND ?2 + ?3"
        return self._turns(clause, turn.session_path, turn.position, count)

    def turns_of_kind(self, kind: TurnKind) -> list[TurnEntry]:
        return self._turns("WHERE t.kind = ?", kind)

    def active_since(self, day: str) -> list[str]:
        """The ids of the Sessions that have a turn dated `day` or later, in the turn's own time zone."""
        return self._db.column(f"SELECT DISTINCT s.id FROM {_TURNS} WHERE t.at >= ? ORDER BY s.id", day)

    def spoken_in(self, actor: str) -> list[str]:
        """The ids of the Sessions where this person has a turn, the most recent last."""
        rows = self._db.rows(f"SELECT s.id, t.at FROM {_TURNS} WHERE t.actor = ? AND NOT t.agent", actor)
        return [session for session, _ in sorted(rows, key=lambda row: instant(row[1]))]

    def turns_containing(self, text: str) -> list[TurnEntry]:
        return self._turns("WHERE instr(t.text, ?) AND t.id NOT IN undone", text)

    def turns_referring_to(self, kind: str, ref: str) -> list[TurnEntry]:
        """The turns, unless undone, that refer to `ref` as a `decision`, linked `node`, `basis` or artifact."""
        return self._turns(
            f"JOIN {_REFS} r ON r.turn = t.id AND r.source = t.source WHERE r.ref = ? AND r.kind = ?", ref, kind
        )

    def all_refs(self, kind: str) -> list[str]:
        if kind not in self._all_refs:
            sql = f"SELECT DISTINCT ref FROM {_REFS} WHERE kind = ? ORDER BY ref"
            self._all_refs[kind] = self._db.column(sql, kind)
        return self._all_refs[kind]

    def artifacts(self, session_path: str) -> list[Artifact]:
        rows = self._db.rows(
            f"SELECT kind, ref FROM {_REFS} WHERE source = ? AND kind LIKE 'artifact %' ORDER BY place",
            session_path,
        )
        return list(dict.fromkeys(Artifact(kind.removeprefix("artifact "), ref) for kind, ref in rows))

    def writes_to(self, path: str) -> Mapping[Key, Written]:
        if path not in self._writes_by_path:
            self._writes_by_path[path] = {written.key: written for written in self._writes("w.path = ?", path)}
        return self._writes_by_path[path]

    def with_ancestors(self, writes: Mapping[Key, Written]) -> dict[Key, Written]:
        found = dict(writes)
        waiting = list(writes.values())
        while waiting:
            for parent in waiting.pop().write.prev:
                key = (parent.turn, parent.path)
                if key not in found and (earlier := self.writes_to(parent.path).get(key)):
                    found[key] = earlier
                    waiting.append(earlier)
        return found

    def touching(self, paths: list[str]) -> list[tuple[str, str, str]]:
        """The id and title of each Session that wrote or linked one of `paths`, and which of the two it did."""
        sql = f"""SELECT id, title, max(how) FROM sessions JOIN (
                SELECT source, 'wrote it' AS how FROM writes WHERE path IN (SELECT value FROM json_each(?1))
                UNION SELECT source, 'is linked to it' FROM {_REFS}
                WHERE kind = 'node' AND ref IN (SELECT value FROM json_each(?1))
            ) ON source = path GROUP BY id ORDER BY min(path)"""
        return self._db.rows(sql, json.dumps(paths))

    def writes_ending_in(self, fingerprint: str) -> list[Written]:
        return self._writes("w.after = ?", fingerprint)

    def moves_from(self, path: str) -> list[Written]:
        return self._writes("w.moved_from = ?", path)

    def writes_of(self, session_path: str) -> list[Key]:
        return self._db.rows("SELECT turn, path FROM writes WHERE source = ? ORDER BY rowid", session_path)

    def refs_of(self, session_path: str, kind: str) -> list[tuple[int, str]]:
        """A Session's references of type `kind`, each with its turn's position. Undone turns are skipped."""
        sql = f"""SELECT position, ref FROM {_REFS} r JOIN turns t ON t.id = r.turn AND t.source = r.source
            WHERE r.source = ? AND r.kind = ? ORDER BY position"""
        return self._db.rows(sql, session_path, kind)

    def _turns(self, clause: str, *values: object) -> list[TurnEntry]:
        rows = self._db.rows(f"SELECT {_TURN_COLUMNS} FROM {_TURNS} {clause} ORDER BY s.path, t.position", *values)
        return [_turn(row) for row in _deduplicated(rows)]

    def _writes(self, condition: str, value: str) -> list[Written]:
        rows = self._db.rows(
            f"""SELECT t.id || w.path, w.record, {_TURN_COLUMNS} FROM {_TURNS}
            JOIN writes w ON w.turn = t.id AND w.source = t.source WHERE {condition} ORDER BY s.path, t.position""",
            value,
        )
        return [Written(_turn(row[2:]), read_write(json.loads(row[1]))) for row in _deduplicated(rows)]


def _turn(row: Any) -> TurnEntry:
    return TurnEntry._make(
        [*row[:7], bool(row[7]), TurnKind(row[8]), row[9], json.loads(row[10]) if row[10] else {}, bool(row[11])]
    )


def _deduplicated(rows: list[Any]) -> list[Any]:
    """The first row for each value of the first column."""
    first: dict[str, Any] = {}
    for row in rows:
        first.setdefault(row[0], row)
    return list(first.values())
