"""Change a record's status in its own dialect and language."""

import re

from forge.formats.adr.parts.dates import DATE, read_date, respell
from forge.formats.adr.parts.inline import cells_of
from forge.formats.adr.parts.record import Field, Record
from forge.formats.adr.reading.status import FORMERLY, Stated, is_bare, stated_status, status_in
from forge.formats.adr.reading.supersession import supersession_links
from forge.formats.adr.writing.languages import ENGLISH, Language, language_of
from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import set_field
from forge.model.node import SUPERSEDED_BY
from forge.text.display import one_line
from forge.text.escaping import href, link
from forge.text.file import TextFile
from forge.text.names import split_fragment

_TITLE_LIMIT = 120


def set_status(file: TextFile, status: str, date: str, successor: tuple[str, str] | None = None) -> TextFile:
    """`successor` is a path relative to this file and a title. `date` is written only if statuses are dated."""
    record = Record(Document(file))
    if status != "superseded" and not successor:
        record = Record(Document(_without_successors(record, status)))
    stated = stated_status(record)
    named = [found.target for found in supersession_links(record) if found.relation == SUPERSEDED_BY]
    if stated.status == status and (not successor or successor[0] in named):
        return record.document.file
    field = stated.field
    if field.layout == "frontmatter" if field else record.document.header.end:
        return _in_frontmatter(record, field, status, successor)
    language = _language(record, field)
    if not successor:
        return _with_status(record, stated, language.word(status), date, language)
    sentence = language.superseded_by.format(link(one_line(successor[1], _TITLE_LIMIT), *split_fragment(successor[0])))
    if status == "superseded" and not named and not (field and field.layout == "toml"):
        return _with_status(record, stated, sentence, date, language)
    # The link cannot go in the status, which is not `superseded`, already names a successor, or is in TOML.
    return _below_title(Record(Document(_with_status_if_changed(record, stated, status, date, language))), sentence)


def _with_status_if_changed(record: Record, stated: Stated, status: str, date: str, language: Language) -> TextFile:
    if stated.status == status:
        return record.document.file
    return _with_status(record, stated, language.word(status), date, language)


def _with_status(record: Record, stated: Stated, word: str, date: str, language: Language) -> TextFile:
    field = stated.field
    if not field and (unfilled := record.sections("status")):
        return _paragraph_at(record, unfilled[0].body, word)
    if not field:
        return _below_title(record, f"{language.labels['status']}{language.colon}{word}")
    word = word[0].lower() + word[1:] if re.match(r"[*_`]{0,3}[a-z]", field.text) else word
    if stated.history:
        return _with_entry(record, field, stated.history, word, date, language)
    line = record.document.lines[field.line]
    text = _reworded(field.text, word, date, language)
    if (start := line.find(field.text, field.start)) < 0:  # the value contains a comment
        line, start = record.lines[field.line], field.start
    changed = line[:start] + text + line[start + len(field.text) :]
    return record.document.file.splice(field.line, field.line + 1, [changed])


def _language(record: Record, field: Field | None) -> Language:
    """The language of the status word. It may be English under a Chinese label, or the reverse."""
    labels = " ".join(section.title for role, section in record.parts if role)
    if not field:
        return language_of(labels)
    word = re.sub(r"^[\W\d_]*+", "", field.text)[:8]
    if status_in(field.text) and re.match("[A-Za-z]{4}", word):
        return ENGLISH
    return language_of(f"{field.label} {labels} {word[:4]}")


def _without_successors(record: Record, status: str) -> TextFile:
    """Remove the lines that would still say that the record is superseded. The last status line is kept."""
    stated = stated_status(record)
    lines = {
        field.line
        for field in record.fields("status")
        if field.layout == "section" and status_in(field.text) == "superseded" and field not in stated.history
    }
    if status in ("proposed", "accepted"):
        lines |= {found.line - 1 for found in supersession_links(record) if found.relation == SUPERSEDED_BY}
    lines -= {field.line for field in stated.history}
    others = [field for field in record.fields("status") if status_in(field.text) and field.line not in lines]
    if stated.field and (stated.field.layout != "section" or not others):
        lines.discard(stated.field.line)
    ends = dict(record.document.header.spans.values())
    file = record.document.file
    for line in sorted(lines, reverse=True):
        is_own_paragraph = line > record.start and not "".join(record.lines[line - 1 : line + 2 : 2]).strip()
        file = file.splice(line - is_own_paragraph, ends.get(line, line + 1), [])
    return file


def _in_frontmatter(record: Record, field: Field | None, status: str, successor: tuple[str, str] | None) -> TextFile:
    old = field.text if field else ""
    language = ENGLISH if old.isascii() else _language(record, field)
    word = status if old.isascii() and not old[:1].isupper() else language.word(status)
    file = set_field(record.document.file, field.label if field else "status", word)
    if not successor:
        return file
    known = [found for found in record.fields(SUPERSEDED_BY) if found.layout == "frontmatter"]
    target = "#".join(map(href, filter(None, split_fragment(successor[0]))))
    paths = [*(found.text for found in known if re.search(r"\d|\.md", found.text)), target]
    return set_field(file, known[0].label if known else "superseded-by", paths if paths[1:] else paths[0])


def _below_title(record: Record, line: str) -> TextFile:
    """Add a line of metadata to the list that contains the date, or else as a paragraph below the title."""
    file = record.document.file
    for field in record.fields("date", "deciders"):
        bullet = re.match(r"[-*+] ", record.lines[field.line])
        if bullet and field.layout == "line" and field.line < record.head_end:
            return file.splice(field.line, field.line, [bullet[0] + line])
    titles = [section.body for section in record.document.sections if section.start < record.head_end]
    return _paragraph_at(record, max(titles, default=record.start), line)


def _paragraph_at(record: Record, at: int, line: str) -> TextFile:
    text_follows = any(text.strip() for text in record.document.lines[at : at + 1])
    return record.document.file.splice(at, at, [""] * bool(at) + [line] + [""] * text_follows)


def _with_entry(
    record: Record, field: Field, history: tuple[Field, ...], word: str, date: str, language: Language
) -> TextFile:
    line = record.lines[field.line]
    date = respell(date, line)
    if field.layout == "column":
        cells = [
            word if start == field.start else date if read_date(line[start:end]) else ""
            for start, end in cells_of(line)
        ]
        entry = f"| {' | '.join(cells)} |"
    elif leading := re.match(rf"(\W{{0,3}}){DATE}([*_\])]{{0,3}}\s?[-–—:：]?\s?)", field.text):
        entry = f"{line[: field.start]}{leading[1]}{date}{leading[2] or ' '}{word}"
    else:
        entry = line[: field.start] + language.dated.format(word, date)
    gap = [""] * (not field.start and not record.lines[field.line - 1].strip())
    if len(history) > 1 and field is history[0]:  # newest first
        return record.document.file.splice(field.line, field.line, [entry, *gap])
    return record.document.file.splice(field.line + 1, field.line + 1, [*gap, entry])


def _reworded(old: str, word: str, date: str, language: Language) -> str:
    """The new status value. Dates and remarks from the old status are kept after it."""
    if ticked := re.match(r"\[[xX]\] ", old):
        return ticked[0] + _reworded(old[ticked.end() :], word, date, language)
    if is_bare(old) or not old:
        marks = re.fullmatch(r"([*_`]*)[^*_`]*([*_`]*)", old)
        return f"{marks[1]}{word}{marks[2]}" if marks and not (marks[1] == "`" and "[" in word) else word
    if status_in(old) == "superseded" and (kept := re.search(FORMERLY, old)):
        old = old[kept.end() :].strip()
    elif status_in(old) == "superseded" and not read_date(old) and not re.search(r"(?i)super[sc]edes", old):
        return word
    return language.formerly.format(language.dated.format(word, date) if read_date(old) else word, old)
