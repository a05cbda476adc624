"""Judge whether the best match really answers a question. A wrong answer is worse than none."""

import math
import re
from collections.abc import Sequence

from forge.model.card import Card
from forge.search.passages import Passage
from forge.search.ranking import Ranking
from forge.search.terms import terms

# Shares of the question, weighted by rarity. A match below these limits is never an answer.
MIN_COVERAGE = 0.6  # for a match on a single word
_MIN_COVERAGE_OVERALL = 1 / 3
_MIN_COVERAGE_NAME_MISSING = 0.7
_MIN_SUPPORT = 3.7
_ALTERNATIVES = (
    *("millisecond second minute hour day week month year", "KB MB GB TB", "upload download", "import export"),
    *("inbound outbound", "minimum maximum", "encrypt decrypt", "login logout", "frontend backend"),
)
_REASON = (
    r"(?i)\b(?:because|since|so(?! (?:far|on))|otherwise|due to|in order|therefore|reasons?|why|caus(?:e[sd]?|ing)"
    r"|avoid\w*|prevent\w*|needs?|needed|requir\w+|must|means|fail\w*|br(?:eak|oke)\w*|can(?:no|')t|(?:does|do|wo)n't"
    r"|(?:does|do|will) not|no longer|too|as (?:it|we|they|the|this|there)|to (?:allow|ensure|keep|reduce|save|stop))\b"
    r"|因为|由于|为了|避免|否则|导致|以免|防止|原因|所以|以便|因此|无法|不能|ため|ので|理由|避け|防[ぐぎ]|できな"
)


def gives_reason(text: str) -> bool:
    return bool(re.search(_REASON, text))


def is_answer(
    ranking: Ranking, passage: Passage, subject: str, scores: Sequence[float], is_decision: bool, card: Card | None
) -> bool:
    """`subject` is the source's title and options. `scores` holds its own score and then those of its rivals.

    No single sign is reliable, so several are added up. docs/evaluation.md gives the measured results.
    """
    on_subject = ranking.coverage_by(set(terms(subject)))
    coverage, words = max(passage.coverage, on_subject), ranking.words_in(passage.terms)
    missing = ranking.missing_names(passage.all_terms)
    # A card helps with everyday words, but the question's names and numbers must be in the record itself.
    card_terms = [set(terms(text)) for text in (card.gist + card.asks if card else ())]
    if max(ranking.coverage_by(passage.all_terms.union(*card_terms)), on_subject) < _MIN_COVERAGE_OVERALL:
        return False
    if max(words, *map(ranking.words_in, card_terms), 0) < 2 and coverage < MIN_COVERAGE:
        return False
    if missing and coverage < _MIN_COVERAGE_NAME_MISSING:
        return False
    if any(name[0].isdigit() for name in missing) or _is_about_another(ranking, f"{subject}\n{passage.text}"):
        return False
    reasons = filter(gives_reason, re.split(r"(?<=[.!?])\s+|[。！？]|\n\n", passage.text))
    support = (
        1.5 * on_subject
        + 1.5 * max((ranking.coverage_by(set(terms(sentence))) for sentence in reasons), default=0)
        + 1.5 * (_lead(scores, 1, 0.7) + _lead(scores, 3, 1.0))
        + 1.0 * ranking.adjacency(terms(f"{subject}\n{passage.text}"))
        + 0.5 * coverage
        + 0.3 * min(words, 5)
        + 1.2 * is_decision
        - 2.0 * bool(missing)
    )
    return support >= _MIN_SUPPORT


def _is_about_another(ranking: Ranking, text: str) -> bool:
    """A reason for 60 minutes is no reason for 60 seconds, and one for uploads is none for downloads."""
    asked, said = set(ranking.query.units), set(terms(text))
    groups = (set(terms(group)) for group in _ALTERNATIVES)
    return any(asked & group and said & group and not asked & group & said for group in groups)


def _lead(scores: Sequence[float], position: int, most: float) -> float:
    """How far the first score is ahead of the one at `position`, as the logarithm of their ratio."""
    has_rival = position < len(scores) and scores[position] > 0
    return min(math.log(scores[0] / scores[position]), most) if has_rival else most
