"""Two versions of a text, aligned line by line."""

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from forge.text.file import split_lines

_CONTEXT = 3


class LinePair(NamedTuple):
    left: str | None
    right: str | None
    differs: bool


def side_by_side(left: str, right: str) -> list[list[LinePair]]:
    """One group of lines for each place where the texts differ."""
    old, new = split_lines(left), split_lines(right)
    return [
        [LinePair(*pair, kind != "equal") for kind, a, b, c, d in group for pair in zip_longest(old[a:b], new[c:d])]
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)
    ]
