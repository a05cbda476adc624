"""A team's conventions for naming and laying out records, inferred from its newest records."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from forge.formats.adr.parts.dates import DATE, read_date
from forge.formats.adr.parts.inline import is_table_rule, plain
from forge.formats.adr.parts.labels import role_of
from forge.formats.adr.parts.numbering import name_date, next_number, number_of, numbered_name, record_name
from forge.formats.adr.parts.record import Field, Record
from forge.formats.adr.reading.status import is_bare, stated_status
from forge.formats.adr.reading.titles import split_prefix, written_heading
from forge.formats.adr.writing.languages import ENGLISH, Language, language_of
from forge.formats.markdown.document import Document
from forge.text.names import fold, slug

_SAMPLE_SIZE = 20


@dataclass(frozen=True, slots=True)
class Slot:
    """The text around a value in the team's metadata. `model` is that value in the record used as the example."""

    role: str
    before: str
    after: str
    model: str
    layout: str


@dataclass(frozen=True, slots=True)
class HouseStyle:
    """The default is MADR 4: no `slots`, so the metadata goes in frontmatter."""

    language: Language = ENGLISH
    title_prefix: str = ""
    slots: tuple[Slot, ...] = ()
    table_head: tuple[str, ...] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    status_words: Mapping[str, str] = field(default_factory=dict)
    compares_options: bool = True
    deciders_key: str = "decision-makers"


def next_path(folder: str, existing: Mapping[str, Document], title: str, date: str) -> str:
    names = [found for path in _newest_first(existing) if (found := numbered_name(path))]
    dated = sorted(record_name(path) for path in existing if name_date(path))
    if len(dated) > len(names):
        name = f"{date if dated[-1][4] == '-' else date.replace('-', '')}-{slug(title)}"
    elif existing and not names:
        name = slug(title)
    else:
        prefix, digits, gap = names[0].groups() if names else ("", "0001", "-")
        width = max((len(found[2]) for found in names if found[2][0] == "0"), default=1 if names else len(digits))
        name = f"{prefix}{next_number(existing):0{width}}"
        if any(found.string[found.end() :] for found in names[:3]) or not names:
            name += (gap or "-") + slug(title).replace("-", "_" if gap == "_" else "-")
    taken = {fold(path) for path in existing}
    paths = (posixpath.join(folder, f"{name}{f'-{n}' if n > 1 else ''}.md") for n in range(1, len(taken) + 2))
    return next(path for path in paths if fold(path) not in taken)


def style_of(existing: Mapping[str, Document], path: str) -> HouseStyle:
    """The style for a new record at `path`: the most common style among the newest records."""
    records = {known: Record(existing[known]) for known in _newest_first(existing)[:_SAMPLE_SIZE]}
    if not records:
        return HouseStyle()
    kinds = {known: (_layout(record), _labels_language(record).labels["status"]) for known, record in records.items()}
    usual = Counter(kinds.values()).most_common(1)[0][0]
    alike = [record for known, record in records.items() if kinds[known] == usual]
    model_path = next(known for known in records if kinds[known] == usual)
    model = alike[0]
    slots = _slots(model)
    headings = {
        role: _reusable(section.title)
        for record in reversed(alike)
        for role, section in record.parts
        if role and section.level == 2
    }
    words = {
        stated.status: word
        for record in reversed(alike)
        if (stated := stated_status(record)).status and stated.field
        if is_bare(word := re.sub(rf"{DATE}|[(（].*|[^\w ]", "", plain(stated.field.text[:200])).strip())
        if word and not re.search("(?i)impl|done|complete|完|落地|[实實実]", word)  # says more than "accepted"
    }
    compares = "comparison" in headings or fold(headings.get("decision", "")) == "decision outcome" or not headings
    prefix = _title_prefix(model, model_path, number_of(path))
    language = _labels_language(model)
    if language is ENGLISH and not compares:
        headings = {"context": "Context", "decision": "Decision", **headings}
    key = "deciders" if "deciders" in model.document.header.spans else "decision-makers"
    return HouseStyle(language, prefix, slots, _table_head(model), headings, words, compares, key)


def _reusable(heading: str) -> str:
    """A heading without the parts specific to one record: `3. Decision: use NATS` becomes `Decision`."""
    bare = re.sub(r"^[\d.]+ |\s?[(（:：—].*", "", heading)
    return bare if role_of(bare) == role_of(heading) else heading


def _labels_language(record: Record) -> Language:
    labels = [found.label for found in record.fields("status", "date")]
    return language_of(" ".join(labels + [section.title for role, section in record.parts if role]))


def _newest_first(existing: Mapping[str, Document]) -> list[str]:
    # Of translations that share a number, the one with no language in its name is the original.
    originals = [path for path in existing if not re.search(r"\.[a-z]{2}(?:[-_]\w{2,4})?\.md$", path)]
    return sorted(originals or existing, key=lambda path: (number_of(path) or 0, path), reverse=True)


def _layout(record: Record) -> str | None:
    return next((found.layout for found in record.fields("status")), None)


def _title_prefix(model: Record, model_path: str, number: int | None) -> str:
    prefix, old = split_prefix(written_heading(model), number_of(model_path))
    if prefix[-1:].isalnum():  # the heading contained only the prefix
        prefix += ": "
    if old is None or number is None:
        return "" if re.search(r"\d", prefix) else prefix
    return re.sub(r"\d+", lambda found: f"{number:0{len(found[0]) if found[0][0] == '0' else 1}}", prefix, count=1)


def _slots(model: Record) -> tuple[Slot, ...]:
    status = stated_status(model).field
    if not status or status.layout in ("frontmatter", "toml"):
        return ()
    others = [found for role in ("date", "deciders") for found in model.fields(role)[:1]]
    fields = [status, *(found for found in others if found.layout not in ("frontmatter", "toml", "column"))]
    fields.sort(key=lambda found: (found.line, found.start))
    return tuple(_slot(model, found, sum(other.line == found.line for other in fields) > 1) for found in fields)


def _slot(model: Record, found: Field, shares_line: bool) -> Slot:
    line = model.lines[found.line]
    before, after = line[: found.start], line[found.end :]
    if found.layout == "section":
        before = "" if "#" in before else before
        return Slot(found.role, f"## {found.label.strip(':： ')}\n\n{before}", "", found.text, "section")
    if found.layout == "row":
        return Slot(found.role, before, " |" if after.strip() else "", found.text, "row")
    if (
        shares_line
        or found.layout == "column"
        or before.count("**") % 2
        or "#" in before
        or "<" in before
        or read_date(before)
    ):
        before = f"- {plain(found.label).strip(':：')}{language_of(found.label).colon}"
    return Slot(found.role, before, "", found.text, "line")


def _table_head(model: Record) -> tuple[str, ...]:
    row = next((found.line for found in model.fields("status", "date", "deciders") if found.layout == "row"), 0)
    rule = next((index for index in range(row, 0, -1) if is_table_rule(model.lines[index])), None)
    return tuple(model.lines[rule - 1 : rule + 1]) if rule else ("| | |", "|---|---|")
