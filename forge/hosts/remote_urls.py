"""Parse a remote's URL into its parts, without credentials."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from forge.config import is_loopback

_SCP_STYLE = r"(?:[^/]*@)?(\[[^\]/]+\]|[^:/\\@]{2,}):(?!//)(.+)"  # one letter before the colon is a drive


class RemoteUrl(NamedTuple):
    scheme: str
    host: str
    port: int | None
    path: str  # such as group/sub-group/repository

    @property
    def authority(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host

    @property
    def is_web(self) -> bool:
        return self.scheme in ("http", "https")

    @property
    def origin(self) -> str:
        """The host's likely web address. A token is sent over a network unencrypted only if `api_url` uses http."""
        scheme = "http" if self.scheme == "http" and is_loopback(self.host) else "https"
        return f"{scheme}://{self.authority if self.is_web else self.host}"


def parse_address(url: str) -> RemoteUrl | None:
    """Return None for a local folder, or for any other URL without a host and a repository."""
    if "://" not in url and (found := re.fullmatch(_SCP_STYLE, url)):
        url = f"ssh://{found[1]}/{found[2]}"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    path = unquote(parts.path).strip("/").removesuffix(".git")
    if not host or parts.scheme == "file" or "/" not in path or "@" in path or {".", ".."} & set(path.split("/")):
        return None
    return RemoteUrl(parts.scheme, f"[{host}]" if ":" in host else host, port, path)
