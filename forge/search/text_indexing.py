"""Put the sources that the catalog has queued into a text index."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from forge.index.catalog.database import Database
from forge.index.project import Project
from forge.index.project_workers import in_project_workers
from forge.index.workers import worker_count
from forge.search.corpora import CORPORA, Corpus
from forge.search.index_files import KEY, files_key, listing
from forge.search.segments import Weights, schema, write_segment
from forge.search.terms import terms
from forge.search.whoosh_index import index

_LENGTH_EFFECT = 0.7
_BATCH = 20_000  # sources indexed at a time, so that an interrupted build resumes
_SMALL_SEGMENT = 1000  # documents
_LARGE_SEGMENT = 7500  # a segment is built in memory
_MOST_SMALL_SEGMENTS = 6
# For the sources changed since the last update: their current and former keys.
_AFFECTED = """WITH changed AS (SELECT path FROM unsearched WHERE corpus = ?1 AND number <= ?2), affected AS (
    SELECT path AS key FROM changed UNION SELECT id FROM turns WHERE source IN changed
    UNION SELECT key FROM searchable WHERE source IN changed)"""
_INDEXED = "SELECT key, source, digest FROM searchable WHERE corpus = ?1 AND key IN affected"


def bring_up_to_date(project: Project, corpus: Corpus, folder: Path, *, rebuild: bool) -> None:
    """The caller holds the index's lock."""
    db = project.db
    if rebuild or db.meta(files_key(corpus.name)) != listing(folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        index.create_in(folder, schema([*corpus.fields, "facets"]))
        with db.updating():
            db.rows("DELETE FROM searchable WHERE corpus = ?", corpus.name)
            db.mark_unsearched(corpus.name, db.column(corpus.sources))
            db.set_meta(files_key(corpus.name), listing(folder))
    for interrupted in folder.glob("draft-*"):
        shutil.rmtree(interrupted, ignore_errors=True)
    while last_change := _next_batch(db, corpus):
        _update(project, corpus, folder, last_change)


def _next_batch(db: Database, corpus: Corpus) -> int:
    """The number of the last change in the next batch that the text index has not seen, or 0."""
    batch = f"SELECT number FROM unsearched WHERE corpus = ? ORDER BY number LIMIT {_BATCH}"
    return int(db.column(f"SELECT coalesce(max(number), 0) FROM ({batch})", corpus.name)[0])


def _update(project: Project, corpus: Corpus, folder: Path, last_change: int) -> None:
    db, name = project.db, corpus.name
    indexed, expected = (set(db.rows(f"{_AFFECTED} {sql}", name, last_change)) for sql in (_INDEXED, corpus.expected))
    changed, outdated = sorted(expected - indexed), {key for key, _, _ in indexed - expected}
    if changed or outdated:
        _replace(project, corpus, folder, outdated, [key for key, _, _ in changed])
    with db.updating():
        db.run("DELETE FROM searchable WHERE corpus = ? AND key = ?", ((name, key) for key in outdated))
        db.run("INSERT INTO searchable VALUES (?, ?, ?, ?)", ((name, *row) for row in changed))
        db.rows("DELETE FROM unsearched WHERE corpus = ? AND number <= ?", name, last_change)
        db.set_meta(files_key(name), listing(folder))


def _replace(project: Project, corpus: Corpus, folder: Path, outdated: set[str], new: list[str]) -> None:
    """The new segments are built in a subfolder, so that an interruption leaves the index's own files as they were."""
    opened = index.open_dir(folder)
    with closing(opened.reader()) as reader:
        merged = _to_merge([leaf for leaf, _ in reader.leaf_readers()] if reader.doc_count_all() else [])
        keys = [*new, *(key for leaf in merged for key in _keys_of(leaf) if key not in outdated)]
        dropped = {leaf.segment().segment_id() for leaf in merged}
    count = max(min(worker_count(), len(keys) // _SMALL_SEGMENT), -(-len(keys) // _LARGE_SEGMENT))
    with tempfile.TemporaryDirectory(prefix="draft-", dir=folder) as draft:
        build = partial(_segment, corpus.name, Path(draft))
        added = list(in_project_workers(project, "Indexing text", build, [keys[n::count] for n in range(count)]))
        for file in Path(draft).iterdir():
            file.rename(folder / file.name)
    with opened.writer(compound=False) as writer:
        for key in outdated:
            writer.delete_by_term(KEY, key, searcher=writer.searcher())
        writer.mergetype = lambda _, old: [*(kept for kept in old if kept.segment_id() not in dropped), *added]


def _to_merge(leaves: list[Any]) -> list[Any]:
    """Every update adds a segment. When there are many small ones, the smallest are indexed again as one."""
    small = sorted((leaf for leaf in leaves if leaf.doc_count() < _SMALL_SEGMENT), key=lambda leaf: leaf.doc_count())
    return small[:-2] if len(small) > _MOST_SMALL_SEGMENTS else []


def _keys_of(leaf: Any) -> Iterator[str]:
    column = leaf.column_reader(KEY)
    return (column[document] for document in leaf.all_doc_ids())


def _segment(corpus: str, folder: Path, project: Project, keys: Sequence[str]) -> Any:
    return write_segment(folder, ((key, _weights(project, CORPORA[corpus], key)) for key in keys))


def _weights(project: Project, corpus: Corpus, key: str) -> Weights:
    texts, facets = corpus.contents(project, key)
    weights: dict[str, dict[str, float]] = {"facets": {f"{facet}:{value}": 1 for facet, value in facets.items()}}
    for field, text in texts.items():
        if found := terms(text):
            scale = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(found) / corpus.fields[field].usual_length
            weights[field] = {term: count / scale for term, count in Counter(found).items()}
    return weights
