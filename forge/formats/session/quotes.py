"""A turn's text as a markdown quote. Every line starts with `>`, so no text can pass for structure."""

import re
import zlib
from collections.abc import Sequence

from forge.text.display import visible
from forge.text.escaping import escape, fence_for, unescape
from forge.text.file import split_lines

_LAID_OUT = r"(?m)^(?:[ \t]|[-+*#>=|`~]|\d+[.)]\s)|  |\t|\n\n\n"
_NEW_BLOCK = r"(?:[-+*]|#{1,6})\s|<!--|```|~~~|[-*_]{3,}$|[<|=>]{7}"
_SUM_LENGTH = 3


def quote(text: str) -> list[str]:
    """Prose is escaped; text whose layout matters goes in a fence."""
    lines = [visible(line).rstrip() for line in split_lines(text.rstrip().lstrip("\r\n"))]
    shown = "\n".join(lines)
    if re.search(_LAID_OUT, shown) and (len(lines) > 1 or shown != " ".join(shown.split())):
        fence = fence_for(shown)
        lines = [f"{fence}text", *lines, fence]
    else:
        lines = split_lines(escape(shown))
    return [f"> {line}".rstrip() for line in lines]


def unquote(quoted: Sequence[str]) -> str:
    lines = [line[1:].removeprefix(" ").rstrip() for line in quoted]
    if len(lines) > 1 and lines[0].startswith("```") and lines[0] == f"{lines[-1]}text":
        return "\n".join(lines[1:-1])
    text = "\n".join(lines)
    return unescape(text) if "\\" in text else text


def continuation(line: str) -> str | None:
    """A line right below a quote that markdown counts as part of it, with the `>` it lacks."""
    words = line.strip()
    if not words or re.match(_NEW_BLOCK, words):
        return None
    return words if words.startswith(">") else f"> {words}"


def checksums(quoted: Sequence[str]) -> str:
    """Three characters a line, blind to the spacing and escaping that a formatter may change."""
    return "".join(_checksum(line) for line in quoted)


def own_lines(quoted: Sequence[str], sums: str) -> list[str] | None:
    """A turn's lines out of several turns' mixed by a merge. None if one of them was edited."""
    remaining = iter(quoted)
    found = [next((line for line in remaining if _checksum(line) == value), "") for value in _each(sums)]
    return found if all(found) else None


def edited_lines(quoted: Sequence[str], sums: str, other_sums: str, *, second: bool, contested: bool) -> list[str]:
    """An edited turn's lines: where its sums fail, the lines that the other turns' sums do not claim.

    Where the sides differ, a merge lists the first side's lines first, so the `second` is matched from the end.
    If another turn was edited too, the lines are `contested`, and each turn takes only as many as it lacks.
    """
    from difflib import SequenceMatcher

    step = -1 if second else 1
    lines, wanted, others = quoted[::step], _each(sums)[::step], set(_each(other_sums))
    present = [_checksum(line) for line in lines]
    if not contested:  # a sum without a line, and a line without a sum, belong together
        known = set(present) & {*wanted, *others}
        wanted, present = ([value if value in known else "" for value in values] for values in (wanted, present))
    found = []
    for _, first, last, start, end in SequenceMatcher(None, wanted, present).get_opcodes():
        own = set(wanted[first:last])
        free = [lines[at] for at in range(start, end) if present[at] in own or present[at] not in others]
        found += free[: last - first] if contested else free
    return found[::step]


def last_lines(quoted: Sequence[str], sums: str) -> int:
    """How many lines at the end of `quoted` have these sums; 0 if they have others."""
    count = len(sums) // _SUM_LENGTH
    return count if count and checksums(quoted[-count:]) == sums else 0


def _each(sums: str) -> list[str]:
    return [sums[start : start + _SUM_LENGTH] for start in range(0, len(sums), _SUM_LENGTH)]


def _checksum(line: str) -> str:
    bare = "".join(line.replace("\\", "").split())
    value = zlib.crc32(bare.encode())
    alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/"
    return alphabet[value & 63] + alphabet[value >> 6 & 63] + alphabet[value >> 12 & 63]
