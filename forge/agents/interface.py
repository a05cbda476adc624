"""The inputs and results of a call to an agent, and the meter that enforces its limits."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Literal, Protocol, TypeVar

from forge.model.errors import ForgeError
from forge.model.turn_data import UsageData
from forge.text.display import one_line
from forge.text.redaction import redact

if TYPE_CHECKING:
    from forge.agents.tools import Tools

T = TypeVar("T")
FailureKind = Literal[
    "timeout", "token-limit", "malformed", "unreachable", "rate-limited", "unauthorised", "refused", "exit-code"
]


@dataclass(frozen=True, slots=True)
class Limits:
    """Limits for one call, including all its requests, tool uses and retries."""

    seconds: float = 1800
    tokens: int = 2_000_000  # input and output; a tool loop pays for its history with each request
    replies: int = 3  # the maximum number of attempts to get a usable reply


@dataclass(frozen=True, slots=True)
class AgentTask:
    prompt: str
    folder: Path  # where a command runs, and the only folder that a model's tools can access
    session: str  # the Session's id
    limits: Limits = Limits()


@dataclass(frozen=True, slots=True)
class AgentUsage:
    input_tokens: int = 0
    output_tokens: int = 0
    tools: Mapping[str, int] = field(default_factory=dict)
    seconds: float = 0

    def turn_data(self) -> UsageData:
        """The keys `tokens` and `tools` of a turn. Unknown values are left out."""
        data = UsageData()
        if self.input_tokens or self.output_tokens:
            data["tokens"] = {"input": self.input_tokens, "output": self.output_tokens}
        if self.tools:
            data["tools"] = dict(self.tools)
        return data


@dataclass(frozen=True, slots=True)
class Exchange:
    request: str  # the prompt as sent, then any corrections
    reply: str  # the accepted reply as received
    requested_at: str
    replied_at: str


@dataclass(frozen=True)
class AgentAnswer(Generic[T]):
    value: T
    usage: AgentUsage
    exchange: Exchange


class AgentFailure(ForgeError):
    """A call that produced no usable reply. `kind` is stable, and `detail` is one redacted line."""

    def __init__(self, kind: FailureKind, detail: str, hint: str, usage: AgentUsage) -> None:
        self.kind = kind
        self.detail = one_line(redact(detail), 600)
        self.usage = usage
        super().__init__(f"agent-{kind}", self.detail, hint)


class Meter:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.input_tokens = 0
        self.output_tokens = 0
        self.tools: Counter[str] = Counter()
        self._started = time.monotonic()

    @property
    def usage(self) -> AgentUsage:
        return AgentUsage(self.input_tokens, self.output_tokens, dict(self.tools), round(self._seconds, 3))

    @property
    def seconds_left(self) -> float:
        return self.limits.seconds - self._seconds

    @property
    def tokens_left(self) -> int:
        return self.limits.tokens - self.input_tokens - self.output_tokens

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def check_limits(self, request_tokens: int) -> None:
        """Refuse a request if time has run out, or if its input alone would exceed the token limit."""
        if self.seconds_left <= 0:
            raise self.timeout()
        if request_tokens >= self.tokens_left:
            used = self.input_tokens + self.output_tokens
            detail = (
                f"{used} of {self.limits.tokens} tokens are used, and the next request needs about {request_tokens}."
            )
            raise self.failure("token-limit", detail, "Raise the step's limit on tokens, or ask for less at once.")

    def timeout(self) -> AgentFailure:
        detail = f"The agent did not finish in {self.limits.seconds:g} seconds."
        return self.failure("timeout", detail, "Try again, or raise the step's limit on time.")

    def failure(self, kind: FailureKind, detail: str, hint: str) -> AgentFailure:
        return AgentFailure(kind, detail, hint, self.usage)


@dataclass(frozen=True, slots=True)
class AgentReply:
    text: str
    flaw: str | None = None  # why the reply is unusable regardless of its text; worded for the agent


Conversation = Callable[[str], AgentReply]


class Agent(Protocol):
    @property
    def role(self) -> str: ...

    @property
    def flavor(self) -> str:
        """`openai` or `anthropic` for a model, and the program's name for a command."""

    @property
    def model(self) -> str | None:
        """None for a command whose config names no model."""

    def converse(self, task: AgentTask, meter: Meter, tools: "Tools | None") -> Conversation:
        """Return a function that sends a message. Each message follows the earlier messages and their replies."""


class BadReply(Exception):
    """A reply that cannot be used. The exception's message is sent back to the agent."""
