"""Resolve the Git conflict that occurs when two decisions each append an entry to one node's Decisions list."""

import re
from collections.abc import Sequence

from forge.formats.markdown.sections import DECISIONS_HEADINGS
from forge.text.names import fold

_SIDE = r"(?:(?![<|>]{7} |={7}\r?\n).*\n)*"
_CONFLICT = rf"(?m)^<{{7}} .*\n({_SIDE})(?:\|{{7}} .*\n{_SIDE})?={{7}}\r?\n({_SIDE})>{{7}} .*\n"
_ENTRY = r"[-*+] \[(?=.*\]\().*\)\s*"


def keep_both_entries(text: str, base: Sequence[str]) -> str | None:
    """`text` with both sides of each conflict kept, if the conflicts contain only new entries. Otherwise None."""
    merged, position = "", 0
    for conflict in re.finditer(_CONFLICT, text):
        merged += text[position : conflict.start()]
        ours, theirs = (re.findall(r".*\n", side) for side in conflict.groups())
        added = [line for line in ours + theirs if line.strip() and not _is_decisions_heading(line)]
        if not all(re.fullmatch(_ENTRY, line) and line.rstrip("\r\n") not in base for line in added):
            return None
        merged += "".join(ours + [line for line in theirs if line not in ours])
        headings = re.findall(r"^#{1,6} .*", merged, re.MULTILINE)
        if not headings or not _is_decisions_heading(headings[-1]):
            return None
        position = conflict.end()
    merged += text[position:]
    return merged if position and not re.search(r"(?m)^<{7} ", merged) else None


def _is_decisions_heading(line: str) -> bool:
    return line.startswith("#") and fold(line.strip("# \r\n")) in map(fold, DECISIONS_HEADINGS)
