"""The home page: recent Sessions and the latest decisions."""

from forge.queries.session_lookup import open_session
from forge.queries.sessions import SessionSummary
from forge.relay.run_state import run_of
from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.views.decisions import latest_decisions
from forge.web.pages.views.sessions import newest_sessions

_SHOWN = 6


def home_page(reader: Reader, address: Address) -> Page:
    sessions = newest_sessions(reader)
    values = {
        "sessions": sessions[:_SHOWN],
        "waiting": {s.id for s in sessions[:_SHOWN] if s.status == "active" and _is_waiting(reader, s)},
        "session_count": len(sessions),
        "decisions": latest_decisions(reader, _SHOWN),
    }
    return Page("home", address, values)


def _is_waiting(reader: Reader, summary: SessionSummary) -> bool:
    elsewhere = {one.session.id: one for one in reader.served.branch_sessions()} if reader.served else {}
    found = elsewhere.get(summary.id) or open_session(reader.project, summary.path)
    run = run_of(found.session) if found else None
    return run is not None and run.state == "waiting"
