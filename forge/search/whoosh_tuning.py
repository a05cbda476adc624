"""Whoosh settings for fast indexing: precomputed weights, no positions, no compression, and no sorting on disk."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from whoosh import columns, fields, formats
from whoosh.codec.whoosh3 import W3Codec

_POSTING = struct.Struct("If")


class WeightedTerms(fields.FieldType):  # type: ignore[misc]
    """A field whose value is its terms with their weights."""

    def __init__(self) -> None:
        super().__init__(formats.Existence(), None)

    def index(self, value: Mapping[str, float], **_: Any) -> list[tuple[bytes, int, float, bytes]]:
        return [(term.encode(), 1, weight, b"") for term, weight in value.items()]


class _GroupedPool:
    """Whoosh's own pool sorts every posting through temporary files. Documents come in order, so grouping is enough."""

    def __init__(self) -> None:
        self._fields: dict[str, dict[bytes, bytearray]] = defaultdict(lambda: defaultdict(bytearray))

    def add(self, posting: tuple[str, bytes, int, float, bytes]) -> None:
        field, term, document, weight, _ = posting
        self._fields[field][term] += _POSTING.pack(document, weight)

    def iter_postings(self) -> Iterator[tuple[str, bytes, int, float, bytes]]:
        for field in sorted(self._fields):
            terms = self._fields.pop(field)
            for term in sorted(terms):
                for document, weight in _POSTING.iter_unpack(terms.pop(term)):
                    yield field, term, document, weight, b""

    def cleanup(self) -> None:
        self._fields.clear()


def key_field() -> Any:
    """Uses a column with stored offsets. Unlike a stored field, it can read one value without scanning the others."""
    return fields.ID(sortable=columns.VarBytesColumn(write_offsets_cutoff=0))


def open_writer(index: Any) -> Any:
    codec = W3Codec(blocklimit=1024, compression=0)
    codec.length_stats = False
    writer = index.writer(codec=codec, compound=False)  # a compound file is copied whole each time it is opened
    writer.pool = _GroupedPool()
    return writer
