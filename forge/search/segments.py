"""Write a Whoosh segment in bulk. Whoosh's own writer makes several calls for each posting, which is ten times slower.

The files are in Whoosh's standard format, with precomputed weights, no positions, and the postings inline.
"""

import pickle
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from whoosh import columns, fields, formats
from whoosh.codec.whoosh3 import W3Codec, W3TermInfo
from whoosh.filedb.filestore import FileStorage
from whoosh.filedb.filetables import HashWriter, OrderedHashWriter
from whoosh.system import pack_ushort
from whoosh.util.numlists import GrowableArray

from forge.search.index_files import KEY

_CRC32 = 1  # Whoosh's code for this hash function. Its default, MD5, is slower.
_LENGTHS = struct.Struct("!ii")
Weights = Mapping[str, Mapping[str, float]]  # by field, then by term


def schema(names: Iterable[str]) -> Any:
    # Unlike a stored field, a column with offsets can read one value without scanning the others.
    key = fields.ID(sortable=columns.VarBytesColumn(write_offsets_cutoff=0))
    return fields.Schema(**{KEY: key}, **{name: fields.FieldType(formats.Existence(), None) for name in names})


def write_segment(folder: Path, documents: Iterable[tuple[str, Weights]]) -> Any:
    """Write the segment's files, and return the object that describes it to an index."""
    codec, storage = W3Codec(), FileStorage(str(folder))
    segment = codec.new_segment(storage, "MAIN")
    key_column = schema(())[KEY].column_type
    # Each list alternates documents and weights.
    postings: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    count = 0
    with closing(codec.per_document_writer(storage, segment)) as writer:
        for key, weights in documents:
            writer.start_doc(count)
            writer.add_column_value(KEY, key_column, key.encode())
            writer.finish_doc()
            for field, terms in {KEY: {key: 1}, **weights}.items():
                lists = postings[field]
                for term, weight in terms.items():
                    lists[term] += count, weight
            count += 1
        segment.set_doc_count(count)
    segment.create_file(storage, W3Codec.POSTS_EXT).close()
    with closing(_TermTable(segment.create_file(storage, W3Codec.TERMS_EXT))) as table:
        for field in sorted(postings):
            table.add_field(field, postings.pop(field))
    return segment


class _TermTable(OrderedHashWriter):  # type: ignore[misc]
    """Chinese text has about as many terms as postings, so the cost of each term matters most."""

    def __init__(self, file: Any) -> None:
        HashWriter.__init__(self, file, hashtype=_CRC32)
        self.index = GrowableArray("I")
        self.extras["fieldmap"] = {}

    def add_field(self, field: str, postings: dict[str, list[float]]) -> None:
        number = self.extras["fieldmap"][field] = len(self.extras["fieldmap"])
        prefix, position, write = pack_ushort(number), self.tell(), self.dbfile.file.write
        encoded_once = cache(_encoded)
        for term in sorted(postings):
            key, found = prefix + term.encode(), postings.pop(term)
            value = encoded_once(*found) if len(found) == 2 else _encoded(*found)
            hashed = zlib.crc32(key)
            self.buckets[hashed & 255].append((hashed, position))
            self.index.append(position)
            position += write(_LENGTHS.pack(len(key), len(value)) + key + value)


def _encoded(*postings: float) -> bytes:
    documents, weights = postings[::2], postings[1::2]
    about = W3TermInfo._struct.pack(True, sum(weights), len(documents), 0, 0, max(weights), documents[0], documents[-1])
    return bytes(about + pickle.dumps((documents, weights, None)))
