"""Check that a merge really contains the changes of the side that it merged."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from forge.formats.session.timeline import turn_ids
from forge.model.folders import Folders
from forge.store import git
from forge.store.changes import changed_between, differing
from forge.store.remote.squashes import common_work
from forge.store.repo import Repo


class BadMerge(NamedTuple):
    commit: str
    kept: str  # the parent whose files the merge kept
    dropped: str  # the parent whose changes the merge dropped

    @property
    def repair(self) -> str:
        """The command that brings the dropped commits back."""
        return f"git cherry-pick --no-merges --keep-redundant-commits {self.kept[:12]}..{self.dropped[:12]}"


def unpushed_bad_merges(repo: Repo, folders: Folders, head: str) -> Iterator[tuple[BadMerge, list[str]]]:
    """Unpushed merges with a remote commit that drop one side's changes, each with the paths `head` still lacks."""
    listed = git.decode(repo.read("rev-list", "--parents", head, "--not", "--remotes", "--")).splitlines()
    parents = {commit: rest for commit, *rest in map(str.split, listed)}
    for commit, sides in parents.items():
        for kept, other in (sides, sides[::-1]) if len(sides) == 2 and not parents.keys() >= {*sides} else ():
            if paths := dropped_paths(repo, folders, kept, other, commit, head):
                yield BadMerge(commit, kept, other), paths


def dropped_paths(repo: Repo, folders: Folders, ours: str, theirs: str, merged: str, now: str) -> list[str]:
    """The paths where their change merges cleanly with ours but is missing from both `merged` and `now`."""
    paths = differing(repo, theirs, merged)
    bases = git.decode(repo.read("merge-base", "--all", ours, theirs, ok=(0, 1))).split()
    for base in bases or [""]:
        paths = _paths_lacking_change(repo, [base, theirs, ours, merged, now], paths)
    if paths and (squashed := common_work(repo, folders, ours, theirs)):
        paths = _paths_lacking_change(repo, [squashed, theirs, ours, merged, now], paths)
    return sorted(paths)


class _Versions(NamedTuple):
    base: bytes | None
    theirs: bytes | None
    ours: bytes | None
    merged: bytes | None
    now: bytes | None


def _paths_lacking_change(repo: Repo, commits: list[str], paths: set[str]) -> set[str]:
    """`commits` are in the order of `_Versions`. The base is empty for unrelated histories."""
    base, theirs, ours, _, now = commits
    suspects = sorted(paths & differing(repo, base, theirs))
    texts = (repo.objects([commit and f"{commit}:{path}" for path in suspects]) for commit in commits)
    lacking = {path for path, *own in zip(suspects, *texts, strict=True) if _lacks_change(repo, path, _Versions(*own))}
    if not lacking or not base:
        return lacking
    # Moves explain a missing path: we moved the folder that they added it to, or we changed the file that they moved.
    our_changes = differing(repo, base, ours)
    moves = changed_between(repo, theirs, now).items()
    relocated = {former for path, former in moves if former in lacking and not repo.blob(ours, path)}
    contested = {path for path, former in changed_between(repo, base, theirs).items() if former in our_changes}
    return lacking - relocated - contested


def _lacks_change(repo: Repo, path: str, file: _Versions) -> bool:
    """False where the change conflicts with ours, since a person may have chosen either side."""
    base, theirs, ours, merged, now = file
    if theirs in (base, merged, now):
        return False
    if base == ours == merged == now:
        return True
    if theirs is None or ours is None or merged is None or now is None:
        return False
    if their_turns := turn_ids(theirs):
        return bool(their_turns - turn_ids(base or b"") - turn_ids(merged) - turn_ids(now))
    # Git can position a change among repeated lines in two ways, so require that a changed line is really missing.
    old, new, result = (set((text or b"").splitlines()) for text in (base, theirs, merged))
    if merged != ours and not (new - old - result or (old - new) & result):
        return False
    if git.fields(repo.read("check-attr", "-z", "merge", "--", path))[2] not in ("unspecified", "set", "text"):
        return False  # a merge driver such as `ours` decides
    return all(_applies_cleanly(base or b"", theirs, onto) for onto in {ours, merged, now})


def _applies_cleanly(base: bytes, changed: bytes, onto: bytes) -> bool:
    """Whether the change from `base` to `changed` alters `onto` without a conflict."""
    with tempfile.TemporaryDirectory() as folder:
        texts = {"onto": onto, "base": base, "changed": changed}
        for name, text in texts.items():
            Path(folder, name).write_bytes(text)
        done = git.run(Path(folder), "merge-file", "--stdout", *texts, ok=(*range(128), 255))
    return done.returncode == 0 and done.stdout != onto
