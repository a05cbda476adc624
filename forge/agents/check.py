"""Make one small call to each configured agent, and report what works."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from forge.agents.command import CommandAgent
from forge.agents.interface import Agent, AgentFailure, AgentTask, AgentUsage, BadReply, Limits
from forge.agents.retries import ask, write_code
from forge.agents.settings import agent_for, table_name
from forge.config import Table, personal_settings
from forge.model.errors import ForgeError
from forge.store.repo import Repo
from forge.store.worktrees import detached_clone
from forge.text.names import field_name

_LIMITS = Limits(seconds=120, tokens=50_000, replies=1)
_PROMPT = 'This is a connection test. Change no files. Reply with only this JSON: {"ok": true}'
_TOOL_PROMPT = "This is a connection test. Call the list_files tool once, then reply with only the word OK."
_TIMEOUT_HINT = "Check that the server answers, or that the command is not waiting for a login or a confirmation."


@dataclass(frozen=True)
class AgentCheck:
    role: str
    model: str | None
    command: str | None  # the program alone, because its arguments may hold a key
    ok: bool
    seconds: float
    input_tokens: int
    output_tokens: int
    code: str | None = None  # the failure's stable error code
    cause: str | None = None
    hint: str | None = None  # the next step


@dataclass(frozen=True)
class AgentChecks:
    ok: bool
    agents: list[AgentCheck]


def check_agents(root: Path) -> AgentChecks:
    """Check each `[agents.ROLE]` table. A default model that also has the code role is checked again with tools."""
    settings = personal_settings()
    roles = list(dict.fromkeys(map(field_name, settings.table("agents").names))) or ["default"]
    checks = [_check(role, settings, root) for role in roles]
    if "code" not in roles and any(check.role == "default" and check.ok and not check.command for check in checks):
        checks.append(_check("code", settings, root))
    return AgentChecks(all(check.ok for check in checks), checks)


def _check(role: str, settings: Table, root: Path) -> AgentCheck:
    model, program = _model_and_program(role, settings.table("agents"))
    try:
        usage = _call(agent_for(role, settings), root)
    except ForgeError as error:
        usage = error.usage if isinstance(error, AgentFailure) else AgentUsage()
        spent = usage.seconds, usage.input_tokens, usage.output_tokens
        hint = _TIMEOUT_HINT if error.code == "agent-timeout" else error.hint
        return AgentCheck(role, model, program, False, *spent, error.code, error.message, hint)
    return AgentCheck(role, model, program, True, usage.seconds, usage.input_tokens, usage.output_tokens)


def _model_and_program(role: str, agents: Table) -> tuple[str | None, str | None]:
    with suppress(ForgeError):  # `agent_for` reports the invalid value
        table = agents.table(table_name(role, agents) or role)
        return table.get("model", str), next(iter(table.texts("command")), None)
    return None, None


def _call(agent: Agent, root: Path) -> AgentUsage:
    is_command = isinstance(agent, CommandAgent)
    needs_tools = agent.role == "code" and not is_command
    with _temporary_repository(root if is_command else None) as folder:
        task = AgentTask(_TOOL_PROMPT if needs_tools else _PROMPT, folder, "check", _LIMITS)
        usage = (write_code(agent, task) if agent.role == "code" else ask(agent, task, _require_json)).usage
    if needs_tools and not usage.tools:
        hint = "The code role needs tool calls. Enable them on the server, or use another model."
        raise AgentFailure("malformed", "The model was asked to call a tool, and did not.", hint, usage)
    return usage


def _require_json(reply: str) -> None:
    if not re.search(r'\{\s*(".*)?\}', reply, re.DOTALL):
        raise BadReply(f"The reply has no JSON object: {reply.strip() or '(empty)'}")


@contextmanager
def _temporary_repository(source: Path | None) -> Iterator[Path]:
    """An empty repository, or a clone of `source` for a command that is one of its scripts."""
    with tempfile.TemporaryDirectory(prefix="forge-check-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        if source is None:
            Repo.create(folder)
        else:
            detached_clone(source, folder)
        yield folder
