"""Values from data that people can edit. One of the wrong shape reads as absent."""

from collections.abc import Mapping
from typing import Any

from forge.text.redaction import redact

_LARGEST = 10**15


def text_in(data: Mapping[str, Any], key: str) -> str | None:
    return next(iter(_texts([data.get(key)])), None)


def texts_in(data: Mapping[str, Any], key: str) -> list[str]:
    value = data.get(key)
    return _texts(value) if isinstance(value, list) else []


def amount_in(data: Mapping[str, Any], key: str) -> float | None:
    value = data.get(key)
    return value if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < _LARGEST else None


def count_in(data: Mapping[str, Any], key: str) -> int | None:
    amount = amount_in(data, key)
    return None if amount is None else int(amount)


def _texts(values: list[Any]) -> list[str]:
    """Redacted, since a hand edit may have put in what Forge would have masked."""
    return [redact(value).encode(errors="replace").decode() for value in values if isinstance(value, str) and value]
