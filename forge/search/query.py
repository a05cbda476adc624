"""Split a query into units (words and characters), and list the ways each may appear in a document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from forge.search import stop_words
from forge.search.terms import is_unspaced, pairs, stem, terms, tokens
from forge.text.names import fold

_MAX_UNITS = 200

Span = tuple[int, ...]  # the indexes of the query units that a variant matches


class Variant(NamedTuple):
    """One way a part of the query can appear in a document. It matches if all of `terms` are present."""

    span: Span
    terms: tuple[str, ...]
    weight: float = 1.0


class Query:
    def __init__(self, text: str, *, is_question: bool = False) -> None:
        """Stop words are removed from a question, unless it has no other words."""
        self.units: list[str] = []  # stems, and single characters
        self.variants: list[Variant] = []
        self.words: dict[int, str] = {}  # as typed, by unit
        found = list(tokens(re.sub(stop_words.ABOUT_REJECTING, " ", text) if is_question else text))
        for token, is_run in dict.fromkeys(_without_stop_words(found, text) if is_question else found):
            start = len(self.units)
            if start > _MAX_UNITS:
                break
            if is_run:
                self.units += token[:_MAX_UNITS]
                spans = enumerate(pairs(token[:_MAX_UNITS]), start)
                self.variants += [Variant(tuple(range(at, at + len(pair))), (pair,)) for at, pair in spans]
            else:
                self.units.append(stem(token))
                self.words[start] = token
                self.variants.append(Variant((start,), (stem(token),)))
        named = set(_name_terms(text))
        self.names = {unit for unit in self.words if self.units[unit] in named or self.units[unit][0].isdigit()}

    def joined_words(self) -> Iterator[Variant]:
        """`time out` may be written `timeout`."""
        for (first, one), (second, other) in pairwise(self.words.items()):
            if second == first + 1 and (one + other).isalnum():
                yield Variant((first, second), (stem(one + other),))

    def synonyms(self, groups: Sequence[Sequence[str]], weight: float) -> Iterator[Variant]:
        """For each phrase of a group that the query contains, yield the group's other phrases."""
        substrings = self.substrings()
        for group in groups:
            for phrase in (Query(text) for text in group if any(part in fold(text) for part in substrings)):
                length = len(phrase.units)
                for start in range(len(self.units) if length else 0):
                    if self.units[start : start + length] == phrase.units:
                        others = (
                            other.variants for other in map(Query, group) if other.units not in ([], phrase.units)
                        )
                        span = tuple(range(start, start + length))
                        yield from (Variant(span, tuple(v.terms[0] for v in own), weight) for own in others)

    def substrings(self) -> set[str]:
        """Substrings used to skip text that cannot match the query. Shortened, as stemming can change endings."""
        own = (term for variant in self.variants for term in variant.terms)
        return {term if is_unspaced(term) else term[: max(len(term) - 1, 2)] for term in own}


def subject_terms(text: str) -> set[str]:
    """The terms of `text` that are not stop words."""
    kept = _without_stop_words(list(tokens(text)), text, keep_some=False)
    return {term for token, is_run in kept for term in (pairs(token) if is_run else [stem(token)])}


def typo_stems(word: str) -> set[str]:
    """The stems of all strings that are one typo away from `word` and have the same first letter."""
    splits = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = {head + tail[1:] for head, tail in splits} | {head + tail[1::-1] + tail[2:] for head, tail in splits}
    near |= {head + letter + tail[skip:] for head, tail in splits for letter in ascii_lowercase for skip in (0, 1)}
    return set(map(stem, near))


def _without_stop_words(found: list[tuple[str, bool]], text: str, keep_some: bool = True) -> list[tuple[str, bool]]:
    fillers = "|".join(stop_words.UNSPACED)
    pieces = [(piece, is_run) for token, is_run in found for piece in (re.split(fillers, token) if is_run else [token])]
    ignored = stop_words.ENGLISH - _used_as_names(text)
    kept = [(p, is_run) for p, is_run in pieces if (len(p) > 1 if is_run else p not in ignored)]
    return kept if kept or not keep_some else [piece for piece in pieces if all(piece)] or found


def _used_as_names(text: str) -> set[str]:
    """Common words that name something in this question, as in "why Go" or "why did we choose make"."""
    inner = re.findall(r"(?<=[^\s.?!:])\s*\b([A-Za-z]{2,})\b", text, re.ASCII)
    capitalised = [word for word in inner if not word.islower()]
    is_title_case = len(capitalised) > 2 and len(capitalised) == len(inner)
    by_place = re.findall(stop_words.NAME_BY_PLACE, fold(text), re.ASCII)
    return {*map(str.lower, () if is_title_case else capitalised), *map("".join, by_place)} - stop_words.NEVER_NAMES


def _name_terms(text: str) -> list[str]:
    """Terms that look like names: words with a capital, except the first; in Chinese or Japanese, all Latin words."""
    found = terms(text)
    if any(map(is_unspaced, found)):
        return found
    return terms(" ".join(word for word in re.findall(r"\w+", text)[1:] if word != word.lower()))


def lexicon_groups(substrings: Iterable[str]) -> list[list[str]]:
    """The lexicon groups that contain any of `substrings`. A quick filter, since stemming all groups is slow."""
    lines = Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines()
    found = {number for part in substrings for number, line in enumerate(lines) if part in line}
    return [lines[number].split(" | ") for number in sorted(found) if not lines[number].startswith("#")]
