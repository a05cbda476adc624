"""Put changed Session files in the catalog."""

import json
import zlib
from collections.abc import Iterator

from forge.formats.session.file import read_session
from forge.formats.session.turn_records import write_record
from forge.index.catalog.database import RECORD, Database
from forge.index.catalog.refresh import Content
from forge.index.workers import in_batches
from forge.model.errors import Unreadable
from forge.model.session import Session, Turn, undone_turns
from forge.text.file import TextFile

_BATCH = 200
Rows = dict[str, list[tuple[object, ...]]]  # by table


def index_sessions(db: Database, changes: Iterator[tuple[str, Content]]) -> None:
    for path, tables in in_batches(_parsed, changes, _BATCH):
        db.rows("DELETE FROM sessions WHERE path = ?", path)
        for table in ("session_problems", "turns", "undos", "writes", "refs"):
            db.rows(f"DELETE FROM {table} WHERE source = ?", path)
        for table, rows in tables.items():
            db.insert(table, rows)
    _update_undone(db)


def _update_undone(db: Database) -> None:
    """An undo can target a turn in an unchanged file, so mark that file for the text index to read again."""
    undone = undone_turns(dict(db.rows("SELECT turn, target FROM undos")))
    if changed := undone.symmetric_difference(db.column("SELECT turn FROM undone")):
        db.rows("DELETE FROM undone")
        db.run("INSERT INTO undone VALUES (?)", ((turn,) for turn in undone))
        sources = (source for turn in changed for source in db.column("SELECT source FROM turns WHERE id = ?", turn))
        db.mark_unsearched(RECORD, list(sources))


def _parsed(change: tuple[str, Content]) -> tuple[str, Rows]:
    path, content = change
    try:
        if isinstance(content, Unreadable):
            raise content
        session = read_session(path, TextFile.decode(content)) if content else None
        rows, problems = (_rows(session), session.problems) if session else ({}, ())
    except Unreadable as error:
        rows, problems = {}, (error.problem(path),)
    return path, rows | {"session_problems": [(path, p.code, p.line, p.message) for p in problems]}


def _rows(session: Session) -> Rows:
    path, turns = session.path, session.turns
    updated = turns[-1].at if turns else session.created
    return {
        "sessions": [(path, session.id, session.title, session.status, session.created, updated, session.ships_with)],
        "turns": [(path, n, *_columns(turn)) for n, turn in enumerate(turns)],
        "undos": [(path, *undo) for undo in session.undos.items()],
        "writes": [
            (path, turn.id, w.path, w.moved_from, w.after, json.dumps(write_record(w), ensure_ascii=False))
            for turn in turns
            for w in turn.writes
        ],
        "refs": [(path, turn.id, *ref) for turn in turns if turn.data for ref in _refs(turn)],
    }


def _columns(turn: Turn) -> tuple[object, ...]:
    data = json.dumps(turn.data) if turn.data else None
    return turn.id, turn.at, turn.actor, turn.agent, turn.kind, turn.text, data, str(zlib.crc32(turn.text.encode()))


def _refs(turn: Turn) -> Iterator[tuple[str, str]]:
    if "decision" in turn.data:
        yield "decision", turn.data["decision"]
    if "settles" in turn.data:
        yield "settles", turn.data["settles"]
    yield from (("held", held["path"]) for held in turn.data.get("held", ()) if "path" in held)
    if "proposal" in turn.data:
        yield "proposal", turn.data["proposal"]
    yield from (("node", path) for path in turn.data.get("nodes", ()))
    yield from (("basis", path) for path in turn.data.get("basis", ()))
    yield from ((f"artifact {item['kind']}", item["ref"]) for item in turn.data.get("artifacts", ()))
