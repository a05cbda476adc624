"""The plain YAML that Forge itself writes, read without the cost of importing a parser."""

from typing import Any

from forge.model import limits

_KEY_LENGTH = 100
_VALUES_A_LINE = 4  # more than the parser counts for any line here


def plain_fields(source: str) -> dict[str, Any] | None:
    """What the parser would give, or None if any line is less plain than `key: value`, `key: []` or `  - item`."""
    lines = source.split("\n") if source else []
    if len(source) > limits.FRONTMATTER_BYTES or len(lines) * _VALUES_A_LINE > limits.YAML_VALUES:
        return None
    fields: dict[str, Any] = {}
    key = ""
    items: list[str] | None = None  # while the last key may take some
    for line in lines:
        if items is not None and line.startswith("  - "):
            if (item := _text(line[4:])) is None:
                return None
            items.append(item)
            fields[key] = items
            continue
        key, colon, rest = line.partition(":")
        value: str | list[str] | None = None if rest else ""
        if rest.startswith(" "):
            value = [] if rest == " []" else _text(rest[1:])
        if value is None or not (colon and key.isascii() and key.isidentifier() and len(key) <= _KEY_LENGTH):
            return None
        fields[key] = value
        items = None if rest else []
    return fields


def _text(written: str) -> str | None:
    if not written.isprintable():
        return None
    if len(written) > 1 and written[0] == written[-1] == '"':
        return None if '"' in written[1:-1] or "\\" in written else written[1:-1]
    is_plain = written[:1].isalnum() and written[-1] not in ": " and ": " not in written and " #" not in written
    return written if is_plain else None
