"""Opening a workspace, choosing its caller, and the helpers that every operation uses."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, cast

from forge.actions import policy
from forge.actions.client import Client
from forge.index.project import Project
from forge.model.caller import Caller as Caller
from forge.model.errors import ForgeError as ForgeError
from forge.model.listener import Listener
from forge.store.repo import Repo

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "model.caller": "Caller",
    "model.errors": "ForgeError",
    "model.json_form": "to_json",
}

if TYPE_CHECKING:
    from forge.actions.recording.turns import Recording
    from forge.model.json_form import to_json as to_json

T = TypeVar("T")


class WorkspaceBase:
    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        session: str | None = None,
        actor: str | None = None,
        agent: bool = False,
        on_notice: Callable[[str], None] | None = None,
        on_progress: Callable[[str, int, int], None] | None = None,
    ) -> None:
        """`on_progress` gets a label, the number of items done, and their total."""
        self._client = Client(Repo(Path(path)), Listener(on_notice, on_progress), Caller(actor, agent, session=session))

    @classmethod
    def create(cls, path: str | os.PathLike[str] = ".") -> Self:
        """Open the workspace at `path`, first creating a Git repository if `path` is not inside one."""
        try:
            return cls(path)
        except ForgeError as error:
            if error.code != "not-a-repository" or Path(path, ".git").exists():
                raise
        return cls(Repo.create(Path(path)).root)

    @property
    def root(self) -> Path:
        return self._client.checkout.root

    @property
    def caller(self) -> Caller:
        return self._client.caller

    def as_caller(self, caller: Caller, *, on_notice: Callable[[str], None] | None = None) -> Self:
        """A copy of this workspace for another caller, with that caller's permissions. The original is unchanged."""
        listener = Listener(on_notice) if on_notice else self._client.listener
        return self._with(self._client._replace(listener=listener, caller=policy.switch_caller(self.caller, caller)))

    def in_session(self, session: str | None) -> Self:
        """The same workspace and caller, writing to this Session. None means the current one."""
        return self.as_caller(replace(self.caller, session=session))

    def _with(self, client: Client) -> Self:
        other = object.__new__(type(self))
        other._client = client
        return other

    def _for_session(self, session: str | None) -> Self:
        return self.in_session(session) if session else self

    def _authorize(self, operation: str) -> Client:
        policy.require(self.caller, operation)
        return self._client

    def _read(self, query: Callable[[Project], T]) -> T:
        return self._client.read(query)

    def _write(self, operation: str, action: Callable[[Recording], T], typed: str = "") -> T:
        return self._authorize(operation).write(operation, action, typed)


def read_project(workspace: WorkspaceBase, view: Callable[[Project], T]) -> T:
    """For views inside Forge, such as pages and shell completion. Not public, and not for operations."""
    return workspace._read(view)


def as_sequence(items: Sequence[T]) -> Sequence[T]:
    """A single string or path counts as one item."""
    return cast("Sequence[T]", [items]) if isinstance(items, str | os.PathLike) else items
