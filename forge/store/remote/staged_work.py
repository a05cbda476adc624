"""Unstage the user's staged work during a merge and restore it afterwards. Git merges only with a clean index."""

import os

from forge.store import git, supervised_git
from forge.store.repo import Repo
from forge.store.state import load_state, save_state

_STATE = "staged"


def set_aside(repo: Repo, head: str) -> list[str]:
    """Unstage everything until `put_back`, and return those paths. The files themselves are not touched."""
    entries = _staged(repo)
    if entries:
        save_state(repo, _STATE, {"head": head, "entries": entries, "announced": _intent_to_add_paths(repo)})
        _stage(repo, {path: committed for path, (committed, _) in entries.items()})
    return list(entries)


def put_back(repo: Repo) -> None:
    """Restage what `set_aside` unstaged, even in a sync that was killed, unless the user has changed HEAD since."""
    state = load_state(repo, _STATE)
    if not state.keys() >= {"head", "announced", "entries"}:
        return
    is_merge = repo.commit_of("HEAD^2") is not None
    if state["head"] in (repo.head(), is_merge and repo.commit_of("HEAD^1")):
        since = _staged(repo)
        intent_to_add = [path for path in state["announced"] if os.path.lexists(repo.root / path)]
        skipped = {*since, *state["announced"]}
        _stage(repo, {path: staged for path, (_, staged) in state["entries"].items() if path not in skipped})
        if intent_to_add:
            git.run(repo.root, "add", "--intent-to-add", "--force", "--", *git.literal(intent_to_add))
    save_state(repo, _STATE, {})


def staged_paths(repo: Repo) -> list[str]:
    return list(_staged(repo))


def _intent_to_add_paths(repo: Repo) -> list[str]:
    """The paths added with `git add --intent-to-add`. Their index entries cannot be restored like the others."""
    return sorted(_staged(repo).keys() - _staged(repo, "--ita-invisible-in-index").keys())


def _staged(repo: Repo, view: str = "--ita-visible-in-index") -> dict[str, tuple[str, str]]:
    """Each staged path with its mode and blob, in HEAD and in the index."""
    listed = repo.read("diff-index", "--cached", "-z", "--no-renames", view, "HEAD", "--")
    items = os.fsdecode(listed).split("\0")
    entries = {}
    for line, path in zip(items[::2], items[1::2], strict=False):
        old_mode, new_mode, old_blob, new_blob, _ = line[1:].split()
        entries[path] = (f"{old_mode} {old_blob}", f"{new_mode} {new_blob}")
    return entries


def _stage(repo: Repo, entries: dict[str, str]) -> None:
    feed = git.nul_separated(f"{entry}\t{path}" for path, entry in entries.items())
    supervised_git.change_index(repo, "update-index", "-z", "--index-info", feed=feed)
    git.run(repo.root, "update-index", "-q", "--refresh", ok=(0, 1))
