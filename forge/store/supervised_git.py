"""Git commands that can outlive a killed Forge. Each is recorded, so that the next writer can wait for it."""

import json
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store import git, processes
from forge.store.disk import delete, read_if_present, write_atomically
from forge.store.lock import IN_COMMIT, wait_limit
from forge.store.repo import Repo
from forge.text.redaction import redact

_INDEX_WAIT = 3.0  # editors and shell prompts take the index lock for a moment
_LOCKING_SECONDS = 5  # a Git command that takes the index lock does so within this time of starting


def run(
    repo: Repo,
    *args: str,
    feed: bytes = b"",
    settings: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
) -> str | None:
    """Git's error message, or None if it succeeds. `feed` is sent only after the process id is recorded."""
    env = git.environment() | {IN_COMMIT: str(repo.git_dir), **(variables or {})}
    if repo.root != repo.checkout and (hooks := repo.line("config", "--type=path", "core.hooksPath")):
        # A relative path would run the hooks of this branch, which anyone may have pushed.
        settings = [*settings, f"core.hooksPath={repo.checkout / hooks}"]
    with _output_file(repo).open("wb") as output:
        _record(repo, None)
        process = subprocess.Popen(
            git.command(args, settings), cwd=repo.root, env=env, stdin=subprocess.PIPE, stdout=output, stderr=output
        )
    try:
        _record(repo, process.pid)
        process.communicate(feed)
    except BaseException:
        processes.interrupt(process)
        with suppress(OSError):
            process.communicate()
        raise
    if not process.returncode:
        return None
    message = re.sub(r"(?m)^Not committing merge;.*$", "", redact(git.decode(_output_file(repo).read_bytes()))).strip()
    return message[-2000:] or f"it exited with {process.returncode} and no message."


def change_index(repo: Repo, *args: str, feed: bytes = b"") -> None:
    if error := run(repo, *args, feed=feed):
        raise git.failure(args[0], error.encode())


def forget(repo: Repo) -> None:
    """Clear the recorded Git process. Call before an operation, so that recovery does not use an older record."""
    delete(_process_file(repo))


def wait_for_index(repo: Repo) -> None:
    lock = repo.git_dir / "index.lock"
    deadline = time.monotonic() + min(_INDEX_WAIT, wait_limit())
    while lock.exists():
        if time.monotonic() > deadline:
            hint = "Wait for that Git command to end. If none is running, delete the file. Then try again."
            raise ForgeError("locked", f"Another Git command holds {lock}.", hint)
        time.sleep(0.02)


def wait_for_interrupted(repo: Repo, branch: str | None, listener: Listener) -> None:
    """Wait for the last recorded Git command, and remove the lock files that it left if it was killed."""
    try:
        pid, started = json.loads(read_if_present(_process_file(repo)) or b"")
        pid, started = pid and int(pid), float(started)
    except (ValueError, TypeError):
        return
    deadline = time.monotonic() + wait_limit()
    while pid and processes.is_running(pid, started):
        if time.monotonic() > deadline:
            message = f"Git (process {pid}) is still running from an interrupted write, perhaps in a hook."
            raise ForgeError("locked", message, "Wait for it or interrupt it, then try again.")
        listener.notice(f"Waiting for Git (process {pid}) to finish an interrupted write.")
        time.sleep(0.05)
    # `git commit --only` creates a second index named by its process id. If it remains, Git died holding the locks.
    own_index = repo.git_dir / f"next-index-{pid}.lock"
    index_lock = repo.git_dir / "index.lock"
    with suppress(FileNotFoundError):
        if own_index.exists():
            locks = [index_lock, repo.git_dir / "HEAD.lock", repo.common_dir / f"refs/heads/{branch}.lock"]
        else:
            taken_at_start = -0.1 <= index_lock.stat().st_mtime - started <= _LOCKING_SECONDS
            locks = [index_lock] if taken_at_start and not _output_file(repo).stat().st_size else []
        while locks and processes.git_runs_in(repo.root):
            if time.monotonic() > deadline or not index_lock.exists():
                return
            time.sleep(0.05)
        for lock in [*locks, own_index]:
            lock.unlink(missing_ok=True)


def _record(repo: Repo, pid: int | None) -> None:
    """`pid` is None for a process that is about to start."""
    write_atomically(_process_file(repo), json.dumps([pid, time.time()]).encode())


def _process_file(repo: Repo) -> Path:
    return repo.state_dir / "journal-git"


def _output_file(repo: Repo) -> Path:
    """Git writes here, not to a pipe, so that it can finish after Forge is gone."""
    return repo.state_dir / "git-output"
