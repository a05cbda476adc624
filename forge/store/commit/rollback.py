"""Roll back a write that was not committed, because it just failed or because its process was killed."""

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store import disk, git, supervised_git
from forge.store.commit import journal
from forge.store.commit.journal import WriteJournal
from forge.store.repo import Repo
from forge.store.state import keep_draft
from forge.text.alignment import merge_change_bytes
from forge.text.fingerprints import fingerprint, same_content


def recover_write(repo: Repo, listener: Listener) -> None:
    """Finish or undo a write whose process was killed. The caller holds the write lock."""
    if not journal.is_pending(repo):
        return
    if pending := WriteJournal.load(repo):
        try:
            supervised_git.wait_for_interrupted(repo, pending.branch, listener)
            _finish_or_undo(repo, pending, listener)
        except (ForgeError, OSError) as error:
            # Git errors can be retried. Other errors are only reported, or one bad file would block all later writes.
            if isinstance(error, ForgeError) and error.code in ("locked", "git-failed"):
                raise
            listener.notice(f"An interrupted write could not be cleaned up ({error}). See `git status`.")
    journal.clear(repo)


def _finish_or_undo(repo: Repo, pending: WriteJournal, listener: Listener) -> None:
    subject = pending.message.partition("\n")[0]
    if pending.is_committed(repo):
        if pending.tip(repo) == repo.head():
            match_index_to_head(repo, list(pending.new))
        listener.notice(f"An interrupted write had been committed after all: {subject}")
        return
    try:
        kept = keep_draft(repo, _added_text(pending))
    finally:
        undo(repo, _still_in_tree(repo, pending), listener, keep_overlapping_edits=True)
    listener.notice(f"An interrupted write was undone: {subject} (its text is in {kept})")


def _still_in_tree(repo: Repo, pending: WriteJournal) -> WriteJournal:
    """If HEAD has moved, skip the files that match the new HEAD: they contain nothing from the write."""
    if repo.head() == pending.head:
        return pending
    in_head = dict(zip(pending.new, repo.objects([f"HEAD:{path}" for path in pending.new]), strict=True))
    left = [path for path, data in in_head.items() if not same_content(data, disk.read_if_present(repo.root / path))]
    untracked = [path for path in pending.untracked if in_head[path] is None]
    return pending._replace(new={path: pending.new[path] for path in left}, untracked=untracked)


def undo(repo: Repo, pending: WriteJournal, listener: Listener, *, keep_overlapping_edits: bool) -> None:
    """Restore the old bytes, keeping later edits. The Session file goes first, so no partial turn is visible."""
    for path in reversed(pending.new):
        try:
            _restore(repo, pending, path, listener, keep_overlapping_edits)
        except (ForgeError, OSError) as error:
            old = pending.old[path]
            former = "It did not exist before." if old is None else f"Its previous text is in {keep_draft(repo, old)}"
            listener.notice(f"{path} could not be restored ({error}). {former}")
    _remove_from_index(repo, pending.untracked)


def _restore(repo: Repo, pending: WriteJournal, path: str, listener: Listener, keep_overlapping_edits: bool) -> None:
    file = repo.file(path)
    disk.delete(disk.temporary_beside(file, pending.pid))
    old, new, current = pending.old[path], pending.new[path], disk.read_if_present(file)
    if current == old or (old == new and keep_overlapping_edits):
        return
    restored = old
    if fingerprint(current) != fingerprint(new):
        restored = merge_change_bytes(new, old, current)
        if restored is None and keep_overlapping_edits:
            listener.notice(f"{path} was edited after the interrupted write, so it was left unchanged.")
            return
        if restored is None:
            listener.notice(f"{path} changed during the commit; that version is in {keep_draft(repo, current or b'')}")
            restored = old
    if restored is None:
        disk.remove(repo, path)
    else:
        disk.write_atomically(file, restored)


def drop_commit(repo: Repo, pending: WriteJournal, commit: str) -> bool:
    """Remove the write's commit from its branch, unless another commit was made before or after it."""
    if repo.commit_of(f"{commit}^") != pending.head:
        return False
    move = ("HEAD", pending.head) if pending.head else ("-d", "HEAD")
    git.run(repo.root, "update-ref", "-m", "forge: drop an incomplete commit", *move, commit)
    match_index_to_head(repo, list(pending.new))
    return True


def match_index_to_head(repo: Repo, paths: list[str]) -> None:
    """Reset index entries. Needed if a hook changed what was committed, or Git died before writing the index."""
    for start in range(0, len(paths), 100):
        supervised_git.change_index(repo, "reset", "--quiet", "--", *git.literal(paths[start : start + 100]))


def _added_text(pending: WriteJournal) -> bytes:
    path = pending.turn[0] if pending.turn else ""
    old, new = (side.get(path) or b"" for side in (pending.old, pending.new))
    known = set(old.splitlines())
    return b"\n".join(line for line in new.splitlines() if line not in known) or pending.message.encode()


def _remove_from_index(repo: Repo, paths: list[str]) -> None:
    if paths:
        supervised_git.change_index(
            repo, "update-index", "--force-remove", "-z", "--stdin", feed=git.nul_separated(paths)
        )
