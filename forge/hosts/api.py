"""Send requests to a host's JSON API. The token is only sent to that API's own origin."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from forge.model.errors import ForgeError
from forge.model.limits import VERSION
from forge.text.display import one_line
from forge.text.redaction import MASK, redact

_TIMEOUT = httpx.Timeout(30, connect=10)
_MAX_REDIRECTS = 3
_MAX_PAGES = 100
_DEFAULT_RATE_LIMIT_WAIT = 60.0  # seconds; GitHub asks for this wait when a secondary rate limit gives no time
TRY_AGAIN = "Your commits are safe. Run the command again later; it will not post anything twice."


class Transient(ForgeError):
    """A temporary failure. `wait` is the number of seconds that the host asked the client to wait."""

    def __init__(self, code: str, message: str, wait: float | None = None) -> None:
        super().__init__(code, message, TRY_AGAIN)
        self.wait = wait


class Declined(ForgeError):
    """The host understood the request but refused it, for example because the pull request already exists."""


class Denied(ForgeError):
    """The token may not do this (403), or the thing does not exist or is hidden from it (404)."""

    def __init__(self, status: int, message: str, hint: str) -> None:
        super().__init__("host-denied", message, hint)
        self.status = status


@dataclass(frozen=True)
class Api:
    url: str
    token_env: str
    token: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    @property
    def name(self) -> str:
        return httpx.URL(self.url).netloc.decode()

    def get(self, path: str, **query: str | int) -> Any:
        return self._json("GET", httpx.URL(self.url + path, params=query), None)

    def get_text(self, path: str) -> str:
        return self._call("GET", httpx.URL(self.url + path), None).text

    def get_all(self, path: str, key: str | None = None, /, **query: str | int) -> list[Any]:
        """The items on all pages of a list, which each reply has under `key` if one is given."""
        items: dict[object, Any] = {}
        # A short page need not be the last, and some of Gitea's lists ignore `page`, so read until nothing is new.
        for page in range(1, _MAX_PAGES + 1):
            reply = self.get(path, **query, page=page)
            found = (reply[key] or []) if key else reply
            if not isinstance(found, list):
                raise self.unexpected()
            new = {item["id"]: item for item in found if item["id"] not in items}
            if not new:
                break
            items |= new
        return list(items.values())

    def post(self, path: str, **body: object) -> Any:
        return self._json("POST", httpx.URL(self.url + path), body)

    def patch(self, path: str, **body: object) -> Any:
        return self._json("PATCH", httpx.URL(self.url + path), body)

    def put(self, path: str, **body: object) -> Any:
        return self._json("PUT", httpx.URL(self.url + path), body)

    def web_url(self, value: object) -> str:
        """Check that a value from a reply is a web address."""
        if not isinstance(value, str) or not re.fullmatch(r"https?://\S+", value):
            raise self.unexpected()
        return value

    def unexpected(self) -> ForgeError:
        hint = "Check `kind` and `api_url` in this host's table in your config."
        return ForgeError("host-error", f"The reply from {self.name} is not a valid API response.", hint)

    def _json(self, method: str, url: httpx.URL, body: Mapping[str, object] | None) -> Any:
        response = self._call(method, url, body)
        try:
            return response.json()
        except ValueError:
            raise self.unexpected() from None

    def _call(self, method: str, url: httpx.URL, body: Mapping[str, object] | None) -> httpx.Response:
        response = self._send(method, url, body)
        for _ in range(_MAX_REDIRECTS):
            if not response.has_redirect_location:
                break
            moved = response.url.join(response.headers["location"])
            if (moved.scheme, moved.netloc) != (url.scheme, url.netloc):
                message = f"{self.name} redirects to {moved.scheme}://{moved.netloc.decode()}; no token is sent there."
                hint = "If the host has moved there, set `api_url` in its table in your config."
                raise ForgeError("host-redirect", self._clean(message), hint)
            response = self._send(method, moved, body)
        if not response.is_success:
            raise self._failure(response)
        return response

    def _send(self, method: str, url: httpx.URL, body: Mapping[str, object] | None) -> httpx.Response:
        headers = {"User-Agent": f"forge/{VERSION}", "Accept": "application/json", **self.headers}
        try:
            return httpx.request(method, url, json=body, headers=headers, timeout=_TIMEOUT)
        except httpx.RequestError as error:
            cause = self._clean(str(error)) or type(error).__name__
            raise Transient("host-unreachable", f"{self.name} cannot be reached: {cause}") from None

    def _failure(self, response: httpx.Response) -> ForgeError:
        status, detail = response.status_code, self._clean(_detail(response))
        summary = f"{self.name} answered {status}: {detail}"
        is_limited = response.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in response.headers
        if status == 429 or (status == 403 and (is_limited or "rate limit" in detail.lower())):
            wait = _requested_wait(response.headers)
            return Transient("rate-limited", summary, _DEFAULT_RATE_LIMIT_WAIT if wait is None else wait)
        if status >= 500 or status == 408:
            return Transient("host-error", summary, _requested_wait(response.headers))
        if status == 401:
            message = f"{self.name} does not accept the token in {self.token_env} (401)."
            return ForgeError("bad-token", message, f"Set {self.token_env} to a valid token, then try again.")
        if status in (403, 404):
            hint = f"Check the remote's URL and `api_url`, and that the token in {self.token_env} may write there."
            return Denied(status, summary, hint)
        return Declined("host-error", summary, "Fix this and run the command again.")

    def _clean(self, text: str) -> str:
        return one_line(redact(text.replace(self.token, MASK)), 300)


def _detail(response: httpx.Response) -> str:
    try:
        reply = response.json()
    except ValueError:
        reply = None
    return " ".join(_messages(reply)) or response.reason_phrase


def _messages(value: Any) -> list[str]:
    if isinstance(value, dict):
        named = [value[key] for key in ("message", "error", "error_description", "errors") if key in value]
        value = named or [f"{key}: {item}" for key, item in value.items()]
    if isinstance(value, list):
        return [message for item in value for message in _messages(item)]
    return [str(value)] if value else []


def _requested_wait(headers: httpx.Headers) -> float | None:
    try:
        if after := headers.get("retry-after"):
            return int(after) if after.isdecimal() else max(parsedate_to_datetime(after).timestamp() - time.time(), 0)
        for prefix in ("x-ratelimit", "ratelimit"):
            if headers.get(f"{prefix}-remaining") == "0":
                return max(int(headers.get(f"{prefix}-reset", "")) - time.time(), 0)
    except ValueError:
        pass
    return None
