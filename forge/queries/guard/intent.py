"""Read what a plan in words sets out to add or use, as opposed to what it removes, avoids or merely mentions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SENTENCE_END = r"(?<=[.!?;])\s+|[。！？；\n]+"
# A clause starts where the plan may turn from wanting something to not wanting it, or back.
_CLAUSE_START = (
    r"(?i),\s+(?=(?:and|but|so|then|not|never|without|rather|instead|which|because|since|i|we|let)\b)|[，、]"
    r"|\s+(?=(?:but|so|because|since|while|unless|without|rather than|instead of|in place of|in favou?r of"
    r"|and (?:then |also )?(?:not|never|keep|leave|add|use|drop|remove|delete|stop|switch|move|install|bring))\b)"
    r"|(?=而不是|而非|而是|但是|改用|改为|改成|换成|换为|迁到|迁移到|替换为|替换成)"
)
_AGAINST = (
    r"(?i)\b(?:not|no|never|nor|without|avoid\w*|rather than|instead of|in place of|away from|off|remov\w+|drop\w*"
    r"|delet\w+|stop\w*|ban\w*|forbid\w*|prohibit\w*|block(?:s|ing)?(?= \w+ing\b)|reject\w*|disabl\w+"
    r"|deprecat\w+|retir\w+|uninstall\w*|get rid of|rip out|phase out|fails? (?:if|when|on)|that flags?"
    r"|prevent\w*|leftover|remaining|leave)\b|n['’]t\b"
    r"|不(?![同少错过仅])|别|禁止|禁用|移除|去掉|删除|删掉|弃用|停用|放弃|避免|防止|而非|下线|ない|ません|廃止|やめ|削除|ではなく"
)
# In "replace A with B" and "move from A to B", only B is wanted.
_REPLACED = (
    r"(?i)\b(?:replac\w+|swap\w*|convert\w*|migrat\w+|port(?:ing)?|renam\w+|split\w*|rewrit\w+)\b(?! to\b).{1,200}?"
    r"(?=\b(?:with|by|for|to|into|onto)\b)|\bfrom\b.{1,200}?(?=\b(?:to|into|onto)\b)|从.{1,60}?(?=[到为成]|$)"
    r"|(?:代替|替代|取代|替换(?![为成])).*"
)
_REPLACED_BY_NEXT = r"改用|改为|改成|换成|换为|迁到|迁移到|替换为|替换成"
# Talking about an option, or studying it, is not adopting it.
_ONLY_TALK = (
    r"(?i)\b(?:explain\w*|document(?:ing)? (?:why|how|that)|docs? (?:page|on|about)|blog|compar\w+|benchmark\w*|why"
    r"|evaluat\w+|write.?up|mention\w*|typos?)\b|为什么|解释|对比|比较|调研|文档里|示例"
)
_BACKGROUND = r"(?i)(?:because|since|which|while|unless)\b|因为|由于"
ADOPTING = (
    r"(?i)\b(?:us(?:e|ing)|adopt\w*|add(?:ing)?|introduc\w+|bring\w*|switch\w*|mov(?:e|ing)|migrat\w+|go(?:ing)? with"
    r"|install\w*|import|pull in|try|choose|pick|enabl\w+|with|to|onto|via|in|on|favou?r)\b"
    r"|用|引入|换|迁|改[为成]|接入|加|上|选|走|導入|採用|使[ういっ]|移行|切り替"
)


class Clause(NamedTuple):
    text: str  # without the parts that are being replaced
    is_against: bool
    sentence: str


def clauses(plan: str) -> Iterator[Clause]:
    for sentence in filter(None, map(str.strip, re.split(_SENTENCE_END, plan))):
        parts = [part.strip() for part in re.split(_CLAUSE_START, sentence)]
        for part, following in zip(parts, [*parts[1:], ""], strict=True):
            if not part or re.search(_ONLY_TALK, part) or re.match(_BACKGROUND, part):
                continue
            if re.match(_REPLACED_BY_NEXT, following) and re.search("[把将从]", part):
                continue
            wanted = re.sub(_REPLACED, " ", part)
            # What comes before the first negation is still wanted: "use X and not Y".
            against = re.search(_AGAINST, wanted)
            is_suffix = against and re.fullmatch(r"\W*", wanted[against.end() :])  # "turn X off", "X を廃止"
            is_state = against and re.fullmatch(
                r"(?i)\w+ed|[^\0-~]*[ぁ-ん].*|廃止|削除", against[0]
            )  # "keep X disabled"
            start = len(wanted) if not against else 0 if is_suffix or is_state else against.start()
            yield from (
                Clause(text, side, sentence) for text, side in ((wanted[:start], False), (wanted[start:], True)) if text
            )


def is_negative(option: str) -> bool:
    """Whether an option is itself the absence of something, such as "no cache"."""
    return bool(re.match(rf"(?i)\W*(?:we |do |will |should |must )*(?:{_AGAINST.removeprefix('(?i)')})", option))


def without_negation(option: str) -> str:
    return re.sub(_AGAINST, " ", option)
