"""Find the decisions that talk marks as such, with no model: `Decision:`, `RESOLVED`, "we agreed", 决定, 结论."""

import re
from collections.abc import Iterator, Sequence

from forge.formats.adr.parts.inline import plain
from forge.model.node import DECISION, RejectedOption
from forge.model.session import Turn
from forge.queries.guard.intent import is_negative
from forge.scribe.drafts import Finding
from forge.search.query import subject_terms
from forge.text.display import one_line
from forge.text.names import fold, is_chinese
from forge.text.quotes import bare

_WORD = (
    r"(?:(?:final|key) )?(?:decisions?(?: made)?|decided|resolved|resolutions?|agreed|conclusions?|consensus)"
    r"|(?:会议|會議|最终|讨论|评审)?(?:[决決][定议議策](?:事[项項])?|[结結][论論])"
)
_BULLET = r"(?:[-*+•]\s+|[(（]?\d{1,2}(?:[.)]\s+|[、）]|\.(?=[^\0-~])))"
_LABEL = (
    rf"(?i)(?:^|(?<=[.。;；|] )|(?<=[。；|]))\W{{0,6}}(?:{_BULLET})?\W{{0,4}}(?:{_WORD})(?: ?#?\d+)?[*_ ]{{0,3}}"
    r"[:：】\]]\s*|^#agreed?\s+"
)
_HEADING = rf"(?i)\W{{0,8}}(?:[\d一二三四五六七八九十]+[.、] ?)?(?:{_WORD})(?: ?/ ?(?:{_WORD}))?\W{{0,6}}"
_AGREED = (
    r"(?i)\b(?:we|the (?:team|group|committee)|everyone|it was|it is)(?:['’]ve| have| has| had| all| then| also){0,2} "
    r"(?:agreed|decided|resolved|settled)(?: (?:that|to|on)\b|:)\s*"
    r"|(?:我们|我們|大家|会议|會議|团队|最终|最后|经讨论|那就?|一致)，?(?:一致|最终)?(?:[决決]定|同意|敲定)了?[，：]?\s*"
)
_UNSETTLED = (
    r"(?i)^\W*(?:none|n/?a|tbd|tba|pending|open|no (?:decision|consensus|conclusion|resolution)s?|not yet)\b"
    r"|^\W*(?:[无無]|暂无)\b"
    r"|^\W*(?:to be|we (?:will|need to) )?(?:decided?|discuss(?:ed)?|revisit|postponed?|deferr?e?d?|tabled?)\b"
    r"|待定|[未没沒](?:有)?(?:[决決]定|[结結][论論]|达成)|下次(?:会议?)?再|[?？吗]\W*$"
)
_TASK = r"(?:[A-Z]\w+ ){1,2}to (?:write|draft|follow up|look|send|file|open|investigate)\b|(?i:next steps?|action)\b"
_NOT_YET = (
    r"(?i)\b(?:if|unless|whether|once|until|when|have|has|had|thought|last (?:year|time|week|month))\b"
    r"|如果|假如|是否|要是|上次|之前"
)
_WITHDRAWN = (
    r"(?i)\b(?:scratch|strike|forget|ignore|disregard|cancel) (?:that|this|the (?:last|earlier|previous) decision)\b"
    r"|\btake (?:that|it) back\b|\bnever ?mind\b|\bwithdr[ae]wn?\b|\bretract|\brescind|\bon second thought|^#undo\b"
    r"|撤回|撤销|收回|作废|不算数?|算了|取消.{0,6}[决決]定"
)
_BECAUSE = (
    r"(?i)[,，;；]? ?(?:\b(?:because(?! of)|since|so that)\b|[.。]? ?\b(?:reason|rationale|why)[:：]"
    r"|是?因[为為]|(?:原因|理由)(?:是|[:：])|由于) ?"
)
_INSTEAD = (
    r"(?i),?\s+(?:instead of|rather than|in place of|and not|but not|over(?= (?-i:[A-Z]))|(?<=, )not)\s+"
    r"|[，,]?\s*(?:而不是|而非|而不用|(?<=[，,])不(?:使?用|[采採]用|选)|(?<=[，,])放弃)\s*"
)
_CHOOSING = (
    r"(?i)^(?:we(?:['’]ll| will| are going to)? )?"
    r"(?:use|using|adopt|choose|pick|go with|going with|(?:switch|move) to)\s+"
    r"|^.{0,20}?(?:[采採]用|选用|改用|使用|选择|(?<![不费信作])用(?!户))\s*"
)
_DETAIL = (
    r"(?i)\W{0,4}(?:(because|reasons?|rationale|why|原因|理由)|(rejected|not chosen|否决|不采用))"
    r"[*_]{0,2}[:：][*_]{0,2}\s*(.+)"
)
_FOLLOWING_TURNS = 3  # in which "scratch that" can refer to a decision


def marked_decisions(turns: Sequence[Turn]) -> list[Finding]:
    """Leaves out a decision that later talk withdraws, or that a later decision reverses."""
    found: list[tuple[int, Finding]] = []
    for position, turn in enumerate(turns):
        for statement, details in _statements(turn.text):
            if statement is None:
                found = _after_withdrawal(found, position, details[0])
            elif _is_settled(plain(statement)) and not any(_repeats(statement, old) for _, old in found):
                new = _decision(statement, details, turn)
                found = [*((at, old) for at, old in found if not _reverses(new, old)), (position, new)]
    return [finding for _, finding in found]


def _is_settled(statement: str) -> bool:
    return len(bare(statement).encode()) > 3 and not re.search(_UNSETTLED, statement) and not re.match(_TASK, statement)


def _repeats(statement: str, old: Finding) -> bool:
    """Minutes often list their resolutions again at the end."""
    return bare(old.quotes[0]) == bare(statement) or (len(bare(old.title)) > 20 and bare(old.title) in bare(statement))


def _statements(text: str) -> Iterator[tuple[str | None, list[str]]]:
    """Each marked statement with the lines that follow it. For a line that withdraws something, None and that line."""
    lines = [re.sub(r"(?<=\S)\s+", " ", line[:2000]) for line in re.sub(r"(?ms)^```.*?^```", "", text).split("\n")]
    under_heading, indent = False, None
    for number, line in enumerate(lines):
        stripped, following = line.strip(), lines[number + 1 : number + 4]
        item = re.match(_BULLET, stripped)
        if re.search(_WITHDRAWN, stripped) and not re.match(_LABEL, stripped):
            yield None, [stripped]
        if re.fullmatch(_HEADING, stripped) and (stripped[0] in "#*【[" or stripped[-1] in ":：" or len(stripped) < 14):
            # "Agreed." as a whole remark is only a nod.
            under_heading, indent = not re.match(r"(?i)agreed\W*$", stripped) and len(lines) > 1, None
        elif (label := re.search(_LABEL, stripped)) and not re.search(r"(?i)propos|draft", stripped[: label.end()]):
            yield stripped[label.end() :].partition(" | ")[0].strip(" *_|"), following
        elif under_heading and stripped and not re.match(_DETAIL, stripped[item.end() if item else 0 :]):
            depth = len(line) - len(line.lstrip())
            if stripped[0] == "#" or re.fullmatch(r".{0,30}[:：]\W*", stripped) or (not item and indent is not None):
                under_heading = False
            elif indent is None or depth <= indent:
                indent = depth
                yield stripped[item.end() if item else 0 :], following
        else:
            for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])", stripped):
                agreed = re.search(_AGREED, sentence)
                if agreed and not re.search(_NOT_YET, sentence[: agreed.start()]):
                    yield sentence[agreed.end() :], following


def _decision(statement: str, following: list[str], turn: Turn) -> Finding:
    what, *reason = re.split(_BECAUSE, plain(statement), maxsplit=1)
    what = re.split(r"(?<=[a-z)][.!])\s+(?=[A-Z])|。", what)[0].strip(" ,.;，；")
    wanted, *others = re.split(_INSTEAD, what, maxsplit=1)
    over = [
        RejectedOption(name.strip(" ,."))
        for text in others
        for name in re.split(r",| n?or |、|或", text)[:5]
        if name.strip()
    ]
    for line in following:
        if not (detail := re.match(_DETAIL, line.strip().lstrip("-+ "))):
            break
        option, _, why_not = plain(detail[3]).replace("：", ": ").partition(": ")
        reason += [plain(detail[3])] if detail[1] else []
        over += [RejectedOption(one_line(option, 200), why_not or None)] if detail[2] else []
    choosing = None if is_negative(wanted) else re.match(_CHOOSING, wanted)
    chose = (
        re.split(r" (?:for|as|to|in|on) |作[为為]|[来做存]|[，,]", wanted[choosing.end() :])[0].strip()
        if choosing
        else None
    )
    chose = chose if chose and len(chose) <= 60 else None
    title = one_line(
        what if is_chinese(what[:1]) or not what.split(" ")[0].islower() else what[:1].upper() + what[1:], 160
    )
    over = [RejectedOption(one_line(r.option, 200), r.reason) for r in over if fold(r.option) != fold(chose or "")]
    return Finding(
        DECISION,
        title or one_line(statement, 160),
        " ".join(reason).strip(),
        [statement[:600]],
        [turn.id],
        chose=chose,
        over=over,
    )


def _after_withdrawal(found: list[tuple[int, Finding]], position: int, line: str) -> list[tuple[int, Finding]]:
    """The withdrawal is of the latest decision that it shares words with, or else of the one just made."""
    words = subject_terms(re.sub(_WITHDRAWN + r"|decision|决定", " ", line))
    named = [
        entry
        for entry in found
        if words & subject_terms(entry[1].chose or "") or len(words & subject_terms(entry[1].title)) > 1
    ]
    recent = [entry for entry in found[-1:] if position - entry[0] <= _FOLLOWING_TURNS]
    return [entry for entry in found if entry not in (named or recent)[-1:]]


def _reverses(new: Finding, old: Finding) -> bool:
    return bool(old.chose) and any(fold(rejected.option) == fold(old.chose or "") for rejected in new.over)
