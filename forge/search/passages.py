"""Find the part of a text that best matches a query, for use as an excerpt."""

import re
from typing import NamedTuple

from forge.search.ranking import Ranking
from forge.search.terms import terms
from forge.text.display import one_line
from forge.text.escaping import unescape
from forge.text.names import fold

_EXCERPT = 280
_LEAD = 60


class Passage(NamedTuple):
    excerpt: str
    coverage: float  # the share of the query that the passage and the title match together
    adds_to_title: bool = False


def best_passage(ranking: Ranking, text: str, title: str = "") -> Passage:
    """Each paragraph is scored with its heading. On a tie, the one that adds most to the title wins."""
    prefixes = {term[: max(len(term) - 2, 2)] for variant in ranking.variants for term in variant.terms}
    title_terms = set(terms(title))
    best: tuple[float, float] = (-1, -1)
    chosen = heading = ""
    for block in re.split(r"\n\s*\n", text):
        first, _, rest = block.strip().partition("\n")
        if re.match(r"#+ ", first):
            heading, block = first, rest
        if not block.strip() or block.lstrip().startswith("<!--"):
            continue
        folded = fold(f"{heading} {block}")
        own = set(terms(block, tuple(prefixes))) if any(prefix in folded for prefix in prefixes) else set()
        quality = (
            ranking.coverage_by(own.union(title_terms, terms(heading, tuple(prefixes)))),
            ranking.coverage_by(own),
        )
        if quality > best:
            best, chosen = quality, block
    by_title = ranking.coverage_by(title_terms)
    return Passage(excerpt_around(chosen or title, prefixes), max(best[0], by_title), best[0] > by_title)


def excerpt_around(text: str, prefixes: set[str]) -> str:
    flat = one_line(unescape(re.sub(r"\[([^\[\]]{1,300})\]\([^()\s]{1,500}\)", r"\1", text)))
    folded = fold(flat)
    first = min((place for prefix in prefixes if (place := folded.find(prefix)) >= 0), default=0)
    if len(flat) <= _EXCERPT or first < _EXCERPT - _LEAD:
        return one_line(flat, _EXCERPT)
    start = first - _LEAD
    return "…" + one_line(flat[max(flat.find(" ", start, first), start) :], _EXCERPT)
