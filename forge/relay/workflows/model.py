"""A workflow: steps, and where each of their outcomes leads."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ENDS = ("completed", "failed", "cancelled")
ERROR = "error"
AGENT_ROLES = ("pm", "architect", "code")
# The first outcome means success. By default it leads to the next step, and the other outcomes end the run.
OUTCOMES = {
    "agent": ("done", ERROR),
    "gate": ("pass", "fail"),
    "approval": ("approved", "rejected"),
    "review": ("pass", "fail"),
    "publish": ("done",),
}


@dataclass(frozen=True)
class Transition:
    to: str
    max_transitions: int | None = None


@dataclass(frozen=True)
class Step:
    id: str
    kind: str
    on: Mapping[str, Transition] = field(default_factory=dict)
    max_attempts: int = 10
    role: str = ""
    writes: bool = False
    instructions: str = ""
    timeout: int | None = None  # seconds
    max_tokens: int | None = None
    gate: str = ""
    protect: tuple[str, ...] = ()
    reviewers: tuple[str, ...] = ()
    minimum: int = 0
    degraded_minimum: int | None = None


@dataclass(frozen=True)
class Workflow:
    source: str
    description: str
    steps: Mapping[str, Step]
    max_transitions: int

    @property
    def gates(self) -> list[Step]:
        return [step for step in self.steps.values() if step.kind == "gate"]

    def writing_step(self, role: str) -> Step | None:
        """The first step in which this role may write."""
        return next((step for step in self.steps.values() if step.role == role and step.writes), None)

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(step.role for step in self.steps.values() if step.role))
