"""Read a record of any dialect as a Decision."""

import posixpath
import re

from forge.formats.adr.parts.dates import DATE, dates_in, read_date
from forge.formats.adr.parts.inline import LINK, plain
from forge.formats.adr.parts.numbering import is_unnumbered, name_date, number_of
from forge.formats.adr.parts.record import Record
from forge.formats.adr.reading.choice import choice_of
from forge.formats.adr.reading.rejections import resolve_options
from forge.formats.adr.reading.spec_folders import change_of, is_working_paper
from forge.formats.adr.reading.status import FORMERLY, stated_status, status_in, unknown_status
from forge.formats.adr.reading.supersession import supersession_links
from forge.formats.adr.reading.titles import title_of, written_heading
from forge.formats.markdown.document import Document
from forge.model.node import DECISION_STATUSES, SUPERSEDED_BY, UNKNOWN_STATUS, Link, Node, Problem
from forge.text.display import one_line
from forge.text.names import split_fragment


def read_decision(node: Node, document: Document) -> Node:
    """`node` with the fields read from the record. Fields that the record does not state are None."""
    record = Record(document)
    title, number = title_of(record, node.path)
    if (named := number_of(node.path)) is not None or is_unnumbered(node.path):
        number = named
    status, links = status_and_links(record)
    choice, over = resolve_options(record, choice_of(record), title)
    date = _date_of(record)
    file, slug = split_fragment(node.path)
    in_paper = is_working_paper(node.path, document)
    if slug:
        date = date or read_date(written_heading(record)[:300])
    if change := change_of(node.path, document):
        title = f"{change[0]}: {title if slug else 'design'}" if in_paper else change[0]
        date = date or change[1]
    # An anchor alone names another entry of the same log.
    links = [
        link._replace(target=posixpath.basename(file) + link.target) if link.target[0] == "#" else link
        for link in links
        if slug or link.target[0] != "#"
    ]
    return node._replace(
        title=title,
        status=status,
        date=date or name_date(node.path),
        number=None if in_paper else number,
        chose=choice.chose,
        because=choice.because,
        over=over,
        links=(*node.links, *links),
        problems=node.problems if status else (*node.problems, *_status_problems(record, node.path)),
    )


def _status_problems(record: Record, path: str) -> list[Problem]:
    if not (field := unknown_status(record)):
        return []
    message = (
        f"The status “{one_line(field.text, 40)}” is not understood, so the decision is not taken as in force. "
        f"Start it with one of {', '.join(DECISION_STATUSES)}."
    )
    return [Problem(UNKNOWN_STATUS, "warning", path, field.line + 1, message)]


def status_and_links(record: Record) -> tuple[str | None, list[Link]]:
    """The status and the supersession links. A named successor overrides an outdated `Accepted`."""
    links = supersession_links(record)
    stated = stated_status(record)
    if stated.history and stated.status in ("proposed", "accepted"):  # the record was reinstated later
        return stated.status, [link for link in links if link.relation != SUPERSEDED_BY]
    own_line = stated.field.line + 1 if stated.field else None
    replaced = any(link.relation == SUPERSEDED_BY and link.line != own_line for link in links)
    return "superseded" if replaced and stated.status in (None, "accepted") else stated.status, links


def _date_of(record: Record) -> str | None:
    """The first available of: the date field, the status's date, the changelog's only date, the last update."""
    for field in record.fields("date") + record.fields("created"):
        if date := read_date(plain(field.text)):
            return date
    statuses = record.fields("status")[:50]
    said = [field.text for field in statuses if field is statuses[0] or status_in(field.text)]
    # A link's label may contain another record's date. A former status has the earlier date.
    parts = [re.split(FORMERLY, re.sub(LINK, "", text[:4000]))[::-1] for text in said]
    if dates := [date for part in parts if (date := read_date(" ".join(part)))]:
        return min(dates)
    for line in record.lines[record.start : min(record.head_end, record.start + 8)]:
        if re.fullmatch(rf"[\s*_>]{{0,4}}(?:(?i:date)d? )?{DATE}[\s*_.]{{0,4}}", line):
            return read_date(line)
    for section in record.sections("changelog")[:1]:
        if len(logged := set(dates_in("\n".join(record.lines[section.body : section.end])))) == 1:
            return logged.pop()
    return next((date for field in record.fields("updated") if (date := read_date(field.text))), None)
