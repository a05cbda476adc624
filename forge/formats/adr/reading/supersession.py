"""Find the records that a record supersedes or is superseded by. Amendments and partial supersession do not count."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from forge.formats.adr.parts.dates import DATE
from forge.formats.adr.parts.inline import LINK, plain
from forge.formats.adr.parts.numbering import is_log_name, numbered_name
from forge.formats.adr.parts.record import Field, Record
from forge.formats.adr.reading.status import (
    PARTLY,
    SUCCESSOR_FIRST,
    SUPERSEDED,
    continues_remark,
    current_part,
    is_whole_supersession,
    without_links,
)
from forge.model.node import SUPERSEDED_BY, Link
from forge.text.escaping import unescape
from forge.text.names import fold, is_markdown, split_fragment, stem

SUPERSEDES = "supersedes"
_LINE_LIMIT = 4000
_HINT = (
    r"super[sc]e|replace|obsolete|取代|替代|替[换換]|置き?換"
    r"|ersetzt|abgelöst|remplac|reemplaz|su[bs]+titu|superad|замен|대체"
)
_THIS = r"(?:this (?:adr|decision(?: record)?|record|document|proposal) |(?:本|この)\s?(?:ADR|[决決][策定])\s?)"
_SUPERSEDES = (
    rf"(?i)(?:^(?:[\W_]|\d{{1,2}}[.)] |{DATE}){{0,20}}(?:{_THIS}|this |it )?(?:fully )?"
    rf"(?:super[sc]ee?des|replaces|obsoletes"
    rf"|ersetzt|remplace|reemplaza(?: al?)?|sustituye(?: al?)?|substitui(?: [oa])?|заменяет"
    rf"|取代了?|替代了?|置換対象))[*_:： ]{{0,6}}"
)
# In `Builds on ADR-2 (supersedes ADR-1)`, the brackets describe ADR-2.
_IN_STATUS = (
    r"(?i)(?:(?<![\d)\]] )(?<![\d)\]])[(（]|[,，;；.。—–-]|and|\bwas|原[为為]) ?(?:super[sc]ee?des|replaces|取代了?)"
    r"[*_:： ]{0,6}"
)
# `Superseded (see ADR-7)`, `已取代 → ADR-7`. With only a space between, the named record is the older one.
_POINTER = (
    r"(?i)\W{0,6}(?:\w+ ?(?:→|->) ?)?(?:super[sc]ee?ded|已取代|置換済み?|대체됨)(?![*_ ]{1,3}[\[\w])[\W_]{1,6}?"
    r"(?:see |[见見] ?)?(?=[\[\w])"
)
_NO_NAME = r"(?i)\W*+(?:$|(?:none|null|nil|n/?a|not?|nothing|tb[acd]|to-?do|false|x+)\b|无|無|なし)"
_TARGET = (
    rf"{LINK}|\[\[(?P<wiki>[^\[\]|#]{{1,200}})[^\[\]]{{0,200}}\]\]"
    r"|`?(?P<file>[^\s`\[\]()（）,，、]{1,250}\.md)\b`?"
    r"|\[?`?(?:(?i:adr|decision|record|rfc|kep)[-_ #]{0,2}|(?:DEC|DR|AD|D)-?|#(?=0))?(?P<number>\d{1,6})(?![\d/]"
    r"|[-.]\d)`?(?:\](?:\[\w{0,40}\])?)?"
)
_BETWEEN = r"(?:[\s*_,，、&/+:：]|and\b|the\b|[和与與及と]){0,12}"
_QUALIFIED = (
    r"(?i)['’]s\b|\s?(?:的|の|中|第|§)|,? (?:in part|partially|partly|only|for the|(?-i:[A-Z]\d)"
    r"|section|phase|part|item|point|step|rule|clause|decision \d)s?\b"
)
_AFTER_NUMBER = r"\s?(?:$|[,.，。;；:：(（)）、*|]|and\b|取代|替代|[にでを에으로])"


def supersession_links(record: Record) -> list[Link]:
    links = [link for field in record.fields(SUPERSEDES, SUPERSEDED_BY) for link in _in_field(field)]
    statuses = {field.line: field.text for field in record.fields("status")}
    about_record = set(range(record.head_end)).union(
        *(range(section.start, section.end) for section in record.sections("more", "metadata"))
    )
    for index, line in enumerate(record.lines):
        text = statuses.get(index, line)[:_LINE_LIMIT]
        if not re.search(_HINT, text.lower()) or continues_remark(record, index):
            continue
        # In other sections, a sentence may be about only part of the decision, so it must refer to the whole record.
        if index in statuses or index in about_record or re.match(rf"(?i)\W{{0,8}}(?:{_THIS}|supersedes)", text):
            if re.search(r"(?i)(?:by|des|and|,)[*:]{0,3}\s?$", text[-12:]):  # wrapped before the target
                text = " ".join([text, *record.lines[index + 1 : index + 2]])[:_LINE_LIMIT]
            links += _in_sentence(text, index, index in statuses)
    first_links: dict[tuple[str, str], Link] = {}
    for link in links:
        first_links.setdefault((link.relation, link.target), link)
    return list(first_links.values())


def _in_field(field: Field) -> list[Link]:
    in_frontmatter = field.layout == "frontmatter"
    # Frontmatter `supersedes` is a relation that every node may have, and is read with the others.
    if (in_frontmatter and field.label == SUPERSEDES) or re.search(PARTLY, field.label):
        return []
    name = plain(field.text[:250]).strip("`\"'")
    if re.match(_NO_NAME, name):
        return []
    is_stem = re.fullmatch(r"(?![A-Za-z]{1,3}-\d+$)(?=.*-)[\w/-]*[^\W\d][\w/-]*+(?<=\w)", name)
    if is_stem and "[" not in field.text and (field.layout != "section" or name[0].isdigit()):
        return [Link(field.role, name, field.line + 1)]
    links = list(_targets(field.text[:_LINE_LIMIT], field.role, field.line))
    is_key = field.label == SUPERSEDED_BY and not re.search(rf"{PARTLY}|[\[{{<]|\d", name)
    return links or [Link(field.role, name, field.line + 1)] * is_key


def _in_sentence(text: str, line: int, in_status: bool) -> Iterator[Link]:
    whole, text = text, current_part(text)
    found = re.search(_SUPERSEDES, text) or (re.search(_IN_STATUS, whole) if in_status else None)
    if found:
        yield from _targets(found.string[found.end() :], SUPERSEDES, line)
    elif re.search(r"\A(?:[^をはが]|本\s?ADR\s?は){1,600}を\s?置き?換", text):
        yield from _targets(re.sub(r"^[\s*>-]*+(?:本\s?ADR\s?は)?", "", text), SUPERSEDES, line)
    found = re.search(SUPERSEDED, text)
    if not found:
        if in_status and (found := re.match(_POINTER, text)) and not re.search(PARTLY, text):
            yield from _targets(text[found.end() :], SUPERSEDED_BY, line)
        return
    clause = max(text.rfind(mark, 0, found.start()) for mark in ";；。") + 1 if in_status else 0
    if not is_whole_supersession(without_links(text[clause:])):
        return
    if found[0][0] in SUCCESSOR_FIRST:
        first = re.search(r"(?i)\[|ADR[- ]?\d", text[clause:])
        start = clause + first.start() if first else len(text)
    elif found[0][0] not in "已被由":
        start = found.end()
    else:
        start = found.start() + 1 + found[0].startswith("已") + found[0].startswith("已被取代") * 2
    yield from _targets(text[start:], SUPERSEDED_BY, line)


def _targets(text: str, relation: str, line: int) -> Iterator[Link]:
    """The records named at the start of `text`, up to the first words that do not name a record."""
    while found := re.match(rf"{_BETWEEN}(?:{_TARGET})", text):
        text = text[found.end() :]
        aside = re.match(r"\s?[(（][^()（）\[]{0,200}[)）]", text)
        if re.match(_QUALIFIED, text) or (aside and re.search(PARTLY, aside[0])):
            return
        if found["wiki"]:
            yield Link(relation, found["wiki"].strip(), line + 1)
        elif found["number"]:
            if re.search(r"(?i)adr|decision|record|rfc|kep|d[ecr]*-|\b0", found[0]) or re.match(_AFTER_NUMBER, text):
                yield Link(relation, f"ADR-{int(found['number'])}", line + 1)
        elif link := _linked(found["file"] or found[2], found[1] or "", relation, line):
            yield link
        text = text[aside.end() :] if aside else text


def _linked(destination: str, label: str, relation: str, line: int) -> Link | None:
    written = unquote(unescape(destination.strip("<>")))
    path, slug = split_fragment(written)
    if not slug:
        path = unquote(unescape(re.split("[#?]", destination.strip("<>"))[0]))
    is_local = is_markdown(path) and "://" not in path
    is_entry = slug and (is_log_name(path) or fold(stem(path)) in ("research", "design") or re.match(r"adr-?\d", slug))
    if is_local and not (is_entry and not numbered_name(path)):
        return Link(relation, path, line + 1, href=True)
    # A published page, or an entry of a log whose heading may have been reworded: the number is the safer name.
    name = path.rstrip("/").rpartition("/")[2]
    number = re.match(r"(?i)adr[- ]?(\d{1,6})\b", label)
    if not number and (is_local or written.startswith("#")):
        return Link(relation, written, line + 1, href=True)
    number = number or re.match(r"(?i)(?:adr-?)?(\d{1,5})-[^\d]", name)
    return Link(relation, f"ADR-{int(number[1])}", line + 1) if number else None
