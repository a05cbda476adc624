"""`say`, `undo` and `import minutes`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import file_argument, show, show_recorded, text_argument, workspace


def say(text: Annotated[str, typer.Argument(metavar="TEXT", help="`-` reads standard input.")]) -> None:
    """Add a message to the Session.

    Examples:
      forge say "想做一个成本超 50 元每日告警"
      forge say "Email is enough for now" --as PM
    """
    show_recorded(workspace().say(text_argument(text)))


def undo(
    turn: Annotated[str | None, typer.Argument(metavar="[TURN]", help="By default, the Session's last turn.")] = None,
) -> None:
    """Undo a turn by recording a new turn that reverses it.

    Its writes are reversed, its Decision is removed, and what it superseded is in force again.
    Refused if later edits overlap.

    Examples:
      forge undo
    """
    show_recorded(workspace().undo(turn))


def import_minutes(
    file: Annotated[str, typer.Argument(metavar="FILE", help="`-` reads standard input.")],
) -> None:
    """Record meeting notes or a chat log as turns.

    Each `Name: text` or `姓名：内容` starts a turn by that speaker; other lines continue it.

    Examples:
      forge import minutes standup.txt
    """
    show(workspace().import_minutes(file_argument(file)), _print_minutes)


def _print_minutes(result: "forge.ImportedMinutes") -> None:
    count = screen.counted(len(result.turns), "turn")
    screen.line(f"Recorded {count} in ", screen.bold(result.session_title), screen.dim(f"  {result.commit[:8]}"))
