"""Publish the weekly retro to the hub named in the user's personal config."""

import re
from dataclasses import dataclass, replace
from queue import Empty, SimpleQueue
from threading import Thread

import httpx

from forge.config import is_loopback, personal_settings
from forge.model.errors import ForgeError
from forge.model.json_form import to_json
from forge.model.listener import Listener
from forge.reports.retro.window import WindowRetro
from forge.text.display import one_line
from forge.text.redaction import redact_values

_TIMEOUT_SECONDS = 5.0
_MAX_TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Hub:
    url: httpx.URL
    timeout: float


def configured_hub() -> Hub:
    table = personal_settings().table("retro")
    raw_url, timeout = table.get("hub_url", str), table.get("timeout_seconds", float)
    if not raw_url:
        hint = f'Add `hub_url = "https://…"` under `[retro]` in {table.file}, or leave out --publish.'
        raise ForgeError("no-hub", "There is no hub to publish to.", hint)
    try:
        url = httpx.URL(raw_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not re.fullmatch(rb"[\w.:-]+", url.raw_host):
        raise table.invalid("hub_url", "an http:// or https:// address")
    if timeout is not None and not 0 < timeout <= _MAX_TIMEOUT_SECONDS:
        raise table.invalid("timeout_seconds", f"above 0 and at most {_MAX_TIMEOUT_SECONDS}")
    return Hub(url, timeout or _TIMEOUT_SECONDS)


def publish_retro(hub: Hub, retro: WindowRetro, listener: Listener) -> WindowRetro:
    """Return the retro, marked as published if the hub accepted it. A failure only produces a notice."""
    published = replace(retro, published=True)
    summary = f"Coding retro for {retro.window.since} to {retro.window.until}: {', '.join(r.name for r in retro.repos)}"
    event = {"event_type": "coding_retro", "summary": summary, "detail": to_json(published)}
    if failure := _post_with_deadline(hub, redact_values(event)):
        # Show only the host, because the rest of the URL may contain a token.
        host = hub.url.netloc.decode()
        listener.notice(f"Warning: not published, as the hub at {host} {failure}. The local report is not affected.")
        return retro
    return published


def _post_with_deadline(hub: Hub, event: object) -> str | None:
    """Enforce a total timeout. httpx only limits each read, so a slow response or DNS lookup could take longer."""
    outcome: SimpleQueue[str | None] = SimpleQueue()
    Thread(target=lambda: outcome.put(_post(hub, event)), daemon=True).start()
    try:
        return outcome.get(timeout=hub.timeout)
    except Empty:
        return f"gave no answer in {hub.timeout:g} s"


def _post(hub: Hub, event: object) -> str | None:
    """Return the failure reason, or None. Never retry, because a hub that timed out may have stored the event."""
    is_remote = not is_loopback(hub.url.host)  # a proxy cannot reach a hub on this machine
    try:
        # Stream the response to avoid waiting for a body that never ends.
        with httpx.stream("POST", hub.url, json=event, timeout=hub.timeout + 1, trust_env=is_remote) as response:
            return None if response.is_success else f"answered {response.status_code}"
    except (httpx.HTTPError, OSError, ValueError, ImportError) as error:  # the last two: a bad host name or proxy
        return f"could not be reached ({one_line(str(error), 100)})"
