"""A turn's text as a markdown quote. Every line starts with `>`, so no text can be mistaken for file structure."""

import re
import zlib
from collections.abc import Sequence

from forge.text.display import visible
from forge.text.escaping import escape, fence_for, unescape
from forge.text.file import split_lines

_SIGNIFICANT_LAYOUT = r"(?m)^(?:[ \t]|[-+*#>=|`~]|\d+[.)]\s)|  |\t|\n\n\n"
_NEW_BLOCK = r"(?:[-+*]|#{1,6})\s|<!--|```|~~~|[-*_]{3,}$|[<|=>]{7}"
_SUM_LENGTH = 3


def quote(text: str) -> list[str]:
    """Prose is escaped; text whose layout matters goes in a fence."""
    lines = [visible(line).rstrip() for line in split_lines(text.rstrip().lstrip("\r\n"))]
    shown = "\n".join(lines)
    if re.search(_SIGNIFICANT_LAYOUT, shown) and (len(lines) > 1 or shown != " ".join(shown.split())):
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
    """If markdown treats this line below a quote as part of the quote, return it with a leading `>`."""
    words = line.strip()
    if not words or re.match(_NEW_BLOCK, words):
        return None
    return words if words.startswith(">") else f"> {words}"


def checksums(quoted: Sequence[str]) -> str:
    """A three-character checksum per line. It ignores the spacing and escaping that a formatter may change."""
    return "".join(_checksum(line) for line in quoted)


def own_lines(quoted: Sequence[str], sums: str) -> list[str] | None:
    """Pick one turn's lines from the lines of turns that a merge interleaved. None if one of its lines was edited."""
    remaining = iter(quoted)
    found = [next((line for line in remaining if _checksum(line) == value), "") for value in _split_sums(sums)]
    return found if all(found) else None


def edited_lines(quoted: Sequence[str], sums: str, other_sums: str, *, second: bool, contested: bool) -> list[str]:
    """An edited turn's lines. Where its checksums do not match, take the lines that match no other turn's checksums.

    Where the sides differ, a merge lists the first side's lines first, so the `second` side is matched from the end.
    `contested` means that another turn was edited too. Each turn then takes only as many lines as it is missing.
    """
    from difflib import SequenceMatcher

    step = -1 if second else 1
    lines, wanted, others = quoted[::step], _split_sums(sums)[::step], set(_split_sums(other_sums))
    present = [_checksum(line) for line in lines]
    if not contested:  # pair each unmatched checksum with an unmatched line
        known = set(present) & {*wanted, *others}
        wanted, present = ([value if value in known else "" for value in values] for values in (wanted, present))
    found = []
    for _, first, last, start, end in SequenceMatcher(None, wanted, present).get_opcodes():
        own = set(wanted[first:last])
        free = [lines[at] for at in range(start, end) if present[at] in own or present[at] not in others]
        found += free[: last - first] if contested else free
    return found[::step]


def last_lines(quoted: Sequence[str], sums: str) -> int:
    """The number of lines at the end of `quoted` that `sums` covers, or 0 if their checksums differ."""
    count = len(sums) // _SUM_LENGTH
    return count if count and checksums(quoted[-count:]) == sums else 0


def _split_sums(sums: str) -> list[str]:
    return [sums[start : start + _SUM_LENGTH] for start in range(0, len(sums), _SUM_LENGTH)]


def _checksum(line: str) -> str:
    bare = "".join(line.replace("\\", "").split())
    value = zlib.crc32(bare.encode())
    alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ+/"
    return alphabet[value & 63] + alphabet[value >> 6 & 63] + alphabet[value >> 12 & 63]
