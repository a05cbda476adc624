"""Whether what a node rests on has changed since it was written or confirmed.

A turn records a node's basis: a hash of its own words, and of each thing it rests on. That survives a squash.
For a node last changed by hand, the commit of that change stands in.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from forge.formats.nodes import substance_of
from forge.index.catalog.commits import FileRevision
from forge.index.project import Project
from forge.model.errors import Unreadable
from forge.model.node import DECISION, Node, Problem, Scope
from forge.queries.decisions import decisions_at, decisions_on
from forge.store.changes import uncommitted
from forge.store.files import Files
from forge.text.fingerprints import digest
from forge.text.globs import governs

OWN = ""  # the key of a node's own hash in its basis
RESTING_RELATIONS = ("implements", "depends_on")
_GLOB = "governs:"
_RETIRED = "superseded:"


class Support(NamedTuple):
    """Something a node rests on. `key` names it in a basis; `state` changes when it does."""

    key: str
    state: str
    line: int | None
    written: str
    complaint: str
    exclusions: tuple[str, ...] = ()  # of a glob


class Staleness:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._commits: dict[str, Project] = {}
        self._code: dict[tuple[Project, str, tuple[str, ...]], str] = {}

    def problems(self, node: Node) -> list[Problem]:
        if node.type == DECISION and not self._project.nodes.is_in_force(node):
            return []
        advice = "Update this node, or run `forge node confirm` if it still holds."
        return [
            Problem("stale", "warning", node.path, support.line, f"{support.complaint} {advice}")
            for support in self.supports(node.path)
            if self._has_changed(node, support)
        ]

    def supports(self, path: str) -> Iterator[Support]:
        catalog = self._project.nodes
        edges = catalog.edges_from(path)
        yield from map(self.code_support, catalog.scopes(path))
        for edge in edges:
            if edge.relation in RESTING_RELATIONS and (target := catalog.get(edge.target or "")):
                complaint = f"{target.path}, which this node {edge.relation.replace('_', ' ')}, has changed."
                yield Support(target.path, target.substance, edge.line, edge.written, complaint)
        yield from self.retired_supports(
            path, [e.target for e in edges if e.target and e.relation in RESTING_RELATIONS]
        )

    def code_support(self, scope: Scope) -> Support:
        complaint = f"The code this node governs ({scope.glob}) has changed."
        support = Support(_GLOB + scope.glob, "", scope.line, scope.glob, complaint, scope.exclusions)
        return support._replace(state=self._code_state(self._project, support))

    def retired_supports(self, path: str, resting_on: Sequence[str]) -> Iterator[Support]:
        """The superseded decisions behind a node, unless their successors are behind it too."""
        project = self._project
        decisions = {node.path: node for node in [*decisions_on(project, path), *decisions_at(project, resting_on)]}
        for decision in decisions.values():
            successors = project.nodes.superseded_by(decision.path)
            if (successors or decision.status == "superseded") and {path, *decisions}.isdisjoint(successors):
                by = f" by {', '.join(successors)}" if successors else ""
                complaint = f"This node rests on “{decision.title}” ({decision.path}), which is superseded{by}."
                yield Support(_RETIRED + decision.path, "seen", None, "", complaint)

    def _has_changed(self, node: Node, support: Support) -> bool:
        project = self._project
        bases = [
            basis
            for name in project.provenance(node.path).names
            for turn in project.sessions.turns_naming("basis", name)
            if (basis := turn.data["basis"][name]).get(OWN) == node.substance
        ]
        is_code = support.key.startswith(_GLOB)
        prefix = _RETIRED if support.key.startswith(_RETIRED) else ""
        names = [support.key] if is_code else project.provenance(support.key.removeprefix(prefix)).names
        if states := [basis[prefix + name] for basis in bases for name in names if prefix + name in basis]:
            if support.state in states or any(states):
                return support.state not in states
            return self._has_drifted_since_written(support)
        if prefix and bases:
            return True
        paths = project.governed(support.written, support.exclusions) if is_code else names[:1]
        if not prefix and self._predates(node, paths, support):
            return False
        baseline = self._baseline(node, support.written)
        if baseline is None:
            return False
        past = self._at(baseline)
        if is_code:
            then = self._code_state(past, support)
            return then != support.state if then else self._has_drifted_since_written(support)
        return not self._was_retired(past, names) if prefix else self._differs(baseline, names, support.state)

    def _predates(self, node: Node, paths: list[str], support: Support) -> bool:
        """Whether these files have been left alone since the node's first commit. The catalog can tell, without Git."""
        history, revisions = self._project.history, self._project.provenance(node.path).revisions
        if support.key.startswith(_GLOB):  # a file that is gone has changed too
            paths = [*paths, *(path for path in self._maybe_gone if governs(support.written, path, support.exclusions))]
        if not revisions or not self._uncommitted.isdisjoint(paths):
            return False
        first = revisions[-1].commit
        changes = (change.commit for path in paths for change in history.changes_to(path))
        return all(commit == first or history.descends(first, commit) for commit in changes)

    @cached_property
    def _uncommitted(self) -> set[str]:
        return set(uncommitted(self._project.repo))

    @cached_property
    def _maybe_gone(self) -> set[str]:
        return self._uncommitted.union(self._project.history.vacated_paths())

    def _has_drifted_since_written(self, support: Support) -> bool:
        """Code that came after the node is what the node asked for, so its first commit is the baseline."""
        changes = map(self._project.history.changes_to, self._project.governed(support.written, support.exclusions))
        first = min((found[-1].commit for found in changes if found), key=lambda commit: commit.rank, default=None)
        return first is not None and self._code_state(self._at(first.hash), support) not in ("", support.state)

    def _at(self, commit: str) -> Project:
        """For its files alone: it has no catalog of its own."""
        if commit not in self._commits:
            self._commits[commit] = Project(self._project.repo, self._project.listener, commit)
        return self._commits[commit]

    def _baseline(self, node: Node, written: str) -> str | None:
        """The commit since which the node has said what it says now. None while that is uncommitted."""
        repo = self._project.repo

        def says_the_same(blob: bytes | None) -> bool:
            return (
                blob is not None
                and written.encode() in blob.replace(b"\0", b"")
                and substance_of(blob) == node.substance
            )

        revisions = self._revisions(node.path)
        names = [
            f"{self._project.commit or 'HEAD'}:{node.path}",
            *(f"{r.commit.hash}:{r.path}" for r in revisions),
        ]
        same = next((n for n, blob in enumerate(repo.objects(names)) if not says_the_same(blob)), len(names))
        return revisions[max(same - 2, 0)].commit.hash if same and revisions else None

    def _revisions(self, path: str) -> list[FileRevision]:
        project = self._project
        revisions = project.provenance(path).revisions
        if seen := project.commit and project.history.commit(project.commit):
            earlier = {seen.hash} | project.history.ancestors_among(seen, (r.commit for r in revisions))
            return [revision for revision in revisions if revision.commit.hash in earlier]
        return revisions

    def _differs(self, baseline: str, names: list[str], substance: str) -> bool:
        """Against the text at the baseline or, for a node written since, its first."""
        first = [f"{r.commit.hash}:{r.path}" for r in self._revisions(names[0])[-1:]]
        blobs = self._project.repo.objects([*(f"{baseline}:{name}" for name in names), *first])
        return next((substance_of(blob) != substance for blob in blobs if blob is not None), False)

    def _was_retired(self, past: Project, names: list[str]) -> bool:
        project = self._project
        if successors := project.nodes.superseded_by(names[0]):
            return any(past.files.exists(name) for path in successors for name in project.provenance(path).names)
        return any(past.read(name) == project.read(names[0]) for name in names)

    def _code_state(self, project: Project, support: Support) -> str:
        """A hash of the files a glob covers, blind to whitespace. Empty if it covers none."""
        if (key := (project, support.written, support.exclusions)) not in self._code:
            paths = [path for path in project.governed(*key[1:]) if not self._project.is_record(path)]
            project.files.prefetch(paths)
            listing = "\n".join(f"{path} {_code_hash(project.files, path)}" for path in paths)
            self._code[key] = digest(listing.encode())[:12] if paths else ""
        return self._code[key]


def _code_hash(files: Files, path: str) -> str:
    try:
        return digest(b"".join((files.read(path) or b"").split()))
    except Unreadable:
        return ""
