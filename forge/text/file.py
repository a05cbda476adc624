"""Convert bytes to lines and back, preserving the file's encoding, BOM and line endings."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from forge.model.errors import Unreadable, naming_file
from forge.model.node import Problem

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Patterns here and in the neighbouring modules stay strings, so that a command compiles only those it uses.
# Markdown's line endings. `str.splitlines` is not used because it also splits at form feeds and U+2028.
_LINE = r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+"
_LINE_END = r"\r\n|\r|\n"
_CONFLICT = r"(?m)^<{7}(?:[ \r][^\n]*)?\n(?=(?:(?!<{7})[^\n]*\n)*?>{7}(?:[ \r]|$))"


@dataclass(frozen=True, slots=True)
class TextFile:
    raw: str = ""  # with the original line endings
    encoding: str = "utf-8"
    bom: bytes = b""

    @classmethod
    def decode(cls, data: bytes) -> "TextFile":
        bom, encoding = next((pair for pair in _BOMS if data.startswith(pair[0])), (b"", "utf-8"))
        hint = "Save it as UTF-8."
        try:
            raw = data[len(bom) :].decode(encoding)
        except UnicodeDecodeError as error:
            message = f"is not valid {encoding.upper()}; it may be GBK or another legacy encoding."
            raise Unreadable(message, hint, data.count(b"\n", 0, error.start) + 1) from None
        if "\0" in raw:
            raise Unreadable("contains NUL bytes: it is binary, or UTF-16 without a BOM.", hint)
        return cls(raw, encoding, bom)

    @classmethod
    def named(cls, path: str, data: bytes) -> "TextFile":
        """Like `decode`, but error messages include the file name."""
        with naming_file(path):
            return cls.decode(data)

    def encode(self) -> bytes:
        return self.bom + self.raw.encode(self.encoding, "replace")

    @property
    def text(self) -> str:
        """The text with `\\n` line endings."""
        return self.raw.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def lines(self) -> list[str]:
        return split_lines(self.raw)

    @property
    def newline(self) -> str:
        first = re.search(_LINE_END, self.raw)
        return first[0] if first else "\n"

    def splice(self, start: int, end: int, lines: Sequence[str]) -> "TextFile":
        """Replace lines `start` up to `end` (from 0). All other bytes are unchanged."""
        offsets = [0, *(line.end() for line in islice(re.finditer(_LINE, self.raw), end))]
        return self._replaced(offsets[min(start, len(offsets) - 1)], offsets[-1], lines)

    def only(self, start: int, end: int) -> "TextFile":
        """Lines `start` up to `end`, after enough empty lines to keep their numbers."""
        return TextFile("\n" * start + join_lines(self.lines[start:end]))

    def append(self, lines: Sequence[str]) -> "TextFile":
        return self._replaced(len(self.raw), len(self.raw), lines)

    def _replaced(self, start: int, end: int, lines: Sequence[str]) -> "TextFile":
        head, newline = self.raw[:start], self.newline
        if head and lines and head[-1] not in "\r\n":
            head += newline
        return replace(self, raw=head + "".join(line + newline for line in lines) + self.raw[end:])


def split_lines(text: str) -> list[str]:
    lines = re.split(_LINE_END, text) if "\r" in text else text.split("\n")
    return lines if lines[-1] else lines[:-1]


def join_lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def conflict_problems(path: str, text: str) -> list[Problem]:
    """The first merge conflict left in `text`, if there is one."""
    found = re.search(_CONFLICT, text) if "<<<<<<<" in text else None
    if found is None:
        return []
    message = "A merge conflict is unresolved. Keep the right text and remove the markers."
    return [Problem("conflict-markers", "error", path, text.count("\n", 0, found.start()) + 1, message)]
