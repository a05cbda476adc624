"""Tell which of several options a piece of text refers to. When in doubt, none."""

import re
from collections.abc import Sequence
from functools import lru_cache

from forge.text.names import fold

OPTION_WORD = (
    r"(?:option|alternative|solution|approach|variante|opción|opção|вариант|옵션|대안|方案|选项|選項|選択肢|案)"
)
_NUMBER = (
    rf"(?i){OPTION_WORD}\s?#?((?-i:[A-Z])|[b-h]|\d{{1,2}}|[一二三四五])(?![a-z\d]|\.\d)"
    r"|^\(?([a-z]|\d{1,2})[.):：](?![a-z\d])"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_STOP_WORDS = frozenset(
    """a an the and or of to in on at as by for from with via into is are be it its we our will would that this
    use uses using used adopt adopted choose chose chosen go decided have has plus""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(("not", "no", "without", "non"))
_TERM = r"[\u4e00-\u9fff]+|[\u30a1-\u30ff]+|[^\W_\u3040-\u9fff]+(?:\+\+|#)?"


def number_in(text: str) -> str | None:
    """The number or letter in `Option 2`, `方案 B`, `2. X` or `the second option`."""
    if found := re.search(_NUMBER, text[:200]):
        return fold(found[1] or found[2]).translate(str.maketrans("一二三四五", "12345"))
    found = re.search(rf"(?i)\b({'|'.join(_ORDINALS)}) {OPTION_WORD}", text[:200])
    return str(_ORDINALS.index(found[1].lower()) + 1) if found else None


@lru_cache(maxsize=2048)
def terms(text: str, length: int = 6) -> frozenset[str]:
    """The stems of the words that matter, and pairs of Chinese characters."""
    found: set[str] = set()
    for word in re.findall(_TERM, fold(re.sub(_NUMBER, " ", text[:2000]).replace("n't", " not"))):
        if "\u4e00" <= word[0] <= "\u9fff":
            found.update(word[index : index + 2] for index in range(max(len(word) - 1, 1)))
        elif word not in _STOP_WORDS:
            found.add(re.sub(r"(?<=[a-z]{3})(?:ing|ed|es|e|s|ly)$", "", word)[:length] if word.isalpha() else word)
    return frozenset(found)


def is_named_in(name: str, text: str) -> bool:
    """Stricter than `terms`: `Postgres` is in `PostgreSQL`, but `CloudFront` is not in `Cloudflare`."""
    said = terms(text, 20)
    is_said = (any(word.startswith(other) or other.startswith(word) for other in said) for word in terms(name, 20))
    return terms(name) <= terms(text) and all(is_said)


def name_terms(name: str) -> frozenset[str]:
    """The terms of a name, without any remark in parentheses."""
    return terms(re.sub(r"[(（][^()（）]*+[)）]", " ", name[:300])) or terms(name[:300])


def coverage(name: str, text: str) -> float:
    """The share of the name's terms that are in `text`."""
    wanted = name_terms(name)
    return len(wanted & terms(text)) / max(len(wanted), 1)


def same_name(text: str, names: Sequence[str]) -> int | None:
    """The index of the only name with the same terms as `text`."""
    for terms_of in (terms, name_terms):
        wanted = terms_of(text)
        if len(found := [i for i, name in enumerate(names) if wanted and terms_of(name) == wanted]) == 1:
            return found[0]
    return None


def best_match(text: str, names: Sequence[str], least: float = 0.6) -> int | None:
    """The index of the name that `text` abbreviates or has a `least` share of, if no other name comes close.

    `Postgres and Redis` is never taken for `Postgres` while another name accounts for both words.
    """
    if (same := same_name(text, names)) is not None:
        return same
    said = terms(text)
    fits = [(said & terms(name), coverage(name, text)) for name in names]
    rivals = {
        index: share
        for index, (hit, share) in enumerate(fits)
        if hit and name_terms(names[index]) & _NEGATIONS <= said
        if not any(hit < other or (hit == other and share < whole == 1) for other, whole in fits)
    }
    if not rivals:
        return None
    best = max(rivals, key=rivals.__getitem__)
    share = rivals.pop(best)
    if (said & _NEGATIONS) - terms(names[best]) or any(other >= min(0.6, share - 0.2) for other in rivals.values()):
        return None
    is_abbreviated = not rivals and len(fits[best][0]) >= 0.75 * len(said)
    return best if is_abbreviated or share >= least else None
