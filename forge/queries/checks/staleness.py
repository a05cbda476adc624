"""Detect whether a node's dependencies have changed since the node was written or confirmed.

A turn records a node's basis: a hash of the node's text and of each dependency. The basis survives a squash.
For a node last changed by hand, the commit of that change is used as the baseline instead.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from forge.formats.nodes import content_hash_of
from forge.index.catalog.commits import FileRevision
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.errors import Unreadable
from forge.model.node import DECISION, Node, Problem, Scope
from forge.queries.decisions import decisions_at, decisions_on
from forge.store.changes import uncommitted
from forge.store.files import Files
from forge.text.code import is_same_code
from forge.text.fingerprints import digest
from forge.text.globs import covers_everything, governs

OWN = ""  # the key of a node's own hash in its basis
DEPENDENCY_RELATIONS = ("implements", "depends_on")
_GLOB = "governs:"
_RETIRED = "superseded:"
_content_hash = lru_cache(maxsize=512)(content_hash_of)  # a server compares the same old texts after every write


class Dependency(NamedTuple):
    """A dependency of a node. `key` identifies it in a basis; `state` changes when the dependency changes."""

    key: str
    state: str
    line: int | None
    written: str
    message: str
    exclusions: tuple[str, ...] = ()  # only for a glob


def watched(scopes: Iterable[Scope]) -> list[Scope]:
    """A rule for the whole repository does not describe its code, so no change makes it stale."""
    return [scope for scope in scopes if not covers_everything(scope.glob)]


class Staleness:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._commits: dict[str, Project] = {}
        self._code: dict[tuple[Project, str, tuple[str, ...]], str] = {}

    def reasons(self, node: Node) -> list[Dependency]:
        """The dependencies that have changed."""
        if node.type == DECISION and not self._project.nodes.is_in_force(node):
            return []
        return [dep for dep in self.dependencies(node.path) if self._has_changed(node, dep)]

    def problems(self, node: Node) -> list[Problem]:
        advice = "Update this node, or run `forge node confirm` if it is still correct."
        return [
            Problem("stale", "warning", node.path, dep.line, f"{dep.message} {advice}") for dep in self.reasons(node)
        ]

    def dependencies(self, path: str) -> Iterator[Dependency]:
        catalog = self._project.nodes
        edges = catalog.edges_from(path)
        yield from map(self.code_dependency, watched(catalog.scopes(path)))
        for edge in edges:
            if edge.relation in DEPENDENCY_RELATIONS and (target := catalog.get(edge.target or "")):
                message = f"{target.path}, which this node {edge.relation.replace('_', ' ')}, has changed."
                yield Dependency(target.path, target.substance, edge.line, edge.written, message)
        yield from self.superseded_dependencies(
            path, [e.target for e in edges if e.target and e.relation in DEPENDENCY_RELATIONS]
        )

    def code_dependency(self, scope: Scope) -> Dependency:
        message = f"The code this node governs ({scope.glob}) has changed."
        dep = Dependency(_GLOB + scope.glob, "", scope.line, scope.glob, message, scope.exclusions)
        return dep._replace(state=self._code_state(self._project, dep))

    def superseded_dependencies(self, path: str, depends_on: Sequence[str]) -> Iterator[Dependency]:
        """The superseded decisions that a node depends on, unless it also depends on their successors."""
        project = self._project
        decisions = {node.path: node for node in [*decisions_on(project, path), *decisions_at(project, depends_on)]}
        for decision in decisions.values():
            successors = project.nodes.superseded_by(decision.path)
            if (successors or decision.status == "superseded") and {path, *decisions}.isdisjoint(successors):
                by = f" by {', '.join(successors)}" if successors else ""
                message = f"This node depends on “{decision.title}” ({decision.path}), which is superseded{by}."
                yield Dependency(_RETIRED + decision.path, "seen", None, "", message)

    def _has_changed(self, node: Node, dep: Dependency) -> bool:
        project = self._project
        bases = [
            (turn, basis)
            for name in project.provenance(node.path).names
            for turn in project.sessions.turns_referring_to("basis", name)
            if (basis := turn.data["basis"][name]).get(OWN) == node.substance
        ]
        is_code = dep.key.startswith(_GLOB)
        prefix = _RETIRED if dep.key.startswith(_RETIRED) else ""
        names = [dep.key] if is_code else project.provenance(dep.key.removeprefix(prefix)).names
        if states := {basis[prefix + name]: turn for turn, basis in bases for name in names if prefix + name in basis}:
            if dep.state in states:
                return False
            if not any(states):
                return self._changed_since_first_commit(dep)
            return not (is_code and any(self._is_same_code_as_at(node, dep, *seen) for seen in states.items()))
        if prefix and bases:
            return True
        paths = project.governed(dep.written, dep.exclusions) if is_code else names[:1]
        if not prefix and self._predates(node, paths, dep):
            return False
        baseline = self._baseline(node, dep.written)
        if baseline is None:
            return False
        if is_code:
            past = self._at(baseline)
            return (
                self._code_differs(past, dep) if self._code_state(past, dep) else self._changed_since_first_commit(dep)
            )
        return not self._was_retired(self._at(baseline), names) if prefix else self._differs(baseline, names, dep.state)

    def _predates(self, node: Node, paths: list[str], dep: Dependency) -> bool:
        """Whether these files are unchanged since the node's first commit. Uses the catalog instead of Git."""
        history, revisions = self._project.history, self._project.provenance(node.path).revisions
        if dep.key.startswith(_GLOB):  # a deleted file also counts as changed
            paths = [*paths, *(path for path in self._maybe_deleted if governs(dep.written, path, dep.exclusions))]
        if not revisions or not self._uncommitted.isdisjoint(paths):
            return False
        first = revisions[-1].commit
        changes = (change.commit for path in paths for change in history.changes_to(path))
        return all(commit == first or history.descends(first, commit) for commit in changes)

    @cached_property
    def _uncommitted(self) -> set[str]:
        return set(uncommitted(self._project.repo))

    @cached_property
    def _maybe_deleted(self) -> set[str]:
        return self._uncommitted.union(self._project.history.vacated_paths())

    def _changed_since_first_commit(self, dep: Dependency) -> bool:
        """Code added after the node implements that node, so the code's first commit is the baseline."""
        changes = map(self._project.history.changes_to, self._project.governed(dep.written, dep.exclusions))
        first = min((found[-1].commit for found in changes if found), key=lambda commit: commit.rank, default=None)
        past = self._at(first.hash) if first else None
        return past is not None and bool(self._code_state(past, dep)) and self._code_differs(past, dep)

    def _is_same_code_as_at(self, node: Node, dep: Dependency, state: str, turn: TurnEntry) -> bool:
        """A basis holds only a hash, so the code itself is compared at the turn's commit, if that has the same hash."""
        commit = self._project.provenance(node.path).commit_of(turn)
        past = self._at(commit.hash) if commit else None
        return past is not None and self._code_state(past, dep) == state and not self._code_differs(past, dep)

    def _code_differs(self, past: Project, dep: Dependency) -> bool:
        """Changes to comments and formatting do not count."""
        now = self._project
        if self._code_state(past, dep) == dep.state:
            return False
        if (paths := self._code_paths(past, dep)) != self._code_paths(now, dep):
            return True
        changed = (path for path in paths if _code_hash(past.files, path) != _code_hash(now.files, path))
        return not all(is_same_code(path, _code(past.files, path), _code(now.files, path)) for path in changed)

    def _code_paths(self, project: Project, dep: Dependency) -> list[str]:
        return [path for path in project.governed(dep.written, dep.exclusions) if not self._project.is_record(path)]

    def _at(self, commit: str) -> Project:
        """The project at `commit`. Use it only to read files: it has no catalog of its own."""
        if commit not in self._commits:
            self._commits[commit] = Project(self._project.repo, self._project.listener, commit)
        return self._commits[commit]

    def _baseline(self, node: Node, written: str) -> str | None:
        """The commit that gave the node its current text. None if that text is not committed yet."""
        repo = self._project.repo

        def has_same_text(blob: bytes | None) -> bool:
            return (
                blob is not None
                and written.encode() in blob.replace(b"\0", b"")
                and _content_hash(blob) == node.substance
            )

        revisions = self._revisions(node.path)
        names = [
            f"{self._project.commit or 'HEAD'}:{node.path}",
            *(f"{r.commit.hash}:{r.path}" for r in revisions),
        ]
        same = next((n for n, blob in enumerate(repo.objects(names)) if not has_same_text(blob)), len(names))
        return revisions[max(same - 2, 0)].commit.hash if same and revisions else None

    def _revisions(self, path: str) -> list[FileRevision]:
        project = self._project
        revisions = project.provenance(path).revisions
        if seen := project.commit and project.history.commit(project.commit):
            earlier = {seen.hash} | project.history.ancestors_among(seen, (r.commit for r in revisions))
            return [revision for revision in revisions if revision.commit.hash in earlier]
        return revisions

    def _differs(self, baseline: str, names: list[str], substance: str) -> bool:
        """Compare `substance` with the text at the baseline or, for a node created later, with its first version."""
        first = [f"{r.commit.hash}:{r.path}" for r in self._revisions(names[0])[-1:]]
        blobs = self._project.repo.objects([*(f"{baseline}:{name}" for name in names), *first])
        return next((_content_hash(blob) != substance for blob in blobs if blob is not None), False)

    def _was_retired(self, past: Project, names: list[str]) -> bool:
        project = self._project
        if successors := project.nodes.superseded_by(names[0]):
            return any(past.files.exists(name) for path in successors for name in project.provenance(path).names)
        return any(past.read(name) == project.read(names[0]) for name in names)

    def _code_state(self, project: Project, dep: Dependency) -> str:
        """A hash of the files a glob covers, ignoring whitespace. Empty if it covers none."""
        if (key := (project, dep.written, dep.exclusions)) not in self._code:
            paths = self._code_paths(project, dep)
            project.files.prefetch(paths)
            listing = "\n".join(f"{path} {_code_hash(project.files, path)}" for path in paths)
            self._code[key] = digest(listing.encode())[:12] if paths else ""
        return self._code[key]


def _code_hash(files: Files, path: str) -> str:
    try:
        return digest(b"".join((files.read(path) or b"").split()))
    except Unreadable:
        return ""


def _code(files: Files, path: str) -> bytes:
    try:
        return files.read(path) or b""
    except Unreadable:
        return b""
