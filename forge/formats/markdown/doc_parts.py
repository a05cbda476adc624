"""Split a doc into parts that are small enough to be about one thing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from forge.formats.markdown.frontmatter import read_header
from forge.text.display import one_line

_PART_LENGTH = 1500
_GENERATED = r"(?i)<!--[^>]{0,200}(?:do not (?:edit|modify)|auto-?generated|@generated)"
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*?)(?:\s+#+)?\s*")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_ITEM = re.compile(r"[-*+|] |\d+[.)] ")


class DocPart(NamedTuple):
    line: int  # from 1
    title: str  # the doc's title and the nearest heading
    text: str


def doc_parts(lines: list[str], name: str) -> Iterator[DocPart]:
    """Split at headings, and between the paragraphs of a long section. A generated file has no parts.

    This scans lines itself because docs are many and only their headings matter; a full parse is 20 times slower.
    """
    header = read_header(lines)
    start = header.end
    top = next((line for line in lines[start:] if line.strip()), "")
    if header.text("forge_copy_of") or (re.search(_GENERATED, top) and not re.search(r"(?i)start|begin|toc", top)):
        return
    title, heading, fence, length = header.text("title") or "", "", "", 0

    def part(end: int) -> Iterator[DocPart]:
        if (text := "\n".join(lines[start:end])).strip():
            yield DocPart(
                start + 1, one_line(" › ".join(dict.fromkeys(filter(None, (title or name, heading)))), 200), text
            )

    for index in range(start, len(lines)):
        line = lines[index]
        if marks := _FENCE.match(line):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        elif not fence and line[:4].lstrip()[:1] == "#" and (found := _HEADING.fullmatch(line[:300])):
            yield from part(index)
            start, length, heading = index + 1, 0, found[2]
            title = title or (heading if found[1] == "#" else "")
        elif length > _PART_LENGTH and not fence and (not line.strip() or _ITEM.match(line)):
            yield from part(index)
            start, length = index, 0
        length += len(line) if line.isascii() else len(line.encode())
    yield from part(len(lines))
