"""`connect` and `hook`."""

import json
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, workspace
from forge.model import limits
from forge.model.errors import missing_extra

AgentName = Annotated[str, typer.Argument(metavar="claude|codex|cursor|gemini")]


def connect(
    agent: AgentName,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take out what this command added.")] = False,
) -> None:
    """Give a coding agent the right decision at the right moment.

    Sets up the MCP server, the hooks and a few instruction lines in this repository. Other settings are kept.
    Commit the files to share them; a teammate who has not installed Forge is not affected.

    Examples:
      forge connect claude
      forge connect codex --remove
    """
    show(workspace().connect(agent, dry_run=dry_run, remove=remove), lambda result: _print_connected(result, dry_run))


def hook(agent: AgentName) -> None:
    """Answer one hook event from a coding agent.

    The hooks that `forge connect` sets up call this. It reads the event on standard input, and always exits 0.

    Examples:
      forge hook claude < event.json
    """
    with suppress(Exception):
        from forge.hooks.clients import coding_agent
        from forge.hooks.events import repository_for

        event = json.loads(sys.stdin.buffer.read(limits.SESSION_BYTES))
        if reply := workspace(repository_for(coding_agent(agent), event), quiet=True).hook(agent, event):
            print(json.dumps(reply))


def _print_connected(result: "forge.Connected", dry_run: bool) -> None:
    if not result.changed:
        screen.line("Nothing to change.")
    for path, diff in result.diffs.items():
        screen.line("Would change " if dry_run else "Changed ", screen.cyan(path))
        screen.diff(diff)
    if result.next:
        screen.line(screen.dim("next: "), result.next, " Commit these files to share them.")
        if find_spec("mcp") is None:
            error = missing_extra("The hooks work, but the MCP server cannot start without the `mcp` extra.", "mcp")
            screen.line(screen.yellow("warning: "), error.message, " ", error.hint)
