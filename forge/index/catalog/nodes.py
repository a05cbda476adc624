"""The catalog of nodes and the links between them."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from forge.config import Settings
from forge.index.catalog.database import Database
from forge.index.catalog.link_names import candidate_names, paths_named
from forge.index.catalog.refresh import Content, refresh
from forge.index.discovery import Discovery
from forge.model import limits
from forge.model.card import Card, CardOption, is_same_option
from forge.model.listener import Listener
from forge.model.node import (
    GOVERNS,
    SUPERSEDED_BY,
    UNKNOWN_STATUS,
    Link,
    Node,
    Problem,
    RejectedOption,
    Scope,
    scopes_of,
)
from forge.store.files import Files
from forge.text.names import fold

_NODE = "SELECT path, type, title, status, date, details, card FROM carded"
_EDGE = "SELECT source, relation, target, written, line, href FROM links"


class Edge(NamedTuple):
    """A link, with the node it leads to if there is one."""

    source: str
    relation: str
    target: str | None
    written: str
    line: int
    href: bool


class NodeCatalog:
    """Nodes are returned without their `links`; use the edge methods for those."""

    def __init__(self, db: Database, files: Files, settings: Settings, found: Discovery, listener: Listener) -> None:
        self._db = db
        self._folders = settings.folders
        self._known: dict[str, Node | None] = {}
        self._successors: dict[str, list[str]] = {}

        def index(changes: Iterator[tuple[str, Content]]) -> None:
            from forge.index.catalog.node_indexing import index_nodes

            index_nodes(db, settings, changes)

        def stamps() -> dict[str, int]:
            return found.adr_stamps() | files.stamps(settings.node_folders)

        if db.meta("ontology") != (layout := repr(settings.node_folders)):  # it decides how each node is read
            with db.updating():
                db.rows("UPDATE files SET stamp = 0, digest = '' WHERE area = 'nodes'")
                db.rows("UPDATE searchable SET digest = '' WHERE source IN (SELECT file FROM nodes)")
                db.set_meta("nodes stamps", "")
                db.set_meta("ontology", layout)
        refresh(db, files, listener, "nodes", stamps, limits.NODE_BYTES, index)

        def index_cards(changes: Iterator[tuple[str, Content]]) -> None:
            from forge.index.catalog import card_indexing

            card_indexing.index_cards(db, changes)

        refresh(db, files, listener, "cards", lambda: files.stamps((), found.cards()), limits.NODE_BYTES, index_cards)

    def get(self, path: str) -> Node | None:
        if path not in self._known:
            self._known[path] = next(map(_node, self._db.rows(f"{_NODE} WHERE path = ?", path)), None)
        return self._known[path]

    def in_file(self, file: str) -> list[str]:
        """The paths of the nodes in a file: usually the file's own path, or one for each decision of a log."""
        return self._db.column("SELECT path FROM nodes WHERE file = ? ORDER BY rowid", file)

    def files(self) -> set[str]:
        return set(self._db.column("SELECT file FROM nodes"))

    def all(self, type: str | None = None) -> list[Node]:
        return [_node(row) for row in self._db.rows(f"{_NODE} WHERE ?1 IS NULL OR type = ?1 ORDER BY path", type)]

    def decisions_containing(self, part: str) -> list[Node]:
        """The Decisions whose title, options or reason contain `part`, ignoring case."""
        text = f"{'lower' if part.isascii() else 'fold'}(title || details || coalesce(card, ''))"
        sql = f"{_NODE} WHERE type = 'Decision' AND instr({text}, ?) ORDER BY path"
        return [_node(row) for row in self._db.rows(sql, part)]

    def proposed(self) -> list[Node]:
        return [_node(row) for row in self._db.rows(f"{_NODE} WHERE status = 'proposed' ORDER BY date, path")]

    def card(self, path: str) -> Card | None:
        """None if the decision has no card, or its words have changed since the card was written."""
        return next(map(_card, filter(None, self._db.column("SELECT card FROM carded WHERE path = ?", path))), None)

    def without_cards(self) -> list[Node]:
        return [_node(row) for row in self._db.rows(f"{_NODE} WHERE type = 'Decision' AND card IS NULL ORDER BY path")]

    def unused_cards(self) -> list[str]:
        return self._db.column("SELECT source FROM cards WHERE hash NOT IN (SELECT substance FROM nodes)")

    def suggested_globs(self) -> list[tuple[str, str]]:
        """Each decision and glob that a card suggests."""
        sql = "SELECT nodes.path, value FROM cards JOIN nodes ON hash = substance, json_each(card, '$[4]')"
        return self._db.rows(sql)

    def count(self) -> int:
        return int(self._db.column("SELECT count(*) FROM nodes")[0])

    def paths(self) -> list[str]:
        return self._db.column("SELECT path FROM nodes ORDER BY path")

    def outline(self) -> list[tuple[str, str, str | None]]:
        """Each node's path, title and status: far quicker than `all`."""
        return self._db.rows("SELECT path, title, status FROM nodes ORDER BY path")

    def has_decisions(self, folder: str = "") -> bool:
        """At any depth. The empty path is the whole repository."""
        sql = (
            "SELECT 1 FROM nodes WHERE (?1 = '' OR path > ?1 || '/' AND path < ?1 || '0') AND type = 'Decision' LIMIT 1"
        )
        return bool(self._db.rows(sql, folder))

    def numbers(self) -> dict[str, int]:
        """The number of each Decision that has one."""
        sql = "SELECT path, key FROM names WHERE key > 'number:' AND key < 'number;'"
        return {path: int(key.split(":")[1]) for path, key in self._db.rows(sql)}

    def decision_outline(self) -> list[tuple[str, str | None, str | None]]:
        """Each Decision's path, status and stated date."""
        return self._db.rows("SELECT path, status, date FROM nodes WHERE type = 'Decision'")

    def types(self) -> list[str]:
        return self._db.column("SELECT DISTINCT type FROM nodes WHERE type IS NOT NULL ORDER BY type")

    def named(self, name: str, source: str = "", href: bool = False) -> list[str]:
        """The nodes that a path, file name, ADR number, title or alias could mean, in a link from `source`."""
        return paths_named(self._db, candidate_names(source, name, href, self._folders))

    def edges(self) -> list[Edge]:
        return self._edges("relation != ?", GOVERNS)

    def relations(self, path: str | None = None) -> list[tuple[str, str, str]]:
        """The source, target and relation of each link between nodes, or of those from or to `path`.

        Supersession always points from the new node.
        """
        sql = "SELECT source, target, relation FROM links WHERE target IS NOT NULL"
        if path is None:
            rows = self._db.rows(f"{sql} ORDER BY source, position")
        else:
            rows = self._db.rows(
                f"{sql} AND (source = ?1 OR target = ?1) ORDER BY source != ?1, source, position", path
            )
        return [(row[1], row[0], "supersedes") if row[2] == SUPERSEDED_BY and row[0] != row[1] else row for row in rows]

    def edges_from(self, path: str) -> list[Edge]:
        return self._edges("source = ?", path)

    def edges_to(self, path: str) -> list[Edge]:
        return self._edges("target = ?", path)

    def scopes(self, source: str | None = None) -> list[Scope]:
        """The `governs` entries of one node, or of all."""
        edges = self._edges(f"relation = '{GOVERNS}'") if source is None else self.edges_from(source)
        return [
            scope
            for path, own in groupby(edges, lambda edge: edge.source)
            for scope in scopes_of(path, [Link(edge.relation, edge.written, edge.line) for edge in own])
        ]

    def superseded_by(self, path: str) -> list[str]:
        if path not in self._successors:
            self._successors[path] = sorted({new for _, new in self._supersessions(path, "source", "target")})
        return list(self._successors[path])

    def all_superseded(self) -> set[str]:
        """The nodes that have a successor, whatever status their own files state."""
        sql = """SELECT CASE relation WHEN ?1 THEN source ELSE target END FROM links
            WHERE relation IN (?1, 'supersedes') AND target IS NOT NULL"""
        return set(filter(self.superseded_by, self._db.column(sql, SUPERSEDED_BY)))

    def supersedes(self, path: str) -> list[str]:
        return sorted({old for old, _ in self._supersessions(path, "target", "source")})

    def is_in_force(self, node: Node) -> bool:
        """Whether the node is not superseded, and is accepted or states no status (common in real ADRs)."""
        is_unstated = node.status is None and all(problem.code != UNKNOWN_STATUS for problem in node.problems)
        return (node.status == "accepted" or is_unstated) and not self.superseded_by(node.path)

    def _supersessions(self, path: str, stated_by_old: str, stated_by_new: str) -> list[tuple[str, str]]:
        """(old, new) pairs, declared by either node. A proposal supersedes nothing until it is accepted."""
        return self._db.rows(
            f"""SELECT source, target FROM links WHERE {stated_by_old} = ?1 AND relation = ?2 AND source != target
            UNION SELECT target, source FROM links JOIN nodes ON path = source
            WHERE {stated_by_new} = ?1 AND relation = 'supersedes' AND source != target AND type = 'Decision'
                AND coalesce(status, '') NOT IN ('proposed', 'rejected')""",
            path,
            SUPERSEDED_BY,
        )

    def _edges(self, condition: str, *values: object) -> list[Edge]:
        return [Edge(*row) for row in self._db.rows(f"{_EDGE} WHERE {condition} ORDER BY source, position", *values)]


def _node(row: Any) -> Node:
    path, type, title, status, date, details, card = row
    aliases, substance, problems, number, chose, because, over, span = json.loads(details)
    if card:
        over += _new_options(_card(card), chose, [option for option, _ in over])
    return Node(
        *(path, type, title, status, date),
        aliases=tuple(aliases),
        substance=substance,
        problems=tuple(Problem(code, severity, path, line, text) for code, severity, line, text in problems),
        number=number,
        chose=chose,
        because=because,
        over=tuple(RejectedOption(*rejected) for rejected in over),
        span=span and tuple(span),
    )


def _card(stored: str) -> Card:
    gist, asks, chose, rejected, governs = json.loads(stored)
    options = tuple(CardOption(option, tuple(also), quote) for option, also, quote in rejected)
    return Card(tuple(gist), tuple(asks), chose, options, tuple(governs))


def _new_options(card: Card, chose: str | None, known: list[str]) -> list[tuple[str, str | None]]:
    """The card's rejected options that the parser missed. The reason is a checked quote from the record."""
    new = (item for item in card.rejected if not any(is_same_option(item.option, old) for old in known))
    return [(item.option, item.quote) for item in new if fold(item.option) != fold(chose or "")]
