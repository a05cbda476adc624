"""Escape plain text so that markdown shows it literally, and unescape it again."""

import re
from urllib.parse import quote

from forge.text.display import one_line
from forge.text.names import file_of

_INLINE = r"[\\`*\[\]<|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|(?<=\s)#(?=#*\s*$)"
_BLOCK_START = r"(?m)^([ \t]*)([#>+=-]|:(?=-))|^([ \t]*\d+)([.)])(?=\s|$)"
CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?:[^`\n]++|`++){0,500}?(?P=ticks)(?!`)"
_ESCAPE_OR_CODE = rf"\\([!-/:-@\[-`{{-~])|{CODE_SPAN}"


def escape(text: str) -> str:
    """Escape text for a paragraph or a list item. The caller must strip leading indentation."""
    inline = re.sub(_INLINE, r"\\\g<0>", text)
    return re.sub(_BLOCK_START, lambda m: f"{m[1] or m[3] or ''}\\{m[2] or m[4]}", inline)


def escape_line(text: str, limit: int | None = None) -> str:
    """Escape text for a heading, a table cell or a link's label."""
    return escape(one_line(text, limit))


def unescape(markdown: str) -> str:
    """Drop backslash escapes. Code spans stay as written."""
    return re.sub(_ESCAPE_OR_CODE, lambda found: found[1] or found[0], markdown)


def href(path: str) -> str:
    """A relative path as a link's destination. Letters of any script stay readable."""
    file = file_of(path)
    return re.sub(r"[^\w./~+@=,-]", lambda found: quote(found[0], errors="surrogateescape"), file) + path[len(file) :]


def link(label: str, path: str, fragment: str | None = None) -> str:
    return f"[{escape_line(label)}]({href(path)}{f'#{fragment}' if fragment else ''})"


def fence_for(text: str) -> str:
    """A code fence that nothing in `text` can close."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
