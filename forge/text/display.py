"""Text made safe and short enough to show in a message."""

import re
from collections.abc import Collection

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def visible(text: str) -> str:
    """Control characters spelled out, so that they cannot steer a terminal or an editor."""
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int | None = None) -> str:
    line = visible(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def listed(names: Collection[str], most: int = 5) -> str:
    """The first few in sorted order, and how many more there are."""
    return ", ".join(sorted(names)[:most]) + f" and {len(names) - most} more" * (len(names) > most)
