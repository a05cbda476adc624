"""The caller of an operation. `actions/policy.py` defines what each kind of caller may do."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Caller:
    """The person or agent that runs an operation, and the Session that their writes go to.

    `access` is one of:
    - `local`: someone working in this worktree, through the command line or Python
    - `owner`: the worktree's owner, through the server
    - `teammate`: someone else, through the server with a token of their own
    - `guest`: a reader who is not signed in
    - `mcp`: a coding agent, through MCP
    """

    name: str | None = None  # by default, the Git user
    agent: bool = False
    access: Literal["local", "owner", "teammate", "guest", "mcp"] = "local"
    session: str | None = None  # by default, the current Session
    all_sources: bool = False  # lets a teammate or a guest read docs and commit messages too
    email: str | None = None  # a teammate's, for the Git commits of their turns
