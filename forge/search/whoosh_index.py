"""Whoosh's `index` module, imported without two modules that take a fifteenth of a query's time to load.

Whoosh imports `urllib.request` for a function that it never calls, and `asyncio` through a `cached_property` package
that the standard library has since replaced.
"""

import functools
import sys
import threading
from importlib import import_module
from types import SimpleNamespace
from typing import Any

_STAND_INS: dict[str, Any] = {"urllib.request": SimpleNamespace(urlretrieve=None), "cached_property": functools}


def _imported() -> Any:
    # Another thread could import a stand-in by mistake.
    names = _STAND_INS.keys() - sys.modules.keys() if threading.active_count() == 1 else set()
    sys.modules.update({name: _STAND_INS[name] for name in names})
    try:
        import_module("whoosh.reading")
        return import_module("whoosh.index")
    finally:
        for name in names:
            del sys.modules[name]


index = _imported()
