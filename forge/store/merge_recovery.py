"""Clean up after a merge that failed or was killed. The caller holds the write lock."""

import os

from forge.formats.fingerprints import same_content
from forge.model.listener import Listener
from forge.store import branches, disk, git, pending_merge, staged, supervised_git
from forge.store.changes import changed_between, differing, uncommitted, unmerged
from forge.store.pending_merge import PendingMerge
from forge.store.repo import Repo
from forge.store.rollback import match_index_to_head
from forge.store.state import keep_draft


def recover_merge(repo: Repo, pending: PendingMerge, listener: Listener) -> None:
    """A merge that reached the index stays in progress, for `sync` to finish. Any other is undone."""
    head = repo.head()
    if merging := repo.commit_of("MERGE_HEAD"):
        if merging != pending.theirs:
            return  # the user's own
        if head == pending.ours:
            if pending.conflicts or _reached_index(repo, pending):
                return
        elif repo.commit_of("HEAD^2") != pending.theirs:
            return
        # Git writes MERGE_HEAD even when it could not merge, and committing then would drop the other side.
        # Unlike `--abort`, `--quit` needs no lock and keeps whatever the user has staged since.
        git.run(repo.root, "merge", "--quit")
    if head == pending.ours and not pending.conflicts and pending.dirty is not None:
        _restore_files(repo, pending, listener)
    staged.put_back(repo)
    pending_merge.clear(repo)


def _reached_index(repo: Repo, pending: PendingMerge) -> bool:
    return bool(unmerged(repo) or differing(repo, pending.ours, pending.theirs).intersection(staged.staged_paths(repo)))


def _restore_files(repo: Repo, pending: PendingMerge, listener: Listener) -> None:
    """Put back the files that Git wrote before it stopped. Files that the user has edited are left alone."""
    ours, theirs = pending.ours, pending.theirs
    changed = set(uncommitted(repo)) - set(pending.dirty or ())
    if not changed:
        return
    fork = ours and branches.merge_base(repo, ours, theirs)
    incoming = differing(repo, fork, theirs)
    # Git merges the text of a file that both sides changed, so the result is neither side's version.
    outgoing = changed_between(repo, fork, ours) if ours and fork else {}
    merged = {path for path, former in outgoing.items() if path in incoming or former in incoming}
    merged = merged.intersection(staged.staged_paths(repo)) if merged else set()
    candidates = sorted(changed & {*incoming, *merged})
    restored = []
    for path, their_text in zip(candidates, repo.objects([f"{theirs}:{path}" for path in candidates]), strict=True):
        on_disk = disk.read_as_git_stores(repo.root / path)
        if not on_disk or same_content(on_disk, their_text):
            restored.append(path)
        elif path in merged:
            restored.append(path)
            listener.notice(f"The unfinished merge of {path} is undone; that text is in {keep_draft(repo, on_disk)}")
    match_index_to_head(repo, restored)
    in_head = repo.stored([f"HEAD:{path}" for path in restored])
    for path in (path for path, found in zip(restored, in_head, strict=True) if not found):
        disk.delete(repo.root / path)
    if tracked := [path for path, found in zip(restored, in_head, strict=True) if found and found.blob is not None]:
        feed = os.fsencode("".join(f"{path}\0" for path in tracked))
        supervised_git.change_index(repo, "checkout-index", "--force", "--index", "-z", "--stdin", feed=feed)
