"""What the hooks have told one conversation, so that each thing is said once. No prompt is ever stored."""

import json
import time
from contextlib import suppress

from forge.store.disk import read_if_present
from forge.store.repo import Repo
from forge.text.fingerprints import digest

_KEEP_SECONDS = 14 * 24 * 3600
# What a compaction removes from the agent's context.
_FORGOTTEN = ("said", "touched", "warned")


class Memory:
    """A log of (kind, value) entries. It is only appended to, because a client may run several hooks at once."""

    def __init__(self, repo: Repo, conversation: str) -> None:
        self._file = repo.state_dir / "conversations" / f"{digest(conversation.encode(errors='replace'))}.jsonl"
        self._values: dict[str, dict[str, None]] = {}
        self._unsaved: list[tuple[str, str | None]] = []
        for line in (read_if_present(self._file) or b"").splitlines():
            with suppress(ValueError, TypeError):
                self._apply(*json.loads(line))

    def all(self, kind: str) -> list[str]:
        return list(self._values.get(kind, ()))

    def add(self, kind: str, value: str) -> bool:
        """False if it was there already."""
        is_new = value not in self._values.get(kind, ())
        if is_new:
            self._record(kind, value)
        return is_new

    def take(self, kind: str) -> list[str]:
        """The values of this kind, which are then forgotten."""
        if values := self.all(kind):
            self._record(kind, None)
        return values

    def forget_context(self) -> None:
        for kind in _FORGOTTEN:
            self.take(kind)

    def save(self) -> None:
        if self._unsaved and not self._file.exists():
            self._file.parent.mkdir(parents=True, exist_ok=True)
            for other in self._file.parent.iterdir():
                with suppress(OSError):
                    if other.stat().st_mtime < time.time() - _KEEP_SECONDS:
                        other.unlink()
        if self._unsaved:
            with self._file.open("ab") as file:
                file.write("".join(f"{json.dumps(entry)}\n" for entry in self._unsaved).encode())

    def _record(self, kind: str, value: str | None) -> None:
        self._apply(kind, value)
        self._unsaved.append((kind, value))

    def _apply(self, kind: str, value: str | None) -> None:
        if value is None:
            self._values.pop(kind, None)
        else:
            self._values.setdefault(kind, {})[value] = None
