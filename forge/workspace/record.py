"""Operations that write Sessions, decisions, nodes and documents."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forge.model.errors import ForgeError
from forge.workspace.base import WorkspaceBase, as_sequence

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "actions.artifacts": "Documents Linked",
    "actions.decisions.decide": "Decided",
    "actions.imports.adr": "ImportedAdrs Skipped",
    "actions.imports.minutes": "ImportedMinutes",
    "actions.init": "Initialized",
    "actions.recording.turns": "Recorded",
    "actions.sessions": "SessionState",
    "actions.sync": "Synced",
    "model.node": "RejectedOption",
}

if TYPE_CHECKING:
    from forge.actions.artifacts import Documents as Documents
    from forge.actions.artifacts import Linked as Linked
    from forge.actions.decisions.decide import Decided as Decided
    from forge.actions.imports.adr import ImportedAdrs as ImportedAdrs
    from forge.actions.imports.adr import Skipped as Skipped
    from forge.actions.imports.minutes import ImportedMinutes as ImportedMinutes
    from forge.actions.init import Initialized as Initialized
    from forge.actions.recording.turns import Recorded as Recorded
    from forge.actions.sessions import SessionState as SessionState
    from forge.actions.sync import Synced as Synced
    from forge.model.node import RejectedOption as RejectedOption
    from forge.queries.guard.findings import Guarded


class RecordOperations(WorkspaceBase):
    def init(self) -> Initialized:
        from forge.actions.init import init

        return self._write("init", init)

    def new_session(
        self, title: str, *, participants: Sequence[str] = (), branch: bool | None = None, goal: str | None = None
    ) -> SessionState:
        """With `branch`, it gets the branch `forge/<slug>`; None leaves that to the team's setting."""
        from forge.actions.sessions import new_session

        client = self._authorize("session new --branch" if branch else "session new")
        return new_session(client, title, list(as_sequence(participants)), branch, goal)

    def use_session(self, session: str | None = None) -> SessionState:
        from forge.actions.sessions import use_session

        return self._authorize("session use").read(lambda project: use_session(project, session or self.caller.session))

    def pause_session(self, session: str | None = None) -> SessionState:
        from forge.actions.sessions import set_status

        return self._for_session(session)._write("session pause", lambda r: set_status(r, "paused"))

    def resume_session(self, session: str | None = None) -> SessionState:
        from forge.actions.sessions import set_status

        return self._for_session(session)._write("session resume", lambda r: set_status(r, "active"))

    def ship_session(self, session: str | None = None, *, on_merge: bool = False) -> SessionState:
        from forge.actions.sessions import set_status

        return self._for_session(session)._write("session ship", lambda r: set_status(r, "shipped", on_merge))

    def rename_session(self, title: str) -> Recorded:
        from forge.actions.sessions import rename_session

        return self._write("session rename", lambda r: rename_session(r, title), title)

    def link_node(self, node: str) -> Recorded:
        from forge.actions.sessions import link_node

        return self._write("session link", lambda r: link_node(r, node))

    def say(self, text: str, *, goal: bool = False) -> Recorded:
        """With `goal`, the text becomes the Session's goal."""
        from forge.actions.sessions import say

        return self._write("say", lambda r: say(r, text, goal), text)

    def decide(
        self,
        title: str,
        because: str,
        *,
        chose: str | None = None,
        over: Sequence[str | RejectedOption] = (),
        supersedes: Sequence[str] = (),
        governs: Sequence[str] = (),
        status: str | None = None,
        nodes: Sequence[str] = (),
        section: str | None = None,
        text: str | None = None,
        replace: bool = False,
        anyway: bool = False,
        context: str | None = None,
        consequences: Sequence[str] = (),
        sources: Sequence[str] = (),
        base: str | None = None,
        on_accept: bool = False,
        card: Mapping[str, Any] | None = None,
        confirm: Callable[[Guarded], bool] | None = None,
    ) -> Decided:
        """A string in `over` is `OPTION: REASON`. `sources` are the turns that led to it.

        With `on_accept` it is a proposal that changes its nodes only when it is accepted.

        If the guard finds conflicts or related decisions, `confirm` is asked before anything is written.
        True goes on as with `anyway`; False raises `not-confirmed`.
        """
        from forge.actions.cards import valid_card
        from forge.actions.decisions.decide import decide, rejected_option
        from forge.actions.decisions.guard import NewDecision, review

        rejected = [rejected_option(item) if isinstance(item, str) else item for item in as_sequence(over)]
        lists = (as_sequence(supersedes), as_sequence(governs))
        proposal = NewDecision(
            *(title, because, chose, rejected, *lists, status, as_sequence(nodes), section, text, replace, anyway),
            context=context,
            consequences=as_sequence(consequences),
            sources=as_sequence(sources),
            base=base,
            on_accept=on_accept,
            card=valid_card(card) if card else None,
        )
        typed = [
            title,
            because,
            chose,
            *(r.with_reason() for r in rejected),
            context,
            *proposal.consequences,
            text,
        ]
        found = self._authorize("decide").read(lambda project: review(project, proposal))
        if confirm and not anyway and (found.conflicts or found.related):
            if not confirm(found):
                hint = "Name any decision that it replaces in `--supersedes`, or decide again and confirm."
                raise ForgeError("not-confirmed", "The decision was not recorded.", hint)
            proposal = dataclasses.replace(proposal, anyway=bool(found.conflicts))
        return self._write("decide", lambda r: decide(r, proposal, found), "\n\n".join(filter(None, typed)))

    def write_node(
        self,
        node: str,
        *,
        section: str | None = None,
        text: str | None = None,
        fields: Mapping[str, str | Sequence[str]] | None = None,
        links: Sequence[tuple[str, str]] = (),
        base: str | None = None,
        message: str | None = None,
    ) -> Recorded:
        """`links` are (relation, target). Edits since `base`, a card's `revision`, are merged; a conflict raises."""
        from forge.actions.nodes.edits import NodeEdit
        from forge.actions.nodes.write import write_node

        edit = NodeEdit(section, text, fields or {}, links, base)
        return self._write("node write", lambda r: write_node(r, node, edit, message), text or "")

    def create_node(self, type: str, title: str, text: str = "") -> Recorded:
        """Create a node at a path made from its title. Refused if a node of that type has the title already."""
        from forge.actions.nodes.write import create_node

        return self._write("node write", lambda r: create_node(r, type, title, text))

    def save(self, nodes: Sequence[str] = (), *, message: str | None = None, allow_secrets: bool = False) -> Recorded:
        from forge.actions.nodes.save import save

        return self._write("save", lambda r: save(r, as_sequence(nodes), message, allow_secrets), message or "")

    def confirm_node(self, node: str, *, message: str | None = None) -> Recorded:
        from forge.actions.nodes.save import confirm

        return self._write("node confirm", lambda r: confirm(r, node, message), message or "")

    def move_node(self, old: str, new: str) -> Recorded:
        from forge.actions.nodes.move import move_node

        return self._write("node mv", lambda r: move_node(r, old, new))

    def remove_node(self, node: str) -> Recorded:
        from forge.actions.nodes.move import remove_node

        return self._write("node rm", lambda r: remove_node(r, node))

    def undo(self, turn: str | None = None) -> Recorded:
        from forge.actions.undo import undo

        return self._write("undo", lambda r: undo(r, turn))

    def import_minutes(self, text: str) -> ImportedMinutes:
        from forge.actions.imports.minutes import import_minutes

        return self._write("import minutes", lambda r: import_minutes(r, text))

    def import_adr(
        self, folder: str | os.PathLike[str], *, adopt: bool = False, allow_secrets: bool = False
    ) -> ImportedAdrs:
        from forge.actions.imports.adr import import_adr

        return self._write("import adr", lambda r: import_adr(r, Path(folder), adopt, allow_secrets))

    def write_prd(self, session: str | None = None, *, force: bool = False) -> Documents:
        from forge.reports.prd import write_prd

        return self._for_session(session)._write("artifact prd", lambda r: write_prd(r, force))

    def write_adrs(self, session: str | None = None, *, force: bool = False) -> Documents:
        from forge.reports.adr import write_adrs

        return self._for_session(session)._write("artifact adr", lambda r: write_adrs(r, force))

    def link_url(self, url: str) -> Linked:
        from forge.actions.artifacts import link_url

        return self._write("artifact link", lambda r: link_url(r, url))

    def sync(self, *, pr: bool = False) -> Synced:
        """Fetch, merge and push. With `conflicts` in the result, resolve those files and call this again."""
        from forge.actions.sync import sync
        from forge.relay.pull_requests import sync_with_pull_request

        return (sync_with_pull_request if pr else sync)(self._authorize("sync"))
