"""Merging a fetched branch, and finishing a merge that stopped at a conflict. The caller holds the write lock."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from forge.config import Settings
from forge.formats.commit_messages import commit_message
from forge.formats.markdown.decision_lists import keep_both_entries
from forge.model.errors import ForgeError
from forge.store import branches, git, supervised_git
from forge.store.changes import differing, uncommitted, unmerged
from forge.store.commit.preflight import identity
from forge.store.commit.transaction import COMMIT_SETTINGS, commit_refused
from forge.store.disk import read_as_git_stores, write_atomically
from forge.store.remote import staged_work
from forge.store.remote.merge_recovery import recover_merge
from forge.store.remote.merge_verification import dropped_paths
from forge.store.remote.pending_merge import PendingMerge
from forge.store.remote.squashes import grafted_merge_base
from forge.store.repo import Repo
from forge.text.display import listed
from forge.text.file import split_lines
from forge.text.fingerprints import digest
from forge.text.names import is_markdown
from forge.text.redaction import secret_lines

_MARKER = r"<{7}(?: .*)?|\|{7}(?: .*)?|={7}|>{7}(?: .*)?"
# Explicit options, so that the user's Git settings cannot change how the merge works.
_OPTIONS = ("--quiet", "--ff", "--commit", "--no-squash", "--no-edit", "--no-log", "--no-autostash")


class Merged(NamedTuple):
    commits: int  # the number of commits merged
    conflicts: list[str]


def count_commits(repo: Repo, tip: str, *known: str) -> int:
    return int(repo.read("rev-list", "--count", tip, "--not", *known, "--"))


def merge(repo: Repo, ref: str, settings: Settings, commit: str | None = None) -> Merged:
    """Merge the remote-tracking branch `ref`. A conflict leaves the merge in progress; a refusal changes nothing.

    `commit` is that merge, if it was already made in another worktree.
    """
    ours, theirs = repo.head(), commit or repo.commit_of(ref) or ref
    name = ref.removeprefix("refs/remotes/")
    commits = count_commits(repo, theirs, *filter(None, [ours]))
    if not commits:
        return Merged(0, [])
    fork = ours and branches.merge_base(repo, ours, theirs)
    label = name if repo.commit_of(name) == theirs else theirs  # the name of their side in conflict markers
    incoming = differing(repo, fork, theirs)
    if ours != fork:
        identity(repo)
        # Staged work is set aside during the merge, so Git's own check cannot see it.
        if blocking := incoming.intersection(staged_work.staged_paths(repo)):
            raise _local_changes_error(name, blocking)
    pending = PendingMerge(ours, theirs, uncommitted(repo), {})
    supervised_git.wait_for_index(repo)
    repo.require_pinned_branch()
    supervised_git.forget(repo)
    pending.save(repo)
    conflicts: list[str] = []
    unfinished = None
    try:
        if ours is None or ours == fork:
            error = _run(repo, "merge", *_OPTIONS, "--ff-only", "--no-overwrite-ignore", label)
        else:
            error, conflicts = _merge_diverged(repo, ours, pending, name, label, settings)
    finally:
        try:
            recover_merge(repo, PendingMerge.load(repo) or pending)
        except ForgeError as failure:  # the next write tries again
            unfinished = failure
    if conflicts:
        return Merged(0, conflicts)
    if error:
        supervised_git.wait_for_index(repo)  # Git's message does not name a lock that stopped it
        if blocking := incoming.intersection(pending.dirty):
            raise _local_changes_error(name, blocking)
        raise commit_refused(f"to merge {name}", error, settings.sign_off, "merge-failed")
    if unfinished:
        message = f"{name} is merged, but any staged work stays set aside until the next `forge sync`."
        raise ForgeError(unfinished.code, f"{message} {unfinished.message}", unfinished.hint)
    return Merged(commits, [])


def finish(repo: Repo, pending: PendingMerge, settings: Settings, author: Mapping[str, str] | None = None) -> Merged:
    """Commit the merge in progress if every conflict is resolved. Otherwise return the unresolved paths."""
    ours, theirs = pending.ours or "HEAD", pending.theirs
    now = _digests(repo, unmerged(repo))
    conflicts = now | pending.conflicts
    pending._replace(conflicts=conflicts).save(repo)
    new_lines = {path: _new_lines(repo, path, ours, theirs) for path in conflicts}
    # A deleted or binary file has no markers, so it counts as resolved only after an edit or `git add`.
    untouched = {path for path in now if now[path] == conflicts[path]}
    marked = {path for path, lines in new_lines.items() if any(re.fullmatch(_MARKER, line) for line in lines.values())}
    if untouched or marked:
        return Merged(0, sorted(untouched | marked))
    for path, lines in new_lines.items():
        if secrets := sorted(lines.keys() & secret_lines("\n".join(_lines(_on_disk(repo, path)))).keys()):
            hint = "Remove it and run `forge sync` again. If it is not a secret, commit the merge with Git."
            raise ForgeError("secret", f"{path}:{secrets[0]} looks like a secret, and Git history is permanent.", hint)
    mark_resolved(repo, [path for path in conflicts if path in now or (repo.root / path).is_file()])
    tree = git.output(repo.root, "write-tree")
    lacking = (dropped_paths(repo, settings.folders, *sides, tree, tree) for sides in ((ours, theirs), (theirs, ours)))
    if dropped := set().union(*lacking) - conflicts.keys():
        message = f"The merge in progress lacks one side's changes to {listed(dropped)}."
        hint = (
            "Start over with `git merge --abort` and `forge sync`. "
            "If you mean to drop those changes, run `git commit` and `git push`."
        )
        raise ForgeError("incomplete-merge", message, hint)
    commits = count_commits(repo, theirs, ours)
    if error := _commit(repo, settings.sign_off, author):
        raise commit_refused("the merge commit", error, settings.sign_off)
    return Merged(commits, [])


def _merge_diverged(
    repo: Repo, ours: str, pending: PendingMerge, name: str, label: str, settings: Settings
) -> tuple[str | None, list[str]]:
    """Git's error message if it failed, and the conflicts that a person must resolve."""
    options = [*_OPTIONS, "--no-rerere-autoupdate", "--allow-unrelated-histories", *["--signoff"] * settings.sign_off]
    if "ours" in (repo.config("pull.twohead") or ""):
        options.append("--strategy=recursive")
    with grafted_merge_base(repo, settings.folders, ours, pending.theirs) as variables:
        was_staged = staged_work.set_aside(repo, ours)
        error = _run(repo, "merge", *options, "-m", commit_message(f"merge {name}"), label, variables=variables)
    if stopped_at := unmerged(repo):
        pending._replace(conflicts=_digests(repo, stopped_at)).save(repo)
    conflicts = [path for path in stopped_at if not _keep_both_entries(repo, path)]
    if stopped_at and not conflicts:
        error = _commit(repo, settings.sign_off)
    if conflicts and not was_staged:
        return error, conflicts
    if error and repo.commit_of("MERGE_HEAD"):
        supervised_git.run(repo, "merge", "--abort")  # if this also fails, recovery cleans up
    if conflicts:
        raise ForgeError(
            "local-changes",
            f"{name} conflicts with your commits in {listed(conflicts)}, and resolving that would put your staged "
            f"work ({listed(was_staged)}) into the merge.",
            "Commit or unstage that work, then run `forge sync` again.",
        )
    return error, []


def _commit(repo: Repo, sign_off: bool, author: Mapping[str, str] | None = None) -> str | None:
    return _run(repo, "commit", "--quiet", "--no-edit", "--cleanup=strip", *["--signoff"] * sign_off, variables=author)


def _run(repo: Repo, *args: str, variables: Mapping[str, str] | None = None) -> str | None:
    settings = [*COMMIT_SETTINGS, "core.useReplaceRefs=true"]
    if "=" not in (branch := repo.branch() or "HEAD"):
        settings.append(f"branch.{branch}.mergeOptions=")
    return supervised_git.run(repo, *args, settings=settings, variables=variables)


def _keep_both_entries(repo: Repo, path: str) -> bool:
    text = (_on_disk(repo, path) or b"").decode("utf-8", "surrogateescape") if is_markdown(path) else ""
    merged = keep_both_entries(text, _lines(repo.blob(":1", path)))
    if merged is not None:
        write_atomically(repo.file(path), merged.encode("utf-8", "surrogateescape"))
        mark_resolved(repo, [path])
    return merged is not None


def mark_resolved(repo: Repo, paths: Collection[str]) -> None:
    feed = git.nul_separated(paths)
    git.run(repo.root, "update-index", "--add", "--remove", "-z", "--stdin", feed=feed)


def _on_disk(repo: Repo, path: str) -> bytes | None:
    return read_as_git_stores(repo.root / path)


def _digests(repo: Repo, paths: Collection[str]) -> dict[str, str | None]:
    return {path: None if (data := _on_disk(repo, path)) is None else digest(data) for path in paths}


def _lines(data: bytes | None) -> list[str]:
    return split_lines(git.decode(data or b""))


def _new_lines(repo: Repo, path: str, *sides: str) -> dict[int, str]:
    """The file's lines that neither side has, by line number."""
    known = {line for side in sides for line in _lines(repo.blob(side, path))}
    return {number: line for number, line in enumerate(_lines(_on_disk(repo, path)), 1) if line not in known}


def _local_changes_error(name: str, paths: Collection[str]) -> ForgeError:
    return ForgeError(
        "local-changes",
        f"Git cannot merge {name}: it changes {listed(paths)}, where you have uncommitted work.",
        "Record that work (`forge save` for nodes, `git commit` for the rest), then run `forge sync` again.",
    )
