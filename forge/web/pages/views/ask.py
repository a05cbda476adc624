"""The search page: the decisions that answer a question, then the nodes and turns that contain its words."""

from forge.model.errors import ForgeError
from forge.queries.ask.search import search
from forge.queries.ask.why import why
from forge.queries.node_lookup import is_path
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import Page, Reader

_ANSWERS = 3
_HITS_PER_PAGE = 20
_MAX_PAGES = 50


def ask_page(reader: Reader, address: Address, query: str, type: str) -> Page:
    project, number = reader.project, min(address.page, _MAX_PAGES)
    reply, found = None, []
    if query.strip():
        # Fetch one extra hit to find out whether another page follows.
        found = search(
            project, query, type or None, None, min(number * _HITS_PER_PAGE + 1, _MAX_PAGES * _HITS_PER_PAGE)
        ).hits
        try:
            reply = why(project, query, _ANSWERS) if number == 1 and not type else None
        except ForgeError:  # the query looks like a path but names no file; the word search may still match
            reply = None
    hits = paged(found or (reply.see_also if reply else []), number, _HITS_PER_PAGE)
    answers = reply.answers if reply else []
    # Show the best answer together with the decisions that superseded it. For a path, show every decision.
    leading = next((n for n, answer in enumerate(answers, 1) if not answer.superseded_by), len(answers))
    values = {
        "query": query,
        "type": type,
        "types": project.nodes.types(),
        "why": reply,
        "leading": len(answers) if reply and is_path(project, query) else leading,
        "hits": hits,
    }
    return Page("ask", address, values)
