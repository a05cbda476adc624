"""The objects that every step uses to read its run, record turns and stop the run."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, TypeVar, Unpack, cast

from forge.actions.client import Client
from forge.actions.recording.turns import Recording
from forge.model.errors import ForgeError
from forge.model.journal import note_data
from forge.model.session import Actor
from forge.model.turn_data import NoteData, RunStateData, StepData, StepKeys, TurnKind, in_step
from forge.relay.run_state import Run
from forge.relay.workflows.model import OUTCOMES, Step, Workflow
from forge.relay.workflows.reader import read_workflow
from forge.text.display import one_line
from forge.text.redaction import redact

T = TypeVar("T")

RELAY = Actor("forge", agent=True)
QUESTIONS = "questions"  # the PM's outcome while it waits for answers
RETRY_HINT = "`forge run` tries again from this step."
_MAX_DETAIL_LENGTH = 200


@dataclass(frozen=True)
class StepEvent:
    """Reports that an attempt has started or, if `outcome` is set, has been recorded."""

    step: str
    attempt: int
    summary: str
    outcome: str | None = None
    ok: bool = True
    seconds: float = 0
    limit: float | None = None  # in seconds, for an attempt that has started


OnStep = Callable[[StepEvent], None]


class _StopDetails(TypedDict, total=False):
    resumable: bool
    waits_for: str
    gates: list[list[str]]
    questions: list[str]


class Stop(Exception):
    """The run cannot continue now. `more` is added to the data of the turn that records the stop."""

    def __init__(
        self, state: str, reason: str, next: str, *, field: str = "", detail: str = "", **more: Unpack[_StopDetails]
    ) -> None:
        super().__init__(reason)
        why = {"reason": reason, "field": field, "detail": detail}
        shortened = {key: one_line(redact(text), _MAX_DETAIL_LENGTH) for key, text in why.items() if text}
        given = {key: value for key, value in more.items() if value}
        self.data = cast(RunStateData, {"state": state, **shortened, "next": next, **given})
        self.text = f"{' · '.join(shortened.values())}\n\n{next}"


@dataclass(frozen=True)
class Driver:
    """The settings of the process that is executing a run."""

    client: Client  # names the run's Session
    definition: tuple[str, str]  # the workflow's YAML, and its location for error messages
    branch: str | None
    yes: bool
    opens_pr: bool
    on_step: OnStep | None

    @cached_property
    def workflow(self) -> Workflow:
        """Read on first use, so that a run whose copy is damaged can still be cancelled."""
        return read_workflow(*self.definition)

    def write(self, action: Callable[[Recording], T], typed: str = "") -> T:
        self.require_branch()
        return self.client.write("run", action, typed)

    def require_branch(self) -> None:
        if (self.client.branch or self.client.checkout.branch()) != self.branch:
            message = f"This worktree left {self.branch} while the run was working."
            raise ForgeError("wrong-branch", message, f"Go back with `git switch {self.branch}`, then `forge run`.")

    def notify(self, event: StepEvent) -> None:
        if self.on_step:
            self.on_step(event)


class Attempt:
    """One attempt at one step. It counts only after its `step` turn is committed."""

    def __init__(self, driver: Driver, run: Run, step: Step) -> None:
        self.driver, self.run, self.step = driver, run, step
        self.client = driver.client
        self.number = run.attempt(step.id)
        self.keys = StepKeys(run=run.id, step=step.id, attempt=self.number)
        self._started = time.monotonic()

    def begin(self, activity: str, limit: float | None = None) -> None:
        self.driver.notify(StepEvent(self.step.id, self.number, activity, limit=limit))
        self._started = time.monotonic()  # on a server, the run may have waited in the queue

    def note(
        self,
        recording: Recording,
        text: str,
        kind: str,
        area: str,
        severity: str = "error",
        more: NoteData | None = None,
    ) -> None:
        """Add a journal entry. Retrospectives count these by `kind`."""
        entry = note_data("error" if severity == "error" else "observation", area, severity, [f"class:{kind}"])
        data = NoteData({**entry, **self.keys, "workflow": self.run.workflow})
        recording.add(TurnKind.NOTE, text, data | (more or {}), actor=RELAY)

    def finish(
        self,
        outcome: str,
        text: str,
        data: StepData | None = None,
        first: Callable[[Recording], object] | None = None,
        *,
        again: bool = False,
    ) -> None:
        """Commit the attempt, with the turns that `first` adds. With `again`, the run stays at this step."""
        step = self.step
        ok = outcome in (OUTCOMES[step.kind][0], QUESTIONS)
        facts = in_step(self.keys, StepData(workflow=self.run.workflow, step_kind=step.kind, outcome=outcome, ok=ok))
        facts["seconds"] = round(time.monotonic() - self._started, 3)
        facts["next"] = step.id if again else step.on[outcome].to
        if again and not ok:
            facts["halted"] = True
        facts |= data or {}
        summary = text.partition("\n")[0]

        def record(recording: Recording) -> None:
            if first:
                first(recording)
            recording.add(TurnKind.STEP, text, facts, actor=RELAY)
            recording.commit(f"{step.id}: {summary}")

        self.driver.write(record)
        self.driver.notify(StepEvent(step.id, self.number, redact(summary), outcome, ok, facts["seconds"]))
