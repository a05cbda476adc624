"""Find the part of a text that best matches a query, for use as an excerpt."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forge.search.ranking import Ranking
from forge.search.terms import terms
from forge.text.display import one_line
from forge.text.escaping import unescape
from forge.text.names import fold
from forge.text.redaction import redact

_EXCERPT = 280
_LEAD = 60
_LONG_BLOCK = 600
_ITEM = r"\n(?=(?:[-*+|]|\d+[.)]) )"
# Dates, and the lines that say who decided and when, are not evidence: "20 minutes" must not match 2025-10-20.
_METADATA = (
    r"(?im)^[-*|>\s]{0,6}(?:date|status|deciders?|authors?|created|(?:last )?updated|日期|状态|决策者|作者|日付|状態)"
    r"[*\s]{0,4}[:：|].{0,120}$|\b\d{4}[-/.]\d\d?[-/.]\d\d?\b"
)


class Passage(NamedTuple):
    excerpt: str
    coverage: float  # the share of the query that the passage and the title match together
    adds_to_title: bool = False
    line: int = 0  # where it starts in the text, from 0
    text: str = ""
    terms: frozenset[str] = frozenset()  # those that `coverage` counts
    all_terms: frozenset[str] = frozenset()  # those anywhere in the text


def best_passage(ranking: Ranking, text: str, title: str = "", length: int = _EXCERPT) -> Passage:
    """Each paragraph is scored with its heading. On a tie, the one that adds most to the title wins."""
    prefixes = ranking.prefixes
    title_terms = frozenset(terms(title))
    best: tuple[float, float] = (-1, -1)
    chosen, everywhere = (0, "", title_terms), set(title_terms)
    for line, heading, block in _blocks(text):
        folded = fold(f"{heading} {block}")
        has_match = any(prefix in folded for prefix in prefixes)
        own = set(terms(re.sub(_METADATA, "", block), prefixes)) if has_match else set()
        together = title_terms.union(own, terms(heading, prefixes) if has_match else ())
        everywhere |= together
        if (quality := (ranking.coverage_by(together), ranking.coverage_by(own))) > best:
            best, chosen = quality, (line, block, together)
    by_title = ranking.coverage_by(title_terms)
    line, block, together = chosen
    excerpt = excerpt_around(block or title, set(prefixes), length)
    return Passage(excerpt, max(best[0], by_title), best[0] > by_title, line, block, together, frozenset(everywhere))


def _blocks(text: str) -> Iterator[tuple[int, str, str]]:
    """Each paragraph's line, heading and text. A long list or table is split into its items."""
    heading, line = "", 0
    for piece in re.split(r"(?<=\n)(?=[ \t]*\n)", text):
        block = piece.strip()
        start = line + piece[: len(piece) - len(piece.lstrip())].count("\n")
        line += piece.count("\n")
        if re.match(r"#+ ", block):
            heading, _, block = block.partition("\n")
            start += 1
        if block.strip() and not block.startswith("<!--"):
            for item in re.split(_ITEM, block) if len(block.encode(errors="replace")) > _LONG_BLOCK else [block]:
                yield start, heading, item
                start += item.count("\n") + 1


def excerpt_around(text: str, prefixes: set[str], length: int = _EXCERPT) -> str:
    flat = one_line(unescape(re.sub(r"!?\[([^\[\]]{1,300})\]\([^()\s]{1,500}\)", r"\1", redact(text))))
    folded = fold(flat)
    first = min((place for prefix in prefixes if (place := folded.find(prefix)) >= 0), default=0)
    if len(flat) <= length or first < length - _LEAD:
        return one_line(flat, length)
    start = first - _LEAD
    return "…" + one_line(flat[max(flat.find(" ", start, first), start) :], length)
