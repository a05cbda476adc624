"""Read the statement of a marked decision: whether it settles anything, what it chose and rejected, and why."""

import re
from collections.abc import Sequence

from forge.formats.adr.parts.inline import plain
from forge.model.node import DECISION, RejectedOption
from forge.queries.guard.intent import is_negative
from forge.scribe.drafts import Finding
from forge.text.display import one_line
from forge.text.names import fold, is_chinese
from forge.text.quotes import bare

STRUCK = r"~~[^~]+~~|<(?:s|del|strike)>[^<]*</(?:s|del|strike)>|(?<!\S)~[^\W\d][^~]*(?<=\S)~(?![\w~])"
DETAIL = (
    r"(?i)\W{0,4}(?:(because|reasons?|rationale|why|原因|理由)|(rejected|not chosen|否决|不采用))"
    r"[*_]{0,2}[:：][*_]{0,2}\s*(.+)"
)
_END = r"(?:\W*$|[,;:.] | [-–—(])"
_LATER = r"(?:until|till|later|tomorrow|for (?:now|later)|(?:to |for )?(?:the )?next)\b"
_UNSETTLED = (
    r"(?i)^\W*(?:still |left )?(?:tb[ad]\b|undecided\b|to be (?:decided|determined|discussed|confirmed)\b"
    r"|open(?: question| for (?:now|discussion))?\W*$"
    r"|(?:none|nothing|n/?a|pending|not yet|not(?= decided)|disagree)"
    rf"(?: (?:yet|for now|so far|today|this \w+|made|taken|reached|decided|agreed))*{_END}"
    r"|no (?:decision|consensus|conclusion|resolution)s?"
    rf"(?:{_END}| (?:yet|on|about|was|were|made|taken|reached|today|for|until|so far|this)\b)"
    rf"|pending (?:\S+ ){{0,3}}(?:review|approval|input|feedback|discussion|confirmation|results?)"
    rf"(?:{_END}| from| of| by)"
    rf"|(?:to be )?(?:postponed|deferred|tabled)(?:{_END}| (?:to|until|till|for|pending)\b)"
    r"|(?:we(?: will|['’]ll| need to) )?(?:(?:decide|discuss|revisit)\b"
    rf"|(?:postpone|defer|table)(?: (?:it|this|that|(?:the|this) (?:decision|discussion|topic)))?(?:{_END}| {_LATER})))"
    r"|^\W*(?:[无無]|暂无)(?:[决決]定|[结結][论論])?\b"
    r"|^[^，,。；]*(?:待定\b|[未没沒]有?(?:[决決]定|[结結][论論]|达成)|下次(?:会议?)?再)|[?？吗]\W*$"
)
_TASK = (
    r"(?:[A-Z]\w+ ){1,2}to (?:write|draft|follow up|look|send|file|open|investigate)\b"
    r"|(?i:next steps?|action(?: item)?s?)(?:\W*$|[:：]| [-–—(@]| (?:is|are|for|on)\b)"
)
_BECAUSE = (
    r"(?i)[,，;；]? ?(?:"
    r"\b(?:(?:but|and) )?not (?:\w+ )?because\b.*?(?:\bbut (?:\w+ )?because(?: of)?\b|$)"
    r"|并?不(?:只|仅)?是因[为為].*?(?:而是(?:因[为為])?|$)"
    r"|\b(?:(?:mainly|mostly|partly|just) )?(?:because(?: of)?|since(?! \d)|so that|(?<=, )due to)\b"
    r"|[.。]? ?\b(?:reason|rationale|why)[:：]|是?因[为為]|(?:原因|理由)(?:是|[:：])|由于) ?"
)
_INSTEAD = (
    r"(?i),?\s+(?:instead of|rather than|in place of|and not|but not|(?<=, )not)\s+"
    r"|[，,]?\s*(?:而不是|而非|而不用|(?<=[，,])不(?:使?用|[采採]用|选)|(?<=[，,])放弃)\s*"
)
# After any other verb, "over" is as likely to name a transport: "use Kafka over TLS".
_PREFERRING = (
    r"(.*?\b(?i:cho(?:o?se|osing)|prefer(?:red)?|pick(?:ed|ing)?|(?:go|going|went) with)"
    r" (?!to |an? |[a-z]+ing )(?:[^\s,]+ ){1,4}?)over (?=[A-Z])(.*)"
)
_CHOOSING = (
    r"(?i)^(?:we(?:['’]ll| will| are going to)? )?"
    r"(?:use|using|adopt|choo?se|pick|prefer|go with|going with|(?:switch|move) to)\s+"
    r"|^.{0,20}?(?:[采採]用|选用|改用|使用|选择|(?<![不费信作])用(?!户))\s*"
)
_REFUSING = (
    r"(?i)(?:we )?(?:(?:do not|don['’]t|will not|won['’]t|never) (?:use|adopt|choose|pick|go with|(?:switch|move) to) "
    r"|reject (?:using |adopting |(?=(?-i:[A-Z]))(?!\w+ing\b)))|不再?(?:[使采採选]用|选择|用(?= ?[a-z]))\s*"
)
_QUALIFIED = (
    r"(?i)\b(?:yet|until|unless|if|when|except|only|alone|without|for now|instead of|rather than)\b|除非|暂时|的话"
)
_NEXT_CLAUSE = (
    r"(?i),? (?:but|so|then|which|as|while|though|although)\b|, and\b| and (?=\S+ \S)|[;，；（]|[.!] | [-–—(]"
)
_NOT_AN_OPTION = (
    r"(?i)(?:for|in|on|at|to|by|with|from|before|after|until|unless|if|when|yet|now|only|just|even|too|very|always"
    r"|sure|least|necessarily|really|it|this|that|these|those|them|both|none|nothing|n/a)(?: |\W*$)"
    r"|[无無]$|[再了太等管]|担心|考虑|着急"
)
_MAX_OPTIONS = 5


def standing_text(statement: str) -> str:
    """Without what is struck out. After a statement that is struck out, only a replacement counts, not a comment."""
    rest = plain(re.sub(STRUCK, "", statement))
    if not re.match(rf"(?:\[.\] )?[*_]*(?:{STRUCK})", statement):
        return rest
    rest = rest.lstrip(" -–—>→,;:，")
    return rest if re.match(_CHOOSING, rest) or re.match(r"(?!\w+ed\b|Withdrawn|Not?\b)[A-Z]", rest) else ""


def is_settled(statement: str) -> bool:
    is_task = re.match(_TASK, statement) and not re.match(_CHOOSING, statement)
    return len(bare(statement).encode()) > 3 and not re.search(_UNSETTLED, statement) and not is_task


def decision_in(statement: str, following: Sequence[str], quote: str, turn: str) -> Finding:
    """`following` are the next lines, which may give the reason and the rejected options."""
    what, *reasons = re.split(_BECAUSE, statement, maxsplit=1)
    what = re.split(r"(?<=[a-z)][.!])\s+(?=[A-Z])|(?<=[A-Z]{2}[.!])\s+(?=[A-Z])|。", what)[0].strip(" ,.;，；")
    chose, names = _choice(what)
    over = [RejectedOption(one_line(name, 200)) for name in names]
    for line in following:
        if not (detail := re.match(DETAIL, re.sub(STRUCK, "", line).strip().lstrip("-+ "))):
            break
        text = plain(detail[3])
        if detail[1]:
            reasons.append(text)
        else:
            option, *why_not = re.split(rf"{_BECAUSE}|:(?: |$)|：", text, maxsplit=1)
            over.append(RejectedOption(one_line(option.strip(" ,."), 200), "".join(why_not).strip() or None))
    over = [r for r in over if _is_option(r.option) and fold(r.option) != fold(chose or "")]
    title = what if is_chinese(what[:1]) or not what.split(" ")[0].islower() else what[:1].upper() + what[1:]
    reason = " ".join(reasons).strip()
    return Finding(DECISION, one_line(title or statement, 160), reason, [quote[:600]], [turn], chose=chose, over=over)


def _choice(what: str) -> tuple[str | None, list[str]]:
    """The option that was chosen, and those that were clearly turned down."""
    if refusal := re.match(_REFUSING, what):
        return None, [] if re.search(_QUALIFIED, what) else _listed(what[refusal.end() :])
    if is_negative(what):
        return None, []
    wanted, *others = re.split(_INSTEAD, what, maxsplit=1)
    if not others and (preferred := re.match(_PREFERRING, what)):
        wanted, *others = preferred.groups()
    choosing = re.match(_CHOOSING, wanted)
    rest = wanted[choosing.end() :] if choosing else ""
    chose = re.split(r" (?:for|as|to|in|on|over) |作[为為]|[来做存]|[，,]", rest)[0].strip()
    return chose if 0 < len(chose) <= 60 else None, _listed(others[0]) if others else []


def _listed(text: str) -> list[str]:
    """The options at the start of `text`. A comma separates options only in a list of names such as "A, B or C"."""
    text = re.split(_NEXT_CLAUSE, text)[0]
    last = r",? n?or | and (?=[A-Z])|、|或者?"
    names = [name.strip(" .") for name in re.split(rf"{last}|,", text)]
    are_names = all(re.fullmatch(r"\S+(?: [A-Z\d]\S*){0,2}", name) for name in names[1:])
    if not (are_names and re.search(last, text)):
        names = [name.strip(" .") for name in re.split(last, text.partition(",")[0])]
    return names[:_MAX_OPTIONS] if _is_option(names[0]) else []


def _is_option(name: str) -> bool:
    return bool(bare(name)) and not re.match(_NOT_AN_OPTION, name)
