"""The write journal: a record of a planned write, kept until the write is committed or undone."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from forge.store.disk import delete, read_if_present, write_atomically
from forge.store.repo import Repo


class WriteJournal(NamedTuple):
    pid: int
    branch: str | None
    head: str | None
    message: str
    old: dict[str, bytes | None]
    new: dict[str, bytes | None]
    untracked: list[str]  # the paths Git's index did not have
    turn: tuple[str, str] | None  # a Session's path, and the id of the turn added to it

    def save(self, repo: Repo) -> None:
        sizes = {path: [_size(self.old[path]), _size(self.new[path])] for path in self.new}
        header = json.dumps([self.pid, self.branch, self.head, self.message, self.untracked, self.turn, sizes])
        contents = (data or b"" for path in self.new for data in (self.old[path], self.new[path]))
        write_atomically(journal_file(repo), b"".join([header.encode(), b"\n", *contents]))

    @classmethod
    def load(cls, repo: Repo) -> "WriteJournal | None":
        header, _, rest = (read_if_present(journal_file(repo)) or b"").partition(b"\n")
        position = 0
        try:
            pid, branch, head, message, untracked, turn, sizes = json.loads(header)
            journal = cls(pid, branch, head, message, {}, {}, untracked, tuple(turn) if turn else None)
            for path, pair in dict(sizes).items():
                for side, size in zip((journal.old, journal.new), pair, strict=True):
                    side[path] = None if size is None else rest[position : position + size]
                    position += size or 0
        except (ValueError, TypeError):
            return None
        return journal if position == len(rest) else None

    def tip(self, repo: Repo) -> str | None:
        """The last commit on the branch the write was made on. The user may have switched branches since."""
        return (repo.commit_of(f"refs/heads/{self.branch}") if self.branch else None) or repo.head()

    def is_committed(self, repo: Repo) -> bool:
        """Whether the commit was made. This checks the history, because Git keeps running if Forge is killed."""
        tip = self.tip(repo)
        if self.turn:
            path, turn = self.turn
            sessions = repo.objects([f"{commit}:{path}" for commit in {tip, repo.head()} - {None, self.head}])
            return any(turn.encode() in (session or b"").replace(b"\0", b"") for session in sessions)
        return tip not in (None, self.head) and any(repo.blob(tip or "", path) != self.old[path] for path in self.new)


def journal_file(repo: Repo) -> Path:
    return repo.state_dir / "journal"


def clear(repo: Repo) -> None:
    """Delete the journal. If that fails, the next write runs recovery on it again."""
    with suppress(OSError):
        delete(journal_file(repo))


def is_pending(repo: Repo) -> bool:
    return os.path.exists(journal_file(repo))


def _size(data: bytes | None) -> int | None:
    return None if data is None else len(data)
