"""A query as its words and characters, and the ways in which each may appear in a document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from forge.search import stop_words
from forge.search.terms import is_unspaced, pairs, stem, terms, tokens
from forge.text.names import fold

_MOST_UNITS = 200

Span = tuple[int, ...]  # the units of the query that something stands for


class Reading(NamedTuple):
    """One way a part of the query can appear in a document: as all of `terms`."""

    span: Span
    terms: tuple[str, ...]
    worth: float = 1.0


class Query:
    def __init__(self, text: str, *, is_question: bool = False) -> None:
        """A question loses the words that only shape it, unless it has no others."""
        self.units: list[str] = []  # stems, and single characters
        self.readings: list[Reading] = []
        self.words: dict[int, str] = {}  # as typed, by unit
        found = list(tokens(text))
        for token, is_run in dict.fromkeys(_telling(found, text) if is_question else found):
            start = len(self.units)
            if start > _MOST_UNITS:
                break
            if is_run:
                self.units += token[:_MOST_UNITS]
                spans = enumerate(pairs(token[:_MOST_UNITS]), start)
                self.readings += [Reading(tuple(range(at, at + len(pair))), (pair,)) for at, pair in spans]
            else:
                self.units.append(stem(token))
                self.words[start] = token
                self.readings.append(Reading((start,), (stem(token),)))
        named = set(_name_terms(text))
        self.names = {unit for unit in self.words if self.units[unit] in named}

    def joined_words(self) -> Iterator[Reading]:
        """`time out` may be written `timeout`."""
        for (first, one), (second, other) in pairwise(self.words.items()):
            if second == first + 1 and (one + other).isalnum():
                yield Reading((first, second), (stem(one + other),))

    def synonyms(self, groups: Sequence[Sequence[str]], worth: float) -> Iterator[Reading]:
        """For each phrase of a group that the query holds, the group's other phrases."""
        cues = self.cues()
        for group in groups:
            for phrase in (Query(text) for text in group if any(cue in fold(text) for cue in cues)):
                length = len(phrase.units)
                for start in range(len(self.units) if length else 0):
                    if self.units[start : start + length] == phrase.units:
                        others = (
                            other.readings for other in map(Query, group) if other.units not in ([], phrase.units)
                        )
                        span = tuple(range(start, start + length))
                        yield from (Reading(span, tuple(r.terms[0] for r in own), worth) for own in others)

    def cues(self) -> set[str]:
        """Strings of which any text that shares a term with the query holds one. A stem may end unlike its word."""
        own = (term for reading in self.readings for term in reading.terms)
        return {term if is_unspaced(term) else term[: max(len(term) - 1, 2)] for term in own}


def slips(word: str) -> set[str]:
    """The stems of all that is one slip of the hand from `word`, but for its first letter."""
    splits = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    near = {head + tail[1:] for head, tail in splits} | {head + tail[1::-1] + tail[2:] for head, tail in splits}
    near |= {head + letter + tail[skip:] for head, tail in splits for letter in ascii_lowercase for skip in (0, 1)}
    return set(map(stem, near))


def _telling(found: list[tuple[str, bool]], text: str) -> list[tuple[str, bool]]:
    fillers = "|".join(stop_words.UNSPACED)
    pieces = [(piece, is_run) for token, is_run in found for piece in (re.split(fillers, token) if is_run else [token])]
    ignored = stop_words.ENGLISH - _used_as_names(text)
    telling = [(p, is_run) for p, is_run in pieces if (len(p) > 1 if is_run else p not in ignored)]
    return telling or [piece for piece in pieces if all(piece)] or found


def _used_as_names(text: str) -> set[str]:
    """Common words that name something in this question, as in "why Go" or "why did we choose make"."""
    inner = re.findall(r"(?<=[^\s.?!:])\s*\b([A-Za-z]{2,})\b", text, re.ASCII)
    capitalised = [word for word in inner if not word.islower()]
    is_title_case = len(capitalised) > 2 and len(capitalised) == len(inner)
    by_place = re.findall(stop_words.NAME_BY_PLACE, fold(text), re.ASCII)
    return {*map(str.lower, () if is_title_case else capitalised), *map("".join, by_place)} - stop_words.NEVER_NAMES


def _name_terms(text: str) -> list[str]:
    """Words with a capital, past the first; among Chinese or Japanese, every word in Latin letters."""
    found = terms(text)
    if any(map(is_unspaced, found)):
        return found
    return terms(" ".join(word for word in re.findall(r"\w+", text)[1:] if word != word.lower()))


def lexicon_groups(cues: Iterable[str]) -> list[list[str]]:
    """The groups in which any of `cues` occurs: a quick sieve, since stemming all of them would be slow."""
    lines = Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines()
    found = {number for cue in cues for number, line in enumerate(lines) if cue in line}
    return [lines[number].split(" | ") for number in sorted(found) if not lines[number].startswith("#")]
