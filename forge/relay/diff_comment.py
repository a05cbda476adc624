"""Keep the output of `forge diff` as one comment on the branch's open pull request."""

import os

from forge.actions.client import Client
from forge.model.errors import ForgeError
from forge.relay.pull_requests import find_open
from forge.store.remote import remotes
from forge.store.remote.remotes import RemoteBranch
from forge.store.repo import Repo

_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")


def post_diff(client: Client, markdown: str) -> str:
    """Create or update the comment, and return its URL."""
    source = _source_branch(client.repo)
    pull_request = find_open(client, source)
    if pull_request is None:
        hint = "Open one with `forge sync --pr`, or leave out `--post` to print the comment."
        raise ForgeError("no-pull-request", f"{source.name} has no open pull request on {source.remote}.", hint)
    return pull_request.keep_comment("diff", markdown)


def _source_branch(repo: Repo) -> RemoteBranch:
    """CI checks out a detached commit from `origin`, and names the branch in a variable."""
    if repo.branch() or "origin" not in remotes.names(repo):
        return remotes.route(repo).target
    if name := next(filter(None, map(os.environ.get, _BRANCH_VARIABLES)), None):
        return RemoteBranch("origin", name)
    hint = f"Switch to the pull request's branch, or set {' or '.join(_BRANCH_VARIABLES)} to its name."
    raise ForgeError("detached-head", "HEAD is detached, so Forge cannot tell which pull request to comment on.", hint)
