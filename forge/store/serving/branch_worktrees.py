"""A worktree for each branch that the server works on, kept in the user's cache folder.

Git allows a branch in one worktree only, and the owner must stay free to switch to any. So these worktrees are detached
except during a write, and a write to a branch that the owner has checked out is made in the owner's worktree.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from platformdirs import user_cache_path

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store import branches, git, worktrees
from forge.store.commit import journal
from forge.store.disk import read_if_present
from forge.store.lock import write_lock
from forge.store.recovery import recover
from forge.store.remote import pending_merge, remotes
from forge.store.remote.remotes import RemoteBranch
from forge.store.repo import Repo, branch_switched
from forge.text.fingerprints import digest

_PREFIX = "forge_branch_"
_NAME_FILE = "forge-branch"  # written last, so a worktree without it is incomplete
_SWITCH_SECONDS = 5  # an older index lock is not from `git switch`


class BranchWorktrees:
    def __init__(self, checkout: Repo, copy_cache: Callable[[Repo, Repo], None]) -> None:
        self._checkout = checkout
        self._copy_cache = copy_cache
        self._parent = user_cache_path("forge", appauthor=False).resolve() / "worktrees"

    def names(self) -> set[str]:
        """The branches that have a worktree."""
        files = self._checkout.common_dir.glob(f"worktrees/{_PREFIX}*/{_NAME_FILE}")
        return {name for file in files if (name := git.decode(file.read_bytes())) and self.has(name)}

    def has(self, branch: str) -> bool:
        own = self._repo(branch)
        return (own.git_dir / _NAME_FILE).exists() and (own.root / ".git").exists()

    def for_reading(self, branch: str, listener: Listener) -> Repo:
        """The branch's own worktree, at the branch's last commit."""
        own = self._repo(branch)
        if not self.has(branch) or own.head() != self._tip(branch):
            with write_lock(own, "forge serve", listener):
                self._prepare(own, listener)
                if own.head() != (tip := self._tip(branch)) or own.checked_out():
                    _switch(own, "--detach", tip)
        return own

    @contextmanager
    def locked(self, branch: str, purpose: str, listener: Listener) -> Iterator[Repo]:
        """A worktree that has the branch checked out, under its write lock."""
        holder = self._checkout.pinned_to(branch)
        if holder.checked_out() != branch:
            own = self._repo(branch)
            with write_lock(own, purpose, listener):
                self._prepare(own, listener)
                try:
                    if (holder := self._attach(own, branch)) is own:
                        yield own
                        return
                finally:
                    with suppress(ForgeError):  # a committed write has not failed; the next one detaches it
                        _detach(own)
        with write_lock(holder, purpose, listener):
            holder.require_pinned_branch()
            recover(holder, listener)
            yield holder

    def release(self, branch: str, listener: Listener) -> None:
        """Finish or undo a write that a killed server left, and detach the worktree."""
        own = self._repo(branch)
        with write_lock(own, "forge serve", listener):
            recover(own, listener)
            _detach(own)

    def remove(self, branch: str, listener: Listener) -> None:
        own = self._repo(branch)
        with write_lock(own, "forge serve", listener):
            if self.has(branch):
                recover(own, listener)  # waits for a commit that outlived a killed server
            worktrees.remove_worktree(self._checkout, own.root)

    def remove_incomplete(self) -> None:
        """Call only when the server starts, since a worktree that is being made is incomplete too."""
        complete = {self._repo(name).git_dir for name in self.names()}
        for record in set(self._checkout.common_dir.glob(f"worktrees/{_PREFIX}*")) - complete:
            # In a copy of the repository, the folder belongs to the original, so only the record goes.
            is_own = str(record) in git.decode(read_if_present(self._parent / record.name / ".git") or b"")
            worktrees.remove_worktree(self._checkout, (self._parent if is_own else record.parent) / record.name)

    def _repo(self, branch: str) -> Repo:
        checkout = self._checkout
        name = _PREFIX + digest(os.fsencode(f"{checkout.common_dir}\0{branch}"))
        own = checkout.pinned_to(branch)
        own.start = own.root = self._parent / name
        own.git_dir = checkout.common_dir / "worktrees" / name
        own.cache_dir = own.git_dir / "forge" / "cache"
        own.state_dir = checkout.shared_state_dir / "branches" / name  # its lock must outlive the worktree
        return own

    def _tip(self, branch: str) -> str:
        checkout = self._checkout
        if tip := checkout.commit_of(f"refs/heads/{branch}") or checkout.commit_of(self._remote(branch).ref):
            return tip
        raise branch_switched()

    def _remote(self, branch: str) -> RemoteBranch:
        refs = [ref for ref in branches.tips(self._checkout) if branches.short_name(ref) == branch]
        if not refs:
            raise ForgeError("no-such-branch", f"The branch {branch} no longer exists.", "Open the Session again.")
        return RemoteBranch(min(refs, key=branches.preference).split("/")[2], branch)

    def _prepare(self, own: Repo, listener: Listener) -> None:
        """Make the worktree, or finish what a killed server left in it. The caller holds its lock."""
        assert own.pinned
        if self.has(own.pinned):
            recover(own, listener)
            return
        worktrees.remove_worktree(self._checkout, own.root)
        journal.clear(own)
        pending_merge.clear(own)
        self._parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        worktrees.add_worktree(self._checkout, own.root, self._tip(own.pinned))
        self._copy_cache(self._checkout, own)
        (own.git_dir / _NAME_FILE).write_text(own.pinned, "utf-8")

    def _attach(self, own: Repo, branch: str) -> Repo:
        """Check the branch out in `own`. If one of the user's worktrees has it, return that one instead."""
        if not own.commit_of(f"refs/heads/{branch}"):
            remote = self._remote(branch)
            git.run(own.root, "update-ref", f"refs/heads/{branch}", remote.ref, "")
            remotes.follow(own, branch, remote)
        try:
            _switch(own, "--no-guess", branch)
        except ForgeError as error:
            if folder := worktrees.holder_of(own, branch):
                return Repo(folder).pinned_to(branch)
            if "worktree" not in error.message and "checked out" not in error.message:
                raise
            message = f"The owner of this server is rebasing or bisecting {branch}."
            raise ForgeError("git-busy", message, "Try again when they have finished.") from None
        # The owner's `git switch` may have found the branch free a moment ago, and still be writing files.
        with suppress(FileNotFoundError):
            while 0 <= time.time() - (self._checkout.git_dir / "index.lock").stat().st_mtime < _SWITCH_SECONDS:
                time.sleep(0.05)
        return self._checkout.pinned_to(branch) if self._checkout.checked_out() == branch else own


def _switch(own: Repo, *target: str) -> None:
    # Nobody else uses this index. A lock on it is from a killed server, whose commit `recover` has waited for.
    (own.git_dir / "index.lock").unlink(missing_ok=True)
    settings = [f"core.hooksPath={os.devnull}", "submodule.recurse=false"]
    git.run(own.root, "switch", "--quiet", "--force", *target, settings=settings, variables={"LC_ALL": "C"})


def _detach(own: Repo) -> None:
    if own.checked_out():
        git.run(own.root, "update-ref", "--no-deref", "HEAD", "HEAD")
