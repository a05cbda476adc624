"""The list of Sessions, and a Session's timeline, replay and retrospective."""

from collections import Counter
from typing import NamedTuple

from forge.model.errors import Unreadable
from forge.model.journal import AREAS, CATEGORIES
from forge.model.ordering import instant
from forge.model.session import Session, Write
from forge.queries.provenance.replay import Versions
from forge.queries.session_lookup import named_session, statuses
from forge.queries.sessions import SessionSummary, list_sessions
from forge.reports.retro.session import session_retro
from forge.text.file import TextFile
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import TURNS_PER_PAGE, Page, Reader
from forge.web.pages.views.diffs import diff_rows
from forge.web.pages.views.turns import facts

_SESSIONS_PER_PAGE = 50
_LEAD_IN = 3  # turns repeated from the previous page, so that the first turns have context
_CARRIED_OVER = 12  # documents from earlier pages of a replay


class NodeVersion(NamedTuple):
    """A node as one turn left it. It is current from step `first` until step `end`."""

    path: str
    text: str | None
    added: set[int]
    first: int
    end: int


def newest_sessions(reader: Reader) -> list[SessionSummary]:
    sessions = (reader.served.sessions() if reader.served else list_sessions(reader.project)).sessions
    return sorted(sessions, key=lambda session: instant(session.updated) if session.updated else 0)[::-1]


def sessions_page(reader: Reader, address: Address) -> Page:
    """The address's name is an optional status to filter by."""
    everything = newest_sessions(reader)
    sessions = paged([s for s in everything if address.name in ("", s.status)], address.page, _SESSIONS_PER_PAGE)
    values = {"sessions": sessions, "counts": Counter(session.status for session in everything)}
    return Page("sessions", address, values, sessions.pages)


def heading_of(reader: Reader, name: str) -> tuple[Session, dict[str, object]]:
    """A Session, and the values for the heading of its pages."""
    session = named_session(reader.project, name).session
    return session, {"session": session, "status": statuses(reader.project, [session])[0]}


def session_page(reader: Reader, address: Address) -> Page:
    session, heading = heading_of(reader, address.name)
    turns = paged(session.turns, address.page, TURNS_PER_PAGE)
    effective = {turn.id for turn in session.effective_turns}
    values = heading | {
        "turns": turns,
        "lead_in": session.turns[max(turns.start - _LEAD_IN, 0) : turns.start],
        "undone": {turn.id for turn in turns.items} - effective,
        "agents": {turn.actor for turn in session.turns if turn.agent},
        "tokens": sum(facts(turn.data).tokens for turn in session.turns),
    }
    return Page("session", address._replace(name=session.id), values, turns.pages)


def replay_page(reader: Reader, address: Address, step: int | None = None) -> Page:
    """Steps count the Session's turns from 1."""
    session, heading = heading_of(reader, address.name)
    turns = paged(session.turns, address.page, TURNS_PER_PAGE)
    first, last = turns.start + 1, turns.start + len(turns.items)
    values = heading | {
        "turns": turns,
        "step": last if step is None else min(max(step, first), last),
        "snapshots": _snapshots(reader, session, first, last),
    }
    return Page("replay", address._replace(name=session.id), values, turns.pages)


def retro_page(reader: Reader, address: Address) -> Page:
    session, heading = heading_of(reader, address.name)
    values = heading | {"retro": session_retro(reader.project, session.id), "categories": CATEGORIES, "areas": AREAS}
    return Page("retro", Address("retro", session.id), values)


def _snapshots(reader: Reader, session: Session, first: int, last: int) -> list[NodeVersion]:
    """Newest first."""
    written: list[tuple[int, int, str, Write]] = []
    next_write: dict[str, int] = {}
    for step, turn in reversed(list(enumerate(session.turns[:last], 1))):
        for write in turn.writes:
            end = next_write.get(write.path, last + 1)
            next_write |= dict.fromkeys(filter(None, (write.path, write.moved_from)), step)
            if write.diff is not None and write.after and end > first and reader.project.is_node(write.path):
                written.append((step, end, turn.id, write))
    versions = Versions(reader.project, session)
    return [
        NodeVersion(write.path, _decoded(versions.after(turn_id, write)), _added(write), step, end)
        for step, end, turn_id, write in written[: sum(step >= first for step, *_ in written) + _CARRIED_OVER]
    ]


def _added(write: Write) -> set[int]:
    """The lines to highlight. A new node has none, since all of it is new."""
    rows = diff_rows(write.diff or "") if write.before else []
    return {row.number - 1 for row in rows if row.kind == "add" and row.number}


def _decoded(data: bytes | None) -> str | None:
    try:
        return None if data is None else TextFile.decode(data).text
    except Unreadable:
        return None
