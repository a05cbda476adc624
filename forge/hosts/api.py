"""Send requests to a host's JSON API. The token is only sent to that API's own origin."""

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
_DEFAULT_RATE_LIMIT_WAIT = 60.0  # seconds; GitHub asks for this wait when a secondary rate limit gives no time
TRY_AGAIN = "Your commits are safe. Run the command again later; it will not open a second pull request."


class Transient(ForgeError):
    """A temporary failure. `wait` is the number of seconds that the host asked the client to wait."""

    def __init__(self, code: str, message: str, wait: float | None = None) -> None:
        super().__init__(code, message, TRY_AGAIN)
        self.wait = wait


class Declined(ForgeError):
    """The host understood the request but refused it, for example because the pull request already exists."""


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
        return self._call("GET", httpx.URL(self.url + path, params=query), None)

    def post(self, path: str, **body: str) -> Any:
        return self._call("POST", httpx.URL(self.url + path), body)

    def unexpected(self) -> ForgeError:
        hint = "Check `kind` and `api_url` in this host's table in your config."
        return ForgeError("host-error", f"The reply from {self.name} is not a valid API response.", hint)

    def _call(self, method: str, url: httpx.URL, body: Mapping[str, str] | None) -> Any:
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
        try:
            return response.json()
        except ValueError:
            raise self.unexpected() from None

    def _send(self, method: str, url: httpx.URL, body: Mapping[str, str] | None) -> httpx.Response:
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
            return Transient(
                "rate-limited", summary, _DEFAULT_RATE_LIMIT_WAIT if wait is None and status == 403 else wait
            )
        if status >= 500 or status == 408:
            return Transient("host-error", summary, _requested_wait(response.headers))
        if status == 401:
            message = f"{self.name} does not accept the token in {self.token_env} (401)."
            return ForgeError("bad-token", message, f"Set {self.token_env} to a valid token, then try again.")
        if status in (403, 404):
            hint = f"Check the remote's URL and `api_url`, and that the token in {self.token_env} may write there."
            return ForgeError("host-denied", summary, hint)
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
