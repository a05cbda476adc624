"""The diffs stored in turns: unified hunks with three lines of context."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from forge.text.alignment import Edit, Pairs, align, edits

_CONTEXT = 3
_HUNK = re.compile(r"@@ -(\d{1,9}),(\d{1,9}) \+\d+,\d+ @@")


class Hunk(NamedTuple):
    start: int  # in the old text, from 0
    lines: list[str]  # each starts with " ", "-" or "+"


def make_diff(old: Sequence[str], new: Sequence[str], pairs: Pairs | None = None) -> str:
    """`pairs` gives the lines to treat as unchanged; by default, as many as possible."""
    groups: list[list[Edit]] = []
    for edit in edits(align(old, new) if pairs is None else pairs, len(old), len(new)):
        if groups and edit.start - groups[-1][-1].end <= 2 * _CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    return "\n".join(line for group in groups for line in _hunk_lines(group, old, new))


def hunks(diff: str) -> list[Hunk]:
    found: list[Hunk] = []
    for line in diff.split("\n"):
        if line[:1] == "@" and (header := _HUNK.match(line)):
            found.append(Hunk(int(header[1]) - (header[2] != "0"), []))
        elif found:
            found[-1].lines.append(line or " ")
    return found


def changed_lines(diff: str, signs: str = "+-") -> set[str]:
    """The text of each line that a diff adds or removes."""
    return {line[1:] for hunk in hunks(diff) for line in hunk.lines if line[0] in signs}


def apply_diff(old: Sequence[str], diff: str) -> tuple[list[str], list[int | None]] | None:
    """The new lines, and each one's index in `old` (None if added). None if the diff does not apply."""
    lines: list[str] = []
    sources: list[int | None] = []
    position = 0
    for hunk in [*hunks(diff), Hunk(len(old), [])]:
        if not position <= hunk.start <= len(old):
            return None
        lines += old[position : hunk.start]
        sources += range(position, hunk.start)
        position = hunk.start
        for line in hunk.lines:
            if line[0] != "+" and (position >= len(old) or old[position] != line[1:]):
                return None
            if line[0] != "-":
                lines.append(line[1:])
                sources.append(None if line[0] == "+" else position)
            position += line[0] != "+"
    return lines, sources


def _hunk_lines(group: list[Edit], old: Sequence[str], new: Sequence[str]) -> list[str]:
    start, end = max(group[0].start - _CONTEXT, 0), min(group[-1].end + _CONTEXT, len(old))
    new_start = group[0].new_start - (group[0].start - start)
    new_end = group[-1].new_end + (end - group[-1].end)
    lines = [f"@@ -{_range(start, end)} +{_range(new_start, new_end)} @@"]
    for edit in group:
        lines += [f" {line}" for line in old[start : edit.start]]
        lines += [f"-{line}" for line in old[edit.start : edit.end]]
        lines += [f"+{line}" for line in new[edit.new_start : edit.new_end]]
        start = edit.end
    return lines + [f" {line}" for line in old[start:end]]


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
