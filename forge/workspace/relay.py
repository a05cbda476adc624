"""Operations on runs and workflows. A call that starts or continues a run returns when the run waits or ends."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from forge.workspace.base import WorkspaceBase

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "agents.check": "AgentCheck AgentChecks",
    "relay.driver": "StepEvent",
    "relay.run_state": "ReviewComment RunResult",
    "relay.workflows.catalog": "WorkflowList WorkflowSummary",
    "relay.workflows.suggest": "WorkflowSuggestion",
}

if TYPE_CHECKING:
    from forge.agents.check import AgentCheck as AgentCheck
    from forge.agents.check import AgentChecks as AgentChecks
    from forge.relay.driver import StepEvent as StepEvent
    from forge.relay.run_state import ReviewComment as ReviewComment
    from forge.relay.run_state import RunResult as RunResult
    from forge.relay.workflows.catalog import WorkflowList as WorkflowList
    from forge.relay.workflows.catalog import WorkflowSummary as WorkflowSummary
    from forge.relay.workflows.suggest import WorkflowSuggestion as WorkflowSuggestion


class RelayOperations(WorkspaceBase):
    def start_run(
        self,
        requirement: str,
        *,
        workflow: str | None = None,
        yes: bool = False,
        pr: bool = True,
        on_step: Callable[[StepEvent], None] | None = None,
    ) -> RunResult:
        """`yes` approves the plan and the gate commands in advance. Without `pr`, nothing is pushed."""
        from forge.relay.runs import start_run

        return start_run(self._authorize("run"), requirement, workflow=workflow, yes=yes, open_pr=pr, on_step=on_step)

    def resume_run(
        self, *, yes: bool = False, pr: bool = True, on_step: Callable[[StepEvent], None] | None = None
    ) -> RunResult:
        from forge.relay.runs import resume_run

        return resume_run(self._authorize("run"), yes=yes, open_pr=pr, on_step=on_step)

    def approve(
        self, message: str | None = None, *, degrade: bool = False, on_step: Callable[[StepEvent], None] | None = None
    ) -> RunResult:
        """`degrade` accepts the lower review quorum, and needs a message."""
        from forge.relay.runs import approve

        return approve(self._authorize("approve"), message, degrade=degrade, on_step=on_step)

    def reject(self, message: str, *, on_step: Callable[[StepEvent], None] | None = None) -> RunResult:
        from forge.relay.runs import reject

        return reject(self._authorize("reject"), message, on_step=on_step)

    def revise(
        self, message: str | None = None, *, anyone: bool = False, on_step: Callable[[StepEvent], None] | None = None
    ) -> RunResult:
        """Take new review comments, failed checks and `message` through code, the gate and a push.

        Only comments from people with write access count, unless `anyone` is set.
        """
        from forge.relay.runs import revise

        return revise(self._authorize("revise --anyone" if anyone else "revise"), message, anyone, on_step)

    def retry_run(self, message: str | None = None, *, on_step: Callable[[StepEvent], None] | None = None) -> RunResult:
        """After the code attempts ran out, try again with the approved plan."""
        from forge.relay.runs import retry

        return retry(self._authorize("run --retry"), message, on_step)

    def cancel_run(self, run: str | None = None) -> RunResult:
        """End the run, and stop its agent or gate. With `run`, refused unless that is the latest run's id."""
        from forge.relay.runs import cancel_run

        return cancel_run(self._authorize("run --cancel"), run)

    def latest_run(self, session: str | None = None) -> RunResult | None:
        from forge.queries.session_lookup import find_session
        from forge.relay.run_state import run_of

        return self._read(lambda project: run_of(find_session(project, session or self.caller.session).session))

    def workflows(self) -> WorkflowList:
        from forge.relay.workflows.catalog import list_workflows

        return self._read(list_workflows)

    def add_workflow(
        self, name: str, *, template: str | None = None, text: str | None = None, source: str = "text"
    ) -> WorkflowSummary:
        """Write a workflow file, from a template or from YAML `text`. `source` names that text in error messages."""
        from forge.relay.workflows.catalog import add_workflow

        given = None if text is None else (source, text)
        return self._authorize("workflow add").read(lambda project: add_workflow(project, name, template, given))

    @staticmethod
    def suggest_workflow(task: str) -> WorkflowSuggestion:
        from forge.relay.workflows.suggest import suggest

        return suggest(task)

    def check_agents(self) -> AgentChecks:
        """Make one small call to the agent of each configured role."""
        from forge.agents.check import check_agents

        return check_agents(self._authorize("agents check").repo.root)
