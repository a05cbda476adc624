"""Architecture decision records: one tolerant reader for every dialect, and writers whose output it can read.

Every command imports this package, so its modules load on first use, and their patterns are strings
that `re` compiles and caches when they are needed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Draft",
    "decision_statement",
    "next_number",
    "read_date",
    "read_decision",
    "records_in",
    "render_decision",
    "render_in_folder",
    "set_status",
    "skip_reason",
]

_MODULES = {
    "decision_statement": "reading.choice",
    "read_date": "parts.dates",
    "Draft": "writing.writer",
    "next_number": "parts.numbering",
    "read_decision": "reading.reader",
    "records_in": "reading.logs",
    "skip_reason": "reading.skipping",
    "set_status": "writing.status_change",
    "render_decision": "writing.writer",
    "render_in_folder": "writing.writer",
}

if TYPE_CHECKING:
    from forge.formats.adr.parts.dates import read_date
    from forge.formats.adr.parts.numbering import next_number
    from forge.formats.adr.reading.choice import decision_statement
    from forge.formats.adr.reading.logs import records_in
    from forge.formats.adr.reading.reader import read_decision
    from forge.formats.adr.reading.skipping import skip_reason
    from forge.formats.adr.writing.status_change import set_status
    from forge.formats.adr.writing.writer import Draft, render_decision, render_in_folder
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
