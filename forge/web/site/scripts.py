"""The static site's search index, answer cards and trees. They are scripts, since a page on disk cannot use `fetch`."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from forge.formats.markdown.document import without_comments
from forge.formats.markdown.frontmatter import body_of
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION
from forge.queries.ask.impact import code_refs
from forge.queries.decisions import decisions_at, decisions_governing, nodes_governing
from forge.queries.session_lookup import named_session
from forge.queries.why.why import answer_of
from forge.search import stop_words
from forge.text.display import one_line
from forge.web.pages.addresses import Address
from forge.web.pages.excerpts import plain_words
from forge.web.pages.reader import TURNS_PER_PAGE, Page, Reader
from forge.web.pages.rendering import Visit, render
from forge.web.pages.tree import tree_script
from forge.web.pages.views.graph import code_query

_TEXT_LENGTH = 30_000


def search_index(reader: Reader, url: Callable[[Address], str]) -> tuple[str, bytes]:
    """Entries refer to each other, and cards to entries, by their places in the list. The nodes come first."""
    places = {path: place for place, path in enumerate(reader.project.nodes.paths())}
    index = {
        "entries": [*_nodes(reader, url, places), *_turns(reader, url), *_background(reader)],
        "code": _code(reader.project, places),
        "questionWords": sorted(stop_words.ENGLISH),
        "unspacedQuestionWords": stop_words.UNSPACED,
    }
    return "static/search-index.js", _script("forgeSearchIndex", index)


def answer_scripts(reader: Reader, visits: Iterable[Visit]) -> Iterator[tuple[str, bytes]]:
    """For each language, the path and content of a script with every decision's answer card."""
    nodes = enumerate(reader.project.nodes.all())
    answers = {place: answer_of(reader.project, node) for place, node in nodes if node.type == DECISION}
    pages = {place: Page("site_answer", Address("search"), {"answer": answer}) for place, answer in answers.items()}
    for visit in visits:
        cards = {place: render(page, visit, reader).strip() for place, page in pages.items()}
        yield f"static/answers-{visit.language}.js", _script("forgeAnswers", cards)


def tree_scripts(reader: Reader, visits: Iterable[Visit]) -> Iterator[tuple[str, bytes]]:
    """The tree beside a page would be most of its size, so the pages that show the same part of it share a script."""
    tree = reader.tree
    parts = {tree.part_with(path) for path in (*tree.folders, *reader.project.nodes.paths())}
    for visit in visits:
        for part in sorted(parts):
            html = render(Page("tree", Address("search"), {"top": tree.around(part)}), visit, reader)
            yield f"static/{tree_script(part, visit.language)}", _script("forgeTree", html)


def _script(name: str, value: object) -> bytes:
    return f"window.{name} = {json.dumps(value, ensure_ascii=False, separators=(',', ':'))};\n".encode(errors="replace")


def _nodes(reader: Reader, url: Callable[[Address], str], places: dict[str, int]) -> Iterator[dict[str, Any]]:
    catalog = reader.project.nodes
    for node in catalog.all():
        text = _words(body_of(reader.project.readable_text(node.path)))
        entry = {
            "url": url(Address("nodes", node.path)),
            "title": node.title,
            "type": node.type or "node",
            "status": reader.row(node.path).status,
            "number": node.number,
            "marks": reader.marks(node.path),
            "successors": [places[new.path] for new in decisions_at(reader.project, catalog.superseded_by(node.path))],
            "text": one_line(text, _TEXT_LENGTH).removeprefix(node.title).strip(),
        }
        yield {key: value for key, value in entry.items() if value not in (None, [])}


def _code(project: Project, places: dict[str, int]) -> dict[str, list[int]]:
    """For each path that a code box leads to: the decisions behind it, then the other nodes that govern it."""
    refs = {ref for scope in project.nodes.scopes() for ref in code_refs(project, scope)}
    written = {path for entry in project.sessions.all() for _, path in project.sessions.writes_of(entry.path)}
    refs |= {path for path in written if not project.is_record(path) and project.files.exists(path)}
    found = {}
    for query in sorted({code_query(project, ref) for ref in refs}):
        with suppress(ForgeError):  # a glob can name a place outside the repository
            path = "" if query == "./" else query.strip("/")
            paths = [*(node.path for node in decisions_governing(project, path)), *nodes_governing(project, path)]
            found[query] = [places[path] for path in dict.fromkeys(paths)]
    return found


def _turns(reader: Reader, url: Callable[[Address], str]) -> Iterator[dict[str, Any]]:
    for entry in reader.project.sessions.all():
        for position, turn in enumerate(named_session(reader.project, entry.id).session.turns):
            page = url(Address("sessions", entry.id, position // TURNS_PER_PAGE + 1))
            text = one_line(turn.text, _TEXT_LENGTH)
            yield {"url": f"{page}#{turn.id}", "title": entry.title, "type": "turn", "text": text}


def _background(reader: Reader) -> Iterator[dict[str, Any]]:
    """Docs and commits have no pages, so their titles say where they are."""
    for entry in reader.project.background.all() if reader.project.shows_sources else ():
        kind, place = ("doc", f"{entry.source}:{entry.line}") if entry.line else ("commit", entry.source[:12])
        yield {"title": f"{entry.title} ({place})", "type": kind, "text": one_line(_words(entry.text), _TEXT_LENGTH)}


def _words(markdown: str) -> str:
    return plain_words(without_comments(markdown))
