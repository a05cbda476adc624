"""A card: a model's reading of one decision record. It helps to find the record, and is never shown as its words."""

import re
from typing import NamedTuple


class CardOption(NamedTuple):
    option: str
    also: tuple[str, ...] = ()  # other names for it
    quote: str | None = None  # the record's own words against it


class Card(NamedTuple):
    gist: tuple[str, ...] = ()  # one sentence in each language
    asks: tuple[str, ...] = ()  # everyday questions that the record answers
    chose: str | None = None
    rejected: tuple[CardOption, ...] = ()
    governs: tuple[str, ...] = ()  # suggested globs, which give inferred links only


def is_same_option(one: str, other: str) -> bool:
    """A card and the parser may take more or fewer of the record's words for one option."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    end = r"(?![a-z\d])" if len(short) < 6 else ""  # `Go` is not `Google`, but `Postgres` is `PostgreSQL`
    return bool(re.search(rf"(?<![a-z\d]){re.escape(short)}{end}", long))
