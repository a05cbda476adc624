"""The names in a list of attendees."""

import re
from collections.abc import Iterator, Sequence

from forge.formats.minutes.names import NameKind, kind_of, without_aside
from forge.formats.minutes.outline import BULLET, Outline, plain
from forge.text.names import fold

_TITLE = re.compile(
    r"(?:[\w-]{1,12} )?(?:attendees|attendance|attending|participants|present|members|people|guests|roll call"
    r"|参会人员?|参与人员?|与会人员|与会者|出席人?员?) ?(?:[:：]|$)",
    re.IGNORECASE,
)


def read_roster(lines: Sequence[str], outline: Outline) -> tuple[set[str], set[int]]:
    """The folded forms that the attendees may speak under, and the numbers of the lines that list them."""
    entries: dict[int, str] = {}
    is_listing = False
    for number, line in enumerate(lines):
        text = plain(re.sub(rf"^\s*{BULLET}", "", line[:2000]))
        if title := _TITLE.match(text):
            entries[number] = text[title.end() :]
            is_listing = not entries[number]
        elif number in outline.headings or re.search(r":(?!//)|：", text):
            is_listing = False
        elif is_listing and text:
            entries[number] = ",".join(text.strip("|").split("|")[:2])
    return {fold(form) for entry in entries.values() for form in _forms(entry)}, set(entries)


def _forms(entry: str) -> Iterator[str]:
    yield from re.findall(r"\(([A-Z]{2,3})\)", entry)
    yield from re.findall(r"(?<!\w)@([\w-]+)", entry)
    for listed in re.split(r"[,;，、；]| and |(?<=[\u4e00-\u9fff]) ", without_aside(entry)):
        name = re.split(r" [-–@<]", listed)[0].strip()
        if name and kind_of(name) is not NameKind.PHRASE:
            parts = name.split()
            yield from (name, parts[0], parts[-1])
            if len(parts) > 1:
                yield from ("".join(part[0] for part in parts), f"{parts[0]} {parts[-1][0]}")
