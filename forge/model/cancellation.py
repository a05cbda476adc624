"""Lets a long wait, such as for an agent or a gate, end when a person cancels the run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

POLL_SECONDS = 0.2
_is_requested: ContextVar[Callable[[], bool]] = ContextVar("is_requested", default=bool)


class Cancelled(BaseException):
    """Not an `Exception`, so that no handler for an agent's failures catches it."""


@contextmanager
def cancellable(is_requested: Callable[[], bool]) -> Iterator[None]:
    token = _is_requested.set(is_requested)
    try:
        yield
    finally:
        _is_requested.reset(token)


def raise_if_cancelled() -> None:
    if _is_requested.get()():
        raise Cancelled
