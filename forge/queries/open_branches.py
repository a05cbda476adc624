"""The Sessions that live on a branch other than the default one, found from Git's objects without any checkout.

A Session lives on a branch that has turns of it which the default branch lacks, if the branch was made for it or the
default branch does not have it at all. Turn ids survive a squash, so the branch closes however it is merged.
"""

import re
import threading
from collections.abc import Callable, Mapping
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
from forge.store.remote.merging import count_commits
from forge.store.repo import Repo
from forge.text.file import TextFile
from forge.text.names import is_markdown

_PROPOSED = re.compile(rb"(?im)^status: *\W?proposed")


class BranchSession(NamedTuple):
    branch: str
    session: Session
    proposals: int  # the proposed decisions that its branch adds
    is_private: bool  # whether the branch is one of the owner's own, which was never pushed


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
    commits: int


class OpenBranches:
    def __init__(self, repo: Repo, served: str | None, written_on: Callable[[], Mapping[str, str]]) -> None:
        """`served` stands in for the default branch if there is none. `written_on` gives each Session's last branch."""
        self._repo = repo
        self._served = served
        self._written_on = written_on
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
        default = branches.default_branch(self._repo) or self._served
        if default not in tips:
            return BranchState(default, tips, {})
        others = {name: tip for name, tip in tips.items() if name != default}
        self._changes = {tip: self._changes.get(tip) or self._changed(tips[default], tip) for tip in others.values()}
        shared = {self._served, *(branches.short_name(ref) for ref in refs if ref.startswith("refs/remotes/"))}
        found = [
            BranchSession(
                name,
                session,
                self._changes[tip].proposals,
                not (name in shared or name.startswith(branches.OWN_PREFIX)),
            )
            for name, tip in others.items()
            for session in self._changes[tip].sessions
        ]
        written_on = self._written_on()

        def claim(one: BranchSession) -> tuple[int, ...]:
            """A branch that was started from another has that one's Sessions too, and must not take them over."""
            named = (one.session.branch, written_on.get(one.session.id), self._served)
            commits = self._changes[tips[one.branch]].commits
            return *(one.branch == name for name in named), len(one.session.turns), -commits

        found.sort(key=claim)
        merged = self._repo.objects([f"{tips[default]}:{one.session.path}" for one in found])
        upstream = refs[max((ref for ref in refs if branches.short_name(ref) == default), key=_is_remote)]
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
        commits = count_commits(self._repo, tip, base) if any(sessions) else 0
        return _Changes(list(filter(None, sessions)), proposals, commits)


def _is_remote(ref: str) -> tuple[bool, bool]:
    return ref.startswith("refs/remotes/"), ref.startswith("refs/remotes/origin/")


def has_all_turns(file: bytes | None, session: Session) -> bool:
    return turn_ids(file or b"") >= {turn.id for turn in session.turns}
