"""The `agents` commands."""

from typing import TYPE_CHECKING

from forge.cli import screen
from forge.cli.invocation import show, workspace

if TYPE_CHECKING:
    from forge.agents.check import AgentChecks


def check() -> None:
    """Make one small call to each agent in your config, and say what to fix.

    The calls are billed like any other. Exits 1 if one fails.

    Examples:
      forge agents check
    """
    result = workspace().check_agents()
    show(result, _print_checks, int(not result.ok))


def _print_checks(result: "AgentChecks") -> None:
    for agent in result.agents:
        tokens = agent.input_tokens + agent.output_tokens
        spent = f"  {agent.seconds:.1f} s" * bool(agent.seconds) + f" · {tokens:,} tokens" * bool(tokens)
        verdict = screen.green("ok    ") if agent.ok else screen.red("failed")
        name = agent.command or agent.model
        screen.line(verdict, "  ", screen.bold(agent.role), f"  {name}" if name else "", screen.dim(spent))
        if not agent.ok:
            screen.block(f"{agent.cause}\n{agent.hint}", " " * 8)
