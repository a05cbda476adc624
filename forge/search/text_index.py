"""The Whoosh indexes. They are brought up to date before each query, and read one term at a time."""

import tempfile
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from forge.index.catalog.database import is_out_of_space
from forge.index.project import Project
from forge.search.corpora import RECORD, Corpus
from forge.search.index_files import KEY, files_key, folder_in, listing
from forge.search.whoosh_index import index

T = TypeVar("T")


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
        self._keys = [(leaf.column_reader(KEY, translate=False), offset) for leaf, offset, _ in self._segments][::-1]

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


def _postings(segment: _Segment, field: str, term: str) -> Iterator[tuple[int, float]]:
    reader, offset, _ = segment
    if (field, term.encode()) in reader:
        documents, weights, _ = reader.term_info(field, term.encode()).inlined_postings()
        deleted = reader.deleted_docs_set
        yield from ((offset + n, weight) for n, weight in zip(documents, weights, strict=True) if n not in deleted)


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


def _is_damage(error: Exception) -> bool:
    """Whoosh can raise any exception type for a damaged index, so check where the error was raised instead."""
    modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(error.__traceback__)]
    last_own = [name for name in modules if name.startswith("forge.")][-1]
    in_whoosh = last_own.startswith("forge.search.text_index") and any(name.startswith("whoosh.") for name in modules)
    return in_whoosh and not is_out_of_space(error)


def _reader(project: Project, corpus: Corpus, folder: Path, *, rebuild: bool) -> Any:
    db = project.db
    if not rebuild and not db.rows("SELECT 1 FROM unsearched WHERE corpus = ? LIMIT 1", corpus.name):
        with suppress(OSError):  # another process is writing: wait for it below
            if (files := listing(folder)) == db.meta(files_key(corpus.name)):
                reader = _opened(folder)
                if listing(folder) == files:
                    return reader
                reader.close()
    from filelock import FileLock

    from forge.search.text_indexing import bring_up_to_date

    # Hold the lock while opening too, since a writer deletes the segments it has merged.
    with FileLock(folder.with_suffix(".lock")):
        bring_up_to_date(project, corpus, folder, rebuild=rebuild)
        return _opened(folder)


def _opened(folder: Path) -> Any:
    """Whoosh opens a column's file on first use, and reads it as empty if a writer has deleted it by then."""
    reader = index.open_dir(folder).reader()
    for leaf, _ in reader.leaf_readers() if reader.doc_count() else ():
        leaf.column_reader(KEY)
    return reader
