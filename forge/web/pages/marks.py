"""A node's marks: `stale`, and `pending` if a proposal about it waits for a verdict.

Staleness asks Git, which is too slow for every row of every page. So the process keeps a node's marks for as long as
the nodes, the Sessions, the history and the code that the node governs are all unchanged.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import Node
from forge.queries.checks.staleness import watched
from forge.queries.proposals import pending_on
from forge.store.files import NO_STAMP
from forge.text.globs import literal_prefix


class Marks:
    def __init__(self, project: Project, stale_reasons: Callable[[Node], object]) -> None:
        self._project = project
        self._stale_reasons = stale_reasons
        self._stamps: dict[str, int] = {}
        _, _, history = project.nodes, project.sessions, project.history  # brings the revisions up to date
        revisions = [project.db.meta(f"{area} revision") for area in ("nodes", "sessions")]
        repo = project.repo
        self._known = _known(
            repr((repo.root, repo.unavailable, project.settings, revisions, history.head, history.cache_key))
        )

    def of(self, path: str) -> list[str]:
        code = [self._stamp(literal_prefix(scope.glob)) for scope in watched(self._project.nodes.scopes(path))]
        known = self._known.get(path)
        if known is None or known[0] != code or NO_STAMP in code:
            node = self._project.nodes.get(path)
            found = {"stale": self._is_stale(node), "pending": pending_on(self._project, path)} if node else {}
            known = self._known[path] = code, [mark for mark, applies in found.items() if applies]
        return known[1]

    def _is_stale(self, node: Node) -> bool:
        try:
            return bool(self._stale_reasons(node))
        except ForgeError as error:
            if error.code == "git-failed":
                raise
            return False  # the node's own page shows the error, which must not break every page that lists the node

    def _stamp(self, prefix: str) -> int:
        """A number that changes when any tracked file with this prefix does."""
        if prefix not in self._stamps:
            files, tracked = self._project.files, self._project.files.tracked()
            stamps = files.stamps(
                (), tracked[bisect_left(tracked, prefix) : bisect_left(tracked, prefix + chr(0x10FFFF))]
            )
            self._stamps[prefix] = NO_STAMP if NO_STAMP in stamps.values() else hash(tuple(stamps.items()))
        return self._stamps[prefix]


@lru_cache(maxsize=16)
def _known(state: str) -> dict[str, tuple[list[int], list[str]]]:
    """For one state of a workspace, each node's code stamps and marks."""
    return {}
