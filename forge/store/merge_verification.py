"""Whether a merge really contains the changes of the side that it merged."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from forge.formats.timeline import turn_ids
from forge.model.folders import Folders
from forge.store import git
from forge.store.changes import changed_between, differing
from forge.store.repo import Repo
from forge.store.squashes import common_work


class BadMerge(NamedTuple):
    commit: str
    kept: str  # the parent whose files it has
    dropped: str  # the parent whose changes it lacks

    @property
    def repair(self) -> str:
        """The command that brings the dropped commits back."""
        return f"git cherry-pick --no-merges --keep-redundant-commits {self.kept[:12]}..{self.dropped[:12]}"


def unpushed_bad_merges(repo: Repo, folders: Folders, head: str) -> Iterator[tuple[BadMerge, list[str]]]:
    """The merges not yet on a remote that drop changes which are on one, each with the paths that `head` lacks."""
    listed = git.decode(repo.read("rev-list", "--parents", head, "--not", "--remotes", "--")).splitlines()
    parents = {commit: rest for commit, *rest in map(str.split, listed)}
    for commit, sides in parents.items():
        for kept, other in (sides, sides[::-1]) if len(sides) == 2 else ():
            if other not in parents and (paths := dropped_paths(repo, folders, kept, other, commit, head)):
                yield BadMerge(commit, kept, other), paths


def dropped_paths(repo: Repo, folders: Folders, ours: str, theirs: str, merged: str, now: str) -> list[str]:
    """The paths where `merged` kept our version although their change merges cleanly, and `now` still lacks it."""
    paths = differing(repo, ours, theirs) - differing(repo, ours, merged)
    bases = git.decode(repo.read("merge-base", "--all", ours, theirs, ok=(0, 1))).split()
    for base in bases or [""]:
        paths = _missing_since(repo, base, ours, theirs, now, paths)
    if paths and (squashed := common_work(repo, folders, ours, theirs)):
        paths = _missing_since(repo, squashed, ours, theirs, now, paths)
    return sorted(paths)


def _missing_since(repo: Repo, base: str, ours: str, theirs: str, now: str, paths: set[str]) -> set[str]:
    suspects = sorted(paths & differing(repo, base, theirs))
    versions = (
        repo.objects([f"{commit}:{path}" if commit else "" for path in suspects]) for commit in (now, base, theirs)
    )
    missing = {path for path, *texts in zip(suspects, *versions, strict=True) if _lacks_change(repo, path, *texts)}
    if not missing or not base:
        return missing
    # Moves explain a missing path: we moved the folder that they added it to, or we changed the file that they moved.
    our_changes = differing(repo, base, ours)
    relocated = {former for path, former in changed_between(repo, theirs, now).items() if not repo.blob(ours, path)}
    contested = {path for path, former in changed_between(repo, base, theirs).items() if former in our_changes}
    return missing - relocated - contested


def _lacks_change(repo: Repo, path: str, current: bytes | None, base: bytes | None, theirs: bytes | None) -> bool:
    """False where the change conflicts with `current`, since a person may have chosen either side."""
    if theirs in (current, base):
        return False
    if current == base:
        return True
    if current is None or theirs is None:
        return False
    if their_turns := turn_ids(theirs):
        return bool(their_turns - turn_ids(base or b"") - turn_ids(current))
    if git.fields(repo.read("check-attr", "-z", "merge", "--", path))[2] not in ("unspecified", "set", "text"):
        return False  # a merge driver such as `ours` decides
    with tempfile.TemporaryDirectory() as folder:
        texts = {"current": current, "base": base or b"", "theirs": theirs}
        for name, text in texts.items():
            Path(folder, name).write_bytes(text)
        done = git.run(Path(folder), "merge-file", "--stdout", *texts, ok=(*range(128), 255))
    return done.returncode == 0 and done.stdout != current
