"""Operations that answer questions about the record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from forge.actions import policy
from forge.model.errors import ForgeError
from forge.workspace.base import WorkspaceBase, as_sequence

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "model.node": "Problem",
    "model.session": "Artifact",
    "queries.ask.context": "Context",
    "queries.ask.impact": "Affected Impact",
    "queries.ask.search": "Hit SearchResult",
    "queries.checks.check": "Check",
    "queries.checks.diff": "Diff Governed",
    "queries.guard.findings": "GuardConflict Guarded RelatedDecision",
    "queries.nodes": "NodeCard NodeList NodeSummary Relation",
    "queries.provenance.blame": "Blame BlameLine",
    "queries.provenance.history": "History Revision",
    "queries.provenance.replay": "Replay ReplayedTurn",
    "queries.provenance.who_wrote": "HandEdit WhoWrote",
    "queries.sessions": "SessionDetail SessionList SessionSummary TurnSummary",
    "queries.status": "RunStatus Status",
    "queries.why.results": "Result",
    "queries.why.why": "Answer Remark Why",
}

if TYPE_CHECKING:
    from forge.model.node import Problem as Problem
    from forge.model.session import Artifact as Artifact
    from forge.queries.ask.context import Context as Context
    from forge.queries.ask.impact import Affected as Affected
    from forge.queries.ask.impact import Impact as Impact
    from forge.queries.ask.search import Hit as Hit
    from forge.queries.ask.search import SearchResult as SearchResult
    from forge.queries.checks.check import Check as Check
    from forge.queries.checks.diff import Diff as Diff
    from forge.queries.checks.diff import Governed as Governed
    from forge.queries.guard.findings import GuardConflict as GuardConflict
    from forge.queries.guard.findings import Guarded as Guarded
    from forge.queries.guard.findings import RelatedDecision as RelatedDecision
    from forge.queries.nodes import NodeCard as NodeCard
    from forge.queries.nodes import NodeList as NodeList
    from forge.queries.nodes import NodeSummary as NodeSummary
    from forge.queries.nodes import Relation as Relation
    from forge.queries.provenance.blame import Blame as Blame
    from forge.queries.provenance.blame import BlameLine as BlameLine
    from forge.queries.provenance.history import History as History
    from forge.queries.provenance.history import Revision as Revision
    from forge.queries.provenance.replay import Replay as Replay
    from forge.queries.provenance.replay import ReplayedTurn as ReplayedTurn
    from forge.queries.provenance.who_wrote import HandEdit as HandEdit
    from forge.queries.provenance.who_wrote import WhoWrote as WhoWrote
    from forge.queries.sessions import SessionDetail as SessionDetail
    from forge.queries.sessions import SessionList as SessionList
    from forge.queries.sessions import SessionSummary as SessionSummary
    from forge.queries.sessions import TurnSummary as TurnSummary
    from forge.queries.status import RunStatus as RunStatus
    from forge.queries.status import Status as Status
    from forge.queries.why.results import Result as Result
    from forge.queries.why.why import Answer as Answer
    from forge.queries.why.why import Remark as Remark
    from forge.queries.why.why import Why as Why


class AskOperations(WorkspaceBase):
    def status(self) -> Status:
        from forge.relay.run_lookup import status_with_run

        return self._read(lambda project: status_with_run(project, self.caller.session))

    def sessions(self, *, status: str | None = None) -> SessionList:
        from forge.queries.sessions import list_sessions

        return self._read(lambda project: list_sessions(project, status))

    def session(self, session: str | None = None) -> SessionDetail:
        from forge.queries.sessions import show_session

        return self._read(lambda project: show_session(project, session or self.caller.session))

    def replay(self, session: str | None = None, *, until: str | None = None) -> Replay:
        from forge.queries.provenance.replay import replay

        with_code = policy.may_read_code(self.caller)
        return self._read(lambda project: replay(project, session or self.caller.session, until, with_code))

    def who_wrote(self, path: str) -> WhoWrote:
        from forge.queries.provenance.who_wrote import who_wrote

        return self._read(lambda project: who_wrote(project, path))

    def blame(self, node: str) -> Blame:
        from forge.queries.provenance.blame import blame

        return self._read(lambda project: blame(project, node, policy.may_read_code(self.caller)))

    def history(self, node: str) -> History:
        from forge.queries.provenance.history import history

        return self._read(lambda project: history(project, node))

    def why(
        self,
        question: str,
        *,
        limit: int = 3,
        kinds: Sequence[str] = (),
        since: str | None = None,
        until: str | None = None,
    ) -> Why:
        """`question` is free text, a path, or `PATH:LINE`. `kinds` are decision, node, doc, commit or all (default)."""
        from forge.queries.filters import filters_from
        from forge.queries.why.why import why

        wanted = as_sequence(kinds) or ["all"]
        return self._read(lambda project: why(project, question, limit, filters_from(project, wanted, since, until)))

    def search(
        self,
        query: str,
        *,
        type: str | None = None,
        status: str | None = None,
        limit: int = 20,
        kinds: Sequence[str] = (),
        since: str | None = None,
        until: str | None = None,
    ) -> SearchResult:
        """Docs and commits are searched only if `kinds` names them."""
        from forge.queries.ask.search import search
        from forge.queries.filters import RECORD_KINDS, filters_from

        wanted = as_sequence(kinds) or RECORD_KINDS
        return self._read(lambda p: search(p, query, type, status, limit, filters_from(p, wanted, since, until)))

    def nodes(self, *, type: str | None = None) -> NodeList:
        from forge.queries.nodes import list_nodes

        return self._read(lambda project: list_nodes(project, type))

    def node(self, node: str, *, at: str | None = None) -> NodeCard:
        from forge.queries.nodes import show_node

        return self._read(lambda project: show_node(project, node, at))

    def impact(self, node: str) -> Impact:
        from forge.queries.ask.impact import impact

        return self._read(lambda project: impact(project, node))

    def context(self, paths: Sequence[str] = (), *, query: str | None = None, budget: int = 4000) -> Context:
        from forge.queries.ask.context import context

        return self._read(lambda project: context(project, as_sequence(paths), query, budget))

    def guard(
        self, plan: str | None = None, *, base: str | None = None, staged: bool = False, judge: bool = False
    ) -> Guarded:
        """Check a plan in words, or else what the work since `base` adds, or what is `staged`.

        With `judge`, the `scribe` agent reads the related decisions, and those it finds contradicted become conflicts.
        """
        if (plan is not None) == (base is not None or staged):
            message = "The guard checks either a plan in words or a change."
            raise ForgeError("usage", message, "Give the plan, or `--base REV`, or `--staged`.")
        if plan is not None:
            from forge.queries.guard.plans import guard_plan

            query = partial(guard_plan, plan=plan)
        else:
            from forge.queries.guard.changes import added_lines, guard_changes

            policy.require_diff_reader(self.caller)
            query = partial(guard_changes, base=base, staged=staged)
        found, has_decisions = self._read(lambda project: (query(project), project.nodes.has_decisions()))
        if not has_decisions:
            self._authorize("guard").listener.notice("This repository has no decisions or ADRs to check against.")
        if not judge:
            return found
        from forge.scribe.judge import judged

        text = plan or self._read(lambda project: added_lines(project, base, staged))
        return judged(self._authorize("guard --judge"), found, text, plan is None)

    def diff(self, base: str, *, post: bool = False) -> Diff:
        """With `post`, keep the markdown as one comment on the branch's open pull request."""
        from forge.queries.checks.diff import diff

        found = self._read(lambda project: diff(project, base, policy.may_guard_diff(self.caller)))
        if not post:
            return found
        from forge.relay.diff_comment import post_diff

        return replace(found, comment=post_diff(self._authorize("diff --post"), found.markdown))

    def check(self, *, base: str | None = None, staged: bool = False) -> Check:
        """With `staged`, check the files as Git would commit them now, not as they are on disk."""
        from forge.queries.checks.check import check

        return self._read(lambda project: check(project, base, staged))

    def export(self, form: str = "json", *, at: str | None = None, with_sessions: bool = False) -> str:
        """The graph as `json`, `graphml` or `mermaid`."""
        from forge.queries.ask.export import export

        return self._read(lambda project: export(project, form, at, with_sessions))
