"""The hashes of a node's dependencies that a turn records, so that `check` can later detect changes to them."""

from collections.abc import Mapping

from forge.formats.markdown.document import Document
from forge.formats.nodes import read_node
from forge.index.catalog.link_names import candidate_names, names_of, paths_named
from forge.index.project import Project
from forge.model.errors import Unreadable
from forge.model.node import DECISION, GOVERNS, Link, Node, scopes_of
from forge.queries.checks.staleness import DEPENDENCY_RELATIONS, OWN, Staleness, watched
from forge.queries.decisions import decisions_on
from forge.text.file import TextFile

Basis = dict[str, str]


def bases_of(
    project: Project,
    written: Mapping[str, tuple[bytes | None, bytes]],
    staged: dict[str, Node],
    is_decision: bool,
) -> dict[str, Basis]:
    """`written` has each node's old and new bytes. The new nodes are added to `staged`.

    Changing a node's text confirms all its dependencies. Changing only its fields confirms only the added links.
    """
    staged.update((path, _parsed(project, path, new)) for path, (_, new) in written.items())
    staleness = Staleness(project)
    bases = {}
    for path, (old_bytes, _) in written.items():
        node = staged[path]
        old = _parsed(project, path, old_bytes) if old_bytes is not None else None
        is_reworded = old is None or old.substance != node.substance
        known = set() if is_reworded or old is None else {(link.relation, link.target) for link in old.links}
        basis: Basis = {}
        for scope in watched(scopes_of(path, node.links)):
            if (GOVERNS, scope.glob) not in known:
                support = staleness.code_dependency(scope)
                basis[support.key] = support.state
        for link in (link for link in node.links if (link.relation, link.target) not in known):
            if link.relation in DEPENDENCY_RELATIONS and (target := _target(project, path, link, staged)):
                basis[target.path] = target.substance
        is_decided = is_decision and node.type != DECISION
        if is_reworded and old:
            basis |= {support.key: support.state for support in staleness.superseded_dependencies(path, list(basis))}
            is_decided = is_decided or bool(decisions_on(project, path))
        if basis or is_decided:
            bases[path] = {OWN: node.substance} | basis
    return bases


def _parsed(project: Project, path: str, data: bytes) -> Node:
    try:
        return read_node(path, Document(TextFile.decode(data)), project.folders)
    except Unreadable:
        return Node(path, None, "")


def _target(project: Project, source: str, link: Link, staged: Mapping[str, Node]) -> Node | None:
    catalog = project.nodes
    for name in candidate_names(source, link.target, link.href, project.folders):
        if fresh := [node for node in staged.values() if name in names_of(node)]:
            return fresh[0]
        if paths := paths_named(project.db, [name]):
            return catalog.get(paths[0])
    return None
