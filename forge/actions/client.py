"""A repository and a caller, which an action needs to read the record or to write to it under the lock."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from forge.actions import policy
from forge.index.project import Project, with_project
from forge.model.caller import Caller
from forge.model.errors import ForgeError, file_error
from forge.model.listener import Listener
from forge.store.repo import Repo

if TYPE_CHECKING:
    from forge.actions.recording.turns import Recording

T = TypeVar("T")


class Client(NamedTuple):
    repo: Repo
    listener: Listener
    caller: Caller

    @property
    def session(self) -> str | None:
        return self.caller.session

    def in_session(self, session: str | None) -> "Client":
        return self._replace(caller=replace(self.caller, session=session))

    def read(self, query: Callable[[Project], T]) -> T:
        def run(project: Project) -> T:
            project.shows_sources = policy.may_read_sources(self.caller)
            return query(project)

        return with_project(self.repo, self.listener.for_new_operation(), run)

    def write(self, purpose: str, action: "Callable[[Recording], T]", typed: str = "") -> T:
        """Run `action` under the write lock. If it fails, save the user's text `typed` to a file named in the error."""
        from forge.actions.recording.turns import Recording
        from forge.store.commit.preflight import require_no_operation_in_progress
        from forge.store.lock import write_lock
        from forge.store.recovery import recover
        from forge.store.state import keep_draft
        from forge.text.redaction import redact

        listener = self.listener.for_new_operation()
        try:
            with write_lock(self.repo, f"forge {purpose}", listener):
                recover(self.repo, listener)
                require_no_operation_in_progress(self.repo)
                return with_project(self.repo, listener, lambda project: action(Recording(project, self.caller)))
        except (ForgeError, OSError) as raised:
            error = raised if isinstance(raised, ForgeError) else file_error(raised)
            if typed.strip() and error.code != "forbidden" and policy.owns_worktree(self.caller):
                with suppress(OSError):  # on a full disk, report the first error
                    draft = keep_draft(self.repo, redact(typed).encode(errors="replace"))
                    error = ForgeError(error.code, error.message, f"{error.hint} Your text is kept in {draft}")
            raise error from None
