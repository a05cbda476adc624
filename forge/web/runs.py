"""Relay runs executed in the background, so that no request has to stay open for one."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, TypeVar

from forge.model.errors import ForgeError
from forge.web.errors import as_refusal
from forge.workspace import Workspace

T = TypeVar("T")
_log = logging.getLogger(__name__)


class BackgroundRuns:
    """One thread for each Session. A run's state is in its turns; this tracks only active threads and errors."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[str, Future[Any]] = {}

    def start(self, workspace: Workspace, work: Callable[[Workspace], T]) -> Future[T]:
        """Call `work` in a thread, for the caller's Session. Blocks briefly, so call it from a `def` handler.

        The future fails only with a `ForgeError`.
        """
        session = workspace.session().id
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # a client that disconnects does not cancel it
        with self._lock:
            if self.is_running(session):
                hint = "Wait until it needs a person's input or ends."
                raise ForgeError("run-busy", "This Session's run is already in progress.", hint)
            self._latest[session] = future
        in_session = workspace.as_caller(replace(workspace.caller, session=session), on_notice=_log.warning)

        def execute() -> None:
            try:
                future.set_result(work(in_session))
            except Exception as error:
                future.set_exception(as_refusal(error))

        threading.Thread(target=execute, name=f"forge run {session}", daemon=True).start()
        return future

    def is_running(self, session_id: str) -> bool:
        return session_id in self._latest and not self._latest[session_id].done()

    def last_error(self, session_id: str) -> ForgeError | None:
        """The error that ended the latest `start` for this Session. It is kept until the next `start`."""
        future = self._latest.get(session_id)
        error = future.exception() if future and future.done() else None
        return error if isinstance(error, ForgeError) else None
