"""The server's merges. Each is made in a scratch worktree, so a conflict leaves the branch free for other writes.

A conflict is kept as data. To settle it, the merge is made again, with the texts that a person chose.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from forge.config import Settings
from forge.store import branches, disk, git, worktrees
from forge.store.commit.switches import is_switched
from forge.store.lock import shared_lock
from forge.store.remote import merging
from forge.store.remote.merging import Merged
from forge.store.remote.pending_merge import stopped_merge
from forge.store.repo import Repo, branch_switched
from forge.store.state import changing_shared, load_shared
from forge.text.fingerprints import digest

_STATE = "conflicts"


class FileVersions(NamedTuple):
    """Blob ids. Each version has the changes of both sides that do not conflict. None means deleted."""

    here: str | None
    there: str | None
    both: str | None  # with the lines of both sides, as a start for editing

    @property
    def id(self) -> str:
        return digest(f"{self.here} {self.there}".encode())


class StoppedMerge(NamedTuple):
    source: str  # such as origin/main
    theirs: str
    files: dict[str, FileVersions]
    abandoned: bool


class Resolution(NamedTuple):
    contents: Mapping[tuple[str, str], bytes | None]  # by path and `FileVersions.id`; None deletes the file
    author: Mapping[str, str]


def merge_aside(repo: Repo, ref: str, settings: Settings, resolution: Resolution | None) -> Merged:
    """Like `merging.merge`, but a conflict changes nothing in `repo`. The caller holds the write lock."""
    ours, theirs = repo.head(), repo.commit_of(ref) or ref
    if ours is None or branches.merge_base(repo, ours, theirs) in (ours, theirs):
        return _fast_forward(repo, ref, settings, theirs)
    owner = f"merge_{digest(str(repo.branch()).encode())}"
    with shared_lock(repo, owner), worktrees.scratch_worktree(repo, owner) as scratch:
        aside = Repo(scratch.folder)
        aside.checkout = repo.checkout
        merged = merging.merge(aside, ref, settings)
        files = {path: _versions(aside, path) for path in merged.conflicts}
        if files and resolution and all((path, found.id) in resolution.contents for path, found in files.items()):
            merged = _finish(aside, files, resolution, settings)
        if merged.conflicts:
            _keep(repo, ref.removeprefix("refs/remotes/"), theirs, files)
        else:
            _fast_forward(repo, ref, settings, aside.head())
    return merged


def stopped_merges(repo: Repo) -> dict[str, StoppedMerge]:
    """By branch. A merge that someone has since made in another way is left out."""
    found = {}
    for branch, (source, theirs, files, abandoned) in load_shared(repo, _STATE).items():
        tip = repo.commit_of(f"refs/heads/{branch}")
        if tip and repo.commit_of(theirs) and branches.merge_base(repo, tip, theirs) != theirs:
            found[branch] = StoppedMerge(source, theirs, {p: FileVersions(*ids) for p, ids in files.items()}, abandoned)
    return found


def set_abandoned(repo: Repo, branch: str, abandoned: bool) -> None:
    """An abandoned conflict is hidden until a person syncs again, or until the conflict changes."""
    with changing_shared(repo, _STATE) as state:
        if branch in state:
            state[branch] = StoppedMerge(*state[branch])._replace(abandoned=abandoned)


def forget_conflict(repo: Repo, branch: str) -> None:
    if branch in load_shared(repo, _STATE):
        with changing_shared(repo, _STATE) as state:
            state.pop(branch, None)


def _fast_forward(repo: Repo, ref: str, settings: Settings, commit: str | None) -> Merged:
    merged = merging.merge(repo, ref, settings, commit)
    if merged.commits and is_switched(repo) and repo.tip() != commit:  # Git moved the owner's new branch instead
        if repo.head() == commit:
            git.run(repo.root, "reset", "--quiet", "--keep", "ORIG_HEAD")
        raise branch_switched()
    return merged


def _keep(repo: Repo, source: str, theirs: str, files: dict[str, FileVersions]) -> None:
    branch = str(repo.branch())
    before = stopped_merges(repo).get(branch)
    with changing_shared(repo, _STATE) as state:
        state[branch] = StoppedMerge(source, theirs, files, bool(before and before.abandoned and before.files == files))


def _finish(aside: Repo, files: dict[str, FileVersions], resolution: Resolution, settings: Settings) -> Merged:
    for path, versions in files.items():
        if (content := resolution.contents[path, versions.id]) is None:
            disk.delete(aside.file(path))
        else:
            disk.write_atomically(aside.file(path), content)
    merging.mark_resolved(aside, files)
    pending = stopped_merge(aside)
    assert pending
    return merging.finish(aside, pending, settings, resolution.author)


def _versions(aside: Repo, path: str) -> FileVersions:
    base, ours, theirs = aside.stored([f":{stage}:{path}" for stage in (1, 2, 3)])
    if not (ours and theirs) or b"\0" in (ours.blob or b"\0") + (theirs.blob or b"\0"):
        return FileVersions(ours and ours.id, theirs and theirs.id, None)
    with tempfile.TemporaryDirectory() as folder:
        for name, side in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(folder, name).write_bytes((side and side.blob) or b"")
        texts = [
            git.run(Path(folder), "merge-file", "--stdout", choice, "ours", "base", "theirs").stdout
            for choice in ("--ours", "--theirs", "--union")
        ]
    blobs = (git.run(aside.root, "hash-object", "-w", "--stdin", feed=text).stdout for text in texts)
    return FileVersions(*(git.decode(blob).strip() for blob in blobs))
