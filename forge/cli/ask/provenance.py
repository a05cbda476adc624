"""`who-wrote`, `blame` and `history`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import NodeName, complete_node
from forge.cli.invocation import show, workspace

_SHALLOW = "Older history is missing, so earlier edits are unknown. In a shallow clone, run `git fetch --unshallow`."
_LABEL_CELLS = 24


def who_wrote(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A node, or any file.", autocompletion=complete_node)],
) -> None:
    """Show the last Session that wrote a file, and any later hand edits.

    Examples:
      forge who-wrote Architecture/auth.md
    """
    show(workspace().who_wrote(path), _print_who_wrote)


def blame(node: NodeName) -> None:
    """Show each line's Session and turn, or its Git author.

    A `?` marks a line that is not committed yet, or whose author is unknown because of a squash or a shallow clone.

    Examples:
      forge blame Architecture/auth.md
    """
    show(workspace().blame(node), _print_blame)


def history(node: NodeName) -> None:
    """List every revision of a node, newest first.

    Examples:
      forge history Architecture/auth.md
    """
    show(workspace().history(node), _print_history)


def _print_who_wrote(result: "forge.WhoWrote") -> None:
    screen.line(screen.cyan(result.path))
    if result.session:
        screen.fields(
            [
                ("Session", f"{result.session_title} ({result.session})"),
                ("By", f"{result.actor}{' (agent)' * bool(result.agent)}, {screen.format_time(result.at)}"),
                ("Decision", result.decision),
                ("Turn", " · ".join(filter(None, (result.turn, (result.commit or "")[:8])))),
            ]
        )
    else:
        screen.line("  No Session has written it.")
    if result.edits_since:
        screen.line("Edited by hand since:" if result.session else "Its commits:")
        edits = result.edits_since
        screen.table(
            [(screen.dim(e.commit[:8]), screen.format_time(e.at), e.author or "unknown", e.subject) for e in edits],
            "  ",
        )
    if result.uncommitted:
        screen.line(screen.yellow("It has uncommitted changes."))
    if not result.history_complete:
        screen.line(screen.dim(_SHALLOW))


def _print_blame(result: "forge.Blame") -> None:
    rows: list[tuple[screen.Part, ...]] = []
    for number, line in enumerate(result.lines, 1):
        session = screen.cyan(screen.clipped(line.session_title or "", _LABEL_CELLS))
        who = screen.clipped(line.actor or line.author or "?", _LABEL_CELLS)
        rows.append(
            (
                screen.dim(line.turn or (line.commit or "")[:8]),
                session,
                who,
                screen.dim(f"{number:>3}"),
                line.text,
            )
        )
    screen.table(rows)


def _print_history(result: "forge.History") -> None:
    screen.line(screen.cyan(result.path))
    rows = [
        (
            screen.dim((revision.commit or "")[:8]),
            screen.format_time(revision.at),
            screen.clipped(revision.actor or revision.author or "unknown", _LABEL_CELLS),
            screen.cyan(screen.clipped(revision.session_title or "", _LABEL_CELLS)),
            screen.clipped(revision.summary, 80),
        )
        for revision in result.revisions
    ]
    screen.table(rows, "  ")
    if not result.history_complete:
        screen.line(screen.dim(_SHALLOW))
