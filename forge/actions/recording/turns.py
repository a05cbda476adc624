"""Collect the turns for one commit. The working tree is not changed until `commit`."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from forge.actions import policy
from forge.actions.recording.setup_files import setup_files
from forge.formats.commit_messages import commit_message
from forge.formats.session.file import append_turns
from forge.index.project import Project
from forge.model import limits
from forge.model.caller import Caller
from forge.model.errors import ForgeError
from forge.model.session import Actor, Change, Session, Turn
from forge.model.turn_data import PAYLOADS, Payload, StartData, TurnData, TurnKind
from forge.queries.session_lookup import SessionFile, no_session, session_to_append_to, statuses, with_undos
from forge.store import branches, state
from forge.store.commit.preflight import identity
from forge.store.commit.transaction import commit_files
from forge.text.display import one_line
from forge.text.file import TextFile
from forge.text.names import derived_id, new_id, slug
from forge.text.redaction import MASK, redact, redact_values

if TYPE_CHECKING:
    from forge.actions.recording.file_changes import FileChanges

_TITLE_LENGTH = 1000


@dataclass(frozen=True)
class Recorded:
    session: str
    session_title: str
    turn: str
    commit: str
    writes: list[str]


class Recording:
    def __init__(self, project: Project, caller: Caller, new_session: str | None = None) -> None:
        """With `new_session`, the turns go to a new Session of that title."""
        self.project = project
        self.caller = caller
        self._sets_current = policy.sets_current_session(caller)
        self.user, self.now = identity(project.repo)
        self.actor = Actor(self.line(caller.name, "name") if caller.name is not None else self.user, caller.agent)
        self.turns: list[Turn] = []
        self._target: SessionFile | None = None
        self.new_branch: str | None = None  # created and switched to by `commit`
        self.committed_to: str | None = None  # the Session's id
        self._new_session = new_session

    @cached_property
    def files(self) -> "FileChanges":
        from forge.actions.recording.file_changes import FileChanges

        return FileChanges(self.project)

    @property
    def session(self) -> Session:
        """The Session being written to, without the turns added to this recording."""
        return with_undos(self.project, self._target or self._open_session()).session

    def redirect(self, session: str | None) -> None:
        """Write to this Session, without making it the current one."""
        self.caller = replace(self.caller, session=session)
        self._sets_current = False

    def use_session(self, *, any_status: bool = False, or_start: str | None = None) -> Session:
        """Choose the Session to write to. If there is none and `or_start` is given, start one with that title."""
        self._open_session(any_status, or_start)
        return self.session

    def _open_session(self, any_status: bool = False, or_start: str | None = None) -> SessionFile:
        project = self.project
        named = self.caller.session
        if self._new_session:
            if not self._target:
                self.start_session(self._new_session)
            return cast(SessionFile, self._target)
        found = session_to_append_to(project, named)
        status = statuses(project, [found.session])[0] if found else None
        if or_start and not named and status in (None, "shipped"):
            repo, wants_branch = project.repo, project.settings.branch_per_session
            may_switch = not repo.pinned and repo.branch() == branches.default_branch(repo)
            session = self.start_session(or_start, branch=wants_branch and may_switch)
            return SessionFile(session, TextFile())
        if found is None:
            raise no_session(project)
        session = found.session
        if status != "active" and not any_status:
            hint = (
                f"Reopen it with `forge session resume {session.id}`, or start another with `forge session new TITLE`."
            )
            raise ForgeError(f"session-{status}", f"The Session “{one_line(session.title, 80)}” is {status}.", hint)
        if conflict := next((problem for problem in session.problems if problem.code == "conflict-markers"), None):
            hint = "Delete the three marker lines and keep the turns from both sides."
            raise ForgeError(conflict.code, f"{session.path}:{conflict.line} has an unresolved merge conflict.", hint)
        self._target = found
        return found

    def start_session(self, title: str, participants: Sequence[str] = (), *, branch: bool = False) -> Session:
        title = self.line(title, "title")
        session_id = new_id("sess")
        path = _session_path(self.project, session_id, title, self.now)
        if self.project.files.exists(path):
            return self.start_session(title, participants, branch=branch)
        self._target = SessionFile(Session(session_id, title, self.now, path), TextFile())
        data = StartData(session=session_id, title=title)
        if branch:
            data["branch"] = self.use_new_branch(title)
        if participants:
            data["with"] = [self.line(name, "name") for name in participants]
        self.add(TurnKind.START, title, data)
        return self._target.session

    def use_new_branch(self, title: str) -> str:
        """Commit on a new branch, and return its name. A server has made that branch already."""
        repo = self.project.repo
        if repo.pinned:
            return repo.pinned
        self.new_branch = branches.free_name(repo, f"{branches.OWN_PREFIX}{slug(title)}")
        return self.new_branch

    def import_into(self, session_id: str, title: str, at: str) -> Session:
        """Use the Session with this derived id, or start it identically in every clone. It is not made current."""
        self.redirect(session_id)
        if self.project.sessions.get(session_id):
            return self.use_session(any_status=True)
        title = self.line(title, "title")
        path = _session_path(self.project, session_id, title, at)
        if self.project.files.exists(path):
            raise ForgeError("unreadable", f"{path} already exists and is not a Session.", "Restore it, or remove it.")
        self._target = SessionFile(Session(session_id, title, at, path), TextFile())
        self.add(
            TurnKind.START,
            title,
            StartData(session=session_id, title=title),
            at=at,
            turn_id=derived_id("turn", session_id),
        )
        return self._target.session

    def clean(self, text: str, what: str = "text") -> str:
        """Prepare user text for storage: check its encoding and size, and mask secrets."""
        try:
            size = len(text.encode())
        except UnicodeEncodeError:
            hint = "Set the terminal to UTF-8, or convert the text from its current encoding, such as GBK."
            raise ForgeError("bad-encoding", f"The {what} is not valid UTF-8.", hint) from None
        if size > limits.TURN_TEXT_BYTES:
            message = f"The {what} is over the limit of {limits.TURN_TEXT_BYTES // limits.MIB} MiB for one turn."
            raise ForgeError("too-large", message, "Split it, or keep it in a file and link to that.")
        return self.masked(text)

    def masked(self, text: str) -> str:
        masked = redact(text)
        if masked != text:
            self.project.listener.notice(
                "A secret was redacted before anything was written. If it was live, revoke it."
            )
        return masked

    def clean_after(self, prefix: str, text: str) -> str:
        """Clean `text` as if it followed `prefix`, because a prefix such as `password: ` marks it as a secret."""
        masked = self.clean(prefix + text)
        return masked.removeprefix(prefix) if masked.startswith(prefix) else MASK

    def clean_nonempty(self, text: str, what: str = "text") -> str:
        if not text.strip():
            raise ForgeError("empty-text", f"The {what} is empty.", f"Give a {what}.")
        return self.clean(text, what)

    def line(self, text: str, what: str) -> str:
        line = self.masked(one_line(self.clean_nonempty(text, what)))  # joining lines can produce a secret
        if len(line) > _TITLE_LENGTH:
            raise ForgeError("too-large", f"The {what} is over the limit of {_TITLE_LENGTH} characters.", "Shorten it.")
        return line

    def add(
        self,
        kind: TurnKind,
        text: str,
        data: Payload | None = None,
        changes: Sequence[Change] = (),
        *,
        actor: Actor | None = None,
        at: str | None = None,
        turn_id: str | None = None,
    ) -> Turn:
        """Add a turn. It includes unsaved edits in the files it changes, unless `save_hand_edits` was called first."""
        after = (self.turns[-1].id,) if self.turns else (self._target or self._open_session()).session.heads
        actor = actor or self.actor
        name = one_line(redact(one_line(actor.name)), _TITLE_LENGTH)
        turn_id = turn_id or new_id("turn")
        details = cast(TurnData, redact_values(data or {}))
        assert details.keys() <= PAYLOADS[kind].__annotations__.keys(), kind
        policy.require_record_files(
            self.caller, self.project, [change.path for change in changes if not change.is_artifact]
        )
        writes, basis = self.files.stage(turn_id, changes, "decision" in details) if changes else ((), {})
        if basis:
            details["basis"] = basis
        recorded_by = self.user if name != self.user else None
        turn = Turn(
            turn_id,
            at or self.now,
            name,
            kind,
            self.clean(text),
            actor.agent,
            recorded_by,
            after,
            writes,
            details,
        )
        self.turns.append(turn)
        return turn

    def save_hand_edits(self, paths: Sequence[str]) -> None:
        """Record unsaved edits in these files as the Git user's own turn, before something else rewrites them."""
        if edits := self.files.hand_edits(paths):
            names = ", ".join(change.path for change in edits)
            self.add(TurnKind.SAVE, f"Edited {names} by hand", changes=edits, actor=Actor(self.user))
            self.project.listener.notice(f"The unsaved edit in {names} is recorded first, as a turn by {self.user}.")

    def commit(self, summary: str) -> Recorded:
        """Commit all the added turns. The result refers to the last one."""
        assert self._target and self.turns
        repo, last = self.project.repo, self.turns[-1]
        old_file = self._target.file
        file, session = append_turns(old_file, self._target.session, self.turns, lambda: self.project.sessions.undos())
        content = file.encode()
        if len(content) > limits.SESSION_BYTES:
            message = f"The Session would exceed the limit of {limits.SESSION_BYTES // limits.MIB} MiB."
            raise ForgeError("too-large", message, "Continue in a new Session: `forge session new TITLE`.")
        staged = self.files if "files" in self.__dict__ else None
        files = (staged.contents if staged else {}) | setup_files(self.project) | {session.path: content}
        read = (staged.seen if staged else {}) | {session.path: old_file.encode() if old_file.raw else None}
        ids, kind = [turn.id for turn in self.turns], "feat" if last.kind == TurnKind.CODE else "docs"
        message = commit_message(summary, last.text, (session.id, session.title), ids, kind)
        branch = self.new_branch or repo.branch()
        with branches.on_new_branch(repo, self.new_branch) if self.new_branch else nullcontext():
            commit = commit_files(
                repo,
                files,
                message,
                self.project.listener,
                read=read,
                turn=(session.path, last.id),
                executable=staged.executable if staged else (),
                checked_for_secrets=staged.contents if staged else (),
                sign_off=self.project.settings.sign_off,
                author=policy.git_author(self.caller) if any(t.actor == self.caller.name for t in self.turns) else None,
            )
        self.committed_to = session.id
        if self.new_branch:
            self.project.listener.notice(f"Switched to the new branch {branch}.")
        elif branch is None:
            self.project.listener.notice("HEAD is detached: keep this turn with `git switch -c BRANCH`.")
        if self._sets_current:
            try:
                state.remember(repo, branch, state.Remembered(session.id, session.path))
            except OSError as error:  # the turn is already committed, so this is not a failure
                self.project.listener.notice(f"The Session could not be made the current one: {error.strerror}.")
        return Recorded(session.id, session.title, last.id, commit, [write.path for write in last.writes])


def commit_without_turn(
    project: Project,
    files: Mapping[str, bytes | None],
    summary: str,
    read: Mapping[str, bytes | None],
    checked_for_secrets: Collection[str] = (),
) -> str | None:
    """Commit files for setup and imports, which belong to no Session. Return None if there are no files."""
    if not files:
        return None
    message, sign_off = commit_message(summary), project.settings.sign_off
    return commit_files(
        project.repo,
        files,
        message,
        project.listener,
        read=read,
        checked_for_secrets=checked_for_secrets,
        sign_off=sign_off,
    )


def _session_path(project: Project, session_id: str, title: str, at: str) -> str:
    return f"{project.folders.sessions}/{at[:10]}-{slug(title)}-{session_id[5:9]}.md"
