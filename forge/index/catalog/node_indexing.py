"""Put changed nodes in the catalog, and re-resolve the links that their names can affect."""

import json
import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any

from forge.config import Settings
from forge.index.catalog.database import Database
from forge.index.catalog.link_names import candidate_names, linked_path, names_of, paths_named
from forge.index.catalog.refresh import Content
from forge.index.workers import in_batches
from forge.model.errors import Unreadable
from forge.model.folders import Folders
from forge.model.node import GOVERNS, Node
from forge.text.names import without_suffix
from forge.text.redaction import redact

_BATCH = 300
_TABLES = (("nodes", "path"), ("names", "path"), ("links", "source"), ("wanted_names", "source"))


def index_nodes(db: Database, settings: Settings, changes: Iterator[tuple[str, Content]]) -> None:
    folders = settings.folders
    changed_names: set[str] = set()
    sources: set[str] = set()
    for file, nodes in in_batches(partial(_parsed, settings), changes, _BATCH):
        old_names: set[tuple[str, str]] = set()
        for path in db.column("SELECT path FROM nodes WHERE file = ?", file):
            old_names.update(db.rows("SELECT key, path FROM names WHERE path = ?", path))
            for table, column in _TABLES:
                db.rows(f"DELETE FROM {table} WHERE {column} = ?", path)
        new_names = set()
        for node in nodes:
            names = names_of(node)
            _insert(db, node, file, names, folders)
            new_names |= {(name, node.path) for name in names}
            sources.add(node.path)
        changed_names |= {name for name, _ in old_names ^ new_names}
    for name in changed_names:
        sources.update(db.column("SELECT source FROM wanted_names WHERE key = ?", name))
    for source in sources:
        links = db.rows("SELECT position, written, href FROM links WHERE source = ? AND relation != ?", source, GOVERNS)
        db.run(
            "UPDATE links SET target = ? WHERE source = ? AND position = ?",
            [(_target(db, source, written, href, folders), source, position) for position, written, href in links],
        )


def _parsed(settings: Settings, change: tuple[str, Content]) -> tuple[str, list[Node]]:
    file, content = change
    return file, [] if content is None else _read(file, content, settings.folders, settings.in_node_folder(file))


def _read(path: str, content: bytes | Unreadable, folders: Folders, is_registered: bool) -> list[Node]:
    """Nobody chose to publish an ADR that Forge only found, so its secrets are masked."""
    from forge.formats.markdown.document import Document
    from forge.formats.nodes import read_nodes, unreadable_node
    from forge.text.file import TextFile

    try:
        if isinstance(content, Unreadable):
            raise content
        file = TextFile.decode(content)
        return read_nodes(path, Document(file if is_registered else TextFile(redact(file.raw))), folders)
    except Unreadable as error:
        return [unreadable_node(path, error, folders)]


def _insert(db: Database, node: Node, file: str, names: set[str], folders: Folders) -> None:
    db.rows("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *_node_row(node), file, node.substance)
    db.run("INSERT INTO names VALUES (?, ?)", ((name, node.path) for name in names))
    db.run(
        "INSERT INTO links VALUES (?, ?, ?, NULL, ?, ?, ?)",
        ((node.path, n, link.relation, link.target, link.line, link.href) for n, link in enumerate(node.links)),
    )
    references = (link for link in node.links if link.relation != GOVERNS)
    wanted = {name for link in references for name in candidate_names(node.path, link.target, link.href, folders)}
    db.run("INSERT INTO wanted_names VALUES (?, ?)", ((name, node.path) for name in wanted))


def _target(db: Database, source: str, written: str, href: bool, folders: Folders) -> str | None:
    """Resolve a link. If several nodes match, use the exact spelling, else the only one in the source's folder."""
    found = paths_named(db, candidate_names(source, written, href, folders))
    if len(found) > 1:
        exact = set(map(without_suffix, (linked_path(source, written), f"{folders.ontology}/{written}", written)))
        spelled = [path for path in found if without_suffix(path) in exact]
        found = spelled or [path for path in found if posixpath.dirname(path) == posixpath.dirname(source)]
    return found[0] if len(found) == 1 else None


def _node_row(node: Node) -> tuple[Any, ...]:
    over = [(rejected.option, rejected.reason) for rejected in node.over]
    problems = [(problem.code, problem.severity, problem.line, problem.message) for problem in node.problems]
    details = [node.aliases, node.substance, problems, node.number, node.chose, node.because, over, node.span]
    return node.path, node.type, node.title, node.status, node.date, json.dumps(details, ensure_ascii=False)
