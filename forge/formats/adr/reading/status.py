"""Read a record's status as one of the five Decision statuses."""

import re
from dataclasses import dataclass
from functools import cache

from forge.formats.adr.parts.dates import DATE, read_date
from forge.formats.adr.parts.inline import LINK, plain
from forge.formats.adr.parts.record import Field, Record

_ALONE = r"(?!(?-i:[ -](?!on |as |in |by |since |for )[a-z]))"  # `Active`, but not `Active connections…`
_WORDS = {
    "proposed": rf"""propos(?:ed|al|ing)|draft(?:ed|ing)?|pending
        |(?:in|under|for|ready for|needs)[ -]review|(?:in|under) (?:discussion|consideration)
        |awaiting (?:approval|review)|wip|work in progress|(?:open|review|rfc){_ALONE}|提[议議案]中?|提出
        |草案|草稿|起草中?|拟议|擬議|建[议議]|待(?:定|审核?|審核?|评审|批准|确认|確認|讨论|討論|决策?
        |決策?)|(?:评审|審[查議核]|审[查议核]|讨论|討論|検討|議論|レビュー)中|(?:承認|レビュー)待ち
        |ドラフト|下書き""",
    "accepted": rf"""(?:(?:partially|partly|fully) )?implemented
        |(?:(?:conditionally|provisionally) )?accepted|approved|adopted|agreed|decided|finali[sz]ed
        |ratified|in (?:effect|force)|shipped|confirmed|(?:active|final|done|completed?){_ALONE}|接受
        |采[纳用]|採[納用択](?!しない|せず|候補|予定|見送)|通[过過]|批准|核准|完成|落地|[实實][现現施作]
        |生效|[决決]定|已[决決]策|已?[确確][认認定]|定[案稿]|承認|承諾|受理|受諾|受け?入れ?|合意|実装済
        |完了|有効|可決""",
    "rejected": r"""rejected|declined|not (?:accepted|adopted|approved)(?! yet)|refused|denied|拒[绝絕否]
        |否[决決]|[驳駁]回|不予?[采採][纳納用択]|却下|棄却|(?:採用)?見送り|採用しない""",
    "deprecated": r"""deprecated|depreciated|obsoleted?|retired|[弃棄]用|[废廢廃][弃棄止]|作[废廢]
        |[过過][时時]|非推奨""",
    "superseded": r"""super[sc]ee?ded|replaced|被(?:取代|替代|替[换換])|置き?換え?(?:済|られ)
        |(?:取代|替代|替[换換]|置換|置き換え)(?!\s?[\[A-Za-z\d:：了対先元])""",
}
_NO_SUCCESSOR = (
    r"(?i)[\W_]*(?:super[sc]ee?ded|replaced|被取代|被替代)(?:[ -]by\W+|\s?[:：]\W*)(?:$"
    r"|(?:none|n/a|nothing|无|無|なし)\b)"
)
_LEAD = (
    r"(?:[\W\d_]|:\w{1,30}:){0,40}?"
    r"(?:(?:this|the)(?: \w+){0,3} (?:is|was|has been)(?: now| currently)? |status\W{1,3}"
    r"|ADR[- \d]{0,8}(?:により|で)"
    r"|本\s?(?:ADR|[决決][策定])\s?)?(?:已经?|已經)?"
)
PARTLY = (
    r"(?i)\bpart(?:ly|ial|ially|s? of)\b|\bin part\b|\b(?:section|portion|clause|aspect)s?\b|§|部分|一部"
    r"|局部|のみ|\bonly\b"
)
SUPERSEDED = (
    r"(?i:(?:super[sc]ee?ded|replaced|obsoleted)[*_]{0,2}(?: (?:on |in )?\(?\d[\d/.-]{5,9}\)?,?)?[ -](?:by"
    r"|with)\b"
    r"|(?:已?被|已?由)[^。；;]{0,300}?(?:取代|替代|替[换換])"
    r"|(?:によ(?:り|って)|で|に)\s?(?:置き?換え?(?!る|す)|supersede))"
)
# The text after this pattern is the record's former status.
FORMERLY = r"(?i)[;；(（,，]\s?(?:was\b|previously|formerly|originally|原[为為]|旧[:：])"
_IN_PART = r"(?:in part|partial|partly|部分|一部)"
_FILLERS = (
    r"(?i)\b(?:th(?:is|e) (?:adr|decision(?: record)?|record|document|proposal)|this|it|is|was|has|been"
    r"|now|then"
    r"|later|fully|since|and|but|on|as of|note|warning|important|status|update)\b|\[x\]|[现現后後已]|済み?"
    r"|状[态態]|狀態"
)
_MAX_LINES = 200
_ARROW = r"→|->|=>|⇒"


@dataclass(frozen=True, slots=True)
class Stated:
    """`field` is where the status is written. If its wording is not recognised, `field` is set and `status` is None."""

    status: str | None
    field: Field | None = None
    history: tuple[Field, ...] = ()


def stated_status(record: Record) -> Stated:
    fields = record.fields("status")[:_MAX_LINES]
    if not fields:
        return Stated(None)
    first = fields[0]
    if first.layout not in ("section", "column"):
        return Stated(status_in(first.text), first)
    fields = [field for field in fields if field.label == first.label or field.layout != "section"]
    entries = [field for field in fields if status_in(field.text)]
    # Below the first entry, a sentence that only starts with a status word is a remark, not a status.
    dated = [field for field in entries if _date_of(record, field)]
    bare = [field for field in entries if field not in dated and is_bare(field.text)]
    replaced = [field for field in entries if field not in dated and status_in(field.text) == "superseded"]
    undated = [field for field in entries if field not in dated]
    if len({status_in(field.text) for field in undated}) > (3 if bare else 2):
        # A template's list of choices, perhaps below the one that applies.
        return Stated(status_in(bare[0].text), bare[0]) if len(bare) == 1 else Stated(None, first)
    if replaced or bare:
        return Stated(status_in((replaced or bare)[-1].text), (replaced or bare)[-1])
    if dated and (dated[1:] or first.layout == "column" or re.match(rf"\W{{0,3}}{DATE}", dated[0].text)):
        dates = [_date_of(record, field) or "" for field in dated]
        last = dated[0 if dates[0] > dates[-1] and dates == sorted(dates, reverse=True) else -1]
        is_history = bool(dated[1:]) or first.layout != "column"
        return Stated(status_in(last.text), last, tuple(dated) * is_history)
    leading = next((field for field in entries if field is first or not _is_attribution(field.text)), first)
    return Stated(status_in(leading.text), leading)


def _is_attribution(markdown: str) -> bool:
    return bool(re.match(r"(?i)\W{0,3}\w+ by\b", markdown))


def status_in(markdown: str) -> str | None:
    """The status a value starts with. None for a list of choices, a struck-out or unticked choice, or other wording."""
    value = _picked(current_part(markdown[:2000]))
    text = re.sub(DATE, " ", plain(value))
    if re.match(_NO_SUCCESSOR, text):
        return None
    steps = filter(None, map(_opening, re.split(_ARROW, re.split("[(（;；。]", text)[0])))
    found = [_opening(text), *steps][-1]
    if found and _offers_choice(found):
        return None
    unlinked = without_links(value)
    if re.match(rf"(?i)\W*super[sc]ee?ded(?: by ADR[- ]?\d+)?\W{{1,3}}{_IN_PART}", unlinked):
        return None
    if any(map(is_whole_supersession, re.split(r"[;；。]|\. ", unlinked)[:2])):
        return "superseded"
    return found.lastgroup if found else None


def _picked(markdown: str) -> str:
    """The ticked choice, the only bold one in a list of choices, or a badge's text."""
    bold = re.findall(r"\*\*([^*]++)\*\*", markdown)
    if len(bold) == 1 and len(re.findall(rf"[|/] ?\**{_any_word()}", markdown)) > 1:
        return str(bold[0])
    found = re.search(r"\[[xX✓]\](.*?)(?:\[ \]|$)|shields\.io/badge/(?i:status)-([A-Za-z]+)", markdown)
    return (found[1] or found[2] or "") if found else "" if "[ ]" in markdown else markdown


def without_links(markdown: str) -> str:
    """Plain text with each link replaced by a placeholder record name, so that words in link titles are ignored."""
    return re.sub(DATE, " ", plain(re.sub(LINK, "ADR-0", markdown)))


def is_whole_supersession(clause: str) -> bool:
    """Whether `clause` says that this whole record was superseded, rather than part of it or another record."""
    found = re.search(SUPERSEDED, clause)
    if not found or re.search(PARTLY, clause[: found.end()]):
        return False
    subject = re.sub(r"(?:本|この)\s?(?:ADR|[决決][策定]|文[档件書]?)\s?は?", "", clause[: found.start()])
    if found[0][0] in "にで":  # Japanese names the successor first
        subject = re.split(r"(?i)ADR|\d", subject)[0]
    return not re.search(r"[^\W_]", re.sub(_FILLERS, "", re.sub(_any_word(), "", subject)))


def current_part(markdown: str) -> str:
    """Remove text that could be misread as the status: struck-out text, a former status, and linked records' titles."""
    unstruck = re.sub(r"~~[^~]*+~~|<(del|s)>[^<]*+</\1>", "", re.sub(LINK, _untitled, markdown))
    return re.split(FORMERLY, unstruck, maxsplit=1)[0]


def _untitled(link: re.Match[str]) -> str:
    kept = re.match(r"(?i)ADR[- ]?\d+" + r"|\w+$" * (link.start() < 4), link[1])
    return f"[{kept[0] if kept else 'ADR'}]({link[2]})"


def is_bare(markdown: str) -> bool:
    """Whether a value contains only a status word."""
    return not re.search(r"[^\W_]", re.sub(rf"{_any_word()}|已|済み?", "", plain(markdown[:200])))


def _date_of(record: Record, field: Field) -> str | None:
    return read_date(record.lines[field.line] if field.layout == "column" else field.text[:80])


def _opening(text: str) -> re.Match[str] | None:
    return re.match(_LEAD + _any_word(), text, re.IGNORECASE)


def _offers_choice(found: re.Match[str]) -> bool:
    rest = found.string[found.end() :]
    if rest.startswith("?"):
        return True
    separator = re.match(r"(?:済み?)?\s?(?:[/|｜／、,]|or\b)", rest)
    other = _opening(rest[separator.end() :]) if separator else None
    if not separator or not other or other.lastgroup == found.lastgroup:
        return False
    return separator[0][-1] not in ",、" or _offers_choice(other) or other.end() == len(other.string)


@cache
def _any_word() -> str:
    groups = "|".join(f"(?P<{status}>{words})" for status, words in _WORDS.items())
    return re.sub(r"\n +", "", f"(?i:{groups})(?![a-zA-Z])")
