"""Page addresses. The server and the static site turn the same address into different URLs."""

import re
from typing import NamedTuple, Protocol
from urllib.parse import quote, urlencode

from forge.model.folders import DEFAULT_FOLDERS

LAST_PAGE = 10**9
SESSION_VIEWS = ("sessions", "replay", "retro", "decide", "pulse")
_SAME_ON_EVERY_BRANCH = ("", "status", "sign-in", "conflicts", *SESSION_VIEWS)
_SAFE_URL = re.compile(r"(?:https?://|mailto:)\S+", re.IGNORECASE)


class Address(NamedTuple):
    view: str  # empty for the home page
    name: str = ""  # a path or a Session's id
    page: int = 1  # 0 leaves it open: the first, or on the server a timeline's last


class Links(Protocol):
    def to(self, address: Address) -> str: ...

    def asset(self, name: str) -> str: ...


class ServerLinks(NamedTuple):
    session: str | None = None  # links to the record stay on this Session's branch

    def to(self, address: Address) -> str:
        view, name, page = address
        path = "/".join(filter(None, (view, quoted(short_name(name)))))
        query = {}
        if page > 1 or (page and view == "sessions" and name):
            query["page"] = "last" if page == LAST_PAGE else str(page)
        if self.session and view not in _SAME_ON_EVERY_BRANCH:
            query["session"] = self.session
        return f"/{path}?{urlencode(query, errors='replace')}".removesuffix("?")

    def asset(self, name: str) -> str:
        return f"/static/{name}"


def short_name(path: str) -> str:
    return DEFAULT_FOLDERS.node_name(path)


def quoted(path: str) -> str:
    return quote(path, errors="surrogateescape")


def is_safe_url(url: str) -> bool:
    """Whether an external URL may become a link: only http, https and mailto may."""
    return bool(_SAFE_URL.fullmatch(url))
