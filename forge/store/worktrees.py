"""Scratch worktrees that keep agents and gates away from the user's files, and commits that save their work."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from forge.store import git, gitpython
from forge.store.lock import shared_lock
from forge.store.repo import Repo

_OWNER = "(run_[0-9a-z]{12}|merge_[0-9a-f]{16})"
_PLAIN_DIFF = ("--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv")


class Scratch:
    def __init__(self, folder: Path, base: str) -> None:
        self.folder = folder
        self.base = base
        self._pointer = (folder / ".git").read_bytes()

    def apply(self, patch: bytes) -> bool:
        """Returns False and changes nothing if the patch conflicts."""
        options = ("--3way", "--whitespace=nowarn")
        if patch and git.run(self.folder, "apply", *options, feed=patch, ok=(0, 1)).returncode:
            self.reset()
            return False
        return True

    def reset(self) -> None:
        git.run(self.folder, "read-tree", "--reset", "-u", self.base)

    def changed(self, *, with_ignored: bool = False) -> list[str]:
        """The files that differ from the base, whatever was staged or committed here."""
        pointer = self.folder / ".git"
        if pointer.is_dir():  # someone ran `git init`
            shutil.rmtree(pointer)
        pointer.unlink(missing_ok=True)
        pointer.write_bytes(self._pointer)
        git.run(self.folder, "read-tree", "--reset", self.base)
        excluding = () if with_ignored else ("--exclude-standard",)
        listed = git.read(self.folder, "ls-files", "-z", "--modified", "--others", *excluding)
        return sorted(set(git.fields(listed)))

    def commit(self, paths: Sequence[str], message: str) -> str:
        """Create a commit on no branch: the base plus the current content of `paths`. Call `changed` first."""
        feed = git.nul_separated(paths)
        git.run(self.folder, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", feed=feed)
        tree = git.output(self.folder, "write-tree")
        return git.output(self.folder, "commit-tree", "--no-gpg-sign", "-p", self.base, tree, feed=message.encode())


@contextmanager
def scratch_worktree(repo: Repo, owner: str) -> Iterator[Scratch]:
    """A checkout of the branch in a temporary folder. Not under `.git`, where coding agents refuse to write."""
    base = repo.tip() or "HEAD"
    folder = Path(tempfile.mkdtemp(prefix=_prefix(owner))).resolve()
    try:
        add_worktree(repo, folder, base)
        yield Scratch(folder, base)
    finally:
        remove_worktree(repo, folder)


def add_worktree(repo: Repo, folder: Path, commit: str) -> None:
    with shared_lock(repo, "worktrees"):  # `git worktree add` fails if it meets another that is half made
        gitpython.run(repo, "worktree", "add", "--detach", "--no-checkout", str(folder), commit)
    # Check out in a separate step, so that the user's post-checkout hook does not run here.
    git.run(folder, "read-tree", "--reset", "-u", commit, settings=["checkout.workers=0"])


def remove_worktree(repo: Repo, folder: Path) -> None:
    with shared_lock(repo, "worktrees"):
        # `git worktree prune` would also unregister the user's own worktrees on a drive that is not mounted.
        shutil.rmtree(repo.common_dir / "worktrees" / folder.name, ignore_errors=True)
    shutil.rmtree(folder, ignore_errors=True)


def detached_clone(source: Path, folder: Path) -> None:
    """A worktree would share the refs and config of `source`. This clone shares neither, and has no remote."""
    clone = "clone", "--shared", "--origin", "origin", "--", str(source.resolve()), "."
    git.run(folder, *clone, settings=[f"core.hooksPath={os.devnull}"], variables={"GIT_LFS_SKIP_SMUDGE": "1"})
    git.run(folder, "remote", "remove", "origin")


def remove_abandoned(repo: Repo, owner: str) -> None:
    """Remove the worktrees that a killed process left. The caller holds `owner`'s lock."""
    for record in repo.common_dir.glob(f"worktrees/{_prefix(owner)}*/gitdir"):
        folder = (record.parent / os.fsdecode(record.read_bytes().strip())).parent
        if folder.name.startswith(_prefix(owner)):
            remove_worktree(repo, folder)


def holder_of(repo: Repo, branch: str) -> Path | None:
    """The worktree that has this branch checked out."""
    for block in os.fsdecode(repo.read("worktree", "list", "--porcelain")).split("\n\n"):
        if f"branch refs/heads/{branch}" in (lines := block.splitlines()):
            return Path(lines[0].removeprefix("worktree "))
    return None


def scratch_owners(repo: Repo) -> set[str]:
    """The runs and merges that have a scratch worktree. A user's own worktree may be named `forge-…` too."""
    names = (record.name for record in repo.common_dir.glob("worktrees/*"))
    return {found[1] for name in names if (found := re.fullmatch(_prefix(_OWNER) + r"\w{8}", name))}


def patch_of(repo: Repo, commit: str) -> bytes | None:
    """None if this clone lacks the commit."""
    found = repo.commit_of(commit)
    return patch_between(repo, f"{found}^", found) if found else None


def patch_between(repo: Repo, old: str, new: str, paths: Sequence[str] = ()) -> bytes:
    return repo.read("diff-tree", "-r", "-p", *_PLAIN_DIFF, old, new, "--", *paths)


def keep_on_branch(repo: Repo, branch: str, commit: str) -> None:
    git.run(repo.root, "update-ref", f"refs/heads/{branch}", commit)


def drop_branch(repo: Repo, branch: str, commit: str) -> None:
    """Delete the branch, unless someone has added commits to it or has it checked out."""
    if repo.commit_of(f"refs/heads/{branch}") == commit:
        git.run(repo.root, "branch", "--delete", "--force", branch, ok=(0, 1))


def _prefix(owner: str) -> str:
    return f"forge-{owner}-"
