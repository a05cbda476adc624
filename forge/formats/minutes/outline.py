"""The markdown structure of minutes."""

import re
from collections.abc import Sequence
from itertools import pairwise

from forge.formats.minutes.remarks import Utterance, remark

BULLET = r"(?:[-*+•·] {1,4}|\d{1,3}(?:[.)] {1,3}|、))"
_FENCE = re.compile(r" {0,12}(```|~~~)[^`]*$")


class Outline:
    def __init__(self, lines: Sequence[str]) -> None:
        self.literal: set[int] = set()  # the lines of frontmatter and of closed code blocks
        start = 0
        if lines[:1] == ["---"] and "---" in lines[1:30] and re.match(r"[a-z_]+:", lines[1]):
            start = lines.index("---", 1) + 1
            self.literal.update(range(start))
        opened: tuple[int, str] | None = None
        for number in range(start, len(lines)):
            if opened and lines[number].lstrip().startswith(opened[1]):
                self.literal.update(range(opened[0], number + 1))
                opened = None
            elif not opened and (fence := _FENCE.match(lines[number])):
                opened = number, fence[1]
        self.headings = {
            number
            for number, (line, below) in enumerate(pairwise([*lines, ""]))
            if number not in self.literal
            and (
                re.match(r" {0,3}#{1,6} |[一二三四五六七八九十]{1,3}、", line)
                or (re.match(r"\w[^:：]*$", line) and re.fullmatch(r"={3,}|-{3,}", below))
            )
        }


def notes(lines: Sequence[str]) -> list[Utterance]:
    """One note for each heading."""
    edges = sorted({0, *Outline(lines).headings, len(lines)})
    return [remark(None, lines[start:end]) for start, end in pairwise(edges)]


def plain(text: str) -> str:
    """A name or heading without emphasis, escapes and link targets."""
    text = re.sub(r"\[([^\[\]]{1,60})\]\([^()]{0,200}\)", r"\1", text)
    return " ".join(re.sub(r"[*\\]|__", "", text).split()).strip("_").lstrip("@#").strip()
