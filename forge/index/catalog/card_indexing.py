"""Put changed cards in the catalog. A card belongs to whichever record has its hash, so it survives a move."""

import json
from collections.abc import Iterator
from contextlib import suppress

from forge.formats.cards import read_card
from forge.index.catalog.database import RECORD, Database
from forge.index.catalog.refresh import Content


def index_cards(db: Database, changes: Iterator[tuple[str, Content]]) -> None:
    for path, content in changes:
        hashes = db.column("SELECT hash FROM cards WHERE source = ?", path)
        db.rows("DELETE FROM cards WHERE source = ?", path)
        # A damaged card, such as one with merge markers, is ignored like an outdated one, and `enrich` replaces it.
        with suppress(ValueError, AttributeError, TypeError, KeyError, RecursionError):
            if isinstance(content, bytes):
                values = json.loads(content)
                db.rows(
                    "INSERT INTO cards VALUES (?, ?, ?)",
                    path,
                    str(values["hash"]),
                    json.dumps(read_card(values), ensure_ascii=False),
                )
                hashes.append(str(values["hash"]))
        for words_hash in hashes:
            db.mark_unsearched(RECORD, db.column("SELECT file FROM nodes WHERE substance = ?", words_hash))
