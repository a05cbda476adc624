"""Read a JSONL file one row at a time, and read fields whose values may have any type."""

import io
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from forge.model import limits

Row = dict[str, Any]

_LONGEST_LINE = 16 * limits.MIB  # in characters; a longer line is never held in memory
_MAX_SECONDS = 10**11  # larger timestamps are milliseconds: as seconds, they would be thousands of years away


class BrokenRow(Exception):
    """A row of a known type that is missing a required field."""


def read_rows(path: Path) -> Iterator[Row | None]:
    """Parse each non-blank line. Yields None for a line that is not a JSON object."""
    with path.open("rb") as binary:
        encoding = json.detect_encoding(binary.peek(4)[:4])
        with io.TextIOWrapper(binary, encoding, errors="replace") as file:
            while line := file.readline(_LONGEST_LINE):
                if len(line) == _LONGEST_LINE and line[-1] != "\n":
                    while line and line[-1] != "\n":
                        line = file.readline(limits.MIB)
                    yield None
                elif not line.isspace():
                    yield _parsed(line)


def table(value: Any) -> Row:
    return value if isinstance(value, dict) else {}


def word(value: Any) -> str:
    return value if isinstance(value, str) else ""


def count(value: Any) -> int:
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,15}", value):
        return int(value)
    return int(value) if type(value) in (int, float) and 0 < value < 2**53 else 0


def text_of(content: Any) -> str:
    """The text in `content`, which is a string or a list of blocks, some of which contain text."""
    if isinstance(content, list):
        return "\n\n".join(text for block in content if (text := word(table(block).get("text"))))
    return word(content)


def moment(value: Any) -> datetime | None:
    """Parse an ISO 8601 time (UTC if it has no offset), or a Unix timestamp in seconds or milliseconds."""
    try:
        if not isinstance(value, str) and count(value):
            found = datetime.fromtimestamp(value / 1000 if value > _MAX_SECONDS else value, UTC)
        else:
            found = datetime.fromisoformat(value)
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def _parsed(line: str) -> Row | None:
    try:
        row = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
