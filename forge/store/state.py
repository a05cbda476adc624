"""State that is not committed, such as the current Sessions, and drafts of text that could not be recorded."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from forge.store.disk import delete, read_if_present, write_atomically
from forge.store.repo import Repo
from forge.text.display import visible
from forge.text.names import random_code

_ANY_BRANCH = ""


class Remembered(NamedTuple):
    id: str
    path: str


def load_state(repo: Repo, name: str) -> dict[str, Any]:
    return _load(repo.state_dir / f"{name}.json")


def save_state(repo: Repo, name: str, state: dict[str, Any]) -> None:
    write_atomically(repo.state_dir / f"{name}.json", json.dumps(state).encode(), 0o600)


def load_shared(repo: Repo, name: str) -> dict[str, Any]:
    """State that belongs to the whole repository. Lists under the same key are joined."""
    state: dict[str, Any] = {}
    for file in (*_in_linked_worktrees(repo, name), repo.shared_state_dir / f"{name}.json"):
        for key, value in _load(file).items():
            state[key] = state[key] + value if isinstance(state.get(key), list) and isinstance(value, list) else value
    return state


@contextmanager
def changing_shared(repo: Repo, name: str) -> Iterator[dict[str, Any]]:
    """Yield the shared state under a lock, and save it if the block succeeds."""
    from forge.store.lock import shared_lock

    with shared_lock(repo, name):
        state = load_shared(repo, name)
        yield state
        write_atomically(repo.shared_state_dir / f"{name}.json", json.dumps(state).encode(), 0o600)
        for file in _in_linked_worktrees(repo, name):
            delete(file)


def _in_linked_worktrees(repo: Repo, name: str) -> list[Path]:
    """Earlier releases kept tokens and gate approvals per worktree."""
    return sorted(repo.common_dir.glob(f"worktrees/*/forge/state/{name}.json"))


def _load(file: Path) -> dict[str, Any]:
    """A missing or damaged file is treated as empty."""
    try:
        state = json.loads(read_if_present(file) or b"{}")
    except ValueError:
        return {}
    return state if isinstance(state, dict) else {}


def last_used(repo: Repo, branch: str | None) -> tuple[Remembered | None, Remembered | None]:
    """The Session last used on `branch`, and the one last used in this worktree."""
    state = load_state(repo, "sessions")
    return _remembered(state.get(branch or "HEAD")), _remembered(state.get(_ANY_BRANCH))


def _remembered(entry: object) -> Remembered | None:
    match entry:
        case [str(session), str(path)] if visible(session + path) == session + path:
            return Remembered(session, path)
    return None


def remember(repo: Repo, branch: str | None, session: Remembered) -> None:
    state = load_state(repo, "sessions")
    updated = state | {branch or "HEAD": list(session), _ANY_BRANCH: list(session)}
    if updated != state:
        save_state(repo, "sessions", updated)


def keep_draft(repo: Repo, data: bytes) -> Path:
    path = repo.state_dir / "drafts" / f"{time.strftime('%Y%m%d-%H%M%S')}-{random_code(4)}.md"
    write_atomically(path, data, 0o600)
    return path
