"""Cancel a run that another thread or process is executing. The request is a file that the executor polls."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forge.model.caller import Caller
from forge.model.cancellation import POLL_SECONDS, cancellable
from forge.store.disk import delete, read_if_present, write_atomically
from forge.store.lock import is_locked, run_lock, wait_limit
from forge.store.repo import Repo


@contextmanager
def executing(repo: Repo, run: str) -> Iterator[None]:
    with run_lock(repo, run):
        delete(_request(repo, run))  # left by a process that was killed
        with cancellable(_request(repo, run).exists):
            yield


def ask_to_stop(repo: Repo, run: str, caller: Caller) -> None:
    """Return when the executor has stopped, or when the wait limit is reached. The request then still holds."""
    write_atomically(_request(repo, run), json.dumps([caller.name, caller.agent, caller.access, caller.email]).encode())
    deadline = time.monotonic() + wait_limit()
    while is_locked(repo, run) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def take_request(repo: Repo, run: str, session: str | None) -> Caller:
    """Remove the request, and return who made it."""
    name, agent, access, email = json.loads(read_if_present(_request(repo, run)) or b"")
    delete(_request(repo, run))
    return Caller(name, agent, access, session, email=email)


def _request(repo: Repo, run: str) -> Path:
    return repo.shared_state_dir / "locks" / f"{run}.cancel"
