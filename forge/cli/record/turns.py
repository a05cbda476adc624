"""`say`, `undo` and `import minutes`."""

from pathlib import Path
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import file_argument, show, show_recorded, text_argument, workspace
from forge.model.errors import ForgeError
from forge.text.display import counted


def say(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="`-` reads standard input.")],
    goal: Annotated[bool, typer.Option("--goal", help="This states what the Session is for.")] = False,
) -> None:
    """Add a message to the Session.

    Examples:
      forge say "想做一个成本超 50 元每日告警"
      forge say "Email is enough for now" --as PM
    """
    show_recorded(workspace().say(text_argument(text), goal=goal))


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
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Or a Slack export's folder or ZIP. `-` reads standard input.")
    ],
    channel: Annotated[str | None, typer.Option(metavar="NAME", help="The channel of a Slack export.")] = None,
) -> None:
    """Record meeting notes or a chat log as turns.

    Reads WebVTT, SRT, Google Meet, Feishu, Tencent Meeting, WeChat, Slack, IRC, markdown and `Name: text` lines.
    Text with no certain speaker is kept as notes.

    Examples:
      forge import minutes standup.vtt
      forge import minutes slack-export.zip --channel billing
    """
    from forge.formats.minutes.slack.archive import is_export, read_export

    if file and is_export(Path(file)):
        text = read_export(Path(file), channel)
    elif channel is not None:
        raise ForgeError("usage", "`--channel` applies only to a Slack export's folder or ZIP.", "Leave it out.")
    else:
        text = file_argument(file)
    show(workspace().import_minutes(text), _print_minutes)


def _print_minutes(result: "forge.ImportedMinutes") -> None:
    count = counted(len(result.turns), "turn")
    screen.line(f"Recorded {count} in ", screen.bold(result.session_title), screen.dim(f"  {result.commit[:8]}"))
