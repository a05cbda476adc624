"""Forge's only commit path: it commits exactly the given files, atomically. The caller holds the write lock."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from forge.config import TEAM_FILE
from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store import disk, git, supervised_git
from forge.store.commit import journal, rollback, switches
from forge.store.commit.journal import WriteJournal
from forge.store.commit.path_checks import check_paths
from forge.store.commit.preflight import NO_GUESSED_IDENTITY
from forge.store.repo import Repo

COMMIT_SETTINGS = (NO_GUESSED_IDENTITY, "i18n.commitEncoding=UTF-8")


def commit_files(
    repo: Repo,
    files: Mapping[str, bytes | None],
    message: str,
    listener: Listener,
    *,
    read: Mapping[str, bytes | None],
    turn: tuple[str, str] | None = None,
    executable: Collection[str] = (),
    checked_for_secrets: Collection[str] = (),
    sign_off: bool = False,
    author: Mapping[str, str] | None = None,
) -> str:
    """Write `files` in order (None deletes) and commit them. `read` is their content when the caller read them.

    A file with a secret added by hand is refused, unless it is in `checked_for_secrets`.
    `author` has Git's variables for an author other than the user.
    """
    try:
        head, old, untracked, paths = check_paths(repo, files, checked_for_secrets, listener)
        if changed := [path for path in files if path in read and read[path] != old[path]]:
            raise ForgeError("changed-meanwhile", f"{changed[0]} changed while Forge was writing it.", "Try again.")
        pending = WriteJournal(os.getpid(), repo.branch(), head, message, old, dict(files), untracked, turn)
        supervised_git.wait_for_index(repo)
        switches.require_own_branch(repo, pending)
        supervised_git.forget(repo)
        pending.save(repo)
        try:
            _write(repo, pending, executable)
            _commit(repo, pending, paths, sign_off, author or {})
        except BaseException:
            if not switches.is_switched(repo) and not pending.is_committed(repo):
                _undo(repo, pending, listener)
                raise
    except OSError as error:
        cause = f"{error.filename2 or error.filename or 'A file'} cannot be written: {error.strerror}."
        raise ForgeError("cannot-write", cause, "Fix this and try again.") from None
    return _verify_commit(repo, pending, paths, listener)


def commit_refused(what: str, output: str, sign_off: bool, code: str = "commit-failed") -> ForgeError:
    hint = "Fix this and run the command again."
    if re.search(r"\.lock\b", output):
        hint = git.LOCKED_HINT
    elif not sign_off and re.search(r"(?i)sign(?:ed)?[- ]?off|\bDCO\b", output):
        hint = f"To sign off Forge's commits, set `sign_off = true` under [commits] in {TEAM_FILE}."
    return ForgeError(code, f"Git or one of its hooks refused {what}: {output}", hint)


def _undo(repo: Repo, pending: WriteJournal, listener: Listener) -> None:
    rollback.undo(repo, pending, listener, keep_overlapping_edits=False)
    journal.clear(repo)


def _write(repo: Repo, pending: WriteJournal, executable: Collection[str]) -> None:
    # Delete first: on a case-insensitive file system, names that differ only in case are the same file.
    for path, data in sorted(pending.new.items(), key=lambda item: item[1] is not None):
        if data is None:
            disk.remove(repo, path)
        elif data != disk.read_if_present(repo.file(path)) or path in executable:
            disk.write_atomically(repo.file(path), data, 0o755 if path in executable else None)


def _commit(repo: Repo, pending: WriteJournal, paths: list[str], sign_off: bool, author: Mapping[str, str]) -> None:
    if pending.untracked and (refusal := _run(repo, ["add", "--intent-to-add"], pending.untracked)):
        hint = "If a .gitignore rule or a sparse checkout excludes Forge's files, change it and try again."
        raise ForgeError("commit-failed", f"Git refused to add the files: {refusal}", hint)
    message_file = repo.state_dir / "message"
    message_file.write_bytes(pending.message.encode())
    command = ["commit", "--only", "--cleanup=whitespace", "--file", str(message_file), *["--signoff"] * sign_off]
    refusal = _run(repo, command, paths, author)
    if refusal and not pending.is_committed(repo) and (_hook_changed(repo, pending) or "index.lock" in refusal):
        supervised_git.wait_for_index(repo)
        refusal = _run(repo, command, paths, author)  # a formatting hook fixes the files, then fails
    if refusal:
        raise commit_refused("the commit", refusal, sign_off)


def _run(repo: Repo, args: list[str], paths: Sequence[str], variables: Mapping[str, str] | None = None) -> str | None:
    feed = git.nul_separated(git.literal(paths))
    from_feed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    return supervised_git.run(repo, *args, *from_feed, feed=feed, settings=COMMIT_SETTINGS, variables=variables)


def _verify_commit(repo: Repo, pending: WriteJournal, paths: list[str], listener: Listener) -> str:
    try:
        commit, *committed = git.fields(repo.read("diff-tree", "-r", "-z", "--root", "--always", "--name-only", "HEAD"))
    except ForgeError:  # the commit succeeded, so an error here would make the user record it twice
        return pending.tip(repo) or ""
    if switches.is_switched(repo):
        return switches.settle(repo, pending)
    commit = commit.strip()
    if left_out := ", ".join(_left_out(repo, pending, set(paths) - set(committed))):
        hint = "Change the hook so that it keeps Forge's files staged, then try again."
        if rollback.drop_commit(repo, pending, commit):
            _undo(repo, pending, listener)
            raise ForgeError("commit-failed", f"A hook left {left_out} out of the commit, so it was undone.", hint)
        journal.clear(repo)
        raise ForgeError("commit-failed", f"A hook left {left_out} out of the commit.", "Commit the rest with Git.")
    # The commit has succeeded, so ignore errors. The journal then remains, and the next write cleans up.
    with suppress(ForgeError, OSError):
        if _hook_changed(repo, pending):
            rollback.match_index_to_head(repo, paths)
        journal.clear(repo)
    if added_by_hook := sorted(set(committed) - set(paths)):
        listener.notice(f"A commit hook added {', '.join(added_by_hook)} to this commit. See `git status`.")
    return commit


def _left_out(repo: Repo, pending: WriteJournal, uncommitted: set[str]) -> list[str]:
    """The paths wrongly missing from the commit. The rest of `uncommitted` is the same as in HEAD."""
    if not uncommitted:
        return []
    if pending.turn and not pending.is_committed(repo):
        return [pending.turn[0]]
    differing = git.fields(repo.read("diff", "--name-only", "-z", "--no-renames", "HEAD", "--"))
    return sorted(uncommitted.intersection(differing))


def _hook_changed(repo: Repo, pending: WriteJournal) -> bool:
    return any(disk.read_if_present(repo.file(path)) != data for path, data in pending.new.items())
