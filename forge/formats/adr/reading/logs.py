"""Split a file that holds several decisions into one part for each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from forge.formats.adr.parts.dates import DATE
from forge.formats.adr.parts.inline import plain
from forge.formats.adr.parts.labels import role_of
from forge.formats.adr.parts.numbering import is_log_name, numbered_name
from forge.formats.adr.parts.record import LABELLED, Record
from forge.formats.adr.reading.spec_folders import is_working_paper, supporting_kind
from forge.formats.adr.reading.titles import is_placeholder
from forge.formats.markdown.document import Document, Section
from forge.text.names import fold, heading_slug, is_markdown, stem, unique_slugs

_ID = r"(?i)\W{0,3}(?:[A-Z]{1,8}-)?(?:m?adr|decision|dec|dr|ad|d|[决決][策定])[-‑ #]{0,2}\d{1,6}(?!\d)"
_RECORD_LINK = r"(?i)\]\((?:[^()\s]{{0,200}}/)?(?:adr-?)?0*{}[-_.][^()\s]{{0,200}}md\)"
_TEMPLATE = r"(?i)(?:\w+ ){0,2}(?:template|format|example)(?: for .*)?|how to .*|模[板版]|テンプレート"
# Entries under such a heading lose their status when they are read alone, so they must state it themselves.
_NOT_IN_FORCE = (
    r"(?i)\W*(?:super[sc]eded|deprecated|rejected|retired|obsolete|withdrawn|reversed|archived?|proposed|pending"
    r"|deferred|open|unresolved)(?: (?:decision|question|adr|item|issue|entrie|record)s?)?\W*"
    r"|已?(?:[废廢][弃棄]|否[决決]|待定|取代).{0,4}"
)


class LogEntry(NamedTuple):
    """One decision in a file. Lines count from 0, and `end` is exclusive."""

    slug: str
    start: int
    end: int


@dataclass(slots=True)
class _Heading:
    section: Section
    role: str | None
    labels: set[str | None] = field(default_factory=set)  # the roles of the labels in its own text
    has_text: bool = False
    children: list["_Heading"] = field(default_factory=list)

    @property
    def roles(self) -> set[str | None]:
        return self.labels | {child.role for child in self.children}


def records_in(path: str, document: Document) -> list[LogEntry]:
    """The decisions in a log, a spec-kit `research.md` or an OpenSpec `design.md`. Empty for a single record."""
    is_log = is_log_name(path)
    if not is_markdown(path) or (numbered_name(path) and not is_log) or document.header.text("forge_copy_of"):
        return []
    if supporting_kind(path, document) or "template" in fold(stem(path)):
        return []
    if not is_log and not is_working_paper(path, document) and document.header.text("status"):
        return []
    top = _outline(document)
    root = top.children[0] if len(top.children) == 1 else top
    if is_working_paper(path, document):
        entries = list(_entries(top, document, loosely=False, in_paper=True))
    elif _is_one_record(root, document, is_log):
        return []
    else:
        entries = list(_entries(root, document, loosely=False, in_paper=False))
        if is_log and not entries:
            entries = list(_entries(root, document, loosely=True, in_paper=False))
        if not is_log and sum("decision" in entry.roles for entry in entries) < 2:
            return []
    slugs = dict(_slugs(document.sections)) if entries else {}
    return [LogEntry(slugs[entry.section.start], entry.section.start, entry.section.end) for entry in entries]


def _outline(document: Document) -> _Heading:
    lines, sections = document.prose, document.sections
    stack = [_Heading(Section(0, "", 0, 0, len(lines)), None)]
    for section, end in zip(sections, [*(found.start for found in sections[1:]), len(lines)], strict=False):
        text = [line for line in lines[section.body : end] if line.strip(" -*_")]
        labels = filter(None, (re.match(LABELLED, line) for line in text))
        roles = {role_of(re.split("[:：]", found["label"] or found["bold"])[0]) for found in labels}
        heading = _Heading(section, role_of(section.title), roles, bool(text))
        while stack[-1].section.level >= section.level:
            stack.pop()
        stack[-1].children.append(heading)
        stack.append(heading)
    return stack[0]


def _is_one_record(root: _Heading, document: Document, is_log: bool) -> bool:
    if re.match(_ID, root.section.title):
        return True
    if sum(bool(re.match(_ID, child.section.title)) and "status" in child.roles for child in root.children) > 1:
        return False
    decisions = [child for child in root.children if child.role == "decision" and not _names_choice(child)]
    if is_log:
        return "decision" in root.labels or any(not child.children and "context" in root.roles for child in decisions)
    record = Record(document)
    is_stated = any(found.line < record.head_end for found in record.fields("status"))
    return bool(is_stated or root.roles & {"status", "context"} or "decision" in root.labels)


def _entries(parent: _Heading, document: Document, loosely: bool, in_paper: bool) -> Iterator[_Heading]:
    """With `loosely`, any heading with text under it is an entry if the heading has a date or the text a reason."""
    for heading in parent.children:
        title = plain(heading.section.title[:300])
        if re.fullmatch(_TEMPLATE, title) and "decision" not in heading.roles and not in_paper:
            continue
        if is_placeholder(title) or re.match(r"(?i)(?:\w+ )?template\b", title) or _is_pointer(heading, document):
            continue
        if re.match(_ID, title) and (heading.has_text or heading.children):
            yield heading
            continue
        if heading.role not in (None, "decision", "title", "summary", "proposal", "changelog", "date"):
            continue
        inner = list(_entries(heading, document, loosely, in_paper))
        if re.fullmatch(_NOT_IN_FORCE, title):
            yield from (entry for entry in inner if "status" in entry.roles)
        elif heading.role and not _names_choice(heading):
            yield from inner
        elif _is_entry(heading, inner, parent, in_paper) or (loosely and not inner and _argues(heading, document)):
            yield heading
        else:
            yield from inner


def _is_entry(heading: _Heading, inner: list[_Heading], parent: _Heading, in_paper: bool) -> bool:
    if inner:  # a topic whose only entry is its `Decision: X` sub-heading
        is_topic = heading.section.level > 1 or "reason" in heading.roles
        return is_topic and len(inner) == 1 and _names_choice(inner[0]) and inner[0] in heading.children
    if heading.roles & {"decision", "reason"} or (not in_paper and "status" in heading.roles):
        return True
    is_listed = in_paper and parent.role == "decision" and not _names_choice(parent)
    is_listed = is_listed and bool(re.search(r"(?i)decisions|[决決]", parent.section.title))
    return heading.has_text and (is_listed or _names_choice(heading))


def _names_choice(heading: _Heading) -> bool:
    return heading.role in ("decision", "title") and bool(re.search("[:：].", heading.section.title))


def _argues(heading: _Heading, document: Document) -> bool:
    section = heading.section
    text = " ".join(document.prose[section.body : section.end])
    marks = r"(?i)\b(?:because|we (?:chose|decided|will|use)|instead of|rather than)\b|因[为為]|[决決]定|[采採]用"
    return heading.has_text and bool(re.search(rf"{DATE}|^\d{{1,4}}[.):] ", section.title) or re.search(marks, text))


def _is_pointer(heading: _Heading, document: Document) -> bool:
    """Whether the heading opens an index's summary of a record that has its own file."""
    section = heading.section
    if re.search(r"\.md\)", section.title):
        return True
    named = re.match(_ID, section.title)
    number = re.search(r"\d+$", named[0]) if named else None
    text = "\n".join(document.prose[section.body : section.end]) if number else ""
    return bool(number and ".md)" in text and re.search(_RECORD_LINK.format(int(number[0])), text))


def _slugs(sections: list[Section]) -> Iterator[tuple[int, str]]:
    """Each heading's line, and the anchor that GitHub gives it."""
    slugs = unique_slugs(heading_slug(plain(section.title[:300])) or "decision" for section in sections)
    return zip((section.start for section in sections), slugs, strict=True)
