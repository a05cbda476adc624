"""The public API. Each method imports what it needs when called, so that a command pays only for itself."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from forge.actions.client import Client
from forge.model.errors import ForgeError
from forge.model.listener import Listener
from forge.store.repo import Repo

if TYPE_CHECKING:
    import forge

T = TypeVar("T")


class Workspace:
    """A Git worktree that keeps a Forge record.

    Each call sees the files and history as they are then, and may come from any thread. A refusal raises
    `ForgeError` and changes nothing. Writes go to `session`, else to the current Session, in the name of
    `actor`, else of the Git user.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] = ".",
        *,
        session: str | None = None,
        actor: str | None = None,
        agent: bool = False,
        on_notice: Callable[[str], None] | None = None,
    ) -> None:
        self._client = Client(Repo(Path(path)), Listener(on_notice), session, actor, agent)

    @classmethod
    def _of(cls, client: Client) -> Workspace:
        workspace = cls.__new__(cls)
        workspace._client = client
        return workspace

    @classmethod
    def create(cls, path: str | os.PathLike[str] = ".") -> Workspace:
        """The workspace at `path`, in a new Git repository if it is not in one."""
        try:
            return cls(path)
        except ForgeError as error:
            if error.code != "not-a-repository" or Path(path, ".git").exists():
                raise
        return cls(Repo.create(Path(path)).root)

    @property
    def root(self) -> Path:
        return self._client.repo.root

    def _in(self, session: str | None) -> Client:
        return self._client._replace(session=session) if session else self._client

    # Record

    def init(self) -> forge.Initialized:
        from forge.actions.init import init

        return self._client.write("init", init)

    def new_session(
        self, title: str, *, participants: Sequence[str] = (), branch: bool | None = None
    ) -> forge.SessionState:
        """With `branch`, first switch to `forge/<slug>`; None leaves that to the team's setting."""
        from forge.actions.sessions import new_session

        return self._client.write("session new", lambda r: new_session(r, title, list(participants), branch), title)

    def use_session(self, session: str | None = None) -> forge.SessionState:
        from forge.actions.sessions import use_session

        return self._client.read(lambda project: use_session(project, session or self._client.session))

    def pause_session(self, session: str | None = None) -> forge.SessionState:
        from forge.actions.sessions import set_status

        return self._in(session).write("session pause", lambda r: set_status(r, "paused"))

    def resume_session(self, session: str | None = None) -> forge.SessionState:
        from forge.actions.sessions import set_status

        return self._in(session).write("session resume", lambda r: set_status(r, "active"))

    def ship_session(self, session: str | None = None, *, on_merge: bool = False) -> forge.SessionState:
        from forge.actions.sessions import set_status

        return self._in(session).write("session ship", lambda r: set_status(r, "shipped", on_merge))

    def rename_session(self, title: str) -> forge.Recorded:
        from forge.actions.sessions import rename_session

        return self._client.write("session rename", lambda r: rename_session(r, title), title)

    def link_node(self, node: str) -> forge.Recorded:
        from forge.actions.sessions import link_node

        return self._client.write("session link", lambda r: link_node(r, node))

    def say(self, text: str) -> forge.Recorded:
        from forge.actions.sessions import say

        return self._client.write("say", lambda r: say(r, text), text)

    def decide(
        self,
        title: str,
        because: str,
        *,
        chose: str | None = None,
        over: Sequence[str | forge.RejectedOption] = (),
        supersedes: Sequence[str] = (),
        governs: Sequence[str] = (),
        status: str | None = None,
        nodes: Sequence[str] = (),
        section: str | None = None,
        text: str | None = None,
        replace: bool = False,
        anyway: bool = False,
    ) -> forge.Decided:
        """A string in `over` is `OPTION: REASON`."""
        from forge.actions.decisions.decide import decide, rejected_option
        from forge.actions.decisions.guard import NewDecision

        rejected = [rejected_option(item) if isinstance(item, str) else item for item in _several(over)]
        lists = (_several(supersedes), _several(governs))
        proposal = NewDecision(
            title, because, chose, rejected, *lists, status, _several(nodes), section, text, replace, anyway
        )
        typed = [
            title,
            because,
            chose,
            *(": ".join(filter(None, (r.option, r.reason))) for r in rejected),
            text,
        ]
        return self._client.write("decide", lambda r: decide(r, proposal), "\n\n".join(filter(None, typed)))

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
    ) -> forge.Recorded:
        """`links` are relation and target. With `base`, a card's `revision`, later edits are merged or refuse this."""
        from forge.actions.nodes.write import NodeEdit, write_node

        edit = NodeEdit(section, text, fields or {}, links, base)
        return self._client.write("node write", lambda r: write_node(r, node, edit, message), text or "")

    def save(
        self, nodes: Sequence[str] = (), *, message: str | None = None, allow_secrets: bool = False
    ) -> forge.Recorded:
        from forge.actions.nodes.save import save

        return self._client.write("save", lambda r: save(r, _several(nodes), message, allow_secrets), message or "")

    def confirm_node(self, node: str, *, message: str | None = None) -> forge.Recorded:
        from forge.actions.nodes.save import confirm

        return self._client.write("node confirm", lambda r: confirm(r, node, message), message or "")

    def move_node(self, old: str, new: str) -> forge.Recorded:
        from forge.actions.nodes.move import move_node

        return self._client.write("node mv", lambda r: move_node(r, old, new))

    def remove_node(self, node: str) -> forge.Recorded:
        from forge.actions.nodes.move import remove_node

        return self._client.write("node rm", lambda r: remove_node(r, node))

    def undo(self, turn: str | None = None) -> forge.Recorded:
        from forge.actions.undo import undo

        return self._client.write("undo", lambda r: undo(r, turn))

    def import_minutes(self, text: str) -> forge.ImportedMinutes:
        from forge.actions.imports.minutes import import_minutes

        return self._client.write("import minutes", lambda r: import_minutes(r, text))

    def import_adr(
        self, folder: str | os.PathLike[str], *, adopt: bool = False, allow_secrets: bool = False
    ) -> forge.ImportedAdrs:
        from forge.actions.imports.adr import import_adr

        return self._client.write("import adr", lambda r: import_adr(r, Path(folder), adopt, allow_secrets))

    def write_prd(self, session: str | None = None, *, force: bool = False) -> forge.Documents:
        from forge.reports.prd import write_prd

        return self._in(session).write("artifact prd", lambda r: write_prd(r, force))

    def write_adrs(self, session: str | None = None, *, force: bool = False) -> forge.Documents:
        from forge.reports.adr import write_adrs

        return self._in(session).write("artifact adr", lambda r: write_adrs(r, force))

    def link_url(self, url: str) -> forge.Linked:
        from forge.actions.artifacts import link_url

        return self._client.write("artifact link", lambda r: link_url(r, url))

    def sync(self, *, pr: bool = False) -> forge.Synced:
        """Fetch, merge and push. With `conflicts` in the result, mend those files and call this again."""
        from forge.actions.sync import sync
        from forge.relay.pull_requests import sync_with_pull_request

        return sync_with_pull_request(self._client) if pr else sync(self._client)

    # Ask

    def status(self) -> forge.Status:
        from forge.relay.run_lookup import status_with_run

        return self._client.read(lambda project: status_with_run(project, self._client.session))

    def sessions(self, *, status: str | None = None) -> forge.SessionList:
        from forge.queries.sessions import list_sessions

        return self._client.read(lambda project: list_sessions(project, status))

    def session(self, session: str | None = None) -> forge.SessionDetail:
        from forge.queries.sessions import show_session

        return self._client.read(lambda project: show_session(project, session or self._client.session))

    def replay(self, session: str | None = None, *, until: str | None = None) -> forge.Replay:
        from forge.queries.provenance.replay import replay

        return self._client.read(lambda project: replay(project, session or self._client.session, until))

    def who_wrote(self, path: str) -> forge.WhoWrote:
        from forge.queries.provenance.who_wrote import who_wrote

        return self._client.read(lambda project: who_wrote(project, path))

    def blame(self, node: str) -> forge.Blame:
        from forge.queries.provenance.blame import blame

        return self._client.read(lambda project: blame(project, node))

    def history(self, node: str) -> forge.History:
        from forge.queries.provenance.history import history

        return self._client.read(lambda project: history(project, node))

    def why(self, question: str, *, limit: int = 3) -> forge.Why:
        """`question` is words, or the path of a node or of code."""
        from forge.queries.ask.why import why

        return self._client.read(lambda project: why(project, question, limit))

    def search(
        self, query: str, *, type: str | None = None, status: str | None = None, limit: int = 20
    ) -> forge.SearchResult:
        from forge.queries.ask.search import search

        return self._client.read(lambda project: search(project, query, type, status, limit))

    def nodes(self, *, type: str | None = None) -> forge.NodeList:
        from forge.queries.nodes import list_nodes

        return self._client.read(lambda project: list_nodes(project, type))

    def node(self, node: str, *, at: str | None = None) -> forge.NodeCard:
        from forge.queries.nodes import show_node

        return self._client.read(lambda project: show_node(project, node, at))

    def impact(self, node: str) -> forge.Impact:
        from forge.queries.ask.impact import impact

        return self._client.read(lambda project: impact(project, node))

    def context(self, paths: Sequence[str] = (), *, query: str | None = None, budget: int = 4000) -> forge.Context:
        from forge.queries.ask.context import context

        return self._client.read(lambda project: context(project, _several(paths), query, budget))

    def diff(self, base: str) -> forge.Diff:
        from forge.queries.checks.diff import diff

        return self._client.read(lambda project: diff(project, base))

    def check(self, *, base: str | None = None, staged: bool = False) -> forge.Check:
        """With `staged`, check the files as Git would commit them now, not as they are on disk."""
        from forge.queries.checks.check import check

        return self._client.read(lambda project: check(project, base, staged))

    def export(self, form: str = "json", *, at: str | None = None, with_sessions: bool = False) -> str:
        """The graph as `json`, `graphml` or `mermaid`."""
        from forge.queries.ask.export import export

        return self._client.read(lambda project: export(project, form, at, with_sessions))


def _several(items: Sequence[T]) -> Sequence[T]:
    """A lone string passes for a sequence of strings, and is never meant as its letters."""
    return cast("Sequence[T]", [items]) if isinstance(items, str) else items
