"""Reading and replacing whole files."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from forge.model.node import TYPES
from forge.store.repo import Repo

# Windows cannot replace or delete a file while a reader has it open.
_READERS_WAIT = 2.0 if os.name == "nt" else 0.0


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_as_git_stores(path: Path) -> bytes | None:
    """The file's bytes or, for a symbolic link, its target path."""
    return os.fsencode(path.readlink()) if path.is_symlink() else read_if_present(path)


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Readers see either the old or the new content. Without `mode`, the file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    temporary = temporary_beside(path)
    try:
        with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            file.write(data)
        if mode is not None:
            temporary.chmod(mode)
        _retry_while_in_use(lambda: temporary.replace(path))
    finally:
        delete(temporary)


def temporary_beside(path: Path, pid: int | None = None) -> Path:
    """A temporary path next to `path`. It includes the process id, so that recovery can find it after a kill."""
    return path.with_name(f".{path.name[:40]}.{pid or os.getpid()}.forge-tmp")


def delete(path: Path) -> None:
    if os.path.lexists(path) and not path.is_dir():
        _retry_while_in_use(lambda: path.unlink(missing_ok=True))


def remove(repo: Repo, path: str) -> None:
    """Delete a file and any parent folders left empty, except node type folders and the user's current folder."""
    file = repo.file(path)
    delete(file)
    with suppress(OSError):
        for folder in file.parents:
            if folder in (repo.root, repo.start) or folder.name in TYPES:
                break
            folder.rmdir()


def _retry_while_in_use(change: Callable[[], object]) -> None:
    deadline = time.monotonic() + _READERS_WAIT
    while True:
        try:
            change()
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)
