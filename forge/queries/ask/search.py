"""Find the nodes, turns, docs and commits that contain every word of a query."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

from forge.formats.markdown.frontmatter import body_of
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, DECISION_STATUSES, STATUSES
from forge.queries.arguments import at_least_one, node_type, one_of
from forge.queries.filters import KINDS, RECORD_KINDS, Filters, date_of_key
from forge.search.corpora import BACKGROUND, COMMIT, DOC, RECORD, TURN, Corpus
from forge.search.passages import best_passage, excerpt_around
from forge.search.ranking import Ranking
from forge.search.text_index import TextIndex, with_text_index
from forge.text.display import one_line


@dataclass(frozen=True)
class Hit:
    """For a turn, `path` and `title` are those of its Session. A commit has no `path`."""

    path: str | None
    kind: str  # node, turn, doc or commit
    title: str
    excerpt: str
    type: str | None = None
    status: str | None = None
    session: str | None = None
    turn: str | None = None
    commit: str | None = None
    line: int | None = None  # for a doc


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]


def search(
    project: Project, query: str, type: str | None, status: str | None, limit: int, filters: Filters | None = None
) -> SearchResult:
    """Turns count as the kind `node`."""
    require_query(query)
    at_least_one("limit", limit)
    facets = {"type": node_type(project, type, TURN)} if type else {}
    facets |= {"status": one_of("status", status, (*STATUSES, *DECISION_STATUSES))} if status else {}
    wanted = filters or Filters(frozenset(RECORD_KINDS))

    def in_range(key: str) -> bool:
        return not wanted.has_dates or wanted.in_range(date_of_key(project, key))

    def find(index: TextIndex) -> list[Hit]:
        ranking = Ranking(index, query, project.settings.glossary, is_question=False)
        if not ranking.variants:
            found = _symbol_hits(project, query.strip(), facets)
            found = [hit for hit in found if ("decision" if hit.type == DECISION else "node") in wanted.kinds]
            return [hit for hit in found if in_range(hit.turn or hit.path or "")][:limit]
        documents = ranking.complete().intersection(*(index.having(*facet) for facet in facets.items()))
        if wanted.kinds not in (set(RECORD_KINDS), set(KINDS)):
            typed = {kind: index.having("type", DECISION if kind == "decision" else kind) for kind in KINDS}
            typed["node"] = documents - set[int]().union(*typed.values())
            documents &= set[int]().union(*(typed[kind] for kind in wanted.kinds))
        return hits(project, ranking, [key for key, _ in ranked(index, ranking.scores, documents, limit, in_range)])

    return SearchResult(with_text_index(project, find, corpora_for(wanted)))


def corpora_for(filters: Filters) -> tuple[Corpus, ...]:
    return (RECORD, BACKGROUND) if filters.kinds & {DOC, COMMIT} else (RECORD,)


def require_query(query: str) -> None:
    if not query.strip():
        raise ForgeError("empty-text", "The query is empty.", "Give the words to search for.")


def ranked(
    index: TextIndex,
    scores: Mapping[int, float],
    documents: Iterable[int],
    limit: int,
    keep: Callable[[str], bool] = lambda key: True,
) -> list[tuple[str, int]]:
    """The top documents with their keys. Ties are sorted by key, so that indexing order never affects results."""
    found: list[tuple[str, int]] = []
    for _, tied in groupby(sorted(documents, key=scores.__getitem__, reverse=True), scores.__getitem__):
        if len(found) >= limit:
            break
        found += sorted((key, document) for document in tied if keep(key := index.key(document)))
    return found[:limit]


def hits(project: Project, ranking: Ranking, keys: Iterable[str]) -> list[Hit]:
    found = []
    for key in keys:
        if node := project.nodes.get(key):
            excerpt = best_passage(ranking, body_of(project.readable_text(key)), node.title).excerpt
            found.append(Hit(key, "node", node.title, excerpt, node.type, node.status))
        elif turn := project.sessions.turn(key):
            excerpt = best_passage(ranking, turn.text).excerpt or one_line(turn.text, 200)
            found.append(Hit(turn.session_path, TURN, turn.session_title, excerpt, session=turn.session, turn=key))
        elif entry := project.background.get(key):
            passage = best_passage(ranking, entry.text, entry.title)
            title = one_line(entry.title, 200)
            if entry.line is None:
                found.append(Hit(None, COMMIT, title, passage.excerpt, commit=key))
            else:
                found.append(Hit(entry.source, DOC, title, passage.excerpt, line=entry.line + passage.line))
    return found


def _symbol_hits(project: Project, symbols: str, facets: Mapping[str, str]) -> list[Hit]:
    """Punctuation and emoji are not indexed, so a query with only those scans the text directly."""
    found = []
    for node in project.nodes.all(facets.get("type")):
        text = f"{node.title}\n{body_of(project.readable_text(node.path))}"
        if symbols in text and facets.get("status") in (None, node.status):
            found.append(Hit(node.path, "node", node.title, excerpt_around(text, {symbols}), node.type, node.status))
    if facets in ({}, {"type": TURN}):
        found += [
            Hit(
                t.session_path,
                TURN,
                t.session_title,
                excerpt_around(t.text, {symbols}),
                session=t.session,
                turn=t.id,
            )
            for t in project.sessions.turns_containing(symbols)
        ]
    return found
