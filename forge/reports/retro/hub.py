"""Publish the weekly retro to the hub that the user's own config names."""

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
_LONGEST_TIMEOUT = 600


@dataclass(frozen=True)
class Hub:
    url: httpx.URL
    timeout: float


def configured_hub() -> Hub:
    table = personal_settings().table("retro")
    written, timeout = table.get("hub_url", str), table.get("timeout_seconds", float)
    if not written:
        hint = f'Add `hub_url = "https://…"` under `[retro]` in {table.file}, or leave out --publish.'
        raise ForgeError("no-hub", "There is no hub to publish to.", hint)
    try:
        url = httpx.URL(written)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not re.fullmatch(rb"[\w.:-]+", url.raw_host):
        raise table.wrong("hub_url", "an http:// or https:// address")
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise table.wrong("timeout_seconds", f"above 0 and at most {_LONGEST_TIMEOUT}")
    return Hub(url, timeout or _TIMEOUT_SECONDS)


def publish_retro(hub: Hub, retro: WindowRetro, listener: Listener) -> WindowRetro:
    """The retro, marked as published if the hub took it. A failure is only a notice."""
    published = replace(retro, published=True)
    summary = f"Coding retro for {retro.window.since} to {retro.window.until}: {', '.join(r.name for r in retro.repos)}"
    event = {"event_type": "coding_retro", "summary": summary, "detail": to_json(published)}
    if failure := _post_in_time(hub, redact_values(event)):
        # The rest of the address may hold a token.
        host = hub.url.netloc.decode()
        listener.notice(f"Warning: not published, as the hub at {host} {failure}. The local report stands.")
        return retro
    return published


def _post_in_time(hub: Hub, event: object) -> str | None:
    """httpx limits each read, not the whole: a hub that trickles, or a slow name server, would outlast it."""
    outcome: SimpleQueue[str | None] = SimpleQueue()
    Thread(target=lambda: outcome.put(_post(hub, event)), daemon=True).start()
    try:
        return outcome.get(timeout=hub.timeout)
    except Empty:
        return f"gave no answer in {hub.timeout:g} s"


def _post(hub: Hub, event: object) -> str | None:
    """What went wrong, if anything. One try, since a hub that timed out may have kept the event."""
    is_remote = not is_loopback(hub.url.host)  # no proxy can reach this machine's own hub
    try:
        # Streamed, so that a body which never ends is never waited for.
        with httpx.stream("POST", hub.url, json=event, timeout=hub.timeout + 1, trust_env=is_remote) as response:
            return None if response.is_success else f"answered {response.status_code}"
    except (httpx.HTTPError, OSError, ValueError, ImportError) as error:  # the last two: a bad host name or proxy
        return f"could not be reached ({one_line(str(error), 100)})"
