"""The Ontology as folders, and the part of it that fits beside a page."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from forge.index.project import Project
from forge.model.node import DECISION, TYPES
from forge.queries.filters import date_of_node
from forge.queries.nodes import node_at
from forge.text.fingerprints import digest
from forge.text.names import file_of

_SHOWN = 24  # the maximum number of entries shown per folder
_SMALL = 200  # up to this many nodes, the whole tree is shown
_DIGITS = re.compile(r"[0-9]+")


class Leaf(NamedTuple):
    path: str
    title: str
    status: str | None
    number: int | None

    def order(self) -> tuple[str, bool, int, str]:
        """Numbered records come first. The decisions of one log stay together."""
        log = file_of(self.path) if "#" in self.path else ""
        return log, self.number is None, self.number or 0, natural(self.path.rpartition("/")[2])


class ListedNode(NamedTuple):
    """What a list says about a node. Only a decision has a number and a date."""

    path: str
    title: str
    status: str | None
    number: int | None
    date: str | None


def row_of(project: Project, path: str) -> ListedNode:
    node = node_at(project, path)
    if node.type != DECISION:
        return ListedNode(path, node.title, node.status, None, None)
    status = "superseded" if project.nodes.superseded_by(path) else node.status
    return ListedNode(path, node.title, status, node.number, date_of_node(project, node))


def natural(name: str) -> str:
    """A sort key that puts 2 before 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name.casefold())


@dataclass
class Folder:
    path: str
    name: str
    parent: "Folder | None" = None
    folders: list["Folder"] = field(default_factory=list)
    leaves: list[Leaf] = field(default_factory=list)
    count: int = 0  # the number of nodes at any depth

    @cached_property
    def entries(self) -> "list[Folder | Leaf]":
        """In natural order. The top folders keep the order of the node types."""
        folders = sorted(self.folders, key=lambda folder: natural(folder.name)) if self.parent else self.folders
        return [*folders, *sorted(self.leaves, key=Leaf.order)]

    @property
    def trail(self) -> "list[Folder]":
        """The folders from the top down to this one."""
        return [*self.parent.trail, self] if self.parent else []


class Branch(NamedTuple):
    folder: Folder
    is_open: bool
    entries: "list[Branch | Leaf]"  # empty for a folder that only links to its own page
    is_truncated: bool


class Tree:
    def __init__(self, project: Project) -> None:
        """The type folders and the ADR folders are all at the top level."""
        settings, numbers = project.settings, project.nodes.numbers()
        self.root = Folder("", "")
        self.folders = {"": self.root, settings.folders.ontology: self.root}
        self._adr_folders = {*settings.adr_folders, *project.found.adr_folders}
        superseded = project.nodes.all_superseded()
        for path, title, status in project.nodes.outline():
            shown = "superseded" if path in superseded else status
            self.folder_of(path).leaves.append(Leaf(path, title, shown, numbers.get(path)))
        self._most = _SMALL if _count(self.root) <= _SMALL else _SHOWN
        self.root.folders.sort(key=lambda folder: TYPES.index(folder.name) if folder.name in TYPES else len(TYPES))

    def folder_of(self, path: str) -> Folder:
        place = path.rpartition("/")[0]
        if place not in self.folders:
            is_top = place in self._adr_folders
            parent = self.root if is_top else self.folder_of(place)
            self.folders[place] = Folder(place, place if is_top else place.rpartition("/")[2], parent)
            parent.folders.append(self.folders[place])
        return self.folders[place]

    def around(self, current: str) -> Branch:
        """The tree, expanded down to `current`, a node or a folder. Its size is bounded for any Ontology."""
        return self._branch(self.root, current)

    def part_with(self, current: str) -> str:
        """A path whose tree is the same as `current`'s. Neighbouring nodes give the same one."""
        if current in self.folders:
            return current
        entries = self.folder_of(current).entries
        start = self._start(entries, current)
        return next((entry.path for entry in entries[start:] if isinstance(entry, Leaf)), "")

    def _start(self, entries: "list[Folder | Leaf]", current: str) -> int:
        """A long folder is shown in equal parts. Return where the part that leads to `current` starts."""
        place = next((n for n, entry in enumerate(entries) if _leads_to(entry.path, current)), 0)
        return place - place % self._most

    def _branch(self, folder: Folder, current: str) -> Branch:
        leads_there = _leads_to(folder.path, current)
        if not (leads_there or self.root.count <= _SMALL or folder is self.root or folder.count == self.root.count):
            return Branch(folder, False, [], True)
        entries = folder.entries
        most, start = self._most, self._start(entries, current) if leads_there else 0
        shown = [e if isinstance(e, Leaf) else self._branch(e, current) for e in entries[start : start + most]]
        is_open = leads_there or self.root.count <= _SHOWN or folder.count == self.root.count
        return Branch(folder, is_open, shown, len(entries) > most)


def tree_script(part: str, language: str) -> str:
    """In the static site, the script with a part of the tree."""
    return f"trees/{language}-{digest(part.encode(errors='replace'))}.js"


def _count(folder: Folder) -> int:
    folder.count = len(folder.leaves) + sum(map(_count, folder.folders))
    return folder.count


def _leads_to(path: str, current: str) -> bool:
    return current == path or current.startswith(f"{path}/")
