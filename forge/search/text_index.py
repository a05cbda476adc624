"""The Whoosh indexes. They are kept in sync with the catalog and read one term at a time."""

import shutil
import tempfile
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from whoosh import fields, index

from forge.index.catalog.database import VERSION, Database, is_out_of_space
from forge.index.project import Project
from forge.search.corpora import RECORD, Corpus
from forge.search.terms import terms
from forge.search.whoosh_tuning import WeightedTerms, key_field, open_writer

T = TypeVar("T")
_LENGTH_EFFECT = 0.7
_BATCH = 20_000  # sources indexed at a time, which limits memory and lets an interrupted build resume
# For the sources changed since the last update: their current and former keys.
_AFFECTED = """WITH changed AS (SELECT path FROM unsearched WHERE corpus = ?1 AND number <= ?2), affected AS (
    SELECT path AS key FROM changed UNION SELECT id FROM turns WHERE source IN changed
    UNION SELECT key FROM searchable WHERE source IN changed)"""
_INDEXED = "SELECT key, source, digest FROM searchable WHERE corpus = ?1 AND key IN affected"


class _Segment(NamedTuple):
    reader: Any
    offset: int
    corpus: Corpus


class TextIndex:
    """One or more corpora, ranked as one. Documents are numbered; `key` says what each one is."""

    def __init__(self, readers: Sequence[tuple[Corpus, Any]]) -> None:
        self.size: int = sum(reader.doc_count() for _, reader in readers)
        self._segments: list[_Segment] = []
        start = 0
        for corpus, reader in readers:
            leaves = reader.leaf_readers() if reader.doc_count() else ()
            self._segments += [_Segment(leaf, start + offset, corpus) for leaf, offset in leaves]
            start += reader.doc_count_all()

    def frequencies(self, term: str) -> dict[int, float]:
        """The term's frequency in each document that has it, weighted by field and normalized by length."""
        found: dict[int, float] = defaultdict(float)
        for segment in self._segments:
            for name, field in segment.corpus.fields.items():
                for document, weight in _postings(segment, name, term):
                    found[document] += field.boost * weight
        return found

    def containing(self, field: str, term: str) -> set[int]:
        return {document for segment in self._segments for document, _ in _postings(segment, field, term)}

    def having(self, facet: str, value: str) -> set[int]:
        return self.containing("facets", f"{facet}:{value}")

    def terms_starting(self, prefix: str) -> set[str]:
        """The result may include terms that only deleted documents had."""
        found: set[bytes] = set()
        for reader, _, corpus in self._segments:
            for field in set(corpus.fields).intersection(reader.indexed_field_names()):
                found.update(reader.expand_prefix(field, prefix.encode()))
        return {term.decode() for term in found}

    def key(self, document: int) -> str:
        """A node's path, a turn's id, a commit's id, or `PATH:LINE` for a part of a doc."""
        column, offset = next((column, offset) for column, offset in self._keys if offset <= document)
        return str(column[document - offset].decode())

    @cached_property
    def _keys(self) -> list[tuple[Any, int]]:
        return [(reader.column_reader("key", translate=False), offset) for reader, offset, _ in self._segments][::-1]


def _postings(segment: _Segment, field: str, term: str) -> Iterator[tuple[int, float]]:
    if (field, term.encode()) in segment.reader:
        matcher = segment.reader.postings(field, term.encode())
        while matcher.is_active():
            yield segment.offset + matcher.id(), matcher.weight()
            matcher.next()


def with_text_index(project: Project, query: Callable[[TextIndex], T], corpora: Sequence[Corpus] = (RECORD,)) -> T:
    """Run `query` on the up-to-date index, which is rebuilt if it turns out to be damaged."""
    for corpus in corpora:
        corpus.refresh(project)

    def attempt(*, rebuild: bool) -> T:
        with ExitStack() as stack:
            parent = project.db.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
            readers = [_reader(project, c, folder_in(parent, c.name), rebuild=rebuild) for c in corpora]
            return query(
                TextIndex([(c, stack.enter_context(closing(r))) for c, r in zip(corpora, readers, strict=True)])
            )

    try:
        return attempt(rebuild=False)
    except Exception as error:
        if not _is_damage(error):
            raise
    return attempt(rebuild=True)


def folder_in(cache: Path, corpus: str) -> Path:
    return cache / f"text-{corpus}-{VERSION}"


def _is_damage(error: Exception) -> bool:
    """Whoosh can raise any exception type for a damaged index, so check where the error was raised instead."""
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(error.__traceback__)]
    last_own = [name for name in modules if name.startswith("forge.")][-1]
    return last_own == __name__ and any(name.startswith("whoosh.") for name in modules) and not is_out_of_space(error)


def _reader(project: Project, corpus: Corpus, folder: Path, *, rebuild: bool) -> Any:
    db, files_key = project.db, f"{corpus.name} text files"
    if not rebuild and not _next_batch(db, corpus):
        with suppress(OSError):  # another process is writing: wait for it below
            files = listing(folder)
            reader = index.open_dir(folder).reader() if files == db.meta(files_key) else None
            if reader is not None and listing(folder) == files:
                return reader
    from filelock import FileLock

    # Hold the lock while opening too, since a writer deletes the segments it has merged.
    with FileLock(folder.with_suffix(".lock")):
        if rebuild or db.meta(files_key) != listing(folder):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            schema = fields.Schema(key=key_field(), **{name: WeightedTerms() for name in (*corpus.fields, "facets")})
            index.create_in(folder, schema)
            with db.updating():
                db.rows("DELETE FROM searchable WHERE corpus = ?", corpus.name)
                db.mark_unsearched(corpus.name, db.column(corpus.sources))
                db.set_meta(files_key, listing(folder))
        opened = index.open_dir(folder)
        while last_change := _next_batch(db, corpus):
            _update(project, corpus, opened, folder, last_change)
        return opened.reader()


def _next_batch(db: Database, corpus: Corpus) -> int:
    """The number of the last change in the next batch that the text index has not seen, or 0."""
    batch = f"SELECT number FROM unsearched WHERE corpus = ? ORDER BY number LIMIT {_BATCH}"
    return int(db.column(f"SELECT coalesce(max(number), 0) FROM ({batch})", corpus.name)[0])


def _update(project: Project, corpus: Corpus, opened: Any, folder: Path, last_change: int) -> None:
    db, name = project.db, corpus.name
    indexed, expected = (set(db.rows(f"{_AFFECTED} {sql}", name, last_change)) for sql in (_INDEXED, corpus.expected))
    changed, outdated = sorted(expected - indexed), [key for key, _, _ in indexed - expected]
    if changed or outdated:
        with open_writer(opened) as writer:
            with writer.searcher() as searcher:
                for key in outdated:
                    writer.delete_by_term("key", key, searcher=searcher)
            for key, _, _ in project.listener.track("Indexing text", changed):
                writer.add_document(key=key, **dict(_weighted_terms(project, corpus, key)))
            if len(changed) > 1000:
                project.listener.notice("Writing the text index; later searches will not wait for this.")
    with db.updating():
        db.run("DELETE FROM searchable WHERE corpus = ? AND key = ?", ((name, key) for key in outdated))
        db.run("INSERT INTO searchable VALUES (?, ?, ?, ?)", ((name, *row) for row in changed))
        db.rows("DELETE FROM unsearched WHERE corpus = ? AND number <= ?", name, last_change)
        db.set_meta(f"{name} text files", listing(folder))


def _weighted_terms(project: Project, corpus: Corpus, key: str) -> Iterator[tuple[str, dict[str, float]]]:
    texts, facets = corpus.contents(project, key)
    yield "facets", {f"{facet}:{value}": 1 for facet, value in facets.items()}
    for field, text in texts.items():
        if found := terms(text):
            scale = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / corpus.fields[field].usual_length
            yield field, {term: count / scale for term, count in Counter(found).items()}


def listing(folder: Path) -> str:
    """A snapshot of the index's files, used to detect changes made since the last update."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return repr([(file.name, (status := file.stat()).st_size, status.st_ctime_ns) for file in files if file.is_file()])
