"""Checks before a commit, for cases that Git accepts silently but Forge must refuse."""

from datetime import datetime
from typing import NamedTuple

from forge.model.errors import ForgeError
from forge.store import git
from forge.store.remote.pending_merge import stopped_merge
from forge.store.repo import Repo

NO_GUESSED_IDENTITY = "user.useConfigOnly=true"
_OPERATION_MARKERS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Identity(NamedTuple):
    """The Git user, and the time Git would give a commit now."""

    name: str
    now: str


def operation_in_progress(repo: Repo) -> str | None:
    return next((name for marker, name in _OPERATION_MARKERS.items() if (repo.git_dir / marker).exists()), None)


def how_to_finish(repo: Repo, operation: str) -> str:
    finish = "`forge sync`" if stopped_merge(repo) else f"`git {operation} --continue`"
    return f"Resolve any conflicts and finish it with {finish}, or cancel it with `git {operation} --abort`."


def require_no_operation_in_progress(repo: Repo) -> None:
    if name := operation_in_progress(repo):
        raise ForgeError("git-busy", f"A {name} is in progress in this worktree.", how_to_finish(repo, name))


def identity(repo: Repo) -> Identity:
    found = repo.read("var", "GIT_AUTHOR_IDENT", settings=[NO_GUESSED_IDENTITY], ok=(0, 128))
    if not found and repo.config("user.name") and repo.config("user.email"):
        found = repo.read("var", "GIT_AUTHOR_IDENT")  # a different problem: let Git's error report it
    if not found:
        raise ForgeError(
            "no-identity",
            "Git does not know who you are: user.name or user.email is not set.",
            'Run `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`.',
        )
    who, seconds, offset = git.decode(found).strip().rsplit(" ", 2)
    zone = datetime.fromisoformat(f"2000-01-01T00:00{offset}").tzinfo
    return Identity(who.rpartition(" <")[0], datetime.fromtimestamp(int(seconds), zone).isoformat())
