"""Helpers for all commands: opening the workspace, reading input and showing the result."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from forge.cli import screen
from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.model.json_form import to_json

if TYPE_CHECKING:
    from forge import Recorded, Workspace

T = TypeVar("T")
NOTHING_FOUND = 1


class Options:
    json = False
    session: str | None = None
    actor: str | None = None
    agent = False
    has_read_input = False


options = Options()


def workspace(folder: Path = Path(), *, quiet: bool = False) -> "Workspace":
    from forge.workspace import Workspace

    # For a command agent started by the relay, the actor is its role.
    role = os.environ.get("FORGE_ROLE") or None
    return Workspace(
        folder.absolute(),
        session=options.session or os.environ.get("FORGE_SESSION") or None,
        actor=role if options.actor is None else options.actor,
        agent=options.agent or bool(role),
        on_notice=None if quiet else screen.notice,
        on_progress=None if quiet else screen.Progress().update,
    )


def show(result: T, render: Callable[[T], None], exit_code: int = 0) -> None:
    if options.json:
        screen.print_json(to_json(result))
    else:
        render(result)
    if exit_code:
        raise typer.Exit(exit_code)


def show_recorded(result: "Recorded") -> None:
    show(result, print_recorded)


def print_recorded(result: "Recorded") -> None:
    screen.line(
        "Recorded in ",
        screen.bold(result.session_title),
        screen.dim(f"  {result.turn} · {result.commit[:8]}"),
    )
    for path in result.writes:
        screen.line("  ", screen.cyan(path))


def is_interactive() -> bool:
    return not options.json and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def text_argument(given: str) -> str:
    """`-` means standard input, without its trailing newline."""
    return file_argument(given).removesuffix("\n") if given == "-" else given


def optional_text(given: str | None) -> str | None:
    return None if given is None else text_argument(given)


def file_argument(name: str) -> str:
    from forge.store.files import too_large
    from forge.text.file import TextFile

    try:
        if name == "-":
            if options.has_read_input:
                raise ForgeError("usage", "Standard input can be read only once.", "Use `-` for only one argument.")
            options.has_read_input = True
            data = sys.stdin.buffer.read(limits.SESSION_BYTES + 1)
        else:
            with open(name, "rb") as file:
                data = file.read(limits.SESSION_BYTES + 1)
        if len(data) > limits.SESSION_BYTES:
            raise too_large(limits.SESSION_BYTES)
        return TextFile.decode(data).text
    except Unreadable as error:
        raise error.about("Standard input" if name == "-" else name) from None
    except OSError as error:
        raise ForgeError("no-such-file", f"{name} cannot be read: {error.strerror}.", "Check the path.") from None


def pair(given: str, shape: str) -> tuple[str, str]:
    key, sign, value = given.partition("=")
    if not sign or not key.strip():
        raise ForgeError("usage", f"“{given}” is not {shape}.", f"Write it as {shape}.")
    return key.strip(), value
