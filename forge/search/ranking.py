"""Rank documents for a query by BM25F, and measure how much of the query each one covers."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from forge.search.query import Query, Span, Variant, lexicon_groups, typo_stems
from forge.search.terms import is_unspaced
from forge.search.text_index import TextIndex

_SATURATION = 2.0
_GUESS = 0.7  # the weight of a completed or corrected word
_SYNONYM = 0.5  # the weight of a word from the built-in lexicon: too low for a confident answer by itself
_PAIR = 0.6  # the weight of a pair of characters: a word yields about two pairs
# In a small workspace every term is common. Pretend there are this many more documents, so common terms still count.
_PRIOR_DOCUMENTS = 50
_TYPO_LENGTHS = range(5, 25)


class Ranking:
    def __init__(self, index: TextIndex, text: str, glossary: Sequence[Sequence[str]], *, is_question: bool) -> None:
        self._index = index
        self._frequencies: dict[str, dict[int, float]] = {}
        self.query = query = Query(text, is_question=is_question)
        others = [*query.synonyms(glossary, 1.0), *query.joined_words()]
        if is_question:
            others += [*self._corrections(), *query.synonyms(lexicon_groups(query.substrings()), _SYNONYM)]
        else:
            others += self._completions()
        self._found = {variant: self._documents(variant) for variant in [*query.variants, *others]}
        self.variants = [*query.variants, *(variant for variant in others if self._found[variant])]
        # Substrings that a text must contain to match, shortened because stemming changes endings.
        self.prefixes = tuple({term[: max(len(term) - 2, 2)] for variant in self.variants for term in variant.terms})
        self._importance = self._unit_importance()
        self.scores = self._scores()

    def coverage_by(self, terms: Collection[str]) -> float:
        """The share of the query, weighted by rarity, that a text with these terms matches."""
        return self._covered(self._variants_in(terms))

    def words_in(self, terms: Collection[str]) -> float:
        """How many of the query's words are among `terms`. Two CJK characters count as one word."""
        return sum(map(self._size, self._units_in(terms)))

    def missing_names(self, terms: Collection[str]) -> set[str]:
        """The query's names and numbers that are not among `terms`."""
        return {self.query.units[unit] for unit in self.query.names - self._units_in(terms)}

    def adjacency(self, terms: Sequence[str]) -> float:
        """The share of the query's neighbouring words that are also neighbours in `terms`, or have one between."""
        wanted = list(pairwise(variant.terms[0] for variant in self.query.variants))
        near = {*pairwise(terms), *zip(terms, terms[2:], strict=False)}
        return sum(pair in near for pair in wanted) / (len(wanted) or 1)

    def complete(self) -> set[int]:
        """The documents that contain every word and character of the query."""
        matching: list[set[int]] = [set() for _ in self.query.units]
        for variant, found in self._found.items():
            for unit in variant.span:
                matching[unit].update(found)
        return set.intersection(*matching) if matching else set()

    def _variants_in(self, terms: Collection[str]) -> list[Variant]:
        return [variant for variant in self.variants if all(term in terms for term in variant.terms)]

    def _units_in(self, terms: Collection[str]) -> set[int]:
        return {unit for variant in self._variants_in(terms) for unit in variant.span}

    def _size(self, unit: int) -> float:
        return 1 if unit in self.query.words else 0.5

    def _covered(self, variants: list[Variant]) -> float:
        weights: dict[int, float] = {}
        for variant in sorted(variants, key=lambda variant: variant.weight):
            weights.update(dict.fromkeys(variant.span, variant.weight))
        return sum(self._importance[unit] * weight for unit, weight in weights.items()) / (sum(self._importance) or 1)

    def _frequency(self, term: str) -> dict[int, float]:
        if term not in self._frequencies:
            self._frequencies[term] = self._index.frequencies(term)
        return self._frequencies[term]

    def _documents(self, variant: Variant) -> dict[int, float]:
        first, *rest = (self._frequency(term) for term in variant.terms)
        for other in rest:
            first = {document: min(value, other[document]) for document, value in first.items() if document in other}
        return first

    def _scores(self) -> dict[int, float]:
        by_span: dict[Span, dict[int, float]] = defaultdict(dict)
        for variant, found in self._found.items():
            merged = by_span[variant.span]
            for document, frequency in found.items():
                merged[document] = max(merged.get(document, 0), variant.weight * frequency / (frequency + _SATURATION))
        scores: dict[int, float] = defaultdict(float)
        for span, merged in by_span.items():
            rarity = math.log(1 + (self._index.size - len(merged) + 0.5) / (len(merged) + 0.5))
            rarity *= _PAIR if sum(map(self._size, span)) <= 1 and span[0] not in self.query.words else 1
            for document, strength in merged.items():
                scores[document] += rarity * strength
        return scores

    def _unit_importance(self) -> list[float]:
        """A word that is in no document gets the highest importance, since it may be the question's subject."""
        counts = [0] * len(self.query.units)
        for variant, found in self._found.items():
            for unit in variant.span:
                counts[unit] = max(counts[unit], len(found))
        size = self._index.size + _PRIOR_DOCUMENTS
        return [math.log(size / (count + 1) + 1) * self._size(unit) for unit, count in enumerate(counts)]

    def _unknown_words(self) -> Iterator[tuple[int, str, str]]:
        """The unit, typed form and stem of each word that is in no document."""
        for unit, word in self.query.words.items():
            if word.isalpha() and not self._frequency(self.query.units[unit]):
                yield unit, word, self.query.units[unit]

    def _completions(self) -> Iterator[Variant]:
        """Prefix matches: the pairs that start with a single character, and longer forms of an unknown word."""
        starts = [(unit, term) for unit, _, term in self._unknown_words() if len(term) > 2]
        starts += [(v.span[0], v.terms[0]) for v in self.query.variants if len(v.span) == 1 and is_unspaced(v.terms[0])]
        for unit, start in starts:
            yield from (Variant((unit,), (term,), _GUESS) for term in sorted(self._index.terms_starting(start)))

    def _corrections(self) -> Iterator[Variant]:
        """For an unknown word, the indexed terms that it may be a typo or an abbreviation of."""
        for unit, word, term in self._unknown_words():
            if len(word) in _TYPO_LENGTHS:
                known = self._index.terms_starting(term[0])
                guesses = (known & typo_stems(word)) | {other for other in known if other.startswith(word)}
                yield from (Variant((unit,), (guess,), _GUESS) for guess in sorted(guesses))
