"""Decide whether two free-text options mean the same thing or are direct opposites."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from forge.search.query import subject_terms
from forge.search.terms import stem, tokens
from forge.text.names import fold

_AGAINST = re.compile(
    r"(?<![a-z])(?:do not|don't|dont|never|not|no longer|no|without|avoid|stop|disable[ds]?|disallow|forbid|ban|drop"
    r"|remove|reject|deny|turn off|off)(?![a-z-])|不再|不要|不用|不|禁止|禁用|停用|弃用|放弃|关闭|取消|移除|去掉|避免"
)
# Matches only before the subject: in "Plan A" or "Use Go" the last word is significant.
_FOR = re.compile(
    r"(?<![a-z])(?:use[ds]?|using|adopt|choose|keep|enable[ds]?|allow(?:ed)?|permit|add|turn on|always|go with|with"
    r"|switch to|move to|the|an?|we|will|should|must|just)(?=\s+\S)|(?<=\s)(?:enabled|allowed|on)$"
    r"|使用|采用|选用|选择|改用|启用|开启|允许|保留|引入|^用"
)
OPTION_LABEL = (
    r"(?i)^\W*(?:option|alternative|approach|方案|选项|案)\s*(?:\d+|[a-z一二三四五])\s*[-–—:：.、)）]\s*(?=\S)"
)
_REASON = r"(?<=\w):(?![\d/:\s]).*"
_VENDOR = r"\b(?:Apache|Amazon|AWS|Google|GCP|Microsoft|Azure|HashiCorp)\s+(?=[A-Z])"
_VERB = r"\w{3,}ing|Add|Adopt|Allow|Build|Create|Enable|Keep|Move|Put|Run|Stay|Store|Switch|Write"
_REMARK = re.compile(r"\([^()]*\)")


class Stance(NamedTuple):
    subject: str
    is_against: bool
    remark: str = ""  # the text in parentheses

    def is_about(self, other: "Stance") -> bool:
        """Remarks distinguish two options only if both options have one."""
        return self.subject == other.subject and (self.remark == other.remark or not (self.remark and other.remark))


@lru_cache(maxsize=10_000)
def stance(option: str, glossary: tuple[tuple[str, ...], ...]) -> Stance:
    """Letter case, spacing, plurals and a leading verb such as "use" make no difference."""
    text = with_first_synonyms(fold(option_name(option)), glossary)
    bare, denials = _AGAINST.subn(" ", _REMARK.sub(" ", text))
    subject = _words(_FOR.sub(" ", bare.strip()))
    return (
        Stance(subject, denials % 2 == 1, _words(" ".join(_REMARK.findall(text)))) if subject else Stance(text, False)
    )


def option_name(option: str) -> str:
    """Without a list label such as `Option 1:`, or a reason that follows a colon with no space."""
    return re.sub(_REASON, "", re.sub(OPTION_LABEL, "", option)).strip() or option


def without_remarks(option: str) -> str:
    return re.sub(r"[(（][^()（）]*[)）]", " ", option).strip() or option


def product_names(option: str, record: str) -> Iterator[str]:
    """The names that identify a short option by themselves, such as Kafka in "Apache Kafka cluster".

    A word that the record's prose also has in lower case is an ordinary word, and a short acronym is too general.
    """
    for part in re.split(r"[,+、，]|\s/\s|\b(?:or|and)\b|或", option):
        words = re.findall(r"[@\w][\w./@-]*\w", re.sub(_VENDOR, " ", part), re.ASCII)
        is_short = len(words) + sum(not char.isascii() for char in part) / 2 <= 4
        names = [word for word in words if _is_name(word, record)]
        if is_short and names and not (len(words) > 1 and all(name.isupper() and len(name) <= 4 for name in names)):
            yield re.sub(r"\.js\b", "", " ".join(names))


def _is_name(word: str, record: str) -> bool:
    if re.search(r"\w[A-Z.]", word):
        return True
    is_ordinary = re.fullmatch(_VERB, word) or re.search(rf"(?<![^\s(]){re.escape(word.lower())}\b(?![./-]\w)", record)
    return word[0].isupper() and not is_ordinary and bool(subject_terms(word))


def with_first_synonyms(text: str, glossary: tuple[tuple[str, ...], ...]) -> str:
    """Replace each glossary term with the first one of its group."""
    for first, *others in glossary:
        for other in others:
            text = re.sub(rf"(?i)(?<![a-z\d]){re.escape(fold(other))}(?![a-z\d])", fold(first).replace("\\", ""), text)
    return text


def _words(text: str) -> str:
    return "".join([*(token if is_run else stem(token) for token, is_run in tokens(text)), *re.findall("[<>≤≥]", text)])
