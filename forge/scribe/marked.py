"""Find the decisions that talk marks as such, with no model: `Decision:`, `RESOLVED`, "we agreed", 决定, 结论."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from forge.model.session import Turn
from forge.queries.guard.intent import is_negative
from forge.scribe.drafts import Finding
from forge.scribe.statements import DETAIL, STRUCK, decision_in, is_settled, standing_text
from forge.scribe.withdrawals import LEAD, changes_subject, withdrawn_by
from forge.text.names import fold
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
    r"\b(?:we|the (?:team|group|committee)|everyone|it was|it is)"
    r"(?:['’]ve| have| has| had| all| then| also| finally| just){0,2} (?:agreed|decided|resolved|settled)"
    r"(?: (?P<refusal>(?:not|never) to|to (?:not|never)|against)\b| (?:that|to|on)\b|:)\s*"
    r"|(?:我们|我們|大家|会议|會議|团队|最终|最后|经讨论|那就?|一致)，?(?:一致|最终)?(?:[决決]定|同意|敲定)"
    r"(?!不了|的|一下)了?[，：]?\s*"
)
# Only these may stand before "we agreed". Any other words may deny it, wish for it, or report it as hearsay.
_OPENING = (
    r"(?:.*[,;] (?:so|and|but) |.*，(?:所以|因此|于是)"
    r"|(?:after|following|for|as for|regarding|given|because|since|based on) [^,]{1,80}, "
    r"|after (?:\w+ ){0,2}(?:discussion|debate|review) |(?:经过?|关于|由于|因为)[^，]{1,30}，)?"
)
_AGREEMENT = rf"(?i)(?:{_BULLET})?[*_ ]{{0,3}}{_OPENING}{LEAD}(?:{_AGREED})"
_NOT_NOW = (
    r"(?i)\b(?:if|unless|whether|suppose|imagine|wish|last (?:year|time|week|month))\b"
    r"|如果|假如|是否|要是|上次|之前"
)
_SENTENCE_END = r"(?<=[.!?])\s+|(?<=[。！？])"
_FOLLOWING_TURNS = 3  # in which "scratch that" can refer to a decision


class _Sentence(NamedTuple):
    quote: str
    statement: str | None = None  # what is marked as decided; None for other talk
    following: Sequence[str] = ()


class _Decision(NamedTuple):
    finding: Finding
    # The rest is normalized for comparison.
    statement: str
    title: str
    chose: str
    over: frozenset[str]
    is_negative: bool


def marked_decisions(turns: Sequence[Turn]) -> list[Finding]:
    """Leaves out a decision that later talk withdraws, or that a later decision reverses."""
    found: list[_Decision] = []
    latest: Finding | None = None
    made_at, is_subject = 0, False
    for position, turn in enumerate(turns):
        latest = latest if position - made_at <= _FOLLOWING_TURNS else None
        for quote, statement, following in _passages(turn.text):
            if gone := withdrawn_by(statement or quote, (old.finding for old in found), latest, is_subject):
                found = [old for old in found if old.finding is not gone]
            if statement and is_settled(statement):
                new = _compared(decision_in(statement, following, quote, turn.id), statement)
                same = next((old for old in found if _repeats(new, old)), None)
                if not same:
                    found = [*(old for old in found if old.chose not in new.over), new]
                latest, made_at, is_subject = (same or new).finding, position, True
            elif latest and is_subject:
                is_subject = not changes_subject(quote, latest)
    return [decision.finding for decision in found]


def _compared(finding: Finding, statement: str) -> _Decision:
    over = frozenset(fold(rejected.option) for rejected in finding.over)
    title = finding.title
    return _Decision(finding, bare(statement), bare(title), fold(finding.chose or ""), over, is_negative(title))


def _repeats(new: _Decision, old: _Decision) -> bool:
    """Minutes often list their resolutions again at the end."""
    is_included = len(old.title) > 20 and old.title in new.statement
    return old.statement == new.statement or (is_included and old.is_negative == new.is_negative)


def _passages(text: str) -> Iterator[_Sentence]:
    """The marked statements and the other sentences, in order."""
    lines = [re.sub(r"(?<=\S)\s+", " ", line[:2000]) for line in re.sub(r"(?ms)^```.*?^```", "", text).split("\n")]
    lines = [re.sub(STRUCK, _unless_marked, line) for line in lines]
    under_heading, indent = False, None
    for number, line in enumerate(lines):
        stripped, following = line.strip(), lines[number + 1 : number + 4]
        item = re.match(_BULLET, stripped)
        content = stripped[item.end() if item else 0 :]
        if re.fullmatch(_HEADING, stripped) and (stripped[0] in "#*【[" or stripped[-1] in ":：" or len(stripped) < 14):
            # "Agreed." as a whole remark is only a nod.
            under_heading, indent = not re.match(r"(?i)agreed\W*$", stripped) and len(lines) > 1, None
        elif (label := re.search(_LABEL, stripped)) and not re.search(r"(?i)propos|draft", stripped[: label.end()]):
            statement = stripped[label.end() :].partition(" | ")[0]
            quote = re.sub(rf"^{_BULLET}", "", label[0] + statement).strip(" |")
            yield _Sentence(quote, standing_text(statement.strip(" *_|")), following)
            yield from map(_Sentence, re.split(_SENTENCE_END, statement)[1:])
        elif not content or re.match(DETAIL, content):
            continue
        elif under_heading:
            depth = len(line) - len(line.lstrip())
            if stripped[0] == "#" or re.fullmatch(r".{0,30}[:：]\W*", stripped) or (not item and indent is not None):
                under_heading = False
            elif indent is None or depth <= indent:
                indent = depth
                yield _Sentence(content, _agreed(content) or standing_text(content), following)
                continue
            yield from map(_Sentence, re.split(_SENTENCE_END, content))
        else:
            yield from (_Sentence(part, _agreed(part), following) for part in re.split(_SENTENCE_END, content))


def _unless_marked(struck: re.Match[str]) -> str:
    """Struck-out text stays for the quote, unless it holds the marker itself."""
    text = re.sub(r"</?\w+>|~", "", struck[0])
    return "" if re.search(_LABEL, text) or re.search(f"(?i){_AGREED}", text) else struck[0]


def _agreed(sentence: str) -> str | None:
    """What a sentence such as "we agreed to…" says was decided."""
    agreed = re.match(_AGREEMENT, sentence) if re.search(f"(?i){_AGREED}", sentence) else None
    if not agreed or re.search(_NOT_NOW, agreed[0]) or not (statement := standing_text(sentence[agreed.end() :])):
        return None
    if not agreed["refusal"]:
        return statement
    return f"{'reject' if agreed['refusal'].lower() == 'against' else 'do not'} {statement}"
