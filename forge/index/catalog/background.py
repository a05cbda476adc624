"""The catalog of docs and commit messages. They explain, but are never in force. Secrets are masked on the way in."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from forge.index.catalog.commits import CommitCatalog
from forge.index.catalog.database import BACKGROUND, Database
from forge.index.catalog.refresh import Content, refresh
from forge.index.discovery import is_excluded
from forge.model import limits
from forge.model.errors import Unreadable
from forge.model.listener import Listener
from forge.store import log
from forge.store.files import Files
from forge.store.repo import Repo
from forge.text.fingerprints import digest
from forge.text.names import stem

if TYPE_CHECKING:
    from forge.formats.commit_reasons import CommitMessage

_BATCH = 2500  # commits saved at a time, so that an interrupted build resumes
_DOCS_PER_BATCH = 100
_UNREAD = "SELECT hash FROM commits WHERE hash NOT IN (SELECT hash FROM messages_read) ORDER BY id"
_INSERT = "INSERT OR REPLACE INTO background VALUES (?, ?, ?, ?, ?, ?)"


class BackgroundEntry(NamedTuple):
    key: str
    source: str  # a doc's path, or a commit's id
    line: int | None  # None for a commit
    title: str
    text: str


class BackgroundCatalog:
    def __init__(self, db: Database, listener: Listener) -> None:
        self._db = db
        self._listener = listener

    def get(self, key: str) -> BackgroundEntry | None:
        rows = self._db.rows("SELECT key, source, line, title, text FROM background WHERE key = ?", key)
        return BackgroundEntry(*rows[0]) if rows else None

    def title_at(self, path: str, line: int) -> str:
        sql = "SELECT title FROM background WHERE source = ? AND line <= ? ORDER BY line DESC LIMIT 1"
        return next(iter(self._db.column(sql, path, line)), path)

    def all(self) -> list[BackgroundEntry]:
        rows = self._db.rows("SELECT key, source, line, title, text FROM background ORDER BY source, line")
        return [BackgroundEntry(*row) for row in rows]

    def revert_of(self, commit: str) -> str | None:
        """The commit that reverted this one, unless that revert was itself reverted."""
        reverts = self._db.column("SELECT hash FROM messages_read WHERE reverts = ? ORDER BY hash", commit)
        return next((revert for revert in reverts if not self.revert_of(revert)), None)

    def refresh_docs(self, files: Files, paths: Collection[str]) -> None:
        def index(changes: Iterator[tuple[str, Content]]) -> None:
            from forge.index.workers import in_batches

            for path, rows in in_batches(_doc_rows, changes, _DOCS_PER_BATCH):
                self._db.rows("DELETE FROM background WHERE source = ?", path)
                self._db.run(_INSERT, rows)

        db, listener = self._db, self._listener
        refresh(db, files, listener, "docs", lambda: files.stamps((), paths), limits.NODE_BYTES, index, BACKGROUND)

    def refresh_commits(self, repo: Repo, history: CommitCatalog | None, exclude: Sequence[str]) -> None:
        """With no `history`, commits are switched off."""
        db = self._db
        settings, state = repr((bool(history), exclude, history and history.cache_key)), history and history.head
        if db.meta("messages") == f"{settings} {state}":
            return
        with db.updating():
            kept = "SELECT hash FROM commits" if db.meta("messages settings") == settings else "SELECT NULL"
            gone = db.column(f"SELECT hash FROM messages_read EXCEPT {kept}")
            db.run("DELETE FROM messages_read WHERE hash = ?", zip(gone))
            db.run("DELETE FROM background WHERE source = ?", zip(gone))
            db.mark_unsearched(BACKGROUND, gone)
            db.set_meta("messages settings", settings)
            db.set_meta("messages", "")
        if history:
            from forge.index.workers import in_workers

            unread = db.column(_UNREAD)
            batches = [unread[start : start + _BATCH] for start in range(0, len(unread), _BATCH)]
            read = in_workers(partial(_messages, repo), batches)
            for messages, _ in zip(read, self._listener.track("Reading commits", batches), strict=True):
                self._add(history, messages, exclude)
            if not history.is_current():
                return
        db.set_meta("messages", f"{settings} {state}")

    def _add(self, history: CommitCatalog, messages: dict[str, "CommitMessage"], exclude: Sequence[str]) -> None:
        from forge.formats.commit_reasons import may_give_reason

        read, rows = [], []
        version = digest(repr((exclude, history.cache_key)).encode())  # these affect the paths that are indexed
        for name, message in messages.items():
            if (commit := history.commit(name)) is None:  # another process has moved the history
                continue
            read.append((name, message.reverts))
            paths = history.paths_changed_by([name]) if exclude else []
            if paths and all(is_excluded(path, exclude) for path in paths):
                continue
            if may_give_reason(message, commit.author or "", commit.is_merge):
                rows.append((name, name, None, message.subject, message.body, version))
        with self._db.updating():
            self._db.run("INSERT OR REPLACE INTO messages_read VALUES (?, ?)", read)
            self._db.run(_INSERT, rows)
            self._db.mark_unsearched(BACKGROUND, (row[0] for row in rows))


def _messages(repo: Repo, commits: Sequence[str]) -> dict[str, "CommitMessage"]:
    from forge.formats.commit_reasons import read_message

    return {name: read_message(written) for name, written in log.messages(repo, commits).items()}


def _doc_rows(change: tuple[str, Content]) -> tuple[str, list[tuple[str, str, int, str, str, str]]]:
    from forge.formats.markdown.doc_parts import doc_parts
    from forge.text.file import TextFile, split_lines
    from forge.text.redaction import redact

    path, content = change
    try:
        lines = split_lines(redact(TextFile.decode(content).text)) if isinstance(content, bytes) else []
    except Unreadable:
        lines = []
    parts = doc_parts(lines, stem(path)) if lines else []
    return path, [
        (f"{path}:{p.line}", path, p.line, p.title, p.text, digest(f"{p.title}\n{p.text}".encode())) for p in parts
    ]
