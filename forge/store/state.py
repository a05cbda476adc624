"""Per-worktree state that is not committed: the current Sessions, and drafts of text that could not be recorded."""

import json
import time
from pathlib import Path
from typing import Any, NamedTuple

from forge.store.disk import read_if_present, write_atomically
from forge.store.repo import Repo
from forge.text.display import visible
from forge.text.names import random_code

_ANY_BRANCH = ""


class Remembered(NamedTuple):
    id: str
    path: str


def load_state(repo: Repo, name: str) -> dict[str, Any]:
    """A missing or damaged file is treated as empty."""
    try:
        state = json.loads(read_if_present(repo.state_dir / f"{name}.json") or b"{}")
    except ValueError:
        return {}
    return state if isinstance(state, dict) else {}


def save_state(repo: Repo, name: str, state: dict[str, Any]) -> None:
    write_atomically(repo.state_dir / f"{name}.json", json.dumps(state).encode(), 0o600)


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
