"""`guard`, `check` and `diff`, for planning, code review and CI."""

import os
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, text_argument, workspace
from forge.text.display import counted


def guard(
    plan: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="The plan; `-` reads standard input.")
    ] = None,
    base: Annotated[str | None, typer.Option(metavar="REV", help="Check what the work since REV adds.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check what the staged changes add.")] = False,
    judge: Annotated[bool, typer.Option("--judge", help="Have the scribe agent judge the related decisions.")] = False,
) -> None:
    """Check a plan or a change against the decisions in force.

    A conflict is a rejected option that is clearly being brought back; with one, this exits 1. Up to three related
    decisions follow, for you to judge. In a change, the added dependencies and imports are checked.

    Examples:
      forge guard "let's switch search to Fuse.js"
      forge guard --base main
    """
    result = workspace().guard(text_argument(" ".join(plan)) if plan else None, base=base, staged=staged, judge=judge)
    show(result, print_guarded, int(bool(result.conflicts)))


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
    post: Annotated[bool, typer.Option("--post", help="Create or update one comment on the pull request.")] = False,
) -> None:
    """Summarize this branch's decisions and changes for a PR comment.

    Lists the guard's conflicts, the decisions and nodes changed since BASE, and the decisions that govern the changed
    code. A conflict does not change the exit code; `forge guard --base` exits 1 on one.

    Examples:
      forge diff origin/main
      forge diff origin/main --post
    """
    show(workspace().diff(base, post=post), _print_diff)


def _print_diff(result: "forge.Diff") -> None:
    if result.comment:
        screen.line("Comment: ", screen.cyan(result.comment))
    else:
        screen.print_utf8(result.markdown)


def print_guarded(result: "forge.Guarded") -> None:
    for number, conflict in enumerate(result.conflicts):
        screen.line("\n" * bool(number), screen.red("Conflict: "), screen.bold(conflict.title))
        screen.fields(
            [
                ("Rejected", conflict.option),
                ("Because", conflict.reason),
                ("Added", conflict.path and f"{conflict.path}:{conflict.line}  {conflict.quote}"),
                ("Record", screen.cyan(conflict.decision)),
            ]
        )
    if result.conflicts:
        screen.line("If that no longer holds, record a decision with `--supersedes` and the record's path.")
    else:
        screen.line("No conflict found.")
    if result.related:
        screen.line("\nRelated decisions, worth reading first:")
    for related in result.related:
        label = {"rejected": "Turned down: ", "proposed": "Only proposed: "}.get(related.status or "", "")
        screen.line(screen.yellow(label), screen.bold(related.title), "  ", screen.cyan(related.decision))
        screen.fields([("", related.excerpt)], indent="")


def _print_check(result: "forge.Check") -> None:
    for problem in result.problems:
        severity = (screen.red if problem.severity == "error" else screen.yellow)(problem.severity)
        place = f"{problem.path}:{problem.line}" if problem.line else problem.path
        screen.line(screen.cyan(place), ": ", severity, screen.dim(f" {problem.code}: "), problem.message)
    errors = sum(problem.severity == "error" for problem in result.problems)
    counts = f"{counted(errors, 'error')}, {counted(len(result.problems) - errors, 'warning')}."
    screen.line(counts if result.problems else screen.green("No problems."))
