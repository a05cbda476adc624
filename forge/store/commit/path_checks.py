"""Check the paths of a write on disk, in the index and in HEAD before anything is changed."""

import os
from collections.abc import Collection, Mapping
from typing import NamedTuple

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store import disk, git
from forge.store.repo import Repo
from forge.store.state import keep_draft
from forge.text.file import TextFile
from forge.text.fingerprints import comparable_bytes, same_content
from forge.text.redaction import secret_lines

_MAX_PATH_ARGUMENTS = 100


class PathState(NamedTuple):
    head: str | None
    on_disk: dict[str, bytes | None]
    untracked: list[str]  # to be written, and not in the index
    paths: list[str]  # all paths except deleted files that Git never tracked


def check_paths(
    repo: Repo, files: Mapping[str, bytes | None], checked_for_secrets: Collection[str], listener: Listener
) -> PathState:
    written = [path for path, data in files.items() if data is not None]
    for path in written:
        _require_no_path_clash(repo, path)
    on_disk = {path: disk.read_if_present(repo.file(path)) for path in files}
    indexed = _index_entries(repo, files)
    asked = [path for path in files if path in indexed or on_disk[path] is not None or files[path] is None]
    head, *found = repo.stored(["HEAD^{commit}", *(f"HEAD:{path}" for path in asked)])
    in_head = {path: stored for path, stored in zip(asked, found, strict=True) if stored}
    for path, data in on_disk.items():
        if data and path not in checked_for_secrets:
            _refuse_pasted_secret(path, data, in_head[path].blob if path in in_head else None)
    staged = [path for path, blob in indexed.items() if path not in in_head or in_head[path].id != blob]
    for path, data in zip(staged, repo.objects([indexed[path] for path in staged]), strict=True):
        if data and not same_content(data, on_disk[path]) and not same_content(data, files[path]):
            listener.notice(f"A version of {path} existed only in Git's index; it is kept in {keep_draft(repo, data)}")
    return PathState(
        head.id if head else None,
        on_disk,
        [path for path in written if path not in indexed],
        [path for path in files if files[path] is not None or path in indexed or path in in_head],
    )


def first_new_secret(text: str, before: bytes | None) -> int | None:
    """The number of the first line that contains a secret and is not in `before`."""
    secrets = secret_lines(text)
    known = set(TextFile.decode(before).lines) if secrets and before and comparable_bytes(before) else set()
    return next((number for number, line in secrets.items() if line not in known), None)


def _require_no_path_clash(repo: Repo, path: str) -> None:
    file, hint = repo.file(path), "Move it away, or choose another name."
    if file.is_dir():
        raise ForgeError("cannot-write", f"{path} cannot be written: a folder has that name.", hint)
    nearest = next(parent for parent in file.parents if os.path.exists(parent))
    if not nearest.is_dir():
        name = nearest.relative_to(repo.root).as_posix()
        raise ForgeError("cannot-write", f"{path} cannot be written: {name} is a file, not a folder.", hint)


def _index_entries(repo: Repo, paths: Collection[str]) -> dict[str, str]:
    """The blob id of each path in the index. Raises an error for a path that Git would leave out of the commit."""
    limit = git.literal(paths) if len(paths) <= _MAX_PATH_ARGUMENTS else []
    entries = {}
    for entry in git.fields(repo.read("ls-files", "-z", "-v", "--stage", "--", *limit)):
        about, _, path = entry.partition("\t")
        if path not in paths:
            continue
        tag, _, entries[path], _ = about.split()
        if tag == "S" or tag.islower():
            flag = "skip-worktree" if tag in "Ss" else "assume-unchanged"
            message = f"{path} is marked {flag}, so Git would leave it out of the commit."
            hint = f"Run `git update-index --no-{flag}` on it, then try again."
            if tag == "S" and repo.line("config", "--bool", "core.sparseCheckout") == "true":
                message = f"{path} is outside the sparse checkout, so it cannot be changed here."
                hint = f"Run `git sparse-checkout add {path.rpartition('/')[0]}`, then try again."
            raise ForgeError("commit-failed", message, hint)
    return entries


def _refuse_pasted_secret(path: str, on_disk: bytes, committed: bytes | None) -> None:
    if same_content(on_disk, committed) or comparable_bytes(on_disk) is None:
        return
    if number := first_new_secret(TextFile.decode(on_disk).text, committed):
        hint = "Remove it, then try again. If it is harmless, commit that file with Git first."
        raise ForgeError("secret", f"{path}:{number} looks like a secret, and Git history is permanent.", hint)
