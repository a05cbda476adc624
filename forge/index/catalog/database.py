"""The catalog's SQLite file. All of its data is derived, so any problem is fixed by rebuilding it."""

import errno
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from forge.text.names import fold

# Increment this whenever the schema changes, or the way any file is parsed.
VERSION = 11

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE files (area TEXT, path TEXT, stamp INTEGER, digest TEXT, PRIMARY KEY (area, path)) WITHOUT ROWID;

CREATE TABLE nodes (
    path TEXT PRIMARY KEY, type TEXT, title TEXT, status TEXT, date TEXT, details TEXT, file TEXT, substance TEXT);
CREATE INDEX nodes_by_substance ON nodes (substance);
CREATE INDEX proposed_nodes ON nodes (status) WHERE status = 'proposed';
CREATE TABLE cards (source TEXT PRIMARY KEY, hash TEXT, card TEXT);
CREATE INDEX cards_by_hash ON cards (hash, source);
CREATE VIEW carded AS SELECT *, (
    SELECT card FROM cards WHERE hash = substance AND type = 'Decision' ORDER BY source LIMIT 1) AS card FROM nodes;
CREATE INDEX nodes_by_file ON nodes (file);
CREATE TABLE names (key TEXT, path TEXT, PRIMARY KEY (key, path)) WITHOUT ROWID;
CREATE INDEX names_by_path ON names (path);
CREATE TABLE links (
    source TEXT, position INTEGER, relation TEXT, target TEXT, written TEXT, line INTEGER, href INTEGER,
    PRIMARY KEY (source, position)) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE INDEX links_by_relation ON links (relation) WHERE relation = 'governs';
CREATE TABLE wanted_names (key TEXT, source TEXT, PRIMARY KEY (key, source)) WITHOUT ROWID;
CREATE INDEX wanted_names_by_source ON wanted_names (source);

CREATE TABLE sessions (
    path TEXT PRIMARY KEY, id TEXT, title TEXT, status TEXT, created TEXT, updated TEXT, ships_with TEXT);
CREATE INDEX sessions_by_id ON sessions (id);
CREATE TABLE session_problems (source TEXT, code TEXT, line INTEGER, message TEXT);
CREATE INDEX session_problems_by_source ON session_problems (source);
CREATE TABLE turns (
    source TEXT, position INTEGER, id TEXT, at TEXT, actor TEXT, agent INTEGER, kind TEXT, text TEXT,
    data TEXT, digest TEXT, PRIMARY KEY (source, position));
CREATE INDEX turns_by_id ON turns (id);
CREATE TABLE undos (source TEXT, turn TEXT, target TEXT);
CREATE TABLE undone (turn TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE writes (source TEXT, turn TEXT, path TEXT, moved_from TEXT, after TEXT, record TEXT);
CREATE INDEX writes_by_source ON writes (source);
CREATE INDEX writes_by_path ON writes (path);
CREATE INDEX writes_by_former_path ON writes (moved_from) WHERE moved_from IS NOT NULL;
CREATE INDEX writes_by_result ON writes (after);
CREATE TABLE refs (source TEXT, turn TEXT, kind TEXT, ref TEXT);
CREATE INDEX refs_by_source ON refs (source);
CREATE INDEX refs_by_ref ON refs (ref);

CREATE TABLE commits (
    id INTEGER PRIMARY KEY, hash TEXT UNIQUE, author TEXT, at TEXT, subject TEXT, moment INTEGER,
    generation INTEGER, is_merge INTEGER, covers INTEGER, turns TEXT);
CREATE TABLE parents (child INTEGER, parent INTEGER, generation INTEGER, PRIMARY KEY (child, parent)) WITHOUT ROWID;
CREATE TABLE changes (
    commit_id INTEGER, path TEXT, old_path TEXT, status TEXT, PRIMARY KEY (commit_id, path)) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path);
CREATE INDEX changes_by_old_path ON changes (old_path) WHERE old_path IS NOT NULL;

CREATE TABLE background (key TEXT PRIMARY KEY, source TEXT, line INTEGER, title TEXT, text TEXT, digest TEXT);
CREATE INDEX background_by_source ON background (source);
CREATE TABLE messages_read (hash TEXT PRIMARY KEY, reverts TEXT) WITHOUT ROWID;
CREATE INDEX messages_by_reverted ON messages_read (reverts) WHERE reverts IS NOT NULL;

CREATE TABLE searchable (corpus TEXT, key TEXT, source TEXT, digest TEXT, PRIMARY KEY (corpus, key)) WITHOUT ROWID;
CREATE INDEX searchable_by_source ON searchable (source);
CREATE TABLE unsearched (number INTEGER PRIMARY KEY AUTOINCREMENT, corpus TEXT, path TEXT, UNIQUE (corpus, path));
"""
# The two text indexes: nodes and turns; docs and commit messages.
RECORD, BACKGROUND = "record", "background"
_BUSY_SECONDS = 600  # another process may be indexing a fresh clone


class Database:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, or one that cannot be written, the catalog lives in memory."""
        self.folder = folder
        try:
            self._connect()
        except (OSError, sqlite3.OperationalError):
            self.folder = None
            self._connect()

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._connection.execute(sql, values)]

    def run(self, sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
        self._connection.executemany(sql, rows)

    def insert(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        if rows:
            self.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def meta(self, key: str) -> str | None:
        return next(iter(self.column("SELECT value FROM meta WHERE key = ?", key)), None)

    def set_meta(self, key: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def mark_unsearched(self, corpus: str, sources: Iterable[str]) -> None:
        """Queue these files or commits for the text index."""
        self.run("INSERT OR REPLACE INTO unsearched (corpus, path) VALUES (?, ?)", ((corpus, s) for s in sources))

    @contextmanager
    def updating(self) -> Iterator[None]:
        self._connection.execute("BEGIN IMMEDIATE")
        try:
            yield
        except BaseException:
            self._connection.rollback()
            raise
        self._connection.commit()

    def copy(self, folder: Path | None = None) -> "Database":
        """By default, a private copy in memory."""
        if folder is None:
            copied = Database(None)
            self._connection.backup(copied._connection)
            return copied
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(_file(folder))) as plain:  # with no write-ahead log, it is written only once
            plain.execute("PRAGMA synchronous = OFF")
            self._connection.backup(plain)
        return Database(folder)

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> None:
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
        place = _file(self.folder) if self.folder else ":memory:"
        self._connection = sqlite3.connect(place, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        self._connection.create_function("fold", 1, fold, deterministic=True)  # `lower` knows only ASCII
        self.rows("PRAGMA synchronous = NORMAL")
        if self.column("PRAGMA user_version") == [VERSION]:
            return
        with suppress(sqlite3.OperationalError):  # another process is setting it at this moment
            self.rows("PRAGMA journal_mode = WAL")
        with self.updating():
            if self.column("PRAGMA user_version") != [VERSION]:
                for statement in f"{_SCHEMA} PRAGMA user_version = {VERSION}".split(";"):
                    self.rows(statement)


def is_out_of_space(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def discard(folder: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            Path(f"{_file(folder)}{suffix}").unlink()


def _file(folder: Path) -> Path:
    return folder / f"catalog-{VERSION}.sqlite"
