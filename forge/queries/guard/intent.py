"""Read what a plan takes up, as opposed to what it removes or only mentions, and what a decision rules out."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from forge.index.project import Project
from forge.model.card import is_same_option
from forge.model.node import Node, RejectedOption
from forge.search import stop_words
from forge.search.terms import terms
from forge.text.names import fold

_MAX_SENTENCE = 2000
_SENTENCE_END = r"(?<=[.!?;])\s+|[。！？；\n]+"
# A clause starts where the plan may turn from wanting something to not wanting it, or back.
_CLAUSE_START = (
    r"(?i),\s+(?=(?:and|but|so|then|not|never|without|rather|instead|which|because|since|i|we|let|use|add|go|switch|move)\b)|[，、]"
    r"|\s+(?=(?:but|so|because|since|while|unless|without|rather than|instead of|in place of|in favou?r of"
    r"|and (?:then |also )?(?:not|never|keep|leave|add|use|drop|remove|delete|stop|switch|move|install|bring))\b)"
    r"|(?=而不是|而非|而是|但是|改用|改为|改成|换成|换为|迁到|迁移到|替换为|替换成)"
)
_AGAINST = (
    r"(?i)(?<![\w-])(?:not|no|never|nor|without|rather than|instead of|in place of|away from|off|get rid of|rip out"
    r"|(?:avoid|prohibit|reject|prevent|uninstall)(?:s|ed|ing)?|(?:remov|delet|disabl|deprecat|retir)(?:e[sd]?|ing)"
    r"|(?:drop|stop)(?:s|ped|ping)?|ban(?:s|ned|ning)?|forbid(?:s|den|ding)?|block(?:s|ing)?(?= \w+ing\b)|phase out"
    r"|fails? (?:if|when|on)|that flags?|leftover|remaining|leave)(?![\w-])|n['’]t\b"
    r"|不(?:再|要|会|能|应该?|得|打算|需要?|允许)?(?=[用使采採引做选走加放把接依支上在对保装])|不(?:再|要|会)"
    r"|(?<![分级识区类性告个特])别(?![名的人])|禁止|禁用|移除|去掉|删除|删掉|弃用|停用|放弃|避免|防止|而不是|而非|下线"
    r"|ない|ません|廃止|やめ|削除|ではなく"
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
_TAKING_UP = (
    r"us(?:e|ing)|adopt(?:ing)?|add(?:ing)?|introduc(?:e|ing)|bring(?:ing)?|install(?:ing)?|import|pull in|try|choose"
    r"|pick|enabl(?:e|ing)|embed|run|deploy|set up|spin up|put|with|via|through|in|on|onto|as|favou?r of|keep"
)
_MOVING = (
    r"switch\w*|mov(?:e|ing)|migrat\w+|chang(?:e|ing)|port|renam\w+|replac\w+|rewrite|swap|convert|go(?:ing)?|back"
)
_TAKING_UP_UNSPACED = r"用|引入|[换迁改切转移][为成到至回]?|接入|加入?|上|选择?|走|装"
ADOPTING = rf"(?i)\b(?:{_TAKING_UP}|{_MOVING})\b|{_TAKING_UP_UNSPACED}|導入|採用|使[ういっ]|移行|切り替"
# What stands right before an option that is being taken up, apart from two describing words.
_BEFORE_OPTION = (
    rf"(?:\b(?:{_TAKING_UP})|\b(?:{_MOVING})\b.*\b(?:to|into|by|for))"
    r"(?: (?:an?|the))?(?: (?!(?:to|for|of)\b)\S+){0,2} \W?$"
    rf"|(?:{_TAKING_UP_UNSPACED})了?(?:一[个套下])?\W{{0,3}}(?:[a-z]+ )?$"
    r"|^\W*(?:(?:an?|the|apache|amazon|aws) )?$|: \W?$"
)


class Clause(NamedTuple):
    text: str  # without the parts that are being replaced
    is_against: bool
    sentence: str


def clauses(plan: str) -> Iterator[Clause]:
    for sentence in filter(None, map(str.strip, re.split(_SENTENCE_END, re.sub(r"[^\S\n]+", " ", plan)))):
        parts = [part.strip() for part in re.split(_CLAUSE_START, sentence[:_MAX_SENTENCE])]
        for part, following in zip(parts, [*parts[1:], ""], strict=True):
            if not part or re.search(_ONLY_TALK, part) or re.match(_BACKGROUND, part):
                continue
            if re.match(_REPLACED_BY_NEXT, following) and re.search("[把将从]", part):
                continue
            wanted = re.sub(_REPLACED, " switch ", part)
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


def takes_up(clause: str, option: Collection[str]) -> bool:
    """Whether the option, given as terms, is what the clause takes up: "use X", and not "add a backup for X"."""
    for word in re.finditer(r"[A-Za-z\d]+|(?=([^\0-~]{2}))", clause):
        text, before = word[0] or word[1], fold(clause[: word.start()])
        is_ordinary = text.lower() in stop_words.ENGLISH and (text.islower() or not before.strip()) and text != clause
        if not is_ordinary and not set(option).isdisjoint(terms(text)):
            is_japanese = re.search("[をにへ](?:使|採用|導入|移行|切り替)", clause[word.start() :])
            if is_japanese or re.search(_BEFORE_OPTION, before[-200:]):
                return True
    return False


def is_negative(option: str) -> bool:
    """Whether an option is itself the absence of something, such as "no cache"."""
    return bool(re.match(rf"(?i)\W*(?:we |do |will |should |must )*(?:{_AGAINST.removeprefix('(?i)')})", option))


def without_negation(option: str) -> str:
    return re.sub(_AGAINST, " ", option)


def names_ruled_out(project: Project, node: Node) -> Iterator[tuple[RejectedOption, list[str]]]:
    """A decision's rejected options, each with the names that its card gives it. "Do not use X" has rejected X."""
    choice, card = node.chose or node.title, project.nodes.card(node.path)
    opposite = [RejectedOption(" ".join(without_negation(choice).split()), node.because)] if is_negative(choice) else []
    for rejected in [*node.over, *opposite]:
        same = [item for item in (card.rejected if card else ()) if is_same_option(item.option, rejected.option)]
        yield (
            rejected,
            list(dict.fromkeys([rejected.option, *(name for item in same for name in (item.option, *item.also))])),
        )
