"""The Sessions that live on a branch other than the default one, found from Git's objects without any checkout.

A Session lives on a branch that has turns of it which the default branch lacks, if the branch was made for it or the
default branch does not have it at all. Turn ids survive a squash, so the branch closes however it is merged.
"""

import re
import threading
from contextlib import suppress
from typing import NamedTuple

from forge.formats.session.file import read_session
from forge.formats.session.timeline import turn_ids
from forge.index.project import Project
from forge.model import limits
from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.model.session import Session
from forge.store import branches
from forge.store.changes import changed_since_fork
from forge.store.repo import Repo
from forge.text.file import TextFile
from forge.text.names import is_markdown

_PROPOSED = re.compile(rb"(?im)^status: *\W?proposed")


class BranchSession(NamedTuple):
    branch: str
    session: Session
    proposals: int  # the proposed decisions that its branch adds


class BranchState(NamedTuple):
    default: str | None
    tips: dict[str, str]  # by branch name: the local branch's commit, else the remote one's
    sessions: dict[str, BranchSession]  # by Session id

    @property
    def open(self) -> set[str]:
        return {found.branch for found in self.sessions.values()}


class _Changes(NamedTuple):
    sessions: list[Session]
    proposals: int


class OpenBranches:
    def __init__(self, repo: Repo, fallback: str | None) -> None:
        """`fallback` stands in for the default branch, if the repository has none."""
        self._repo = repo
        self._fallback = fallback
        self._lock = threading.Lock()
        self._refs: dict[str, str] | None = None
        self._state = BranchState(None, {}, {})
        self._changes: dict[str, _Changes] = {}  # by commit

    def current(self) -> BranchState:
        refs = branches.tips(self._repo)
        with self._lock:
            if refs != self._refs:
                self._state, self._refs = self._read(refs), refs
            return self._state

    def _read(self, refs: dict[str, str]) -> BranchState:
        tips = {branches.short_name(ref): refs[ref] for ref in sorted(refs, key=branches.preference, reverse=True)}
        is_known = self._refs is not None and refs.keys() == self._refs.keys()
        default = self._state.default if is_known else branches.default_branch(self._repo) or self._fallback
        if default not in tips:
            return BranchState(default, tips, {})
        others = {name: tip for name, tip in tips.items() if name != default}
        self._changes = {tip: self._changes.get(tip) or self._changed(tips[default], tip) for tip in others.values()}
        found = [
            BranchSession(name, session, self._changes[tip].proposals)
            for name, tip in others.items()
            for session in self._changes[tip].sessions
        ]
        # The last of several branches wins: the one made for it, else the served one, else the one with most turns.
        found.sort(key=lambda s: (s.session.branch == s.branch, s.branch == self._fallback, len(s.session.turns)))
        merged = self._repo.objects([f"{tips[default]}:{one.session.path}" for one in found])
        upstream = refs.get(f"refs/remotes/origin/{default}", tips[default])
        not_pulled = self._repo.objects([f"{upstream}:{one.session.path}" for one in found])
        sessions = {
            one.session.id: one
            for one, here, there in zip(found, merged, not_pulled, strict=True)
            if not has_all_turns(here, one.session) and (one.session.branch == one.branch or not (here or there))
        }
        return BranchState(default, tips, sessions)

    def _changed(self, base: str, tip: str) -> _Changes:
        paths = list(filter(is_markdown, changed_since_fork(self._repo, base, tip)))
        sessions, proposals = [], 0
        with suppress(ForgeError):  # a branch with a broken forge.toml must not hide the others
            settings = Project(self._repo, Listener(), tip).settings if paths else None
            for path, data in zip(paths, self._repo.objects([f"{tip}:{path}" for path in paths]), strict=True):
                if not (settings and data) or len(data) > limits.SESSION_BYTES:
                    continue
                if settings.folders.in_sessions(path):
                    with suppress(ForgeError):
                        sessions.append(read_session(path, TextFile.decode(data)))
                elif settings.in_node_folder(path):
                    proposals += bool(_PROPOSED.search(data))
        return _Changes(list(filter(None, sessions)), proposals)


def has_all_turns(file: bytes | None, session: Session) -> bool:
    return turn_ids(file or b"") >= {turn.id for turn in session.turns}
