"""Remote operations: choosing a branch's push target, fetching, and pushing. None of them needs the write lock."""

import os
import re
import sys
from collections.abc import Collection
from typing import NamedTuple

from forge.model.errors import ForgeError
from forge.store import branches, git, gitpython
from forge.store.lock import shared_lock
from forge.store.repo import Repo
from forge.text.display import one_line
from forge.text.redaction import redact

PUSH_REFUSED = "push-refused"
_REMOTE_REFS = "remote-refs"  # a lock: Git fails if two commands update the same ref at once
_STALL_SECONDS = 60
_NO_ACCESS = (
    r"(?i)authentication failed|could not read (?:username|password)|permission denied|permission to \S+ denied"
    r"|access denied|returned error: 40[13]|host key verification failed"
)


class RemoteBranch(NamedTuple):
    remote: str
    name: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.name}"

    @property
    def ref(self) -> str:
        return f"refs/remotes/{self}"


class Route(NamedTuple):
    branch: str
    target: RemoteBranch  # where it is pushed
    upstream: RemoteBranch | None  # the branch it tracks, if one is configured


class Fetched(NamedTuple):
    tips: dict[str, str]  # by branch name: the requested branches and the default one, if the remote has them
    default: str | None


def names(repo: Repo) -> list[str]:
    return git.decode(repo.read("remote")).split()


def route(repo: Repo) -> Route:
    """The current branch's upstream and push target, according to Git's settings."""
    known = names(repo)
    if not known:
        raise ForgeError("no-remote", "This repository has no remote.", "Add one with `git remote add origin URL`.")
    branch = repo.branch()
    if branch is None:
        hint = "Create a branch for your work with `git switch -c BRANCH`, or go back with `git switch -`."
        raise ForgeError("detached-head", "HEAD is detached, so there is no branch to sync.", hint)
    followed, merged = (repo.config(f"branch.{branch}.{key}") for key in ("remote", "merge"))
    upstream = None
    if followed and merged and followed in known and merged.startswith("refs/heads/"):
        upstream = RemoteBranch(followed, branches.short_name(merged))
    preferred = (repo.config(f"branch.{branch}.pushRemote"), repo.config("remote.pushDefault"))
    remote = next((name for name in (*preferred, followed, "origin") if name and name in known), None)
    if remote is None and len(known) > 1:
        message = f"There are several remotes ({', '.join(known)}), and {branch} tracks none of them."
        raise ForgeError("ambiguous-remote", message, "Choose one with `git config remote.pushDefault NAME`.")
    # A topic branch that was started from origin/main tracks it, but must not be pushed to it.
    if upstream and upstream.remote == remote and repo.config("push.default") in ("upstream", "tracking"):
        return Route(branch, upstream, upstream)
    return Route(branch, RemoteBranch(remote or known[0], branch), upstream)


def urls(repo: Repo, remote: str) -> list[str]:
    """The remote's URLs as configured, then as `insteadOf` rewrites them. They may contain credentials."""
    written = (repo.config(f"remote.{remote}.{key}") for key in ("pushurl", "url"))
    return list(dict.fromkeys(filter(None, (*written, repo.line("remote", "get-url", "--push", "--", remote)))))


def fetch(repo: Repo, remote: str, wanted: Collection[str]) -> Fetched:
    """Fetch the configured refspecs, plus `wanted` and the default branch, which a single-branch clone omits."""
    listing = _output(repo, remote, "ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*")
    heads = set(re.findall(r"^[0-9a-f]+\trefs/heads/(.+)$", listing, re.MULTILINE))
    stated = re.findall(r"^ref: refs/heads/(.+)\tHEAD$", listing, re.MULTILINE)
    default = next((name for name in stated or [branches.default_branch(repo)] if name in heads), None)
    present = [RemoteBranch(remote, name) for name in sorted(heads & {*wanted, default})]
    configured = git.decode(repo.read("config", "--get-all", f"remote.{remote}.fetch", ok=(0, 1))).split()
    refspecs = [spec for spec in configured if "*" in spec] + [f"+refs/heads/{b.name}:{b.ref}" for b in present]
    with shared_lock(repo, _REMOTE_REFS):
        if heads and refspecs:
            _output(repo, remote, "fetch", "--quiet", "--", remote, *refspecs)
        tips = branches.tips(repo)
        for ref in tips.keys() & {RemoteBranch(remote, name).ref for name in set(wanted) - heads}:
            git.run(repo.root, "update-ref", "-d", ref)
        if default and stated:
            git.run(repo.root, "symbolic-ref", RemoteBranch(remote, "HEAD").ref, RemoteBranch(remote, default).ref)
    return Fetched({branch.name: tips[branch.ref] for branch in present if branch.ref in tips}, default)


def unshallow(repo: Repo, branch: RemoteBranch) -> None:
    _output(repo, branch.remote, "fetch", "--quiet", "--unshallow", "--", branch.remote, f"refs/heads/{branch.name}")


def push(repo: Repo, commit: str, target: RemoteBranch) -> None:
    """Move `target` forward to `commit`. The error code is PUSH_REFUSED if the remote or a hook rejects it."""
    code, report, stderr = _run(repo, "push", "--porcelain", "--", target.remote, f"{commit}:refs/heads/{target.name}")
    if code == 0:
        with shared_lock(repo, _REMOTE_REFS):
            git.run(repo.root, "update-ref", target.ref, commit)
        return
    verdict = re.search(r"^!\t.*\t(.*)$", report, re.MULTILINE)
    if verdict:
        reasons = [*re.findall(r"^remote: *(\S.*)$", stderr, re.MULTILINE), verdict[1]]
        message = f"{target.remote} refused the push to {target.name}: {_redacted(' '.join(reasons))}"
        raise ForgeError(PUSH_REFUSED, message, "Your commits are safe here. Fix this and run `forge sync` again.")
    if "failed to push some refs" in stderr and "fatal:" not in stderr:
        message = f"A pre-push hook or Git stopped the push: {_redacted(f'{report} {stderr}')}"
        raise ForgeError("push-failed", message, "Your commits are safe here. Fix this and run `forge sync` again.")
    raise _failure(target.remote, stderr)


def follow(repo: Repo, branch: str, target: RemoteBranch) -> None:
    """Make `target` the branch's upstream, so that plain `git pull` and `git status` know it."""
    with shared_lock(repo, "config"):
        git.run(repo.root, "config", f"branch.{branch}.remote", target.remote)
        git.run(repo.root, "config", f"branch.{branch}.merge", f"refs/heads/{target.name}")


def _output(repo: Repo, remote: str, *args: str) -> str:
    code, output, stderr = _run(repo, *args)
    if code:
        raise _failure(remote, stderr)
    return output


def _run(repo: Repo, *args: str) -> gitpython.Output:
    env: dict[str, str] = {}
    defaults = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": str(_STALL_SECONDS)}
    if sys.stdin is None or not sys.stdin.isatty():
        # Git and ssh would prompt on /dev/tty, where nobody answers. Give ssh an askpass program that always fails.
        env |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "force"}
        defaults["SSH_ASKPASS"] = "false"
    env |= {name: os.environ.get(name, value) for name, value in defaults.items()}
    return gitpython.execute(repo, *args, variables=env)


def _failure(remote: str, stderr: str) -> ForgeError:
    cause = _redacted(re.sub(r"(?m)^.*unable to read askpass.*$|Please make sure you have[\s\S]*", "", stderr))
    if re.search(r"\.lock\b", stderr):
        return ForgeError("locked", f"Git could not record what is on {remote}: {cause}", git.LOCKED_HINT)
    if re.search(_NO_ACCESS, stderr):
        hint = f"Set up an ssh key or Git credential helper so `git fetch {remote}` does not prompt, then try again."
        return ForgeError("remote-denied", f"{remote} denied access: {cause}", hint)
    hint = "Your commits are safe here. Check the network and `git remote -v`, then run `forge sync` again."
    return ForgeError("remote-unreachable", f"{remote} cannot be reached: {cause}", hint)


def _redacted(stderr: str) -> str:
    """Git's output without credentials. A token is often used as a URL's user name, with no password."""
    return one_line(redact(re.sub(r"(?<=://)\S*@", "", stderr)), 600)
