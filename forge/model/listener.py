"""Callbacks that report notices and progress to the caller. The library itself never prints."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")


class Listener:
    def __init__(
        self,
        on_notice: Callable[[str], None] | None = None,
        on_progress: Callable[[str, int, int], None] | None = None,
    ) -> None:
        self._on_notice = on_notice
        self._on_progress = on_progress
        self._reported: set[str] = set()

    def for_new_operation(self) -> "Listener":
        """A listener for a new operation, with the same callbacks and no record of earlier notices."""
        return Listener(self._on_notice, self._on_progress)

    def notice(self, message: str) -> None:
        """Report `message`, unless it has already been reported."""
        if self._on_notice and message not in self._reported:
            self._reported.add(message)
            self._on_notice(message)

    def track(self, label: str, items: Collection[T]) -> Iterator[T]:
        for done, item in enumerate(items, 1):
            yield item
            if self._on_progress:
                self._on_progress(label, done, len(items))
