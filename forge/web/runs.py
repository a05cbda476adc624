"""Relay runs executed in the background, so that no request has to stay open for one."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from forge.model.cancellation import POLL_SECONDS, raise_if_cancelled
from forge.model.errors import ForgeError
from forge.relay.driver import OnStep, StepEvent
from forge.web.errors import as_refusal
from forge.workspace import Workspace

T = TypeVar("T")
DEFAULT_MAX_RUNS = 3
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunActivity:
    step: str
    queued: bool  # whether it waits for another run to stop
    seconds: float  # since the step began, or since the run joined the queue
    limit: float | None  # the step's, in seconds


class BackgroundRuns:
    """One thread for each Session. A run's state is in its turns; this tracks only threads, the queue and errors."""

    def __init__(self, max_runs: int = DEFAULT_MAX_RUNS) -> None:
        self._max_runs = max_runs
        self._lock = threading.Lock()
        self._latest: dict[str, Future[Any]] = {}
        self._steps: dict[str, tuple[StepEvent, float]] = {}  # in order of arrival; the first `max_runs` may work

    def start(self, workspace: Workspace, work: Callable[[Workspace, OnStep], T]) -> Future[T]:
        """Call `work` in a thread, for the caller's Session. Blocks briefly, so call it from a `def` handler.

        It joins the queue at its first step, after the request's own turn is recorded.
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
                try:
                    result = work(in_session, lambda event: self._begin(session, event))
                finally:
                    self._steps.pop(session, None)
                future.set_result(result)
            except Exception as error:
                future.set_exception(as_refusal(error))

        threading.Thread(target=execute, name=f"forge run {session}", daemon=True).start()
        return future

    def is_running(self, session_id: str) -> bool:
        """True for a queued run too."""
        return session_id in self._latest and not self._latest[session_id].done()

    def activity(self, session_id: str) -> RunActivity | None:
        if not (found := self._steps.get(session_id)):
            return None
        event, since = found
        return RunActivity(event.step, self._is_queued(session_id), round(time.monotonic() - since, 1), event.limit)

    def last_error(self, session_id: str) -> ForgeError | None:
        """The error that ended the latest `start` for this Session. It is kept until the next `start`."""
        future = self._latest.get(session_id)
        error = future.exception() if future and future.done() else None
        return error if isinstance(error, ForgeError) else None

    def _begin(self, session_id: str, event: StepEvent) -> None:
        if event.outcome is None:
            self._steps[session_id] = event, time.monotonic()
            while self._is_queued(session_id):
                raise_if_cancelled()
                time.sleep(POLL_SECONDS)
            self._steps[session_id] = event, time.monotonic()

    def _is_queued(self, session_id: str) -> bool:
        return session_id in list(self._steps)[self._max_runs :]
