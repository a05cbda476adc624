"""Convert inline markdown to the plain text it displays."""

import html
import re
from itertools import pairwise

from forge.text.display import one_line
from forge.text.names import fold

# Text that starts with a character reference is never read as a label. The writer uses this to escape text.
INERT = "&#"
BULLET = r"\s{0,12}(?:[-*+]|\d{1,3}[.)])\s{1,8}"
LINK = r"\[((?:[^\[\]\\]|\\.|\[[^\[\]]{0,40}\])*+)\]\(\s?(<[^<>]*+>|(?:[^\s()]|\([^\s()]*+\))*+)[^()]{0,300}\)"
_MARKUP = (
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|(?P<code>(?<!`)(?P<ticks>`{1,3})(?!`)[^`]++(?P=ticks))"
    r"|(?P<entity>&#?\w{1,10};)"
    r"|\[\[(?:[^\[\]|]*+\|)?(?P<wiki>[^\[\]]++)\]\]"
    r"|!?\[(?P<label>(?:[^\[\]\\]|\\.)*+)\](?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
    r"|\*{2,3}|~~|(?<!\w)__(?=\w+ )|(?<=\w)__(?=:)"
    r"|(?<![\w*])\*(?=\S)(?P<starred>(?:[^*\\]|\\.)++)(?<=\S)\*"
    r"|(?<!\w)(?P<bars>__?)(?P<underlined>(?:[^_\\]|\\.)++)(?P=bars)(?!\w)"
    r"|</?(?:a|b|i|u|s|p|em|strong|span|font|del|sup|sub|img|div|(?P<gap>br))\b[^<>]{0,300}>"
)


def plain(markdown: str) -> str:
    """One line without emphasis, link targets and escapes. Code spans keep their marks."""
    return one_line(_shown(markdown))


def _shown(markdown: str) -> str:
    return re.sub(_MARKUP, _replacement, markdown)


def _replacement(found: re.Match[str]) -> str:
    if found["entity"]:
        return html.unescape(found[0])
    if inner := found["label"] or found["starred"] or found["underlined"]:
        return _shown(inner)
    return found["escaped"] or found["code"] or found["wiki"] or (" " if found["gap"] else "")


def words_of(text: str) -> str:
    """Normalize a label or option for comparison: only letters and digits, case-folded, with single spaces."""
    return " ".join(re.findall(r"[^\W_]+", fold(text)))


def cells_of(line: str) -> list[tuple[int, int]]:
    """The start and end of each cell in a table row, excluding padding."""
    bars = [found.start() for found in re.finditer(r"\\.|\|", line) if found[0] == "|"]
    if not bars:
        return []
    edges = [-1] * bool(line[: bars[0]].strip(" >")) + bars + [len(line)] * bool(line[bars[-1] + 1 :].strip())
    return [trimmed(line, left + 1, right) for left, right in pairwise(edges)]


def trimmed(line: str, start: int, end: int, padding: str = " \t\u3000") -> tuple[int, int]:
    text = line[start:end]
    start += len(text) - len(text.lstrip(padding))
    return start, start + len(text.strip(padding))


def is_table_rule(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|-: \t>")
