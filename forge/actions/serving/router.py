"""Chooses the branch and the worktree for each of a server's operations. It never switches the owner's checkout."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from forge.index.project import Project, with_project
from forge.model.caller import Caller
from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.queries.open_branches import BranchSession, BranchState, OpenBranches
from forge.queries.session_lookup import matching
from forge.search.cache_copy import copy_cache
from forge.store import branches, worktrees
from forge.store.commit import journal
from forge.store.lock import is_locked, write_lock
from forge.store.recovery import recover
from forge.store.repo import Repo
from forge.store.serving.branch_worktrees import BranchWorktrees
from forge.store.state import changing_shared, load_shared
from forge.text.names import slug
from forge.text.redaction import redact

T = TypeVar("T")
_STARTED = "started-branches"  # the branch that each token started last
_WRITTEN_ON = "session-branches"


class Router:
    def __init__(self, checkout: Repo) -> None:
        self.checkout = checkout
        served = checkout.branch()
        if served is None or served.startswith(branches.OWN_PREFIX):
            served = branches.default_branch(checkout) or served
        self._served = served
        self.branches = OpenBranches(checkout, served, self.written_on)
        self._worktrees = BranchWorktrees(checkout, copy_cache)
        self._users: Counter[str] = Counter()
        self._users_lock = threading.RLock()

    @property
    def served(self) -> str | None:
        """The branch for Sessions that have none of their own. If it is deleted, the default branch takes over."""
        return self._served_in(self.branches.current())

    def _served_in(self, state: BranchState) -> str | None:
        return state.default if self._served not in state.tips and state.default in state.tips else self._served

    def branch_sessions(self, caller: Caller) -> dict[str, BranchSession]:
        return _visible(self.branches.current(), caller)

    def branch_of(self, name: str, caller: Caller) -> str | None:
        """The branch that has this Session. For an unknown one, the served branch, where the operation then fails."""
        state = self.branches.current()
        own, served, default = _visible(state, caller), self._served_in(state), state.default
        if not re.fullmatch(r"sess_\w{12}", name) and (own or served != default):
            known = {entry.id: entry for entry in self._on_served(lambda project: project.sessions.all())}
            name = matching([*(known | {key: one.session for key, one in own.items()}).values()], name).id
        if name in own:
            return own[name].branch
        if served == default or self.written_on().get(name) == default:
            return default
        return served if self._on_served(lambda project: project.sessions.get(name)) else default

    def written_on(self) -> dict[str, str]:
        """Where this server last wrote each Session. A restart on another branch then does not move it."""
        return load_shared(self.checkout, _WRITTEN_ON)

    def note_write(self, branch: str, session: str) -> None:
        if self.written_on().get(session) != branch:
            with suppress(OSError, ForgeError), changing_shared(self.checkout, _WRITTEN_ON) as state:
                state[session] = branch

    def usual_branch(self, caller: Caller) -> str | None:
        """For an operation that names no Session. None is the owner's checkout, whichever branch it has."""
        return self.served if caller.access == "teammate" else None

    def last_started(self, caller: Caller) -> str | None:
        branch = load_shared(self.checkout, _STARTED).get(_token_holder(caller)) if caller.access != "guest" else None
        return branch if branch and branch in self.branches.current().open else None

    @contextmanager
    def new_branch(self, caller: Caller, title: str, start: str | None) -> Iterator[str]:
        """A branch from the tip of `start`. It is deleted again if the block fails before it commits."""
        commit = self.branches.current().tips.get(start or "")
        if commit is None:
            message = "A branch starts from the default branch, which has no commit yet."
            raise ForgeError("no-base", message, "Start the first Session without a branch of its own.")
        branch = branches.create(self.checkout, f"{branches.OWN_PREFIX}{slug(redact(title))}", commit)
        try:
            with self.using(branch):
                yield branch
        except BaseException:
            worktrees.drop_branch(self.checkout, branch, commit)
            self.remove_unused()
            raise
        with changing_shared(self.checkout, _STARTED) as state:
            state[_token_holder(caller)] = branch

    def for_reading(self, branch: str | None, listener: Listener) -> Repo:
        if branch is None:
            return self.checkout
        # The served branch is read with the owner's unsaved edits. Any other is safer where no switch can disturb it.
        if self.checkout.checked_out() == branch and (not self._worktrees.has(branch) or branch == self.served):
            return self.checkout.pinned_to(branch)
        return self._worktrees.for_reading(branch, listener)

    @contextmanager
    def locked(self, branch: str, purpose: str, listener: Listener) -> Iterator[Repo]:
        with self.using(branch), self._worktrees.locked(branch, purpose, listener) as repo:
            yield repo

    @contextmanager
    def using(self, branch: str | None) -> Iterator[None]:
        """Keep the branch's worktree from being removed."""
        with self._users_lock:
            self._users[branch or ""] += 1
        try:
            yield
        finally:
            with self._users_lock:
                self._users[branch or ""] -= 1

    def remove_unused(self, *, everything: bool = False) -> None:
        """Remove the worktrees of merged and deleted branches."""
        if not (names := self._worktrees.names()):
            return
        with self._users_lock:
            state = self.branches.current()
            shared = {self.served, state.default} - {self.checkout.checked_out()}
            needed = set() if everything else state.open | shared
            for branch in names - needed:
                if not self._users[branch]:
                    self._worktrees.remove(branch, Listener())

    def recover(self, listener: Listener) -> None:
        """Clean up after a server that was killed. A worktree that it left attached would block the owner's switch."""
        self._worktrees.remove_incomplete()
        for branch in self._worktrees.names():
            self._worktrees.release(branch, listener)
        self.remove_unused()
        for owner in worktrees.scratch_owners(self.checkout):
            if not is_locked(self.checkout, owner):
                worktrees.remove_abandoned(self.checkout, owner)
        if journal.is_pending(self.checkout):
            with write_lock(self.checkout, "forge serve", listener):
                recover(self.checkout, listener)

    def _on_served(self, query: Callable[[Project], T]) -> T:
        is_there = self.served in self.branches.current().tips
        return with_project(self.for_reading(self.served if is_there else None, Listener()), Listener(), query)


def _visible(state: BranchState, caller: Caller) -> dict[str, BranchSession]:
    return {key: one for key, one in state.sessions.items() if not one.is_private or caller.access == "owner"}


def _token_holder(caller: Caller) -> str:
    return (caller.name or "") if caller.access == "teammate" else ""
