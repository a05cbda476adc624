"""Find or open a branch's pull request, retrying temporary failures without creating duplicates."""

from forge.hosts.api import Declined
from forge.hosts.bodies import description_part, masked, sanitized
from forge.hosts.providers import Host, PullRequest
from forge.hosts.retries import with_retries
from forge.model.listener import Listener
from forge.text.display import one_line
from forge.text.git_host_commands import disable_host_commands

_TITLE_LENGTH = 250  # the hosts allow 255 or 256


def propose(host: Host, proposal: PullRequest, listener: Listener) -> str:
    """Return the pull request's URL."""
    title = one_line(disable_host_commands(one_line(masked(proposal.title, listener))), _TITLE_LENGTH)
    body = description_part(host.escape(sanitized(proposal.body, listener)))
    proposal = proposal._replace(title=title, body=body)
    return with_retries(host.api, listener, lambda: _find_or_create(host, proposal))


def _find_or_create(host: Host, proposal: PullRequest) -> str:
    try:
        pull = host.find(proposal.branch) or host.create(proposal)
    except Declined:
        if not (pull := host.find(proposal.branch)):  # someone else may have opened it just now
            raise
    return host.api.web_url(pull[host.url_field])
