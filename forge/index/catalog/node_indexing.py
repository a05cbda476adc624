"""Put changed nodes in the catalog, and re-resolve the links that their names can affect."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from forge.index.catalog.database import Database
from forge.index.catalog.link_names import candidate_names, linked_path, names_of, paths_named
from forge.index.catalog.refresh import Content
from forge.model.errors import Unreadable
from forge.model.folders import Folders
from forge.model.node import GOVERNS, Node
from forge.text.names import without_suffix


def index_nodes(db: Database, folders: Folders, changes: Iterator[tuple[str, Content]]) -> None:
    changed_names: set[str] = set()
    sources: set[str] = set()
    for path, content in changes:
        old_names = set(db.column("SELECT key FROM names WHERE path = ?", path))
        if old_names:
            for table, column in (
                ("nodes", "path"),
                ("names", "path"),
                ("links", "source"),
                ("wanted_names", "source"),
            ):
                db.rows(f"DELETE FROM {table} WHERE {column} = ?", path)
        node = None if content is None else _read(path, content, folders)
        new_names = names_of(node) if node else set()
        changed_names |= old_names ^ new_names
        if node:
            _insert(db, node, new_names, folders)
            sources.add(path)
    for name in changed_names:
        sources.update(db.column("SELECT source FROM wanted_names WHERE key = ?", name))
    for source in sources:
        links = db.rows("SELECT position, written, href FROM links WHERE source = ? AND relation != ?", source, GOVERNS)
        db.run(
            "UPDATE links SET target = ? WHERE source = ? AND position = ?",
            [(_target(db, source, written, href, folders), source, position) for position, written, href in links],
        )


def _read(path: str, content: bytes | Unreadable, folders: Folders) -> Node | None:
    from forge.formats import adr
    from forge.formats.markdown.document import Document
    from forge.formats.nodes import read_node, unreadable_node
    from forge.text.file import TextFile

    try:
        if isinstance(content, Unreadable):
            raise content
        document = Document(TextFile.decode(content))
        is_record = folders.in_ontology(path) or not adr.skip_reason(path, document)
        return read_node(path, document, folders) if is_record else None
    except Unreadable as error:
        return unreadable_node(path, error, folders)


def _insert(db: Database, node: Node, names: set[str], folders: Folders) -> None:
    db.rows("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?)", *node_row(node))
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


def node_row(node: Node) -> tuple[Any, ...]:
    over = [(rejected.option, rejected.reason) for rejected in node.over]
    problems = [(problem.code, problem.severity, problem.line, problem.message) for problem in node.problems]
    details = [node.aliases, node.substance, problems, node.number, node.chose, node.because, over]
    return node.path, node.type, node.title, node.status, node.date, json.dumps(details, ensure_ascii=False)
