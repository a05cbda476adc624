"""Workspace lookups for pages, and the rule for which files pages may show."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from forge.formats import adr
from forge.formats.markdown.document import Document, without_comments
from forge.formats.markdown.frontmatter import body_of
from forge.index.catalog.sessions import SessionEntry
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.folders import DEFAULT_FOLDERS
from forge.model.node import Node
from forge.queries.checks.staleness import Dependency, Staleness
from forge.queries.node_lookup import find_node
from forge.queries.nodes import node_at
from forge.text.display import one_line
from forge.text.names import file_of, is_markdown
from forge.text.redaction import redact
from forge.web.pages.addresses import Address
from forge.web.pages.marks import Marks
from forge.web.pages.tree import ListedNode, Tree, row_of

if TYPE_CHECKING:
    from forge.workspace.serving import ServedWorkspace

TURNS_PER_PAGE = 100
_STATEMENT_LENGTH = 500
_DEFINITION = r"""(?m)^\[\^[^\]\n]+\]:.*(?:\n[ \t]+\S.*)*|^\[[^\]\n]+\]:[ \t]*\S+(?:[ \t]+["'(].*)?$"""
DOCUMENT_KINDS = ("prd", "adr")


@dataclass(frozen=True)
class Page:
    template: str
    address: Address
    values: dict[str, Any]
    pages: int = 1

    def adding(self, **values: Any) -> "Page":
        return replace(self, values=self.values | values)


class Reader:
    def __init__(self, project: Project, served: "ServedWorkspace | None" = None) -> None:
        self.project = project
        self.served = served  # on the server, for what other branches have

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.project)

    @cached_property
    def marks(self) -> Callable[[str], list[str]]:
        """Gives the marks of the node at a path."""
        return cache(Marks(self.project, self.stale_reasons).of)

    @cached_property
    def stale_reasons(self) -> Callable[[Node], list[Dependency]]:
        return cache(Staleness(self.project).reasons)

    @cached_property
    def sessions_by_path(self) -> dict[str, SessionEntry]:
        return {entry.path: entry for entry in self.project.sessions.all()}

    def row(self, path: str) -> ListedNode:
        return row_of(self.project, path)

    def node(self, name: str) -> Node:
        catalog = self.project.nodes
        exact = catalog.get(f"{DEFAULT_FOLDERS.ontology}/{name}") or catalog.get(name)
        if exact:
            return exact
        in_log = catalog.in_file(name)
        return node_at(self.project, in_log[0] if in_log else find_node(self.project, name))

    def statement(self, path: str) -> str:
        """The first lines of markdown under a record's Decision heading, for records with no chosen option."""
        text = adr.decision_statement(Document(self.project.readable_text(path))) or ""
        cut = text.find("\n", _STATEMENT_LENGTH)
        return text if cut < 0 else f"{text[:cut].rstrip()} …"

    def opening(self, path: str) -> str:
        """A record's first paragraph of prose, for when it states no decision that Forge can find."""
        paragraphs = re.split(r"\n\s*\n", without_comments(body_of(self.project.readable_text(path))))
        prose = (text for text in paragraphs if text[:1].isalpha() and re.search(r"[.。]", text))
        return one_line(redact(next(prose, "")), _STATEMENT_LENGTH)

    def definitions(self, path: str) -> str:
        """The footnotes and link definitions in a node's file, for a part of that file that is shown alone."""
        text = "\n".join(Document(self.project.readable_text(file_of(path))).prose)
        return "".join(f"\n\n{found}" for found in re.findall(_DEFINITION, text))

    def is_document(self, path: str) -> bool:
        """Whether this is a PRD or ADR that a Session links. Anyone can edit a Session, so the path is checked too."""
        project = self.project
        return (
            is_markdown(path)
            and project.is_record(path)
            and any(project.sessions.turns_referring_to(f"artifact {kind}", path) for kind in DOCUMENT_KINDS)
            and project.files.exists(path)
        )

    def address_of_file(self, path: str) -> Address | None:
        """None for a file that has no page."""
        if nodes := self.project.nodes.in_file(path):
            return Address("nodes", nodes[0])
        if self.is_document(path):
            return Address("documents", path)
        entry = self.sessions_by_path.get(path) if is_markdown(path) else None
        return Address("sessions", entry.id) if entry else None

    def address_of_turn(self, turn_id: str) -> Address | None:
        turn = self.project.sessions.turn(turn_id)
        return Address("sessions", turn.session, turn.position // TURNS_PER_PAGE + 1) if turn else None


def no_such_page() -> ForgeError:
    return ForgeError("no-such-page", "There is no such page.", "Search for it, or start from the Ontology.")
