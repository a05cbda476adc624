"""Convert a turn's metadata to JSON data and back. Keys with default values are omitted."""

import json
from types import UnionType
from typing import Any, cast, get_args, get_origin

from forge.model.ordering import instant
from forge.model.session import Parent, Turn, Write
from forge.model.turn_data import TurnData, TurnKind

_DECODER = json.JSONDecoder()
# Every query depends on these keys, so a wrong type makes the turn damaged. Other keys with a wrong type are dropped.
_ESSENTIAL = {"title", "session", "status", "undoes", "decision", "artifacts", "basis"}
_ESSENTIAL |= {"with", "nodes", "supersedes", "evidence", "related"}
_WRONG_TYPE = object()
_LARGEST_NUMBER = 10**15


def turn_record(turn: Turn) -> dict[str, Any]:
    optional = {
        "agent": turn.agent,
        "by": turn.recorded_by,
        "after": list(turn.after),
        "data": dict(turn.data),
        "writes": [write_record(write) for write in turn.writes],
    }
    return {"at": turn.at, "actor": turn.actor, "kind": turn.kind} | _without_empty(optional)


def write_record(write: Write) -> dict[str, Any]:
    prev = [
        _without_empty({"turn": parent.turn, "path": parent.path != write.path and parent.path, "gap": parent.gap})
        for parent in write.prev
    ]
    record = {"path": write.path, "from": write.moved_from, "before": write.before, "after": write.after}
    texts = {"base": write.base, "diff": write.diff}
    return _without_empty(record | {"prev": prev, "masked": write.masked}) | {
        key: text for key, text in texts.items() if text is not None
    }


def load_record(encoded: str) -> dict[str, Any]:
    """The JSON object that `encoded` starts with. Empty if there is none, or if it has an unpaired surrogate."""
    try:
        record = _DECODER.raw_decode(encoded.lstrip())[0]
        if "\\ud" in encoded or "\\uD" in encoded:
            json.dumps(record, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def read_turn(turn_id: str, text: str, record: Any) -> Turn:
    """Raises ValueError if `record` does not have the form that `turn_record` produces."""
    try:
        instant(record["at"])
        return Turn(
            turn_id,
            record["at"],
            _text(record["actor"]),
            TurnKind(_text(record["kind"])),
            _text(text),
            bool(record.get("agent")),
            _optional(record.get("by")),
            tuple(map(_text, record.get("after", ()))),
            tuple(map(read_write, record["writes"])) if "writes" in record else (),
            _checked_data(record["data"]) if "data" in record else {},
        )
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(error) from None


def read_write(record: Any) -> Write:
    path = _path(record["path"])
    prev = tuple(
        Parent(_text(parent["turn"]), _path(parent.get("path", path)), _text(parent.get("gap", "")))
        for parent in record.get("prev", ())
    )
    before, after, diff, base = (_optional(record.get(key)) for key in ("before", "after", "diff", "base"))
    moved_from = _path(record["from"]) if "from" in record else None
    masked_before, masked_after = map(_optional, record.get("masked", (None, None)))
    masked = (masked_before, masked_after) if "masked" in record else None
    return Write(path, before, after, prev, moved_from, diff, base, masked)


def _checked_data(stored: Any) -> TurnData:
    """People can edit the file, so each value is checked against its declared type. Unknown keys are kept."""
    data = _conforming(stored, TurnData)
    if any(data.get(key, _WRONG_TYPE) not in (stored[key], [stored[key]]) for key in stored.keys() & _ESSENTIAL):
        raise ValueError(stored)
    return cast(TurnData, data)


def _conforming(value: Any, declared: Any) -> Any:
    """`value` without the items that do not have their declared type."""
    if declared in (str, bool, object):
        return value if isinstance(value, declared) else _WRONG_TYPE
    if declared in (int, float):
        is_amount = type(value) in (int, float) and 0 <= value < _LARGEST_NUMBER
        return _WRONG_TYPE if not is_amount else int(value) if declared is int else value
    origin, arguments = get_origin(declared), get_args(declared)
    if origin is UnionType:
        return None if value is None else _conforming(value, arguments[0])
    if origin is list and isinstance(value, list | str):
        items = [value] if isinstance(value, str) else value
        return [item for given in items if (item := _conforming(given, arguments[0])) is not _WRONG_TYPE]
    if origin is list or not isinstance(value, dict):
        return _WRONG_TYPE
    types = dict.fromkeys(value, arguments[1]) if origin is dict else declared.__annotations__
    pairs = ((key, _conforming(given, types.get(key, object))) for key, given in value.items())
    kept = {key: item for key, item in pairs if item is not _WRONG_TYPE}
    return kept if origin is dict or kept.keys() >= declared.__required_keys__ else _WRONG_TYPE


def _without_empty(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value}


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _optional(value: Any) -> str | None:
    return None if value is None else _text(value)


def _path(value: Any) -> str:
    if not {"", "..", ".git"}.isdisjoint(_text(value).split("/")):
        raise ValueError(value)
    return str(value)
