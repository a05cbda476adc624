"""`sync`, which shares turns through the Git remote."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, workspace
from forge.text.display import counted


def sync(
    pr: Annotated[bool, typer.Option("--pr", help="Also open the branch's pull request, or find it.")] = False,
) -> None:
    """Fetch, merge and push the current branch.

    Sessions merge automatically, and a push is never forced. Exits 1 if another file has a conflict: fix the file,
    then run this command again.

    Examples:
      forge sync
      forge sync --pr
    """
    result = workspace().sync(pr=pr)
    show(result, _print_synced, int(bool(result.conflicts)))


def _print_synced(result: "forge.Synced") -> None:
    if result.conflicts:
        screen.line(screen.red("The merge stopped, and nothing was pushed."), " Both sides changed:")
        for path in result.conflicts:
            screen.line("  ", screen.cyan(path))
        screen.line("Both versions are kept, between <<<<<<< and >>>>>>> lines.")
        screen.line("A file without them was deleted on one side, or is binary: `git add` keeps it, `git rm` drops it.")
        screen.line(screen.dim("next: "), "Keep the right text, then run `forge sync` again.")
        screen.line(screen.dim("  or: "), "Go back with `git merge --abort`.")
        return
    if result.pulled or result.pushed:
        counts = f"Pulled {counted(result.pulled, 'commit')}, pushed {result.pushed}."
        screen.line(counts, screen.dim(f"  {result.branch} · {result.remote}"))
    else:
        screen.line("Nothing to pull or push.", screen.dim(f"  {result.branch} · {result.remote}"))
    if result.pull_request:
        screen.line("Pull request: ", screen.cyan(result.pull_request))
