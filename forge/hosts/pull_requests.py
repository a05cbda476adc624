"""Find or open a branch's pull request, retrying temporary failures without creating duplicates."""

import re
from time import sleep

from forge.hosts.api import TRY_AGAIN, Declined, Transient
from forge.hosts.providers import Host, PullRequest
from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.text.display import one_line
from forge.text.git_host_commands import disable_host_commands
from forge.text.redaction import redact

_ATTEMPTS = 4
_FIRST_WAIT = 1.0
_TOTAL_WAIT = 90.0
_TITLE_LENGTH = 250  # the hosts allow 255 or 256
_BODY_LENGTH = 60_000  # GitHub allows 65,536


def propose(host: Host, proposal: PullRequest, listener: Listener) -> str:
    """Return the pull request's URL. Each attempt searches first, in case a failed request did create it."""
    proposal = _sanitized(proposal, listener)
    attempt, waited = 0, 0.0
    while True:
        attempt += 1
        try:
            return _find_or_create(host, proposal)
        except Transient as error:
            wait = _FIRST_WAIT * 2 ** (attempt - 1) if error.wait is None else error.wait
            waited += wait
            if attempt == _ATTEMPTS or waited > _TOTAL_WAIT:
                asked = f" It asks for a wait of {wait:.0f} s." if error.wait else ""
                raise ForgeError(error.code, f"{error.message.rstrip('.')}.{asked}", TRY_AGAIN) from None
            listener.notice(f"{error.message.rstrip('.')}. Trying again in {wait:.0f} s.")
            sleep(wait)


def _find_or_create(host: Host, proposal: PullRequest) -> str:
    try:
        try:
            url = host.find(proposal.branch) or host.create(proposal)
        except Declined:
            if not (url := host.find(proposal.branch)):  # someone else may have opened it just now
                raise
    except (KeyError, TypeError, AttributeError):
        raise host.api.unexpected() from None
    if not isinstance(url, str) or not re.fullmatch(r"https?://\S+", url):
        raise host.api.unexpected()
    return url


def _sanitized(proposal: PullRequest, listener: Listener) -> PullRequest:
    title, body = redact(proposal.title), redact(proposal.body)
    if (title, body) != (proposal.title, proposal.body):
        listener.notice("A secret was redacted from the pull request's text. If it was live, revoke it.")
    title, body = disable_host_commands(one_line(title)), disable_host_commands(body)
    if len(body) > _BODY_LENGTH:
        body = f"{body[:_BODY_LENGTH]}\n\n… The rest is cut: `forge diff` shows the whole record."
    return proposal._replace(title=one_line(title, _TITLE_LENGTH), body=body)
