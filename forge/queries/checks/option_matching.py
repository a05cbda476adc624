"""Decide whether two free-text options mean the same thing or are direct opposites."""

import re
from functools import lru_cache
from typing import NamedTuple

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
    text = fold(option)
    for first, *others in glossary:
        for other in others:
            text = re.sub(rf"(?<![a-z\d]){re.escape(fold(other))}(?![a-z\d])", fold(first).replace("\\", ""), text)
    bare, denials = _AGAINST.subn(" ", _REMARK.sub(" ", text))
    subject = _words(_FOR.sub(" ", bare.strip()))
    return (
        Stance(subject, denials % 2 == 1, _words(" ".join(_REMARK.findall(text)))) if subject else Stance(text, False)
    )


def _words(text: str) -> str:
    return "".join([*(token if is_run else stem(token) for token, is_run in tokens(text)), *re.findall("[<>≤≥]", text)])
