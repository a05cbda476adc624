"""Branch and revision lookups that do not use the network."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time

from forge.model.errors import ForgeError
from forge.store import git, supervised_git
from forge.store.repo import Repo
from forge.text.display import one_line

OWN_PREFIX = "forge/"  # of the branches that Forge makes for Sessions and runs


def tips(repo: Repo, *filters: str) -> dict[str, str]:
    """The commit of each local and remote-tracking branch, by its full ref name."""
    listed = repo.read("for-each-ref", "--format=%(objectname) %(refname)", *filters, "refs/heads", "refs/remotes")
    pairs = (line.split(" ", 1) for line in git.decode(listed).splitlines())
    return {ref: commit for commit, ref in pairs if not ref.endswith("/HEAD")}


def short_name(ref: str) -> str:
    """A branch's name without `refs/heads/` or `refs/remotes/REMOTE/`."""
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]


def preference(ref: str) -> tuple[bool, bool, str]:
    """Sorts the refs of one branch name: the local one first, then the one on `origin`."""
    return not ref.startswith("refs/heads/"), not ref.startswith("refs/remotes/origin/"), ref


def default_branch(repo: Repo) -> str | None:
    """The remote's default branch, else the first of the usual names that exists."""
    remote_heads = repo.read("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
    stated = sorted(git.decode(remote_heads).split(), key=preference)
    if stated:
        return short_name(stated[0])
    names = {short_name(ref) for ref in tips(repo)}
    usual = (repo.config("init.defaultBranch"), "main", "master", "trunk", "develop")
    return next((name for name in usual if name in names), None)


def default_branch_tips(repo: Repo) -> list[str]:
    name = default_branch(repo)
    return sorted({commit for ref, commit in tips(repo).items() if short_name(ref) == name})


def free_name(repo: Repo, wanted: str) -> str:
    """Return `wanted`, with a number appended if a local or remote branch already has that name."""
    taken = {short_name(ref).lower() for ref in tips(repo)}
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name.lower() not in taken)


def create(repo: Repo, wanted: str, commit: str) -> str:
    """Create a branch without switching to it, and return its name."""
    from forge.store.lock import shared_lock

    with shared_lock(repo, "branch-names"):
        name = free_name(repo, wanted)
        git.run(repo.root, "update-ref", f"refs/heads/{name}", commit, "")
    return name


@contextmanager
def on_new_branch(repo: Repo, name: str) -> Iterator[None]:
    """Switch to a new branch at HEAD. If the block fails before it commits, switch back and delete the branch."""
    previous, start = repo.branch(), repo.head()
    try:
        supervised_git.wait_for_index(repo)
        git.run(repo.root, "switch", "--quiet", "--no-track", "--create", name)
        yield
    except BaseException:
        with suppress(ForgeError):  # report the first error; an empty branch is harmless
            if repo.head() == start:
                back = ("symbolic-ref", "HEAD", f"refs/heads/{previous}") if previous else ("switch", "-q", "--detach")
                git.run(repo.root, *back)
                git.run(repo.root, "update-ref", "-d", f"refs/heads/{name}", *filter(None, [start]))
        raise


@contextmanager
def starting_from(repo: Repo, name: str) -> Iterator[None]:
    """Switch to a branch, for a block that starts a new one. If it fails before that, switch back."""
    previous = repo.branch()
    supervised_git.wait_for_index(repo)
    git.run(repo.root, "switch", "--quiet", name)
    try:
        yield
    except BaseException:
        with suppress(ForgeError):  # report the first error
            if previous and repo.branch() == name:
                git.run(repo.root, "switch", "--quiet", previous)
        raise


def unpushed_commits(repo: Repo) -> list[str]:
    """The commits in HEAD that no remote is known to have. Empty if there is no remote."""
    if not repo.line("remote") or not repo.head():
        return []
    return git.decode(repo.read("rev-list", "HEAD", "--not", "--remotes", "--")).split()


def merge_base(repo: Repo, one: str, other: str) -> str | None:
    return repo.line("merge-base", one, other)


def commit_at(repo: Repo, when: str) -> str:
    """Resolve a revision, or find this branch's last commit up to a date. A date with no time means end of day."""
    with suppress(ForgeError):  # Git fails on some names, such as `@{u}` without an upstream
        if commit := repo.commit_of(when):
            return commit
    try:
        moment = datetime.fromisoformat(re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", when.strip()))
    except ValueError:
        message = f"“{one_line(when, 80)}” is not a known revision or a date."
        hint = "Give a branch, tag or commit (fetch it first if it is remote), or a date such as 2026-03-01."
        raise ForgeError("no-such-revision", message, hint) from None
    if len(when.strip()) <= len("2026-03-01"):
        moment = datetime.combine(moment, time.max)
    seconds = int(moment.timestamp()) if moment.year > 1970 else 1
    if commit := repo.head() and repo.line("rev-list", "-1", "--first-parent", f"--min-age={seconds}", "HEAD", "--"):
        return commit
    raise ForgeError("no-such-revision", f"This branch has no commit on or before {when}.", "Give a later date.")


def fork_point(repo: Repo, base: str) -> str:
    """The commit where HEAD diverged from `base`, so that later commits on `base` do not count as changes here."""
    commit = commit_at(repo, base)
    return merge_base(repo, commit, "HEAD") or commit
