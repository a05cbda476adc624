"""`forge serve --sync`: keep the served branches in step with the remote."""

import logging
import threading

from forge.model.errors import ForgeError
from forge.web.errors import as_refusal
from forge.workspace.serving import ServedWorkspace

_log = logging.getLogger(__name__)


class PeriodicSync:
    def __init__(self, workspace: ServedWorkspace, seconds: float | None) -> None:
        self.seconds = seconds
        self.errors: dict[str, ForgeError] = {}  # from the last round, by branch
        self._workspace = workspace
        self._stopping = threading.Event()

    def start(self) -> None:
        if self.seconds:
            threading.Thread(target=self._repeat, name="forge sync", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _repeat(self) -> None:
        while not self._stopping.is_set():
            try:
                errors = self._workspace.sync_everything()
            except Exception as error:
                errors = {self._workspace.served_branch or "HEAD": as_refusal(error)}
            for branch, failure in errors.items():
                if str(failure) != str(self.errors.get(branch)):
                    _log.warning("%s is not synced. %s", branch, failure)
            self.errors = errors
            self._stopping.wait(self.seconds)
