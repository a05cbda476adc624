"""`demo`: a full example that runs the real commands."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from forge.cli import screen
from forge.model.errors import ForgeError
from forge.store import git, log
from forge.store.repo import Repo

_STORY = """作为财务，我想在每日成本超过 50 元时收到告警。

## 验收标准

- 当日成本超过 50 元后 5 分钟内告警
- 同一天只告警一次"""
_AUTH = "# Auth\n\n## Tokens\n\nAccess tokens expire after 15 minutes.\n"
_MEETING = """PM: Finance wants a year of cost history.
Architect: That is a few thousand rows, and only one process writes them.
Architect: Decision: use SQLite, not Postgres, because nobody then has to run a database server.
"""
_BEFORE_THE_EDIT = (
    ["session", "new", "添加成本告警"],
    ["say", "想做一个成本超 50 元每日告警", "--as", "PM"],
    ["node", "write", "UserStory/成本告警.md", "--text", _STORY, "--set", "priority=high", "--as", "PM"],
    ["say", "Alert consumers must be able to replay past cost events.", "--as", "Architect"],
    [
        *(
            "decide",
            "Use NATS for the event bus",
            "--because",
            "consumers replay by subject",
            "--as",
            "Architect",
        ),
        *("--chose", "NATS", "--over", "Redis Streams: memory-bound retention"),
        *("--node", "Architecture/event-bus.md", "--section", "Transport", "--text", "事件通过NATS分发。"),
    ],
    ["node", "write", "Architecture/event-bus.md", "--link", "implements=UserStory/成本告警.md"],
)
_AFTER_THE_EDIT = (
    ["save", "-m", "tighten token expiry"],
    ["who-wrote", "Architecture/auth.md"],
    ["why", "why NATS over Redis Streams"],
    ["blame", "Architecture/event-bus.md"],
    ["replay", "添加成本告警"],
    ["import", "minutes", "-"],
    ["distill", "--no-model"],
    ["inbox", "--list"],
    [
        *("proposal", "accept", "Use SQLite, not Postgres", "--node", "Architecture/storage.md"),
        *("--section", "Cost history", "--text", "One SQLite file holds a year of costs."),
    ],
    ["blame", "Architecture/storage.md"],
    ["artifact", "prd"],
    ["artifact", "adr"],
    ["artifact", "link", "https://git.example.com/shop/billing/pull/7"],
    ["impact", "UserStory/成本告警.md"],
)


def demo(
    folder: Annotated[
        str | None,
        typer.Argument(metavar="[DIR]", help="A new or empty folder. By default, a temporary one."),
    ] = None,
) -> None:
    """Run a full example in a scratch repository.

    Examples:
      forge demo
    """
    root = Path(folder or tempfile.mkdtemp(prefix="forge-demo-"))
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise ForgeError("not-empty", f"{root} is not an empty folder.", "Give a new folder, or leave out DIR.")
    settings = {
        "user.name": "Developer",
        "user.email": "developer@example.com",
        "commit.gpgSign": "false",
        "core.hooksPath": ".git/hooks",
    }
    repo = Repo.create(root, settings)
    for command in _BEFORE_THE_EDIT:
        _run(repo, command)
    _announce("$EDITOR ontology/Architecture/auth.md")
    repo.file("ontology/Architecture/auth.md").write_text(_AUTH, "utf-8")
    for command in _AFTER_THE_EDIT:
        _run(repo, command)
    _announce("git log --oneline")
    screen.block("\n".join(map(" ".join, log.subjects(repo))), indent="")
    screen.line("\nYou can explore the repository at ", screen.cyan(str(repo.root)))


def _announce(command: str) -> None:
    screen.line()
    screen.line(screen.dim("$ "), screen.bold(command))
    sys.stdout.flush()


def _run(repo: Repo, args: list[str]) -> None:
    _announce(" ".join(["forge", *(shlex.quote(arg) if " " in arg else arg for arg in args)]))
    env = {name: value for name, value in git.environment().items() if name not in ("FORGE_SESSION", "FORGE_ROLE")}
    typed = _MEETING if "-" in args else ""
    screen.block(typed)
    sys.stdout.flush()
    if code := subprocess.run(
        [sys.executable, "-P", "-m", "forge", *args], cwd=repo.root, env=env, input=typed.encode(), check=False
    ).returncode:
        raise typer.Exit(code)
