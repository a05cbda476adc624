"""Find the work that two branches share even though a squash or a rebase gave it different commits.

Git would merge from their last shared commit. It would report each line that one side changed later as a conflict,
or restore lines that side removed. Turn ids survive history rewrites, so they show which work the other side has.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from forge.formats.session.timeline import END, turn_ids
from forge.model.folders import Folders
from forge.store import branches, git, log
from forge.store.changes import differing
from forge.store.repo import Repo
from forge.text.fingerprints import digest


def changed_sessions(repo: Repo, folders: Folders, old: str | None, new: str) -> set[str]:
    return {path for path in differing(repo, old, new, folders.sessions) if path.endswith(".md")}


def sessions_on_both(repo: Repo, folders: Folders, one: str, other: str) -> list[str]:
    """The Session files that both sides changed since they diverged."""
    fork = branches.merge_base(repo, one, other)
    return (
        sorted(changed_sessions(repo, folders, fork, one) & changed_sessions(repo, folders, fork, other))
        if fork
        else []
    )


def common_work(repo: Repo, folders: Folders, ours: str, theirs: str) -> str | None:
    """A commit on no branch with the work both sides share, or None if their merge base already has all of it."""
    paths = sessions_on_both(repo, folders, ours, theirs)
    if not paths:
        return None
    return _work_received(repo, folders, ours, theirs, paths) or _work_received(repo, folders, theirs, ours, paths)


@contextmanager
def grafted_merge_base(repo: Repo, folders: Folders, ours: str, theirs: str) -> Iterator[dict[str, str]]:
    """Environment variables that make Git see the common work as a parent of both sides. Other commands do not."""
    base = common_work(repo, folders, ours, theirs)
    if not base:
        yield {}
        return
    variables = {"GIT_REPLACE_REF_BASE": _grafts(repo)}
    _drop_grafts(repo)
    try:
        for tip in (ours, theirs):
            parents = git.decode(repo.read("rev-parse", f"{tip}^@")).split()
            git.run(repo.root, "replace", "--graft", tip, *parents, base, variables=variables)
        yield variables
    finally:
        _drop_grafts(repo)


def dropped_turns_at(repo: Repo, folders: Folders, ref: str, ours: str) -> str | None:
    """The previous tip of `ref` that `ours` contains, if a force push has since removed or reworded a turn in it."""
    former = repo.line("merge-base", "--fork-point", ref, ours)
    if former is None or (fork := branches.merge_base(repo, former, ref)) == former:
        return None
    paths = sorted(changed_sessions(repo, folders, fork, former))
    before, kept = (
        {line.rstrip() for line in _joined(repo, tip, paths).splitlines() if line.startswith((b">", END.encode()))}
        for tip in (former, ref)
    )
    return former if before - kept else None


def _work_received(repo: Repo, folders: Folders, source: str, other: str, sessions: Sequence[str]) -> str | None:
    """A commit whose files contain the part of `source`'s work that `other` is known to have."""
    commits = list(log.commits(repo, source, other))
    brought = log.turns_added(repo, folders, [commit.hash for commit in commits])
    touched = {change.path for commit in commits for change in commit.changes if folders.in_sessions(change.path)}
    known = _turns(repo, other, sorted({*touched, *sessions}))
    left_out: set[str] = set()
    for commit in commits:
        if not brought[commit.hash] <= known or left_out.intersection(commit.parents):
            left_out.add(commit.hash)
    last = next((commit.hash for commit in reversed(commits) if commit.hash not in left_out), None)
    fork = last and branches.merge_base(repo, last, other)
    if not last or not fork:
        return None
    received = list(log.commits(repo, last, other))
    if {turn for commit in received for turn in brought[commit.hash]} <= _turns(repo, fork, sessions):
        return None
    manual = [commit for commit in received if not brought[commit.hash]]
    return _commit(repo, last, fork, _manual_change_sources(repo, received, manual, fork, other))


def _manual_change_sources(
    repo: Repo, received: Sequence[log.LogCommit], manual: Collection[log.LogCommit], fork: str, other: str
) -> dict[str, list[str]]:
    """The files that manual commits changed, grouped by the last commit whose version of them `other` received.

    A manual commit has no turn id to check: it may have come after the squash, or been left out of a cherry-pick.
    """
    uncertain = {path for commit in manual for path in _paths(commit)}
    uncertain &= differing(repo, fork, received[-1].hash)
    ours, theirs = (_versions(repo, side, uncertain) for side in (received, list(log.commits(repo, other, fork))))
    since_fork = set(log.hashes(repo, "--ancestry-path", f"{fork}..{received[-1].hash}"))
    manual_hashes = {commit.hash for commit in manual}
    sources = defaultdict(list)
    for path in uncertain:
        source, confirmed = fork, True
        for commit, version in ours[path].items():
            confirmed = confirmed and commit not in manual_hashes
            if version in theirs[path].values():
                source, confirmed = commit, True
            elif confirmed and commit in since_fork:
                source = commit
        sources[source].append(path)
    return sources


def _paths(commit: log.LogCommit) -> set[str]:
    return {path for change in commit.changes for path in (change.path, change.old_path) if path}


def _versions(repo: Repo, commits: Sequence[log.LogCommit], paths: set[str]) -> dict[str, dict[str, str]]:
    """For each path, its blob id after each commit that changed it; "" if the commit removed it."""
    pairs = [(commit.hash, path) for commit in commits for path in _paths(commit) & paths if "\n" not in path]
    feed = os.fsencode("".join(f"{commit}:{path}\n" for commit, path in pairs))
    answers = repo.read("cat-file", "--batch-check=%(objectname)", feed=feed).split(b"\n")
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for (commit, path), answer in zip(pairs, answers, strict=False):
        versions[path][commit] = "" if answer.endswith(b" missing") else git.decode(answer)
    return versions


def _commit(repo: Repo, files_of: str, parent: str, overrides: dict[str, list[str]]) -> str:
    index = repo.state_dir / f"base-index-{os.getpid()}"
    variables = {"GIT_INDEX_FILE": str(index)}
    try:
        git.run(repo.root, "read-tree", files_of, variables=variables)
        for source, paths in overrides.items():
            feed = git.nul_separated(git.literal(paths))
            from_feed = ("--pathspec-from-file=-", "--pathspec-file-nul")
            git.run(repo.root, "reset", "--quiet", source, *from_feed, feed=feed, variables=variables)
        tree = git.output(repo.root, "write-tree", variables=variables)
    finally:
        index.unlink(missing_ok=True)
    return git.output(repo.root, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Work in common", tree)


def _joined(repo: Repo, commit: str, paths: Sequence[str]) -> bytes:
    return b"\n".join(filter(None, repo.objects([f"{commit}:{path}" for path in paths])))


def _turns(repo: Repo, commit: str, sessions: Sequence[str]) -> set[str]:
    return turn_ids(_joined(repo, commit, sessions))


def _grafts(repo: Repo) -> str:
    """Refs are shared between worktrees and the write lock is not, so each worktree has its own."""
    return f"refs/forge/grafts/{digest(os.fsencode(repo.git_dir))}/"


def _drop_grafts(repo: Repo) -> None:
    deletions = repo.read("for-each-ref", "--format=delete %(refname)", _grafts(repo))
    git.run(repo.root, "update-ref", "--stdin", feed=deletions)
