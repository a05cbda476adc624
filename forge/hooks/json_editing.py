"""Change a JSON settings file, keeping the layout of what stays, so that the diff shows only the change."""

import json
import re
from collections.abc import Callable
from typing import Any

# What comes before a value in a JSON object or array: a comma, and then white space and any key.
_BEFORE_VALUE = r'(?:\s*,)?((\s*)(?:"(?:[^"\\]|\\.)*"\s*:\s*)?)'


def edit_json(text: str, change: Callable[[dict[str, Any]], None]) -> str:
    before, values = (json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats) for _ in range(2))
    change(values)
    if values == before or not values:
        return text if values == before else ""
    indent = re.search(r'(?m)^([ \t]+)"', text)
    edited = _rewritten(text.strip() or "{}", values, indent[1] if indent else "  ", "\n")
    return text.replace(text.strip(), edited) if text.strip() else f"{edited}\n"


def _rewritten(text: str, new: Any, indent: str, margin: str) -> str:
    """The JSON `text`, changed to hold `new`. What stays keeps its layout. `margin` starts each new line."""

    def dumped(value: Any, margin: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=indent if margin else None).replace("\n", margin)

    def by_name(values: Any) -> list[tuple[str, Any]]:
        return list(values.items()) if isinstance(values, dict) else [(json.dumps(item), item) for item in values]

    old = json.loads(text)
    if old == new or not (old and new):
        return text if old == new else dumped(new, margin)
    written, end = {}, 1
    for name, _ in by_name(old):
        lead = next(re.compile(_BEFORE_VALUE).finditer(text, end))
        end = json.JSONDecoder().raw_decode(text, lead.end())[1]
        written[name] = lead[1], text[lead.end() : end]
        margin = "".join(lead[2].rpartition("\n")[1:]) if "\n" in lead[2] else ""
    parts = [
        written[name][0] + _rewritten(written[name][1], value, indent, margin)
        if name in written
        else (margin or " ") + f"{json.dumps(name)}: " * isinstance(new, dict) + dumped(value, margin)
        for name, value in by_name(new)
    ]
    return text[0] + ",".join(parts) + text[end:]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)
