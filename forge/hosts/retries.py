"""Retry a series of requests after a temporary failure."""

from collections.abc import Callable
from time import sleep
from typing import TypeVar

from forge.hosts.api import TRY_AGAIN, Api, Transient
from forge.model.errors import ForgeError
from forge.model.listener import Listener

T = TypeVar("T")

_ATTEMPTS = 4
_FIRST_WAIT = 1.0
_TOTAL_WAIT = 90.0


def with_retries(api: Api, listener: Listener, action: Callable[[], T]) -> T:
    """An `action` that creates something must look for it first, in case a failed request did create it."""
    attempt, waited = 0, 0.0
    while True:
        attempt += 1
        try:
            return action()
        except (KeyError, TypeError, AttributeError, ValueError):
            raise api.unexpected() from None
        except Transient as error:
            wait = _FIRST_WAIT * 2 ** (attempt - 1) if error.wait is None else error.wait
            waited += wait
            if attempt == _ATTEMPTS or waited > _TOTAL_WAIT:
                asked = f" It asks for a wait of {wait:.0f} s." if error.wait else ""
                raise ForgeError(error.code, f"{error.message.rstrip('.')}.{asked}", TRY_AGAIN) from None
            listener.notice(f"{error.message.rstrip('.')}. Trying again in {wait:.0f} s.")
            sleep(wait)
