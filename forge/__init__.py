"""Forge keeps the reasons behind a product in Git. What is exported here is public; all else is private.

The exports are `Workspace` and the names in the `EXPORTS` of its modules.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from forge.model.limits import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from forge.workspace import Workspace as Workspace
    from forge.workspace.ask import *  # noqa: F403
    from forge.workspace.base import *  # noqa: F403
    from forge.workspace.capture import *  # noqa: F403
    from forge.workspace.learn import *  # noqa: F403
    from forge.workspace.record import *  # noqa: F403
    from forge.workspace.relay import *  # noqa: F403
    from forge.workspace.tokens import *  # noqa: F403
else:

    @cache
    def _exports() -> dict[str, str]:
        """Each exported name, with the module that defines it."""
        from forge.workspace import ask, base, capture, learn, record, relay, tokens

        return {"Workspace": "forge.workspace"} | {
            name: f"forge.{module}"
            for part in (base, record, capture, ask, relay, learn, tokens)
            for module, names in part.EXPORTS.items()
            for name in names.split()
        }

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return sorted(_exports())
        if name not in _exports():
            raise AttributeError(f"module 'forge' has no attribute {name!r}")
        return getattr(import_module(_exports()[name]), name)

    def __dir__() -> list[str]:
        return [*_exports(), "__version__"]
