"""Cards as JSON: one file for each record under `.forge/cards`, tied to a hash of the record's words."""

import json
from collections.abc import Mapping
from typing import Any

from forge.model.card import Card, CardOption
from forge.model.folders import CARDS_FOLDER
from forge.text.display import one_line
from forge.text.names import file_of, slug, without_suffix
from forge.text.quotes import is_quoted_from
from forge.text.redaction import redact

_MAX_ITEMS = 20
_MAX_LENGTH = 600


def card_path(record: str) -> str:
    part = record[len(file_of(record)) :]
    return f"{CARDS_FOLDER}/{without_suffix(file_of(record))}{f'--{slug(part)}' if part else ''}.json"


def read_card(values: Mapping[str, Any]) -> Card:
    """Raises ValueError, naming the key, if a value has the wrong type. A single string counts as a list of one."""
    rejected = []
    for item in _items(values, "rejected"):
        fields = item if isinstance(item, dict) else {"option": item}
        if not (option := _text(fields.get("option"), "rejected.option")):
            raise ValueError("each item of `rejected` needs an `option`")
        rejected.append(CardOption(option, _texts(fields, "also"), _text(fields.get("quote"), "quote")))
    chose = _text(values.get("chose"), "chose")
    return Card(_texts(values, "gist"), _texts(values, "asks"), chose, tuple(rejected), _texts(values, "governs"))


def checked(card: Card, record: str) -> tuple[Card, list[str]]:
    """The card without what the record's text does not support, and the options that were dropped."""
    kept = tuple(item for item in card.rejected if is_quoted_from(item.quote or item.option, record))
    return card._replace(rejected=kept), [item.option for item in card.rejected if item not in kept]


def render_card(card: Card, record: str, words_hash: str) -> bytes:
    values = {
        "path": record,
        "hash": words_hash,
        **card._asdict(),
        "rejected": [item._asdict() for item in card.rejected],
    }
    return (json.dumps(values, ensure_ascii=False, indent=2) + "\n").encode()


def _items(values: Mapping[str, Any], key: str) -> list[Any]:
    value = values.get(key) or []
    if not isinstance(value, list | tuple | str):
        raise ValueError(f"`{key}` must be a list")
    return [value] if isinstance(value, str) else list(value[:_MAX_ITEMS])


def _texts(values: Mapping[str, Any], key: str) -> tuple[str, ...]:
    return tuple(filter(None, (_text(item, key) for item in _items(values, key))))


def _text(value: Any, key: str) -> str | None:
    if value is not None and not isinstance(value, str):
        raise ValueError(f"`{key}` must hold only text")
    return one_line(redact(value or ""), _MAX_LENGTH) or None
