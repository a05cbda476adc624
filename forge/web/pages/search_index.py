"""The static site's search index. It is a script, since a page opened from disk cannot use `fetch`."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from forge.formats.adr.parts.inline import plain
from forge.formats.markdown.document import without_comments
from forge.formats.markdown.frontmatter import body_of
from forge.model.node import DECISION
from forge.queries.session_lookup import named_session
from forge.search import stop_words
from forge.text.display import one_line
from forge.web.pages.addresses import Address
from forge.web.pages.reader import TURNS_PER_PAGE, Reader

_TEXT_LENGTH = 30_000
_LINE_MARKS = re.compile(r"^ {0,3}(?:#+|[*>-]) ", re.MULTILINE)


def search_index(reader: Reader, url: Callable[[Address], str]) -> str:
    index = {
        "entries": [*_nodes(reader, url), *_turns(reader, url), *_background(reader)],
        "questionWords": sorted(stop_words.ENGLISH),
        "unspacedQuestionWords": stop_words.UNSPACED,
    }
    return f"window.forgeSearchIndex = {json.dumps(index, ensure_ascii=False, separators=(',', ':'))};\n"


def _nodes(reader: Reader, url: Callable[[Address], str]) -> Iterator[dict[str, Any]]:
    for node in reader.project.nodes.all():
        text = _words(body_of(reader.project.readable_text(node.path)))
        because = node.because or (_words(reader.statement(node.path)) if node.type == DECISION else None)
        options = {
            "chose": node.chose,
            "because": because and one_line(because, 700),
            "over": [(r.option, r.reason) for r in node.over],
        }
        yield {
            "url": url(Address("nodes", node.path)),
            "title": node.title,
            "type": node.type or "node",
            "status": node.status,
            "text": one_line(text, _TEXT_LENGTH).removeprefix(node.title).strip(),
        } | (options if node.type == DECISION else {})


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
    return plain(_LINE_MARKS.sub("", without_comments(markdown)))
