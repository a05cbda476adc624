"""The workspace behind a server, where each Session has its branch and the owner's checkout is never switched.

Not public: programs reach these operations over HTTP.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from forge.actions.serving import syncing
from forge.actions.serving.router import Router
from forge.actions.serving.syncing import ConflictedFile, FileChoice, MergeConflicts
from forge.actions.sync import Synced, sync
from forge.model.errors import ForgeError
from forge.model.session import SESSION_STATUSES
from forge.queries.arguments import one_of
from forge.queries.inbox import Inbox, InboxItem
from forge.queries.open_branches import BranchSession
from forge.queries.session_lookup import named_session
from forge.queries.sessions import SessionList, list_sessions, summary_of
from forge.relay.pull_requests import sync_with_pull_request
from forge.relay.run_lookup import waiting_in
from forge.relay.run_state import latest_run
from forge.store.lock import is_locked
from forge.store.serving.conflicts import stopped_merges
from forge.workspace import Workspace

__all__ = ["ConflictedFile", "FileChoice", "MergeConflicts", "ServedWorkspace"]


class ServedWorkspace(Workspace):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._client = self._client._replace(router=Router(self._client.checkout))

    @property
    def _router(self) -> Router:
        assert self._client.router
        return self._client.router

    @property
    def served_branch(self) -> str | None:
        return self._router.served

    def branch(self) -> str | None:
        """The branch that this caller's next operation uses."""
        return self._client.fixed().branch

    def viewing(self, session: str | None, *, or_last_started: bool = False) -> Self:
        """The same caller, on this Session's branch whenever an operation names no Session."""
        if not session:
            last = self._router.last_started(self.caller) if or_last_started else None
            return self._with(self._client._replace(branch=last))
        return self._with(self._client._replace(branch=self._router.branch_of(session, self.caller)))

    def require_session(self, session: str) -> None:
        self._read(lambda project: project.sessions.get(session) or named_session(project, session))

    def in_new_session(self, title: str) -> Self:
        """The next write starts this Session, so a refused write leaves no empty Session."""
        return self._with(self._client.in_session(None)._replace(new_session=title))

    def branch_sessions(self) -> list[BranchSession]:
        self._router.remove_unused()
        return list(self._router.branch_sessions(self.caller).values())

    def sessions(self, *, status: str | None = None) -> SessionList:
        router, wanted = self._router, one_of("status", status, SESSION_STATUSES) if status else None
        state, found = router.branches.current(), {}
        for branch in dict.fromkeys(name if name in state.tips else None for name in (state.default, router.served)):
            for summary in self._client.on_branch(branch).read(list_sessions).sessions:
                if summary.id not in found or router.branch_of(summary.id, self.caller) == branch:
                    found[summary.id] = summary
        for branch, session, *_ in sorted(self.branch_sessions(), key=lambda one: one.session.created):
            found[session.id] = summary_of(session, session.status, branch)
        return SessionList([summary for summary in found.values() if wanted in (None, summary.status)])

    def inbox(self) -> Inbox:
        """This branch's inbox, with the conflicts, runs and proposals of the others."""
        repo, here = self._client.checkout, self.branch()
        conflicts = [
            InboxItem("conflict", path, path, None, "Settle it on the Conflicts page.", f"{branch} · {merge.source}")
            for branch, merge in stopped_merges(repo).items()
            if not merge.abandoned
            for path in merge.files
        ]
        others = [one for one in self.branch_sessions() if one.branch != here]
        runs = waiting_in(repo, [one.session for one in others])
        in_runs = {one.branch for one in others if (run := latest_run(one.session)) and not run.is_over}
        proposals = {
            branch: InboxItem("branch", branch, session.title, session.id, "Read the inbox of that Session.")
            for branch, session, count, _ in others
            if count and branch not in in_runs
        }
        moved = {one.session.id for one in others}
        own = [item for item in super().inbox().items if item.kind != "run" or item.session not in moved]
        return Inbox([*conflicts, *runs, *proposals.values(), *own])

    def sync(self, *, pr: bool = False) -> Synced:
        return syncing.sync_as_asked(self._authorize("sync"), self._router, sync_with_pull_request if pr else sync)

    def sync_everything(self) -> dict[str, ForgeError]:
        """Leaves out a branch whose run is executing, or was told to push nothing."""
        runs = [(one.branch, latest_run(one.session)) for one in self.branch_sessions()]
        held = [
            branch for branch, run in runs if run and (not run.opens_pr or is_locked(self._router.checkout, run.id))
        ]
        return syncing.sync_everything(self._authorize("sync"), self._router, held)

    def conflicts(self) -> MergeConflicts:
        return syncing.waiting_conflicts(self._client)

    def settle_conflict(self, branch: str, choices: Sequence[FileChoice]) -> Synced:
        return syncing.settle(self._authorize("sync"), self._router, branch, choices)

    def abandon_merge(self, branch: str) -> MergeConflicts:
        return syncing.abandon(self._authorize("sync"), branch)

    def recover(self) -> None:
        with suppress(ForgeError, OSError):  # each write recovers again, and reports what stops it
            self._router.recover(self._client.listener)

    def close(self) -> None:
        self._router.remove_unused(everything=True)
