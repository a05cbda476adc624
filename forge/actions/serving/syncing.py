"""A server's syncs: one that a person asks for, the periodic one, and settling their conflicts."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from forge.actions import policy
from forge.actions.client import Client
from forge.actions.serving.router import Router
from forge.actions.sync import BranchSync, Synced
from forge.index.project import Project
from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.queries.open_branches import has_all_turns
from forge.store import branches
from forge.store.remote.remotes import Fetched, RemoteBranch
from forge.store.serving import conflicts
from forge.store.serving.conflicts import FileVersions, Resolution, StoppedMerge
from forge.text.file import TextFile, conflict_problems, split_lines
from forge.text.names import is_markdown
from forge.text.redaction import MASK, redact


@dataclass(frozen=True)
class ConflictedFile:
    """Each text is the whole file, with the changes of both sides that do not conflict."""

    path: str
    revision: str  # give it back with the choice
    may_settle: bool  # only the owner settles a file outside the record
    deleted: Literal["here", "there"] | None
    here: str | None  # None if it is deleted, is not text, or may not be read
    there: str | None
    both: str | None  # with the conflicting lines of both sides


@dataclass(frozen=True)
class MergeConflict:
    branch: str
    source: str
    files: list[ConflictedFile]


@dataclass(frozen=True)
class MergeConflicts:
    conflicts: list[MergeConflict]


@dataclass(frozen=True)
class FileChoice:
    path: str
    revision: str
    keep: Literal["here", "there", "text"]
    text: str = ""


def sync_as_asked(client: Client, router: Router, sync: Callable[[Client], Synced]) -> Synced:
    """Sync the caller's branch. If it has been merged on the remote, also pull the default branch, which closes it."""
    client = client.fixed()
    with router.using(client.branch):
        conflicts.set_abandoned(router.checkout, client.branch or "", False)
        synced = sync(client)
    state = router.branches.current()
    trunk = RemoteBranch(synced.remote, state.default or "")
    own = [one.session for one in state.sessions.values() if one.branch == synced.branch]
    if own and all(has_all_turns(router.checkout.blob(trunk.ref, session.path), session) for session in own):
        BranchSync(client.on_branch(trunk.name)).pull(Fetched({}, trunk.name))
    router.remove_unused()
    return synced


def sync_everything(client: Client, router: Router, skipped: Collection[str]) -> dict[str, ForgeError]:
    """Sync the served branch, and each open one that Forge made or the server wrote to. Errors are by branch."""
    errors = {}

    def sync(branch: str) -> None:
        try:
            BranchSync(client.on_branch(branch)).run()
        except ForgeError as error:
            errors[branch] = error

    for branch in dict.fromkeys(filter(None, (router.served, router.branches.current().default))):
        sync(branch)
    refs, written = branches.tips(router.checkout), set(router.written_on().values())
    for branch in sorted(router.branches.current().open.difference(skipped)):
        copies = [commit for ref, commit in refs.items() if branches.short_name(ref) == branch]
        if f"refs/heads/{branch}" not in refs:
            continue
        if len(copies) > 1:
            if len(set(copies)) > 1 and (branch.startswith(branches.OWN_PREFIX) or branch in written):
                sync(branch)
        elif router.checkout.config(f"branch.{branch}.merge"):
            sessions = router.branches.current().sessions.values()
            if branch in written and any(one.branch == branch and one.session.status == "active" for one in sessions):
                message = f"{branch} was deleted on the remote, but has turns that the default branch lacks."
                hint = "To share them, sync from its Session and open another pull request. To leave them, pause it."
                errors[branch] = ForgeError("branch-deleted", message, hint)
        elif branch.startswith(branches.OWN_PREFIX):
            sync(branch)
    router.remove_unused()
    return errors


def waiting_conflicts(client: Client) -> MergeConflicts:
    stopped = conflicts.stopped_merges(client.checkout).items()
    return MergeConflicts([_shown(client, branch, merge) for branch, merge in stopped if not merge.abandoned])


def settle(client: Client, router: Router, branch: str, choices: Sequence[FileChoice]) -> Synced:
    """Finish the merge with these choices, and push. The result has conflicts if a file has changed again."""
    merge, client = _stopped(client, branch), client.on_branch(branch)
    chosen = {choice.path: choice for choice in choices}
    contents = {}
    for file in _shown(client, branch, merge).files:
        if not file.may_settle:
            raise ForgeError("forbidden", f"Only the owner may change {file.path}.", "Ask the owner of the server.")
        if file.path not in chosen:
            raise ForgeError("missing-choice", f"No version of {file.path} is chosen.", "Choose one, or edit it.")
        choice = chosen[file.path]
        contents[file.path, choice.revision] = _content(client, merge.files[file.path], choice)
    resolution = Resolution(contents, policy.git_author(client.caller))
    return sync_as_asked(client, router, lambda fixed: BranchSync(fixed, resolution).run())


def abandon(client: Client, branch: str) -> MergeConflicts:
    _stopped(client, branch)
    conflicts.set_abandoned(client.checkout, branch, True)
    return waiting_conflicts(client)


def _stopped(client: Client, branch: str) -> StoppedMerge:
    if merge := conflicts.stopped_merges(client.checkout).get(branch):
        return merge
    raise ForgeError("no-such-conflict", "That branch has no conflict now.", "Someone may have settled it.")


def _shown(client: Client, branch: str, merge: StoppedMerge) -> MergeConflict:
    def is_open(project: Project, path: str) -> bool:
        is_session = project.folders.in_sessions(path) and is_markdown(path)  # code may share the folder
        return policy.may_guard_diff(client.caller) or project.is_registered(path) or is_session

    files, project = [], Project(client.checkout, client.listener, f"refs/heads/{branch}")
    for path, versions in merge.files.items():
        may_settle = is_open(project, path)
        here, there, both = (_text(client, blob) if may_settle else None for blob in versions)
        deleted: Literal["here", "there"] | None = None if versions.there else "there"
        files.append(
            ConflictedFile(path, versions.id, may_settle, deleted if versions.here else "here", here, there, both)
        )
    return MergeConflict(branch, merge.source, files)


def _text(client: Client, blob: str | None) -> str | None:
    data = client.checkout.objects([blob])[0] if blob else None
    with suppress(Unreadable):
        return redact(TextFile.decode(data).text) if data is not None and len(data) <= limits.NODE_BYTES else None
    return None


def _has_secret(client: Client, versions: FileVersions, path: str) -> bool:
    blobs = client.checkout.objects([name for name in (versions.here, versions.there) if name])
    return any(redact(side) != side for side in (TextFile.named(path, blob).raw for blob in blobs if blob))


def _content(client: Client, versions: FileVersions, choice: FileChoice) -> bytes | None:
    blob = versions.there if choice.keep == "there" else versions.here
    if choice.keep != "text" and blob is None:
        return None
    data = client.checkout.objects([blob or versions.there or ""])[0]
    if data is None:  # Git's garbage collection removes these blobs after two weeks
        raise ForgeError("no-such-conflict", "This conflict is out of date.", "Sync again.")
    if choice.keep != "text":
        return data
    if not choice.text.strip():
        raise ForgeError("empty-text", f"The text of {choice.path} is empty.", "Enter its text, or choose a version.")
    if conflict_problems(choice.path, choice.text):
        raise ForgeError("conflict-markers", f"The text of {choice.path} has conflict markers.", "Remove them.")
    file = TextFile.named(choice.path, data)  # for its encoding and line endings
    if MASK in choice.text and _has_secret(client, versions, choice.path):
        hint = "Choose one of the versions, or settle the conflict in a clone."
        raise ForgeError("secret", f"{MASK} stands for a secret in {choice.path}, and would replace it.", hint)
    return file.splice(0, len(file.lines), split_lines(choice.text)).encode()
