"""`check` and `diff`, for code review and CI."""

import os
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, workspace


def check(
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    base: Annotated[str | None, typer.Option(metavar="REV", help="Only problems that are new since REV.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check what is staged, not the files on disk.")] = False,
) -> None:
    """Find broken links, stale nodes, contradictions and more.

    Exits 1 if there is an error. In a commit hook, checks what is being committed.

    Examples:
      forge check
      forge check --strict --base origin/main
    """
    in_commit_hook = "GIT_INDEX_FILE" in os.environ
    result = workspace().check(base=base, staged=staged or in_commit_hook)
    show(result, _print_check, int(result.fails(strict)))


def diff(
    base: Annotated[str, typer.Argument(metavar="BASE", help="The branch this one will merge into.")],
) -> None:
    """Summarize this branch's decisions and changes for a PR comment.

    Lists the decisions and nodes changed since BASE, and the decisions that govern the changed code.

    Examples:
      forge diff origin/main
    """
    show(workspace().diff(base), lambda result: screen.print_utf8(result.markdown))


def _print_check(result: "forge.Check") -> None:
    for problem in result.problems:
        severity = (screen.red if problem.severity == "error" else screen.yellow)(problem.severity)
        place = f"{problem.path}:{problem.line}" if problem.line else problem.path
        screen.line(screen.cyan(place), ": ", severity, screen.dim(f" {problem.code}: "), problem.message)
    errors = sum(problem.severity == "error" for problem in result.problems)
    counts = f"{screen.counted(errors, 'error')}, {screen.counted(len(result.problems) - errors, 'warning')}."
    screen.line(counts if result.problems else screen.green("No problems."))
