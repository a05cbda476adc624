"""The search page: what answers a question, then the nodes and turns that contain its words."""

import re
from contextlib import suppress

from forge.model.errors import ForgeError
from forge.queries.ask.search import search
from forge.queries.decisions import nodes_governing
from forge.queries.filters import RECORD_KINDS, filters_from
from forge.queries.guard.plans import guard_plan
from forge.queries.node_lookup import file_or_code_path, is_path
from forge.queries.why.why import Answer, why
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import Page, Reader

_ANSWERS = 3
_HITS_PER_PAGE = 20
_MAX_PAGES = 50
_QUESTION = r"(?i)\bwhy\b|为什么|为何|なぜ|^\W*\w+\W*$"  # anything else may be a plan


def ask_page(reader: Reader, address: Address, query: str, type: str, since: str = "", until: str = "") -> Page:
    """`type` is a node type, `turn`, `doc` or `commit`."""
    project, number = reader.project, min(address.page, _MAX_PAGES)
    everything = filters_from(project, ["all"], since or None, until or None)
    reply, found, conflicts, governing, is_code = None, [], [], [], False
    if query.strip():
        is_kind = type in ("doc", "commit")
        filters = filters_from(project, [type] if is_kind else RECORD_KINDS, since or None, until or None)
        # Fetch one extra hit to find out whether another page follows.
        most = min(number * _HITS_PER_PAGE + 1, _MAX_PAGES * _HITS_PER_PAGE)
        found = search(project, query, None if is_kind else type or None, None, most, filters).hits
        if number == 1 and not type:
            with suppress(ForgeError):  # the query looks like a path but names no file; the word search may still match
                reply = why(project, query, _ANSWERS, everything)
                if is_path(project, query) and not project.nodes.get(path := file_or_code_path(project, query)):
                    governing, is_code = nodes_governing(project, path), True
            if reply and not re.search(_QUESTION, query) and not any(result.link for result in reply.results):
                conflicts = guard_plan(project, query).conflicts
    results = reply.results if reply else []
    answers = {answer.path: answer for answer in reply.answers} if reply else {}
    is_by_path = any(result.link for result in results)
    by_ref = {result.ref: result for result in results}
    # A successor comes before the decision that it replaced, unless the query names a record.
    chains = [_with_successors(answers, result.ref)[:: 1 if is_by_path and not is_code else -1] for result in results]
    cards = {ref: by_ref.get(ref) for chain in chains for ref in chain}
    values = {
        "query": query,
        "type": type,
        "dates": {"since": since, "until": until},
        "types": [*project.nodes.types(), "turn", *sorted(everything.kinds - set(RECORD_KINDS), reverse=True)],
        "why": reply,
        "conflicts": conflicts,
        "cards": [{"answer": answers.get(ref), "result": result} for ref, result in cards.items()],
        "leading": len(cards) if is_by_path or not chains else len(chains[0]),
        "governing": governing[:_HITS_PER_PAGE],
        "hits": paged(found or (reply.see_also if reply else []), number, _HITS_PER_PAGE),
    }
    return Page("ask", address, values)


def _with_successors(answers: dict[str, Answer], ref: str) -> list[str]:
    chain = [ref]
    for path in chain:
        chain += (
            [new for new in answers[path].superseded_by if new in answers and new not in chain]
            if path in answers
            else []
        )
    return chain
