"""`serve` and `mcp`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from forge.cli import screen
from forge.cli.invocation import workspace


def serve(
    host: Annotated[
        str, typer.Option(metavar="H", help="The address to listen on. If it is not loopback, reads need a token too.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0 takes any free port.")] = 8420,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also accept this host name, such as a proxy's. Reads then need a token."),
    ] = None,
    all_sources: Annotated[
        bool, typer.Option("--all-sources", help="Show docs and commit messages to every reader, not only to you.")
    ] = False,
    sync: Annotated[
        int | None, typer.Option(metavar="SECONDS", min=1, help="Sync this often. Conflicts go to the inbox.")
    ] = None,
    max_runs: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many runs work at once. The rest wait in a queue.")
    ] = 3,
) -> None:
    """Serve the web app and the HTTP API.

    Prints a link that signs you in. The owner's token is FORGE_TOKEN, or else the one in that link.

    Examples:
      forge serve
      forge serve --host 0.0.0.0 --port 9000
      forge serve --allow-host forge.example.com --sync 60
    """
    from forge.config import is_loopback
    from forge.store.tokens import new_token
    from forge.web.app import create_app
    from forge.web.listening import address_of, listen, run_server

    # Remove FORGE_TOKEN from the environment, so that agents, gates and hooks started here cannot act as the owner.
    # It is never printed: the link has a separate token, which is valid only until this process exits.
    chosen, generated = os.environ.pop("FORGE_TOKEN", "").strip(), new_token()
    with listen(host, port) as listener:
        app = create_app(
            Path.cwd(),
            chosen,
            generated,
            host=host,
            allowed_hosts=allow_host or (),
            all_sources=all_sources,
            max_runs=max_runs,
            sync_seconds=sync,
        )
        address = address_of(listener)
        screen.line("Forge is serving. Open this link to sign in: ", screen.cyan(f"{address}/?token={generated}"))
        screen.line(screen.dim(f"The API is described at {address}/openapi.json. Ctrl-C stops the server."))
        sys.stdout.flush()
        if not is_loopback(host):
            screen.notice("Reads need a token too. Plain HTTP exposes tokens to the network: use an HTTPS proxy.")
        run_server(app, listener)


def mcp() -> None:
    """Serve the record to a coding agent over MCP (stdio).

    The agent's turns are recorded under its own name, its decisions are only proposed, and it cannot approve.

    Examples:
      claude mcp add forge -- forge mcp
      codex mcp add forge -- forge mcp
    """
    from forge.mcp.server import create_server

    create_server(workspace()).run("stdio")
