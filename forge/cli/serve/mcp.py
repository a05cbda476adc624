"""`mcp`."""

from forge.cli.invocation import workspace


def mcp() -> None:
    """Serve the record to a coding agent over MCP (stdio).

    The agent's turns are recorded under its own name, its decisions are only proposed, and it cannot approve.

    Examples:
      claude mcp add forge -- forge mcp
      codex mcp add forge -- forge mcp
    """
    from forge.mcp.server import create_server

    create_server(workspace()).run("stdio")
