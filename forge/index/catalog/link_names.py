"""The lookup names of a node, and the names that a link may refer to, best match first."""

import posixpath
import re

from forge.index.catalog.database import Database
from forge.model.folders import Folders
from forge.model.node import Node
from forge.text.names import file_of, fold, stem, without_suffix

_NUMBER = re.compile(r"(?:adr)[-_ #]?0*(\d{1,9})|0*(\d{1,9})")


def names_of(node: Node) -> set[str]:
    names = {_path_name(node.path), f"stem:{fold(stem(node.path))}"}
    names |= {f"title:{fold(title)}" for title in (node.title, *node.aliases)}
    if node.number is not None:
        names |= {f"number:{node.number}", f"number:{node.number}:{posixpath.dirname(node.path)}"}
    return names


def candidate_names(source: str, written: str, href: bool, folders: Folders) -> list[str]:
    if href:
        return [_path_name(linked_path(source, path)) for path in dict.fromkeys((written, file_of(written)))]
    target = written.strip().replace("\\", "/")
    names = [_path_name(path) for path in (f"{folders.ontology}/{target}", linked_path(source, target), target)]
    if "/" not in target:
        names.append(f"stem:{fold(without_suffix(target))}")
    if number := _NUMBER.fullmatch(fold(target)):
        names += [f"number:{number[1] or number[2]}{place}" for place in (f":{posixpath.dirname(source)}", "")]
    return list(dict.fromkeys([*names, f"title:{fold(written)}"]))


def linked_path(source: str, href: str) -> str:
    """A markdown link's target, relative to the repository root. As on GitHub, a leading `/` is the root."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), href)).lstrip("/")


def _path_name(path: str) -> str:
    return f"path:{fold(without_suffix(path))}"


def paths_named(db: Database, names: list[str]) -> list[str]:
    """Try `names` in order, and return the paths of the nodes for the first name that matches any."""
    found = (db.column("SELECT path FROM names WHERE key = ? ORDER BY path", name) for name in names)
    return next(filter(None, found), [])
