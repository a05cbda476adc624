"""A conflicted file: its two versions aligned line by line, and the text that a person is editing."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from forge.text.alignment import merge_change
from forge.text.diffs import make_diff
from forge.text.file import TextFile, split_lines
from forge.workspace.serving import ConflictedFile

_CONTEXT = 3


class LinePair(NamedTuple):
    left: str | None
    right: str | None
    differs: bool


class EditedText(NamedTuple):
    text: str
    start: str  # what the text was edited from
    revision: str  # the file's revision at that time
    change: str = ""  # the diff from `start` to the file as it is now


def side_by_side(left: str, right: str) -> list[list[LinePair]]:
    """One group of lines for each place where the texts differ."""
    old, new = split_lines(left), split_lines(right)
    return [
        [LinePair(*pair, kind != "equal") for kind, a, b, c, d in group for pair in zip_longest(old[a:b], new[c:d])]
        for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)
    ]


def edited_text(file: ConflictedFile, typed: Mapping[str, str]) -> EditedText:
    """The typed text, merged with what was written since. If they overlap it keeps its old revision, and is refused."""
    now = file.both or file.here or file.there or ""
    text, start, revision = (typed.get(f"{field} {file.path}", "") for field in ("text", "start", "revision"))
    if not start:
        return EditedText(now, now, file.revision)
    change = make_diff(split_lines(start), split_lines(now))
    merged = merge_change(split_lines(start), split_lines(text), TextFile.decode(now.encode()))
    return EditedText(merged.text, now, file.revision, change) if merged else EditedText(text, start, revision, change)
