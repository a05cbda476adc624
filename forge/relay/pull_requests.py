"""Push the current branch, open or reuse its pull request, and link that to the Session."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from forge.actions.artifacts import link_url
from forge.actions.client import Client
from forge.actions.sync import BranchSync, Synced, sync
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.ordering import instant
from forge.model.session import Session
from forge.queries.checks.diff import diff
from forge.queries.session_lookup import current_session, named_session, open_session
from forge.store import branches, log
from forge.store.remote import remotes
from forge.store.remote.remotes import RemoteBranch
from forge.store.remote.squashes import changed_sessions
from forge.store.repo import Repo

if TYPE_CHECKING:
    from forge.hosts.providers import Host
    from forge.hosts.reviews import OpenPullRequest

Describe = Callable[[Session | None, RemoteBranch], tuple[str, str]]  # a title and a body, given the base


def sync_with_pull_request(client: Client) -> Synced:
    """`forge sync --pr`: the title is the Session's, and the body is what `forge diff` prints."""
    client = client.fixed()

    def describe(session: Session | None, base: RemoteBranch) -> tuple[str, str]:
        title = session.title if session else log.subjects(client.repo, "-1", "--no-merges")[0][1]
        return title or "Changes", client.read(lambda project: diff(project, str(base))).markdown

    return _publish(client, describe)


def missing_host(repo: Repo) -> ForgeError | None:
    """The `no-host` error if the branch's remote is a folder or an unknown kind of host. Otherwise None."""
    try:
        _host(repo, remotes.route(repo).target.remote)
    except ForgeError as error:
        return error if error.code == "no-host" else None
    return None


def push_and_propose(client: Client, title: str, body: str) -> str | None:
    """Return the pull request's URL, or None if the remote does not support pull requests. Safe to call again."""
    host_error = missing_host(client.repo)
    synced = sync(client) if host_error else _publish(client, lambda *_: (title, body))
    require_no_conflicts(synced)
    if synced.pull_request is None and not host_error:
        message = f"{synced.branch} has nothing that the default branch lacks."
        raise ForgeError("nothing-to-propose", message, "If it has been merged, continue from the default branch.")
    return synced.pull_request


def require_no_conflicts(synced: Synced) -> None:
    if synced.conflicts:
        message = f"{synced.branch} conflicts with {synced.remote} in {', '.join(synced.conflicts)}."
        raise ForgeError("merge-conflict", message, "Keep the right text and run `forge sync`; then try again.")


def find_open(client: Client, branch: RemoteBranch) -> "OpenPullRequest | None":
    from forge.hosts.reviews import open_pull_request

    return open_pull_request(_host(client.repo, branch.remote), branch.name, client.listener.for_new_operation())


def _host(repo: Repo, remote: str) -> "Host":
    from forge.hosts.settings import host_of

    return host_of(remote, remotes.urls(repo, remote))


def _publish(client: Client, describe: Describe) -> Synced:
    from forge.hosts.providers import PullRequest
    from forge.hosts.pull_requests import propose

    # Run all the checks before anything is merged or pushed.
    branch_sync = BranchSync(client)
    target = branch_sync.target
    host = _host(client.repo, target.remote)
    if name := client.session:
        client.read(lambda project: named_session(project, name))
    base = _base(branch_sync)
    synced = branch_sync.run()
    if synced.conflicts:
        return synced
    session = client.read(lambda project: _session(project, client.session, base))
    if not branch_sync.adds_to(base):
        client.listener.notice(f"{branch_sync.branch} has nothing that {base} lacks, so no pull request is opened.")
        linked = [artifact.ref for artifact in session.artifacts if artifact.kind == "pr"] if session else []
        return replace(synced, pull_request=linked[-1] if linked else None)
    url = propose(
        host, PullRequest(target.name, base.name, *describe(session, base)), client.listener.for_new_operation()
    )
    if session and url not in (artifact.ref for artifact in session.artifacts):
        try:
            client.in_session(session.id).write("sync --pr", lambda recording: link_url(recording, url))
            synced = branch_sync.run()
        except ForgeError as error:
            message = f"The pull request is open at {url}, but its link to the Session is not pushed. {error.message}"
            raise ForgeError(error.code, message, error.hint) from None
    return replace(synced, pull_request=url)


def _base(branch_sync: BranchSync) -> RemoteBranch:
    remote, name = branch_sync.target
    default = branch_sync.fetch().default
    if default is None:
        hint = "Push that first: switch to it and run `forge sync`."
        raise ForgeError("no-base", f"{remote} has no default branch for a pull request to go into.", hint)
    if default == name:
        hint = (
            f"Move your commits to a branch with `git switch -c forge/TOPIC` and `git branch -f {branch_sync.branch} "
            f"{branch_sync.target}`, then try again. `forge session new TITLE --branch` starts a Session on one."
        )
        raise ForgeError("on-default-branch", f"A pull request needs a branch other than {default}.", hint)
    return RemoteBranch(remote, default)


def _session(project: Project, name: str | None, base: RemoteBranch) -> Session | None:
    """The named or current Session. If the branch changed only other Sessions, the one that it last wrote to."""
    if name:
        return named_session(project, name).session
    current = current_session(project)
    fork = branches.merge_base(project.repo, base.ref, "HEAD")
    changed = changed_sessions(project.repo, project.folders, fork, "HEAD") if fork else set()
    if current and (not changed or current.session.path in changed):
        return current.session
    written = [found.session for path in sorted(changed) if (found := open_session(project, path))]
    return max((s for s in written if s.turns), key=lambda session: instant(session.turns[-1].at), default=None)
