"""Who is asking, of which workspace: the way in for every front."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from forge.index.project import Project, with_project
from forge.model.errors import ForgeError, file_error
from forge.model.listener import Listener
from forge.store.repo import Repo

if TYPE_CHECKING:
    from forge.actions.recording.turns import Recording

T = TypeVar("T")


class Client(NamedTuple):
    repo: Repo
    listener: Listener
    session: str | None = None  # where writes go; by default the current Session
    actor: str | None = None  # by default the Git user
    agent: bool = False
    remembers: bool = True  # whether a Session written to becomes the worktree's current one
    remote: bool = False  # not at this worktree: its unsaved edits are someone else's, and its drafts out of reach

    def read(self, query: Callable[[Project], T]) -> T:
        return with_project(self.repo, self.listener.afresh(), query)

    def write(self, purpose: str, action: "Callable[[Recording], T]", typed: str = "") -> T:
        """Run `action` under the write lock. If it is refused, `typed` is kept in a file that the error names."""
        from forge.actions.recording.turns import Recording
        from forge.store.lock import write_lock
        from forge.store.preflight import require_no_operation_in_progress
        from forge.store.recovery import recover
        from forge.store.state import keep_draft
        from forge.text.redaction import redact

        listener = self.listener.afresh()
        try:
            with write_lock(self.repo, f"forge {purpose}", listener):
                recover(self.repo, listener)
                require_no_operation_in_progress(self.repo)
                return with_project(self.repo, listener, lambda project: action(Recording(project, self)))
        except (ForgeError, OSError) as raised:
            error = raised if isinstance(raised, ForgeError) else file_error(raised)
            if typed.strip() and not self.remote:
                with suppress(OSError):  # on a full disk, report the first error
                    draft = keep_draft(self.repo, redact(typed).encode(errors="replace"))
                    error = ForgeError(error.code, error.message, f"{error.hint} Your text is kept in {draft}")
            raise error from None
