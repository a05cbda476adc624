"""Read a record's status as one of the five Decision statuses."""

import re
from dataclasses import dataclass

from forge.formats.adr.parts.dates import DATE, read_date
from forge.formats.adr.parts.inline import LINK, plain
from forge.formats.adr.parts.record import Field, Record
from forge.formats.adr.reading.status_words import any_word
from forge.model.node import DECISION_STATUSES

_NO_SUCCESSOR = (
    r"(?i)[\W_]*(?:super[sc]ee?ded|replaced|被取代|被替代)(?:[ _-]by\W+|\s?[:：]\W*)(?:$"
    r"|(?:none|null|n/a|nothing|无|無|なし)\b)"
)
_LEAD = (
    r"(?:[\W_]|(?<!\d)(?!0\d\d)\d++|:\w{1,30}:){0,40}?"
    r"(?:(?:this(?: \w+){0,3}|the (?:adr|decision|record|proposal|rfc|(?:current )?status(?: of this \w+)?))"
    r" (?:is|was|has been)(?: now| currently)? |status\W{1,3}"
    r"|ADR[- \d]{0,8}(?:により|で)"
    r"|本\s?(?:ADR|[决決][策定])\s?)?(?:已经?|已經)?"
)
PARTLY = (
    r"(?i)\bpart(?:ly|ial|ially|s? of)\b|\bin part\b|\b(?:section|portion|clause|aspect)s?\b|§|部分|一部"
    r"|局部|のみ|\bonly\b|teilweise|partiellement|en partie|parcialmente|частично|일부|부분"
)
SUPERSEDED = (
    r"(?i:(?:super[sc]ee?ded|replaced|obsoleted)[*_]{0,2}(?: (?:on |in )?\(?\d[\d/.-]{5,9}\)?,?)?[ -](?:by"
    r"|with)\b(?! this\b)"
    r"|(?:(?:ersetzt|abgelöst) (?:durch|von)|remplacée? par|(?:reemplazad|sustituid|superad|substitu[ií]d)[oa]"
    r" (?:por|pel[oa]))\b(?: l')?|замен[её]н[оаы]?\b(?: на\b)?|(?:에 의해|으?로) ?대체(?:됨|되었)"
    r"|(?:已?被|已?由)[^。；;]{0,300}?(?:取代|替代|替[换換])"
    r"|(?:によ(?:り|って)|で|に)\s?(?:置き?換え?(?!る|す)|supersede))"
)
# The text after this pattern is the record's former status.
FORMERLY = r"(?i)[;；(（,，]\s?(?:was\b|previously|formerly|originally|原[为為]|旧[:：])"
_PARTLY_REPLACED = (
    r"(?i)\W*+(?:(?:part(?:ial)?ly|teilweise|partiellement|parcialmente|частично|일부|부분(?:적으로)?) ?"
    r"(?:super[sc]|replaced|deprecated|obsolete|ersetzt|abgelöst|remplac|reemplaz|su[bs]+titu|замен|대체)"
    r"|(?:部分|一部)[^。；;]{0,40}(?:取代|替代|置き?換|[废廢廃][弃棄止])"
    r"|super[sc]ee?ded(?: by ADR[- ]?\d+)?\W{1,3}(?:in part|partial|partly|部分|一部))"
)
# Text under a Status label that is not a status: a placeholder, a link to another record, or other metadata.
_NO_STATEMENT = (
    r"(?i)[\W\d_]*+$|\W*(?:n/?a|none|null)\W*$|[{<].*[}>]$|\[[^\]]*+\]$|.*\[ \]|what is the status"
    r"|\W*(?:super[sc]e|replaces|amends|extends|relate[sd]|builds on|depends on|refines|clarifies|see\b|ADR[- ]?\d)"
    r"|\W*(?:date|author|decider|owner)s?\b|取代|替代"
)
_FILLERS = (
    r"(?i)\b(?:th(?:is|e) (?:adr|decision(?: record)?|record|document|proposal)|this|it|is|was|has|been"
    r"|now|then"
    r"|later|fully|since|and|but|on|as of|note|warning|important|status|update)\b|\[x\]|[现現后後已]|済み?"
    r"|状[态態]|狀態"
)
SUCCESSOR_FIRST = "にで에으로"  # Japanese and Korean particles that follow the successor's name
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
        return Stated(_status_in_title(record))
    first = fields[0]
    if first.layout not in ("section", "column"):
        return Stated(status_in(first.text), first)
    fields = [field for field in fields if field.label == first.label or field.layout != "section"]
    entries = [field for field in fields if status_in(field.text) and not continues_remark(record, field.line)]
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


def unknown_status(record: Record) -> Field | None:
    """The field that states a status in words that are not understood."""
    stated = stated_status(record)
    field = stated.field
    if stated.status or not field or re.match(_NO_STATEMENT, text := re.sub(DATE, "", plain(field.text[:300]))):
        return None
    listed = " ".join(found.text[:300] for found in record.fields("status")[:10])
    if len({found.lastgroup for found in re.finditer(any_word(), listed)}) > 2 or _is_choice(text):
        return None
    # `State` and a `Status` deep in the text may describe the system instead of the record.
    if field.label.casefold() == "state" and len(text.split()) > 2:
        return None
    top = record.title_section.level if record.title_section else 1
    sections = [found for found in record.sections("status", "metadata") if found.level <= top + 1 or found.start < 12]
    is_own = field.line < record.head_end or any(found.start <= field.line < found.end for found in sections)
    return field if is_own else None


def _is_choice(text: str) -> bool:
    found = _opening(text)
    return bool(found and _offers_choice(found) and not text.endswith("?"))


def _status_in_title(record: Record) -> str | None:
    """A status in brackets at either end of the title, as in `Use FTP (superseded by ADR-9)`."""
    title = record.title_section.title[:300] if record.title_section else ""
    for marked in re.finditer(r"^[\[【]([^\]】]++)[\]】]|[(（\[【]([^()（）\[\]【】]++)[)）\]】]$", title):
        text = marked[1] or marked[2]
        if is_bare(text) or is_whole_supersession(text):
            return status_in(text)
    return "deprecated" if title.endswith("~~") and title.count("~~") == 2 else None


def continues_remark(record: Record, index: int) -> bool:
    """Whether a line continues a sentence, or is nested under an item, that is about something else."""
    line, above = record.lines[index], record.lines[index - 1][-300:] if index else ""
    if not above.strip() or above.startswith("#"):
        return False
    if re.match(r"\s{2,}[-*+] ", line):
        return bool(re.match(r"[-*+] (?!\W*status).*(?:ADR[- ]?\d|\.md\))", above, re.IGNORECASE))
    is_open = re.search(r"(?i)(?:\b(?:which|that|was|were|is|are|been|itself|later|since|now)|[(（])\s?$", above)
    return bool(is_open and not re.search(r"(?i)\bthis \w+(?: \w+)? (?:was|is|has been)(?: \w+)?\s?$", above))


def _is_attribution(markdown: str) -> bool:
    return bool(re.match(r"(?i)\W{0,3}\w+ by\b", markdown))


def status_in(markdown: str) -> str | None:
    """The status a value starts with. None for a list of choices, a struck-out or unticked choice, or other wording."""
    if markdown.lower() in DECISION_STATUSES:  # the usual case, which need not compile the patterns
        return markdown.lower()
    value = _picked(current_part(markdown[:2000]))
    text = re.sub(DATE, " ", plain(value))
    if re.match(_NO_SUCCESSOR, text):
        return None
    steps = filter(None, map(_opening, re.split(_ARROW, re.split("[(（;；。]", text)[0])))
    found = [_opening(text), *steps][-1]
    if found and _offers_choice(found):
        return None
    unlinked = without_links(value)
    if re.match(_PARTLY_REPLACED, unlinked):
        return "accepted"
    if any(map(is_whole_supersession, re.split(r"[;；。]|\. ", unlinked)[:2])):
        return "superseded"
    return found.lastgroup if found else None


def _picked(markdown: str) -> str:
    """The ticked choice, the only bold one in a list of choices, or a badge's text."""
    bold = re.findall(r"\*\*([^*]++)\*\*", markdown)
    if len(bold) == 1 and len(re.findall(rf"[|/] ?\**{any_word()}", markdown)) > 1:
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
    if found[0][0] in SUCCESSOR_FIRST:
        subject = re.split(r"(?i)ADR|\d", subject)[0]
    return not re.search(r"[^\W_]", re.sub(_FILLERS, "", re.sub(any_word(), "", subject)))


def current_part(markdown: str) -> str:
    """Remove text that could be misread as the status: struck-out text, a former status, and linked records' titles."""
    unstruck = re.sub(r"~~[^~]*+~~|<(del|s)>[^<]*+</\1>", "", re.sub(LINK, _untitled, markdown))
    return re.split(FORMERLY, unstruck, maxsplit=1)[0]


def _untitled(link: re.Match[str]) -> str:
    kept = re.match(r"(?i)ADR[- ]?\d+" + r"|\w+$" * (link.start() < 4), link[1])
    return f"[{kept[0] if kept else 'ADR'}]({link[2]})"


def is_bare(markdown: str) -> bool:
    """Whether a value contains only a status word."""
    if markdown.lower() in DECISION_STATUSES:
        return True
    return not re.search(r"[^\W_]", re.sub(rf"{any_word()}|已|済み?", "", plain(markdown[:200])))


def _date_of(record: Record, field: Field) -> str | None:
    return read_date(record.lines[field.line] if field.layout == "column" else field.text[:80])


def _opening(text: str) -> re.Match[str] | None:
    return re.match(_LEAD + any_word(), text, re.IGNORECASE)


def _offers_choice(found: re.Match[str]) -> bool:
    rest = found.string[found.end() :]
    if rest.startswith("?"):
        return True
    separator = re.match(r"(?:済み?)?\s?(?:[/|｜／、,]|or\b)", rest)
    other = _opening(rest[separator.end() :]) if separator else None
    if not separator or not other or other.lastgroup == found.lastgroup:
        return False
    return separator[0][-1] not in ",、" or _offers_choice(other) or other.end() == len(other.string)
