"""Text made safe and short enough to show in a message."""

import math
import re
from collections.abc import Collection

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def visible(text: str) -> str:
    """Escape control characters, so that a terminal or an editor does not act on them."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int | None = None) -> str:
    line = visible(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def listed(names: Collection[str], limit: int = 5) -> str:
    """The first `limit` names in sorted order, followed by the number of remaining names."""
    return ", ".join(sorted(names)[:limit]) + f" and {len(names) - limit} more" * (len(names) > limit)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def tokens(text: str) -> int:
    """A conservative estimate that needs no tokenizer: one token per 3 ASCII characters or per other character."""
    ascii_length = len(text.encode("ascii", "ignore"))
    return math.ceil(ascii_length / 3) + len(text) - ascii_length
