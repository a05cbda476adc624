"""A record's labelled parts: its metadata in any layout, and its sections by role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from forge.formats.adr.parts.inline import cells_of, is_table_rule, trimmed, words_of
from forge.formats.adr.parts.labels import role_of
from forge.formats.markdown.document import Document, Section

_METADATA = ("status", "date", "created", "updated", "deciders", "title", "supersedes", "superseded_by")
_PARTS = ("status", "date", "metadata", "summary", "context", "decision")
_DECORATION = r"[\s>#]{0,12}(?:[-*+]\s{1,8})?"
_LABEL = r"[*_]{0,3}(?P<label>[^\s:：*_|·`](?:[^:：*_|·]|_(?=by)){0,40}?)(?:[*_]{0,3} ?[:：](?:[*_]{1,3}(?=\s|$))?)"
_BOLD_LABEL = r"(?:\*\*|__)(?P<bold>(?:[^*_]|_(?=by)){1,40})(?:\*\*|__)(?: ?[:：]| [-–—](?= ))?"
LABELLED = rf"{_DECORATION}(?:[^\w\s*\\&`]{{1,2}} )?(?:{_BOLD_LABEL}|{_LABEL})"
_COLONLESS = (
    rf"{_DECORATION}(?P<label>(?i:status|date)(?= [-–—] )|(?:状态|狀態|日期|日付"
    rf"|ステータス)(?=\s\w))(?: [-–—])?"
)
# Another field on the same line.
_NEXT_LABEL = (
    r"(?:[|｜·•;；,，。\u3000]|\.\s|\s[/／—–-]\s|\s\s|(?<=\d)\s|<br ?/?>|\s(?=\*\*|[^\x00-\x7f]))\s{0,3}"
    r"(?:\*\*)?(?P<label>[^\W\d_](?:[^\W\d]|(?<=[a-z])[ -]){0,20}+)(?:\*\*)?[:：](?:\*\*)?"
)


@dataclass(frozen=True, slots=True)
class Field:
    """A value and its position. In frontmatter, `label` is the key, and `start` and `end` are unused."""

    role: str
    label: str
    text: str
    line: int
    start: int
    end: int
    layout: Literal["frontmatter", "toml", "line", "row", "column", "section"]


class Record:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.lines = document.prose

    @cached_property
    def title_section(self) -> Section | None:
        """The first H1, or a lower heading that opens the record, unless it names a part such as Status."""
        sections = self.document.sections
        found = next((section for section in sections if section.level == 1), None)
        if not found and sections and not self.document.header.text("title"):
            role = role_of(sections[0].title)
            is_title = not role or (role in ("title", "decision") and re.search("[:：].", sections[0].title))
            return sections[0] if is_title else None
        if not found or words_of(found.title) in ("title", "标题", "標題", "タイトル"):
            return None
        names_part = role_of(found.title) in _PARTS and not re.search(r"[:：\d]", found.title)
        return None if names_part and found.end < len(self.lines) else found

    @cached_property
    def start(self) -> int:
        """The first line below YAML or TOML frontmatter."""
        if self.lines[:1] == ["+++"] and "+++" in self.lines[1:]:
            return self.lines.index("+++", 1) + 1
        return self.document.header.end

    @cached_property
    def parts(self) -> list[tuple[str | None, Section]]:
        title = self.title_section
        parts = [(role_of(found.title), found) for found in self.document.sections if found is not title]
        # `Data` is Portuguese for a date, but as a heading it is nearly always English.
        return [(None if found.title == "Data" else role, found) for role, found in parts]

    def sections(self, *roles: str) -> list[Section]:
        return [section for role, section in self.parts if role in roles]

    @cached_property
    def _own_ends(self) -> dict[int, int]:
        """Where each section's own text ends and the next heading starts."""
        starts = [section.start for section in self.document.sections]
        return dict(pairwise([*starts, len(self.lines)]))

    @cached_property
    def head_end(self) -> int:
        """The end of the head, which is everything above the first section. A subtitle does not end the head."""
        title = self.title_section
        later = [(role, found) for role, found in self.parts if not title or found.start > title.start]
        if title and later and not later[0][0] and not "".join(self.lines[title.body : later[0][1].start]).strip():
            later = later[1:]
        return later[0][1].start if later else len(self.lines)

    def fields(self, *roles: str) -> list[Field]:
        """The fields with these roles: from the frontmatter first, then the head, then the sections."""
        return [field for field in self._fields if field.role in roles]

    @cached_property
    def _fields(self) -> list[Field]:
        fields = [*self._frontmatter(), *self._toml(), *self._labelled(self.start, self.head_end)]
        for role, section in self.parts:
            end = self._own_ends[section.start]
            inside = list(self._labelled(section.body, end)) if role in ("metadata", "status", "date") else []
            if role and role in _METADATA:
                relabelled = {field.line for field in inside if field.role == role}
                under = self._under(role, section.title, section.body, end)
                inside += (field for field in under if field.line not in relabelled)
                inside += self._labelled(section.start, section.start + 1)
            fields += sorted(inside, key=lambda field: field.line)
        stated = {field.role for field in fields}
        spans = [(found.body, self._own_ends[found.start]) for found in self.sections("summary", "decision")]
        for start, end in [*spans, (self._footer_start(), len(self.lines))]:
            stray = (field for field in self._labelled(start, end) if field.layout in ("line", "row"))
            fields += (field for field in stray if field.role in {"status", "date"} - stated)
        for index in range(self.head_end, len(self.lines)):  # a frontmatter key, written anywhere in the body
            if self.lines[index].startswith("superseded_by:"):
                fields += self._inline(index, index + 1)
        return fields

    def _frontmatter(self) -> Iterator[Field]:
        header = self.document.header
        for key, (line, _) in header.spans.items():
            if (role := role_of(key)) and role in _METADATA:
                texts = header.texts(key)
                if not isinstance(header.fields.get(key), str | list):  # such as `status: {accepted}`
                    texts = [self.document.lines[line].partition(":")[2].strip()]
                yield from (Field(role, key, text, line, 0, 0, "frontmatter") for text in texts if text)

    def _toml(self) -> Iterator[Field]:
        for index in range(self.document.header.end, self.start):
            found = re.match(r"""([\w-]{1,40}) ?= ?["']?([^"']++)""", self.lines[index])
            if found and (role := role_of(found[1])) and role in _METADATA:
                yield Field(role, found[1], found[2], index, *found.span(2), "toml")

    def _footer_start(self) -> int:
        last = self.parts[-1][1].body if self.parts else len(self.lines)
        rules = (index for index in range(last, len(self.lines)) if self.lines[index].strip() == "---")
        return next(rules, len(self.lines))

    def _labelled(self, start: int, end: int) -> Iterator[Field]:
        in_columns, title = start, self.title_section
        for index in range(start, end):
            line = self.lines[index]
            if index < in_columns or not line.strip() or (title and title.start <= index < title.body):
                continue
            if index + 1 < end and is_table_rule(self.lines[index + 1]) and self._is_column_header(line):
                in_columns = next((row for row in range(index, end) if "|" not in self.lines[row]), end)
                yield from self._columns(index, in_columns)
            elif row := self._row(index):
                yield row
            else:
                yield from self._inline(index, end)

    @staticmethod
    def _is_column_header(line: str) -> bool:
        roles = [role_of(line[start:end]) for start, end in cells_of(line)[:12]]
        return any(role in _METADATA for role in roles[1:])

    def _columns(self, head: int, end: int) -> Iterator[Field]:
        labels = [self.lines[head][left:right] for left, right in cells_of(self.lines[head])[:12]]
        roles = [role_of(label) for label in labels]
        if "status" not in roles and end - head > 3:
            return  # a list of revisions
        for index in range(head + 2, end):
            line = self.lines[index]
            for role, label, (left, right) in zip(roles, labels, cells_of(line), strict=False):
                if role and role in _METADATA:
                    yield Field(role, label, line[left:right], index, left, right, "column")

    def _row(self, index: int) -> Field | None:
        line = self.lines[index]
        cells = cells_of(line)
        label = line[slice(*cells[0])] if len(cells) > 1 else ""
        role = role_of(label)
        if not role or role not in _METADATA or re.search(r"[:：][\s*]*+[^\s*]", label):
            return None
        return Field(role, label, line[slice(*cells[1])], index, *cells[1], "row")

    def _inline(self, index: int, end: int) -> Iterator[Field]:
        line = self.lines[index]
        if not (first := re.match(_COLONLESS, line) or re.match(LABELLED, line)):
            return
        bold = first.groupdict().get("bold") or ""
        label, start = bold or first["label"], first.end()
        if inside := re.search(r"[:：] ?(?=\S)", bold):  # **Status: Accepted**
            label, start = label[: inside.start()], first.start("bold") + inside.end()
        further = [found for found in re.finditer(_NEXT_LABEL, line[:2000]) if found.start() >= start]
        further = [found for found in further if role_of(found["label"]) in _METADATA]
        labels = [(label, start), *((found["label"], found.end()) for found in further)]
        for (label, start), stop in zip(labels, [*(found.start() for found in further), len(line)], strict=True):
            role = role_of(label)
            if not role or role not in _METADATA:
                continue
            left, right = trimmed(line, start, stop, " \t\u3000\\")
            if left < right or further:
                yield Field(role, label, line[left:right], index, left, right, "line")
            else:
                yield from self._under(role, label, index + 1, self._block_end(index + 1, end))

    def _block_end(self, start: int, end: int) -> int:
        """The end of a value that is written on the lines below its label."""
        seen = False
        for index in range(start, end):
            line = self.lines[index]
            label = re.match(LABELLED, line)
            another = label and (role_of(label["label"] or label["bold"]) or (label["label"] and not seen))
            if another or line.startswith("#") or (seen and not line.strip()):
                return index
            seen = seen or bool(line.strip())
        return end

    def _under(self, role: str, label: str, start: int, end: int) -> Iterator[Field]:
        for index in range(start, end):
            line = self.lines[index]
            lead = re.match(_DECORATION, line)
            left, right = trimmed(line, lead.end() if lead else 0, len(line))
            if left < right and not line.lstrip().startswith("|"):
                yield Field(role, label, line[left:right], index, left, right, "section")
