"""Keep a server's write on its branch, although the owner may run `git switch` in the same worktree at any moment."""

from forge.formats.session.timeline import turn_ids
from forge.model.errors import ForgeError
from forge.store import disk, git, supervised_git
from forge.store.commit import journal
from forge.store.commit.journal import WriteJournal
from forge.store.commit.rollback import match_index_to_head
from forge.store.repo import BRANCH_SWITCHED, Repo, branch_switched
from forge.text.fingerprints import same_content


def is_switched(repo: Repo) -> bool:
    return repo.pinned is not None and repo.checked_out() != repo.pinned


def require_own_branch(repo: Repo, pending: WriteJournal) -> None:
    """Git changes the files before it changes HEAD, so also check that the Session was not read from another branch."""
    repo.require_pinned_branch()
    if repo.pinned and pending.turn and pending.head:
        path = pending.turn[0]
        if turn_ids(repo.blob(pending.head, path) or b"") - turn_ids(pending.new[path] or b""):
            message = f"In the served checkout, {path} lacks turns that are committed on {repo.pinned}."
            raise ForgeError(BRANCH_SWITCHED, message, "Ask the owner to restore that file, or to commit their edit.")


def settle(repo: Repo, pending: WriteJournal) -> str:
    """Remove the write from the branch that is checked out now. Return its commit, if it reached its own branch."""
    supervised_git.wait_for_index(repo)
    own, head = repo.tip(), repo.head()
    is_committed = own != pending.head and _has_write(repo, own, pending)
    if not is_committed and head and _has_write(repo, head, pending) and not _has_write(repo, f"{head}^", pending):
        git.run(repo.root, "update-ref", "-m", "forge: drop a commit meant for another branch", "HEAD", "HEAD^", head)
    written = [path for path, new in pending.new.items() if same_content(disk.read_if_present(repo.file(path)), new)]
    match_index_to_head(repo, written)
    for path in written:
        had_edits = not same_content(pending.old[path], repo.blob(pending.head, path) if pending.head else None)
        if had_edits and not is_committed:
            _restore(repo, path, pending.old[path])
        elif repo.blob("HEAD", path) is None:
            _restore(repo, path, None)
        else:
            supervised_git.change_index(repo, "checkout-index", "-fuz", "--stdin", feed=git.nul_separated([path]))
    journal.clear(repo)
    if not (own and is_committed):
        raise branch_switched()
    return own


def _has_write(repo: Repo, commit: str | None, pending: WriteJournal) -> bool:
    if pending.turn:
        return pending.turn[1] in turn_ids(repo.blob(commit, pending.turn[0]) or b"") if commit else False
    return bool(commit) and all(same_content(repo.blob(commit or "", path), new) for path, new in pending.new.items())


def _restore(repo: Repo, path: str, data: bytes | None) -> None:
    if data is None:
        disk.remove(repo, path)
    else:
        disk.write_atomically(repo.file(path), data)
