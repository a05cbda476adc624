"""The merge that `sync` has started, kept on disk until it is committed or undone."""

from typing import NamedTuple

from forge.store.repo import Repo
from forge.store.state import load_state, save_state

_STATE = "merge"


class PendingMerge(NamedTuple):
    ours: str | None  # None on a branch with no commit yet
    theirs: str
    dirty: list[str]  # the paths that had uncommitted changes before the merge
    conflicts: dict[str, str | None]  # the paths shown to the user, each with a hash of the file as Git left it

    def save(self, repo: Repo) -> None:
        save_state(repo, _STATE, {"sides": [self.ours, self.theirs], "dirty": self.dirty, "left": self.conflicts})

    @classmethod
    def load(cls, repo: Repo) -> "PendingMerge | None":
        state = load_state(repo, _STATE)
        match state.get("sides"), state.get("dirty", []), state.get("left", {}):
            case [str() | None as ours, str(theirs)], list(dirty), dict(conflicts):
                return cls(ours, theirs, dirty, conflicts)
        return None


def clear(repo: Repo) -> None:
    save_state(repo, _STATE, {})


def stopped_merge(repo: Repo) -> PendingMerge | None:
    """The merge in progress, if `sync` started it."""
    pending = PendingMerge.load(repo)
    return pending if pending and pending[:2] == (repo.head(), repo.commit_of("MERGE_HEAD")) else None
