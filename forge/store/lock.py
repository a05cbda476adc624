"""Locks for writes, runs and shared state. The operating system releases them when the owning process dies."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store.disk import read_if_present
from forge.store.repo import Repo
from forge.text.display import one_line

IN_COMMIT = "FORGE_IN_COMMIT"  # set for the hooks of Forge's own commits
_DEFAULT_WAIT = 60.0
_WAIT_BEFORE_NOTICE = 2.0
_RUN_LOCK_WAIT = 0.2  # long enough for `is_locked` to release the lock


def wait_limit() -> float:
    try:
        return max(float(os.environ.get("FORGE_LOCK_TIMEOUT") or _DEFAULT_WAIT), 0)
    except ValueError:
        raise ForgeError("bad-config", "FORGE_LOCK_TIMEOUT is not a number.", "Give a number of seconds.") from None


@contextmanager
def write_lock(repo: Repo, purpose: str, listener: Listener) -> Iterator[None]:
    from filelock import FileLock, Timeout

    if os.environ.get(IN_COMMIT) == str(repo.git_dir):
        message = "Forge cannot write from a hook of its own commit."
        raise ForgeError("inside-commit", message, "In hooks, use only read-only commands such as `forge check`.")
    repo.state_dir.mkdir(parents=True, exist_ok=True)
    holder_file = repo.state_dir / "holder"
    lock = FileLock(repo.state_dir / "lock")
    limit = wait_limit()

    def acquired(seconds: float) -> bool:
        try:
            lock.acquire(timeout=seconds, poll_interval=0.02)
        except Timeout:
            return False
        return True

    def holder() -> str:
        return one_line((read_if_present(holder_file) or b"another writer").decode(errors="replace"))

    if not acquired(min(limit, _WAIT_BEFORE_NOTICE)):
        listener.notice(f"Waiting for {holder()}.")
        if not acquired(max(limit - _WAIT_BEFORE_NOTICE, 0)):
            message = f"The workspace is locked by {holder()}."
            raise ForgeError("locked", message, "Wait for that process or stop it, then try again.")
    try:
        holder_file.write_text(f"`{purpose}` (process {os.getpid()}, since {time.strftime('%H:%M:%S')})", "utf-8")
        yield
    finally:
        lock.release()


@contextmanager
def shared_lock(repo: Repo, name: str, wait: float | None = None, busy: ForgeError | None = None) -> Iterator[None]:
    """A lock for all of the repository's worktrees. Raises `busy` if it is not free within `wait` seconds."""
    from filelock import FileLock, Timeout

    lock = FileLock(_shared_file(repo, name))
    try:
        lock.acquire(timeout=wait_limit() if wait is None else wait, poll_interval=0.02)
    except Timeout:
        raise busy or ForgeError("locked", f"Another process holds {lock.lock_file}.", "Try again.") from None
    try:
        yield
    finally:
        lock.release()


def run_lock(repo: Repo, run: str | None = None) -> AbstractContextManager[None]:
    """Held while a process executes this run or, with no `run`, any run in this worktree."""
    hint = "Wait for it, or end it with `forge run --cancel`; `forge status` shows where the run is."
    busy = ForgeError("run-busy", f"Another process is executing the run{'' if run else ' in this worktree'}.", hint)
    return shared_lock(repo, run or f"runs-in-{repo.git_dir.name}", _RUN_LOCK_WAIT, busy)


def is_locked(repo: Repo, name: str) -> bool:
    """For a run's id, whether a process is executing that run."""
    if not _shared_file(repo, name).exists():
        return False
    try:
        with shared_lock(repo, name, _RUN_LOCK_WAIT / 4):
            return False
    except (ForgeError, OSError) as error:  # nobody can hold a lock in a read-only repository
        return isinstance(error, ForgeError)


def _shared_file(repo: Repo, name: str) -> Path:
    return repo.shared_state_dir / "locks" / name
