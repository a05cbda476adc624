"""The lock that every writer in a worktree takes, and a run's. The system frees them when their holder dies."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store.disk import read_if_present
from forge.store.repo import Repo
from forge.text.display import one_line

IN_COMMIT = "FORGE_IN_COMMIT"  # set for the hooks of Forge's own commits
_DEFAULT_WAIT = 60.0
_QUIET_WAIT = 2.0
_GLANCE = 0.2  # long enough for `is_driving` to let go


def wait_limit() -> float:
    try:
        return max(float(os.environ.get("FORGE_LOCK_TIMEOUT") or _DEFAULT_WAIT), 0)
    except ValueError:
        raise ForgeError("bad-config", "FORGE_LOCK_TIMEOUT is not a number.", "Set it to seconds.") from None


@contextmanager
def write_lock(repo: Repo, purpose: str, listener: Listener) -> Iterator[None]:
    from filelock import FileLock, Timeout

    if os.environ.get(IN_COMMIT) == str(repo.git_dir):
        message = "Forge cannot write from a hook of its own commit."
        raise ForgeError("inside-commit", message, "Let the hook only read, as `forge check` does.")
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

    if not acquired(min(limit, _QUIET_WAIT)):
        listener.notice(f"Waiting for {holder()}.")
        if not acquired(max(limit - _QUIET_WAIT, 0)):
            message = f"The workspace is locked by {holder()}."
            raise ForgeError("locked", message, "Wait for it or end it, then try again.")
    try:
        holder_file.write_text(f"`{purpose}` (process {os.getpid()}, since {time.strftime('%H:%M:%S')})", "utf-8")
        yield
    finally:
        lock.release()


@contextmanager
def run_lock(repo: Repo) -> Iterator[None]:
    """Held for as long as a process drives this worktree's run. Turns can still be written meanwhile."""
    from filelock import FileLock, Timeout

    repo.state_dir.mkdir(parents=True, exist_ok=True)
    lock = FileLock(repo.state_dir / "run-lock")
    try:
        lock.acquire(timeout=_GLANCE, poll_interval=0.02)
    except Timeout:
        hint = "Wait for it, or interrupt it with Ctrl-C; `forge status` shows where the run is."
        raise ForgeError("run-busy", "Another process is driving the run in this worktree.", hint) from None
    try:
        yield
    finally:
        lock.release()


def is_driving(repo: Repo) -> bool:
    try:
        with run_lock(repo):
            return False
    except (ForgeError, OSError) as error:  # a read-only repository has no driver
        return isinstance(error, ForgeError)
