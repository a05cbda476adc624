"""The host names that a server accepts, and whether anyone but this machine's user can reach it."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from forge.config import is_loopback
from forge.model.errors import ForgeError

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Hosts:
    def __init__(self, bound: str, allowed: Iterable[str] = ()) -> None:
        """`bound` is the address listened on; `allowed` are further names, such as a reverse proxy's."""
        self._allowed = {_hostname(name if "//" in name else f"//{name}") for name in allowed} - {""}
        self.is_local = is_loopback(bound) and not self._allowed
        machine = socket.gethostname().lower()
        self._own = set() if is_loopback(bound) else {bound.lower(), machine, f"{machine}.local"}

    def reads_are_open(self, headers: Headers) -> bool:
        """A request forwarded by a proxy counts as remote, even if the server listens on loopback."""
        return self.is_local and not any(name in headers for name in _PROXY_HEADERS)

    def check(self, headers: Headers) -> None:
        """Reject unknown host names (DNS rebinding) and cross-origin requests."""
        host = headers.get("host", "").lower()
        name = _hostname(f"//{host}")
        is_known = is_loopback(name) or name in self._allowed | self._own or (not self.is_local and _address(name))
        if not is_known:
            hint = "Use the address that `forge serve` printed, or start it with `--allow-host NAME`."
            raise ForgeError("bad-host", "This server does not accept that host name.", hint)
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            hint = "Use Forge's own pages. A reverse proxy must pass the Host header on unchanged."
            raise ForgeError("bad-origin", "This request came from another site's page.", hint)


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _hostname(url: str) -> str:
    try:
        parts = urlsplit(url)
        return "" if "@" in parts.netloc else parts.hostname or ""
    except ValueError:
        return ""
