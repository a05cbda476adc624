"""The first step of every write: finish or undo an operation that failed or was killed."""

from forge.model.listener import Listener
from forge.store import supervised_git
from forge.store.commit.preflight import operation_in_progress
from forge.store.commit.rollback import recover_write
from forge.store.remote.pending_merge import PendingMerge
from forge.store.repo import Repo


def recover(repo: Repo, listener: Listener) -> None:
    """The caller holds the write lock. Does nothing during a rebase or other Git operation that the user started."""
    if (pending := PendingMerge.load(repo)) and operation_in_progress(repo) in (None, "merge"):
        from forge.store.remote.merge_recovery import recover_merge

        supervised_git.wait_for_interrupted(repo, repo.branch(), listener)
        recover_merge(repo, pending)
    if not operation_in_progress(repo):
        recover_write(repo, listener)
