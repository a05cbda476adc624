"""Markdown links and wikilinks outside code, with their positions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from forge.formats.markdown.document import Document
from forge.text.escaping import CODE_SPAN, unescape
from forge.text.file import TextFile

_DESTINATION = r"<[^<>\n]{1,2000}>|(?:[^\s()\\]|\\.|\([^\s()]{0,200}\)){1,2000}"
_TOKEN = (
    r"\\."
    rf"|{CODE_SPAN}"
    r"|\[\[(?P<wiki>[^\[\]|#\\]{1,500})(?:\\?[|#][^\[\]]{0,500})?\]\]"
    rf"|\]\(\s*(?P<inline>{_DESTINATION})(?:\s+[\"'][^\n]{{0,500}}?[\"'])?\s*\)"
    rf"|^ {{0,3}}\[[^\]^][^\]]{{0,500}}\]:\s*(?P<definition>{_DESTINATION})(?:\s+[\"'(].*)?\s*$"
)
_EXTERNAL = r"[a-zA-Z][\w+.-]*:|//"


@dataclass(frozen=True, slots=True)
class WrittenLink:
    """`written` is the target as it appears on `line` (from 0), without any fragment."""

    target: str
    written: str
    line: int
    href: bool


def links_in(document: Document) -> Iterator[WrittenLink]:
    """Links to other files. Addresses with a scheme and links within the page are left out."""
    for number, line in enumerate(document.prose):
        if "]" in line:
            yield from filter(None, (_link(found, number) for found in re.finditer(_TOKEN, line)))


def retarget_links(document: Document, new_target: Callable[[WrittenLink], str | None]) -> TextFile:
    """The file with each link's target replaced by the result of `new_target`, unless that is None."""
    file = document.file
    for number in sorted({link.line for link in links_in(document) if new_target(link)}):
        line = document.lines[number]
        for found in reversed(list(re.finditer(_TOKEN, line))):
            if (link := _link(found, number)) and (target := new_target(link)):
                start = line.index(link.written, found.start(found.lastgroup or 0))
                line = line[:start] + target + line[start + len(link.written) :]
        file = file.splice(number, number + 1, [line])
    return file


def _link(found: re.Match[str], line: int) -> WrittenLink | None:
    if found["wiki"]:
        return WrittenLink(found["wiki"].strip(), found["wiki"], line, href=False)
    written = re.split("[#?]", (found["inline"] or found["definition"] or "").strip("<>"))[0]
    if not written or re.match(_EXTERNAL, written):
        return None
    return WrittenLink(unquote(unescape(written)), written, line, href=True)
