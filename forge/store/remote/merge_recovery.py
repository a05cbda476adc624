"""Clean up after a merge that failed or was killed. The caller holds the write lock."""

from forge.store import branches, disk, git, supervised_git
from forge.store.changes import differing, uncommitted, unmerged
from forge.store.commit.rollback import match_index_to_head
from forge.store.remote import pending_merge, staged_work
from forge.store.remote.pending_merge import PendingMerge
from forge.store.repo import Repo
from forge.text.fingerprints import same_content


def recover_merge(repo: Repo, pending: PendingMerge) -> None:
    """A merge that stopped at conflicts stays in progress, for `sync` to finish. Any other is undone."""
    head, merging = repo.head(), repo.commit_of("MERGE_HEAD")
    if merging:
        is_own = merging == pending.theirs and (head == pending.ours or repo.commit_of("HEAD^2") == merging)
        if not is_own or (head == pending.ours and (pending.conflicts or unmerged(repo))):
            return
    if head == pending.ours and not pending.conflicts:
        _restore_files(repo, pending)
    if merging:
        # Git writes MERGE_HEAD even when it could not merge, and committing then would drop the other side.
        # Unlike `--abort`, `--quit` keeps whatever the user has staged since.
        git.run(repo.root, "merge", "--quit")
    staged_work.put_back(repo)
    pending_merge.clear(repo)


def _restore_files(repo: Repo, pending: PendingMerge) -> None:
    """Restore the files that are exactly as the merge wrote them. Other changes may be the user's and are kept."""
    changed = set(uncommitted(repo)).difference(pending.dirty)
    if not changed:
        return
    ours, theirs = pending.ours, pending.theirs
    incoming = differing(repo, ours and branches.merge_base(repo, ours, theirs), theirs)
    # Since Git 2.34, AUTO_MERGE is the merged tree, which also has the files that both sides changed.
    merged = repo.line("rev-parse", "--verify", "--quiet", "AUTO_MERGE^{tree}") or theirs
    paths = sorted(changed & (incoming if merged == theirs else incoming | differing(repo, ours, merged)))
    versions = (repo.objects([f"{tree}:{path}" for path in paths]) for tree in ("HEAD", ":0", theirs, merged))
    restored = {}
    for path, committed, in_index, *written in zip(paths, *versions, strict=True):
        on_disk = disk.read_as_git_stores(repo.root / path)
        is_half_written = not on_disk and in_index == committed  # Git deletes a file before it writes it
        if in_index in (committed, *written) and (is_half_written or any(same_content(on_disk, w) for w in written)):
            restored[path] = committed
    match_index_to_head(repo, list(restored))
    for path in (path for path, committed in restored.items() if committed is None):
        disk.delete(repo.root / path)
    if tracked := [path for path, committed in restored.items() if committed is not None]:
        feed = git.nul_separated(tracked)
        supervised_git.change_index(repo, "checkout-index", "--force", "--index", "-z", "--stdin", feed=feed)
