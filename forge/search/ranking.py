"""Rank documents for a query by BM25F, and say how much of the query each one covers."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from forge.search.query import Query, Reading, Span, lexicon_groups, slips
from forge.search.terms import is_unspaced
from forge.search.text_index import FIELDS, TextIndex

_BOOSTS = {"title": 4.0, "aliases": 4.0, "options": 2.5, "reason": 1.0, "body": 1.0, "talk": 1.0}
_SATURATION = 2.0
_GUESS = 0.7  # the worth of a completed or corrected word
_SYNONYM = 0.5  # the worth of a word from the built-in lexicon: too little for confidence by itself
_PAIR = 0.6  # the worth of a pair of characters: a word yields about two
# In a small workspace every term is common; this many imagined documents keep known terms from counting for nothing.
_PRIOR_DOCUMENTS = 50
_TYPO_LENGTHS = range(5, 25)


class Ranking:
    def __init__(self, index: TextIndex, text: str, glossary: Sequence[Sequence[str]], *, is_question: bool) -> None:
        self._index = index
        self._frequencies: dict[str, dict[int, float]] = {}
        self._query = query = Query(text, is_question=is_question)
        others = [*query.synonyms(glossary, 1.0), *query.joined_words()]
        if is_question:
            others += [*self._corrections(), *query.synonyms(lexicon_groups(query.cues()), _SYNONYM)]
        else:
            others += self._completions()
        self._found = {reading: self._documents(reading) for reading in [*query.readings, *others]}
        self.readings = [*query.readings, *(reading for reading in others if self._found[reading])]
        self._importance = self._unit_importance()
        self.scores = self._scores()

    def coverage(self, document: int) -> float:
        return self._covered(self._readings_in(document))

    def coverage_by(self, terms: Collection[str]) -> float:
        """The share of the query, weighted by rarity, that a text with these terms holds."""
        return self._covered([r for r in self.readings if all(term in terms for term in r.terms)])

    def words_in(self, document: int) -> float:
        """How many of the query's words the document holds; two characters make a word."""
        return sum(map(self._size, self._units_in(document)))

    def has_every_name(self, document: int) -> bool:
        return self._query.names <= self._units_in(document)

    def complete(self) -> set[int]:
        """The documents that hold every word and character of the query."""
        holding: list[set[int]] = [set() for _ in self._query.units]
        for reading, found in self._found.items():
            for unit in reading.span:
                holding[unit].update(found)
        return set.intersection(*holding) if holding else set()

    def _readings_in(self, document: int) -> list[Reading]:
        return [reading for reading, found in self._found.items() if document in found]

    def _units_in(self, document: int) -> set[int]:
        return {unit for reading in self._readings_in(document) for unit in reading.span}

    def _size(self, unit: int) -> float:
        return 1 if unit in self._query.words else 0.5

    def _covered(self, readings: list[Reading]) -> float:
        worths: dict[int, float] = {}
        for reading in sorted(readings, key=lambda reading: reading.worth):
            worths.update(dict.fromkeys(reading.span, reading.worth))
        return sum(self._importance[unit] * worth for unit, worth in worths.items()) / (sum(self._importance) or 1)

    def _frequency(self, term: str) -> dict[int, float]:
        if term not in self._frequencies:
            total: dict[int, float] = defaultdict(float)
            for field in FIELDS:
                for document, weight in self._index.postings(field, term).items():
                    total[document] += _BOOSTS[field] * weight
            self._frequencies[term] = total
        return self._frequencies[term]

    def _documents(self, reading: Reading) -> dict[int, float]:
        first, *rest = (self._frequency(term) for term in reading.terms)
        for other in rest:
            first = {document: min(value, other[document]) for document, value in first.items() if document in other}
        return first

    def _scores(self) -> dict[int, float]:
        by_span: dict[Span, dict[int, float]] = defaultdict(dict)
        for reading, found in self._found.items():
            merged = by_span[reading.span]
            for document, frequency in found.items():
                merged[document] = max(merged.get(document, 0), reading.worth * frequency / (frequency + _SATURATION))
        scores: dict[int, float] = defaultdict(float)
        for span, merged in by_span.items():
            rarity = math.log(1 + (self._index.size - len(merged) + 0.5) / (len(merged) + 0.5))
            rarity *= _PAIR if sum(map(self._size, span)) <= 1 and span[0] not in self._query.words else 1
            for document, strength in merged.items():
                scores[document] += rarity * strength
        return scores

    def _unit_importance(self) -> list[float]:
        """A word that nothing holds is as important as can be: the question may be about just that."""
        counts = [0] * len(self._query.units)
        for reading, found in self._found.items():
            for unit in reading.span:
                counts[unit] = max(counts[unit], len(found))
        size = self._index.size + _PRIOR_DOCUMENTS
        return [math.log(size / (count + 1) + 1) * self._size(unit) for unit, count in enumerate(counts)]

    def _unknown_words(self) -> Iterator[tuple[int, str, str]]:
        """The unit, typed form and stem of each word that nothing holds."""
        for unit, word in self._query.words.items():
            if word.isalpha() and not self._frequency(self._query.units[unit]):
                yield unit, word, self._query.units[unit]

    def _completions(self) -> Iterator[Reading]:
        """For a lone character, the pairs it starts; for an unknown word, the longer ones it starts."""
        starts = [(unit, term) for unit, _, term in self._unknown_words() if len(term) > 2]
        starts += [
            (r.span[0], r.terms[0]) for r in self._query.readings if len(r.span) == 1 and is_unspaced(r.terms[0])
        ]
        for unit, start in starts:
            yield from (Reading((unit,), (term,), _GUESS) for term in sorted(self._index.terms_starting(start)))

    def _corrections(self) -> Iterator[Reading]:
        """For an unknown word, those it may be a slip for or a short form of."""
        for unit, word, term in self._unknown_words():
            if len(word) in _TYPO_LENGTHS:
                known = self._index.terms_starting(term[0])
                guesses = (known & slips(word)) | {other for other in known if other.startswith(word)}
                yield from (Reading((unit,), (guess,), _GUESS) for guess in sorted(guesses))
