"""The Whoosh index of nodes and turns. It is kept in sync with the catalog and read one term at a time."""

import shutil
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from whoosh import fields, index

from forge.formats.markdown.frontmatter import read_header
from forge.index.catalog.database import VERSION, Database, is_out_of_space
from forge.index.project import Project
from forge.model.node import DECISION
from forge.search.terms import terms
from forge.search.whoosh_tuning import WeightedTerms, key_field, open_writer
from forge.text.names import stem

T = TypeVar("T")
TURN = "turn"
# Each field's typical length in terms. Weights are normalized by these, not by the index's averages,
# which include deleted documents: an updated index must rank exactly like a rebuilt one.
_USUAL_LENGTHS = {"title": 7, "aliases": 7, "options": 12, "reason": 60, "body": 400, "talk": 60}
FIELDS = tuple(_USUAL_LENGTHS)
_LENGTH_EFFECT = 0.7
# For the files changed since the last update: their current and former keys, and what the index should contain.
_AFFECTED = """WITH changed AS (SELECT path FROM unsearched WHERE number <= ?), affected AS (
    SELECT path AS key FROM changed UNION SELECT id FROM turns WHERE source IN changed
    UNION SELECT key FROM searchable WHERE source IN changed)"""
_INDEXED = f"{_AFFECTED} SELECT key, source, digest FROM searchable WHERE key IN affected"
_EXPECTED = f"""{_AFFECTED} SELECT path, path, digest FROM nodes JOIN files USING (path)
    WHERE area = 'nodes' AND path IN changed
    UNION ALL SELECT id, min(source), digest FROM turns
    WHERE id IN affected AND text != '' AND id NOT IN undone AND kind != 'undo' GROUP BY id"""


class TextIndex:
    """Documents are numbered; `key` gives a node's path or a turn's id."""

    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self.size: int = reader.doc_count()

    def postings(self, field: str, term: str) -> dict[int, float]:
        """The term's frequency in each document that has it, normalized by the field's length."""
        found: dict[int, float] = {}
        for segment, offset in self._segments():
            if (field, term.encode()) in segment:
                matcher = segment.postings(field, term.encode())
                while matcher.is_active():
                    found[offset + matcher.id()] = matcher.weight()
                    matcher.next()
        return found

    def having(self, facet: str, value: str) -> set[int]:
        return set(self.postings("facets", f"{facet}:{value}"))

    def terms_starting(self, prefix: str) -> set[str]:
        """The result may include terms that only deleted documents had."""
        found: set[bytes] = set()
        for segment, _ in self._segments():
            for field in set(FIELDS).intersection(segment.indexed_field_names()):
                found.update(segment.expand_prefix(field, prefix.encode()))
        return {term.decode() for term in found}

    def key(self, document: int) -> str:
        column, offset = next((column, offset) for column, offset in self._keys if offset <= document)
        return str(column[document - offset].decode())

    @cached_property
    def _keys(self) -> list[tuple[Any, int]]:
        return [(segment.column_reader("key", translate=False), offset) for segment, offset in self._segments()][::-1]

    def _segments(self) -> list[tuple[Any, int]]:
        return list(self._reader.leaf_readers()) if self.size else []


def with_text_index(project: Project, query: Callable[[TextIndex], T]) -> T:
    """Run `query` on the up-to-date index, which is rebuilt if it turns out to be damaged."""
    project.nodes, project.sessions  # noqa: B018
    with ExitStack() as stack:
        parent = project.db.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder = parent / f"text-{VERSION}"
        try:
            with closing(_reader(project, folder, rebuild=False)) as reader:
                return query(TextIndex(reader))
        except Exception as error:
            if not _is_damage(error):
                raise
        with closing(_reader(project, folder, rebuild=True)) as reader:
            return query(TextIndex(reader))


def _is_damage(error: Exception) -> bool:
    """Whoosh can raise any exception type for a damaged index, so check where the error was raised instead."""
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(error.__traceback__)]
    last_own = [name for name in modules if name.startswith("forge.")][-1]
    return last_own == __name__ and any(name.startswith("whoosh.") for name in modules) and not is_out_of_space(error)


def _reader(project: Project, folder: Path, *, rebuild: bool) -> Any:
    db = project.db
    if not rebuild and not _last_change(db):
        with suppress(OSError):  # another process is writing: wait for it below
            listing = _listing(folder)
            reader = index.open_dir(folder).reader() if listing == db.meta("text files") else None
            if reader is not None and _listing(folder) == listing:
                return reader
    from filelock import FileLock

    # Hold the lock while opening too, since a writer deletes the segments it has merged.
    with FileLock(folder.with_suffix(".lock")):
        if rebuild or db.meta("text files") != _listing(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            schema = fields.Schema(key=key_field(), **{name: WeightedTerms() for name in (*FIELDS, "facets")})
            index.create_in(folder, schema)
            with db.updating():
                db.rows("DELETE FROM searchable")
                db.rows("INSERT OR REPLACE INTO unsearched (path) SELECT path FROM files")
                db.set_meta("text files", _listing(folder))
        opened = index.open_dir(folder)
        if last_change := _last_change(db):
            _update(project, opened, folder, last_change)
        return opened.reader()


def _last_change(db: Database) -> int:
    """The number of the latest change to a file that the text index has not seen, or 0."""
    return int(db.column("SELECT coalesce(max(number), 0) FROM unsearched")[0])


def _update(project: Project, opened: Any, folder: Path, last_change: int) -> None:
    db = project.db
    indexed, expected = (set(db.rows(sql, last_change)) for sql in (_INDEXED, _EXPECTED))
    changed, outdated = sorted(expected - indexed), [key for key, _, _ in indexed - expected]
    if changed or outdated:
        with open_writer(opened) as writer:
            with writer.searcher() as searcher:
                for key in outdated:
                    writer.delete_by_term("key", key, searcher=searcher)
            for key, _, _ in project.listener.track("Indexing text", changed):
                writer.add_document(key=key, **dict(_document(project, key)))
            if len(changed) > 1000:
                project.listener.notice("Writing the text index; later searches will not wait for this.")
    with db.updating():
        db.run("DELETE FROM searchable WHERE key = ?", ((key,) for key in outdated))
        db.run("INSERT INTO searchable VALUES (?, ?, ?)", changed)
        db.rows("DELETE FROM unsearched WHERE number <= ?", last_change)
        db.set_meta("text files", _listing(folder))


def _document(project: Project, key: str) -> Iterator[tuple[str, dict[str, float]]]:
    texts = {}
    if node := project.nodes.get(key):
        lines = project.readable_text(key).lines
        header = read_header(lines)
        texts = {
            "title": node.title,
            "aliases": "\n".join([*node.aliases, *header.texts("tags"), "" if node.type == DECISION else stem(key)]),
            "options": "\n".join([node.chose or "", *(rejected.option for rejected in node.over)]),
            "reason": "\n".join([node.because or "", *(rejected.reason or "" for rejected in node.over)]),
            "body": "\n".join([header.text("description") or "", *lines[header.end :]]),
        }
        yield "facets", {f"type:{node.type}": 1, f"status:{node.status}": 1}
    elif turn := project.sessions.turn(key):
        texts = {"talk": turn.text}
        yield "facets", {f"type:{TURN}": 1}
    for field, text in texts.items():
        if found := terms(text):
            scale = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / _USUAL_LENGTHS[field]
            yield field, {term: count / scale for term, count in Counter(found).items()}


def _listing(folder: Path) -> str:
    """A snapshot of the index's files, used to detect changes made since the last update."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return repr([(file.name, (status := file.stat()).st_size, status.st_ctime_ns) for file in files if file.is_file()])
