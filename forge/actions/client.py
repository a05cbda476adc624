"""A repository and a caller, which an action needs to read the record or to write to it under the lock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from forge.actions import policy
from forge.index.project import Project, with_project
from forge.model.caller import Caller
from forge.model.errors import ForgeError, file_error
from forge.model.listener import Listener
from forge.store.repo import BRANCH_SWITCHED, Repo, branch_switched

if TYPE_CHECKING:
    from forge.actions.recording.turns import Recording
    from forge.actions.serving.router import Router

T = TypeVar("T")
_ATTEMPTS = 5


class Client(NamedTuple):
    checkout: Repo
    listener: Listener
    caller: Caller
    # The rest is for the server. Without a router, everything happens in the checkout.
    router: "Router | None" = None
    branch: str | None = None  # used when the caller names no Session
    is_fixed: bool = False  # use `branch` even when the caller names a Session
    new_session: str | None = None  # the title of a Session that the next write starts, in the same commit

    @property
    def session(self) -> str | None:
        return self.caller.session

    @property
    def repo(self) -> Repo:
        """The worktree to read from. On a server it can differ from one moment to the next."""
        return self._repo_for(self.current_branch())

    def in_session(self, session: str | None) -> "Client":
        return self._replace(caller=replace(self.caller, session=session))

    def on_branch(self, branch: str | None) -> "Client":
        return self._replace(branch=branch, is_fixed=True)

    def fixed(self) -> "Client":
        """For an operation of many steps, which must stay on the branch where it began."""
        return self.on_branch(self.current_branch() or self.checkout.branch()) if self.router else self

    def current_branch(self) -> str | None:
        """None means the checkout, whichever branch it has."""
        if self.router is None or self.is_fixed:
            return self.branch
        if self.session:
            return self.router.branch_of(self.session, self.caller)
        return self.branch or self.router.usual_branch(self.caller)

    def read(self, query: Callable[[Project], T]) -> T:
        def run(project: Project) -> T:
            project.shows_sources = policy.may_read_sources(self.caller)
            return query(project)

        def attempt() -> T:
            branch = self.current_branch()
            with self.router.using(branch) if self.router else nullcontext():
                repo = self._repo_for(branch)
                try:
                    return with_project(repo, self.listener.for_new_operation(), run)
                finally:
                    if repo.root == self.checkout.root:
                        repo.require_pinned_branch()

        return retrying(attempt)

    def write(self, purpose: str, action: "Callable[[Recording], T]", typed: str = "") -> T:
        """Run `action` under the write lock. If it fails, save the user's text `typed` to a file named in the error."""
        from forge.actions.recording.turns import Recording
        from forge.store.commit.preflight import require_no_operation_in_progress
        from forge.store.state import keep_draft
        from forge.text.redaction import redact

        listener = self.listener.for_new_operation()

        def record(project: Project) -> T:
            recording = Recording(project, self.caller, self.new_session)
            result = action(recording)
            if self.router and project.repo.pinned and recording.committed_to:
                self.router.note_write(project.repo.pinned, recording.committed_to)
            return result

        def attempt() -> T:
            with self.locked(purpose, listener) as repo:
                require_no_operation_in_progress(repo)
                return with_project(repo, listener, record)

        try:
            return retrying(attempt)
        except (ForgeError, OSError) as raised:
            error = raised if isinstance(raised, ForgeError) else file_error(raised)
            if typed.strip() and error.code != "forbidden" and policy.owns_worktree(self.caller):
                with suppress(OSError):  # on a full disk, report the first error
                    draft = keep_draft(self.checkout, redact(typed).encode(errors="replace"))
                    error = ForgeError(error.code, error.message, f"{error.hint} Your text is kept in {draft}")
            raise error from None

    @contextmanager
    def locked(self, purpose: str, listener: Listener) -> Iterator[Repo]:
        """The worktree to write in, under its write lock, with any interrupted write finished or undone."""
        from forge.store.lock import write_lock
        from forge.store.recovery import recover

        wanted = self.current_branch()
        if not (self.router and (branch := wanted or self.checkout.branch())):
            with write_lock(self.checkout, f"forge {purpose}", listener):
                recover(self.checkout, listener)
                yield self.checkout
            return
        with self.router.locked(branch, f"forge {purpose}", listener) as repo:
            if self.current_branch() != wanted:  # a run has just moved the Session to a branch of its own
                raise branch_switched()
            try:
                yield repo
            except ForgeError:
                repo.require_pinned_branch()  # a switch may have caused the error
                raise

    def _repo_for(self, branch: str | None) -> Repo:
        return self.router.for_reading(branch, self.listener) if self.router else self.checkout


def retrying(operation: Callable[[], T]) -> T:
    """Start again if the branch moved to another worktree while `operation` used it. Nothing was changed then."""
    for _ in range(_ATTEMPTS - 1):
        try:
            return operation()
        except ForgeError as error:
            if error.code != BRANCH_SWITCHED:
                raise
    return operation()
