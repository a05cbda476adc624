"""A markdown file's structure, with the line numbers of each part."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from forge.formats.markdown.frontmatter import Header, read_header
from forge.text.escaping import CODE_SPAN, unescape
from forge.text.file import TextFile
from forge.text.names import fold

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_COMMENT_OR_CODE = rf"(?s)\\.|{CODE_SPAN}|(<!--.*?(?:-->|\Z))"


@dataclass(frozen=True, slots=True)
class Section:
    """A heading and the content under it. Lines count from 0; `end` is exclusive."""

    level: int
    title: str
    start: int
    body: int
    end: int


class Document:
    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.lines = file.lines
        self.header: Header = read_header(self.lines)

    @property
    def body(self) -> str:
        return "\n".join(self.lines[self.header.end :])

    @cached_property
    def blocks(self) -> list["Token"]:
        """Block tokens, with `map` counting the file's lines. Inline content is left as written."""
        # Some keyboards and input methods insert a no-break or full-width space after a heading's `#` marks.
        body = re.sub("(?m)^(#{1,6})[\u00a0\u3000]", r"\1 ", self.body)
        return _block_parser().parse("\n" * self.header.end + body + "\n")

    @cached_property
    def sections(self) -> list[Section]:
        headings = [
            (int(token.tag[1]), heading_text(self.blocks[index + 1].content), token.map[0], token.map[1])
            for index, token in enumerate(self.blocks)
            if token.type == "heading_open" and token.level == 0 and token.map
        ]
        sections = []
        next_start = dict.fromkeys(range(1, 7), len(self.lines))
        for level, title, start, body in reversed(headings):
            sections.append(Section(level, title, start, body, min(next_start[n] for n in range(1, level + 1))))
            next_start[level] = start
        return sections[::-1]

    @cached_property
    def prose(self) -> list[str]:
        """The lines, with frontmatter, code blocks and comments blanked. Code spans stay."""
        prose = [""] * self.header.end + self.lines[self.header.end :]
        for token in self.blocks:
            if not token.map:
                continue
            start, end = token.map[0], min(token.map[1], len(prose))
            if token.type in ("fence", "code_block"):
                prose[start:end] = [""] * (end - start)
            elif token.type in ("inline", "html_block") and "<!--" in token.content:
                prose[start:end] = without_comments("\n".join(prose[start:end])).split("\n")
        return prose

    @property
    def heading(self) -> str | None:
        """The first H1."""
        return next((section.title for section in self.sections if section.level == 1), None) or None

    def sections_named(self, *titles: str) -> list[Section]:
        wanted = {fold(title) for title in titles}
        return [section for section in self.sections if fold(section.title) in wanted]

    def text_of(self, section: Section) -> str:
        return "\n".join(self.lines[section.body : section.end]).strip("\n")


def without_comments(markdown: str) -> str:
    """Drop HTML comments outside code spans, keeping the number of lines."""
    return re.sub(_COMMENT_OR_CODE, lambda found: "\n" * found[2].count("\n") if found[2] else found[0], markdown)


def heading_text(markdown: str) -> str:
    return " ".join(unescape(without_comments(markdown)).split())


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Inline parsing costs twice what blocks do, and sections and links need none of it.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
