"""The read-only pages, shared by the server and the static site."""

from collections.abc import Callable, Iterator

from forge.web.pages.addresses import Address
from forge.web.pages.reader import Page, Reader
from forge.web.pages.views.blame import blame_page
from forge.web.pages.views.decisions import decisions_page, every_filter
from forge.web.pages.views.graph import graph_page
from forge.web.pages.views.home import home_page
from forge.web.pages.views.moves import former_paths
from forge.web.pages.views.nodes import document_page, folder_page, history_page, node_page
from forge.web.pages.views.sessions import newest_sessions, replay_page, retro_page, session_page, sessions_page

View = Callable[[Reader, Address], Page]

NODE_VIEWS: dict[str, View] = {"nodes": node_page, "blame": blame_page, "history": history_page, "graph": graph_page}
_SESSION_VIEWS: dict[str, View] = {"sessions": session_page, "replay": replay_page, "retro": retro_page}
VIEWS: dict[str, View] = {
    "": home_page,
    "ontology": folder_page,
    "decisions": decisions_page,
    "status": sessions_page,
    "documents": document_page,
    **NODE_VIEWS,
    **_SESSION_VIEWS,
}


def page_at(reader: Reader, address: Address) -> Page:
    is_list = (address.view, address.name) == ("sessions", "")
    return (sessions_page if is_list else VIEWS[address.view])(reader, address)


def every_address(reader: Reader) -> Iterator[Address]:
    """The address of every view. For a view with several pages, only the first page."""
    sessions = newest_sessions(reader)
    yield from (Address(""), Address("sessions"))
    yield from (Address("ontology", path) for path in sorted({f.path for f in reader.tree.folders.values()}))
    yield from (Address("decisions", name) for name in every_filter(reader))
    yield from (Address("status", status) for status in sorted({session.status for session in sessions}))
    yield from (Address(view, path) for path in reader.project.nodes.paths() for view in NODE_VIEWS)
    yield from (Address(view, session.id) for session in sessions for view in _SESSION_VIEWS)
    linked = {artifact.ref for session in sessions for artifact in reader.project.sessions.artifacts(session.path)}
    yield from (Address("documents", path) for path in sorted(linked) if reader.is_document(path))


def redirect_pages(reader: Reader) -> Iterator[Page]:
    """For the static site: a page at each old address of a moved node."""
    for old, now in former_paths(reader.project).items():
        yield from (Page("moved", Address(view, old), {"path": now}) for view in NODE_VIEWS)
