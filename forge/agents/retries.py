"""Ask an agent, and retry a limited number of times until the reply is usable."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TypeVar

from forge.agents.interface import Agent, AgentAnswer, AgentTask, BadReply, Exchange, Meter
from forge.agents.prompt_text import well_formed
from forge.agents.tools import GateRunner, Tools
from forge.text.redaction import redact

T = TypeVar("T")
_log = logging.getLogger(__name__)
_CORRECTION = "That could not be used. {}\n\nFix that and reply again in full, in the form first asked for."


def ask(
    agent: Agent, task: AgentTask, read: Callable[[str], T], check: Callable[[T], object] | None = None
) -> AgentAnswer[T]:
    """Parse the reply with `read`. If `read` or `check` raises `BadReply`, the agent is told why and asked again."""

    def accept(text: str) -> T:
        value = read(text)
        if check:
            check(value)
        return value

    return _answer(agent, task, accept, None)


def write_code(agent: Agent, task: AgentTask, run_gate: GateRunner | None = None) -> AgentAnswer[str]:
    """Let the agent edit `task.folder`, and return its final message. Only a model calls `run_gate`."""
    return _answer(agent, task, str.strip, Tools(task.folder, run_gate))


def _answer(agent: Agent, task: AgentTask, accept: Callable[[str], T], tools: Tools | None) -> AgentAnswer[T]:
    meter = Meter(task.limits)
    say = agent.converse(task, meter, tools)
    requested_at = _now()
    sent: list[str] = []
    message = task.prompt
    while True:
        sent.append(redact(well_formed(message)))
        reply = say(sent[-1])
        exchange = Exchange("\n\n".join(sent), reply.text, requested_at, _now())
        _log.info("session=%s role=%s reply=%d %s", task.session, agent.role, len(sent), meter.usage)
        try:
            if reply.flaw:
                raise BadReply(reply.flaw)
            return AgentAnswer(accept(reply.text), meter.usage, exchange)
        except BadReply as error:
            if len(sent) >= task.limits.replies:
                asked = f"It was asked {len(sent)} times. " * (len(sent) > 1)
                hint = f"{asked}Try again, or give the {agent.role} role a stronger model."
                raise meter.failure("malformed", str(error), hint) from None
            message = _CORRECTION.format(error)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
