"""Update one area of the catalog from its files, reading only those that changed."""

import json
import zlib
from collections.abc import Callable, Iterator

from forge.index.catalog.database import RECORD, Database
from forge.model.errors import ForgeError, Unreadable
from forge.model.listener import Listener
from forge.store.files import NO_STAMP, Files
from forge.text.fingerprints import digest
from forge.text.names import random_code

Content = bytes | Unreadable | None  # None when the file is gone
Indexer = Callable[[Iterator[tuple[str, Content]]], None]
_DIGESTS = "SELECT path, digest FROM files WHERE area = ? AND path IN (SELECT value FROM json_each(?))"


def refresh(
    db: Database,
    files: Files,
    listener: Listener,
    area: str,
    list_stamps: Callable[[], dict[str, int]],
    limit: int,
    index: Indexer,
    corpus: str = RECORD,
) -> None:
    revision = db.meta(f"{area} revision")
    stamps = list_stamps()
    if db.meta(f"{area} stamps") == _summary(stamps):
        return

    def changes() -> Iterator[tuple[str, Content]]:
        known = dict(db.rows("SELECT path, stamp FROM files WHERE area = ?", area))
        maybe_changed = [path for path, stamp in stamps.items() if stamp == NO_STAMP or known.get(path) != stamp]
        files.prefetch(maybe_changed)
        revised = False
        paths = sorted([*maybe_changed, *known.keys() - stamps.keys()])
        digests = dict(db.rows(_DIGESTS, area, json.dumps(paths)))
        restamped = []
        for path in listener.track(f"Reading {area}", paths):
            content = _read(files, path, limit) if path in stamps else None
            if not files.read_matches_stamp(path):
                stamps[path] = NO_STAMP
            after = None if content is None else digest(content) if isinstance(content, bytes) else content.message
            if after == digests.get(path):
                restamped.append((stamps.get(path, NO_STAMP), area, path))
                continue
            if after is None:
                db.rows("DELETE FROM files WHERE area = ? AND path = ?", area, path)
            else:
                db.rows("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", area, path, stamps[path], after)
            revised = True
            db.mark_unsearched(corpus, [path])
            yield path, content
        db.run("UPDATE files SET stamp = ? WHERE area = ? AND path = ?", restamped)
        if revised:
            db.set_meta(f"{area} revision", random_code(12))

    with db.updating():
        if db.meta(f"{area} revision") != revision:  # another process has seen files newer than these stamps
            stamps = list_stamps()
        index(changes())
        db.set_meta(f"{area} stamps", "" if NO_STAMP in stamps.values() else _summary(stamps))


def _summary(stamps: dict[str, int]) -> str:
    return f"{hash(tuple(stamps.values()))} {zlib.crc32(' '.join(stamps).encode())}"


def _read(files: Files, path: str, limit: int) -> Content:
    try:
        return files.read(path, limit)
    except Unreadable as error:
        return error
    except ForgeError:  # a tracked file that is now behind a symbolic link
        return None
