"""Judge a name by its spelling alone."""

import re
from collections.abc import Collection
from enum import Enum, auto
from functools import lru_cache

from forge.formats.minutes import words
from forge.text.names import fold, is_chinese

_NUMBERED_SPEAKER = re.compile(r"(?:(?:unknown )?speaker|participant|说话人|发言人|讲话人)[ _]?(?:\d{1,3}|[a-z])")
_ASIDE = re.compile(r" ?[(（\[【][^()（）\[\]【】]{0,40}[)）\]】]")
_WORD = re.compile(r"[^\W\d_][\w.'’·\u0300-\u036f\u0900-\u0dff\u0e00-\u0e7f-]{0,29}")
_ABSTRACT = re.compile(r"...(?:[ts]ions?|ments?|ness|it(?:y|ies)|[ae]nces?|ings?|ures?|isms?|ics|ally|[aio][tz]ed)$")


class NameKind(Enum):
    LABEL = auto()  # never a person
    PHRASE = auto()  # not written like a name
    DOUBTFUL = auto()  # could be a thing
    NAME = auto()
    ROLE = auto()


def without_aside(name: str) -> str:
    """The name without a role or company in brackets."""
    return _ASIDE.sub("", name).strip() or name


@lru_cache(maxsize=4096)
def kind_of(name: str) -> NameKind:
    name = without_aside(name)
    parts, folded = re.split(r",? +|,", name), fold(name)
    if _NUMBERED_SPEAKER.fullmatch(folded) or folded == "product owner":
        return NameKind.ROLE
    if is_chinese(name):
        return _chinese_kind(folded)
    lower = folded.replace(",", " ").split() or [""]
    if lower[-1] in words.ROLES and len(parts) <= 3 and all(part[:1].isupper() for part in parts[1:]):
        return NameKind.ROLE
    if _any_in(re.split(r"[ ,/_]+", folded), words.LABELS):
        return NameKind.LABEL
    small = [part for part in parts if part[:1].islower() and part not in words.NAME_PARTICLES]
    is_group = name.count(",") > 1 or ("," in name and name.isupper())
    if is_group or len(parts) > 4 or not all(map(_WORD.fullmatch, parts)) or (small and len(parts) > 1):
        return NameKind.PHRASE
    is_thing = _any_in(lower[:1], words.THINGS) or not words.SENTENCE_WORDS.isdisjoint(lower) or len(name) == 1
    is_product = re.search(r"[A-Z]{2}[a-z]|^(?!Ma?c|De|Le|Di)\w[a-z]+[A-Z]|\w\.[a-z]|_", name)
    return NameKind.DOUBTFUL if is_thing or is_product or _ABSTRACT.search(lower[0]) else NameKind.NAME


def is_person(name: str) -> bool:
    return kind_of(name) in (NameKind.NAME, NameKind.ROLE)


def is_given(name: str) -> bool:
    """Whether it starts with a common first name."""
    return fold(without_aside(name)).partition(" ")[0] in words.GIVEN_NAMES


def may_be_thing(name: str) -> bool:
    """Whether even a display name may be a product or a topic: `Postgres` and `Redis Cluster`, not `Li's iPad`."""
    first, *rest = fold(name).split() or [""]
    return not is_person(name) and (not rest or first in words.THINGS or first in words.SENTENCE_WORDS)


def is_only_label(name: str) -> bool:
    """The test for a name that a program wrote, or that an attendee list confirms: a surname may be a label too."""
    parts = re.findall(r"[^\W\d_]{2,}", fold(without_aside(name)))
    is_label = kind_of(name) is NameKind.LABEL
    return is_label and (is_chinese(name) or not name.istitle() or all(_any_in([p], words.LABELS) for p in parts))


def is_sentence(text: str) -> bool:
    parts = text.split()
    return (len(parts) > 2 and not words.SENTENCE_WORDS.isdisjoint(parts)) or bool(re.search("[，。？！]", text))


def _chinese_kind(name: str) -> NameKind:
    stem = re.sub(r"[ \da-z一二三四五六七八九十]{1,4}$", "", name)
    if name.endswith(words.CHINESE_LABELS) or stem.endswith(words.CHINESE_LABELS):
        return NameKind.LABEL
    if not re.fullmatch(r"[^\W\d_][\w ·-]{0,19}", name) or re.search(r"[\u4e00-\u9fff]{9}|[的了是]", name):
        return NameKind.PHRASE
    if name in words.CHINESE_ROLES or name.endswith(("经理", "师", "总监", "主管", "组长")):
        return NameKind.ROLE
    person = re.split(r"[^\u4e00-\u9fff]", name)
    is_person = any(2 <= len(part) <= 3 and part[0] in words.SURNAMES for part in person)
    return NameKind.NAME if is_person else NameKind.DOUBTFUL


def _any_in(parts: Collection[str], vocabulary: frozenset[str]) -> bool:
    return any(
        form in vocabulary for part in parts for form in (part, part.removesuffix("s"), re.sub("ies$", "y", part))
    )
