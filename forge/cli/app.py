"""The Typer application, which builds each command from the command table only when it is needed."""

import inspect
import os
import re
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

import forge
from forge.cli import invocation
from forge.cli.commands import COMMANDS, FIRST_COMMANDS, GROUPS, SECTIONS, Takes
from forge.model.errors import ForgeError

_OPTION = r"--?(?:[A-Za-z][\w-]*(?:=.*)?)?"
_TEXT_MARK = "\0"  # cannot occur in a command-line argument


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Treat an argument such as `- a list item` or `--> this` as text, even though it starts with a dash."""
        options = [name for param in self.params for name in param.opts if name[0] == "-"]
        takes_value = {name for param in self.params if not getattr(param, "is_flag", True) for name in param.opts}
        marked: list[str] = []
        for arg in args:
            is_option = re.fullmatch(_OPTION, arg, re.DOTALL) or arg[:2] in options
            is_text = arg[:1] == "-" and not is_option and not (marked and marked[-1] in takes_value)
            marked.append(_TEXT_MARK * is_text + arg)
        rest = super().parse_args(ctx, marked)
        ctx.params = {name: _unmarked(value) for name, value in ctx.params.items()}
        return rest


class _Group(TyperGroup):
    prefix = ""

    def list_commands(self, ctx: Any) -> list[str]:
        names = (name.removeprefix(self.prefix).split()[0] for name in COMMANDS if name.startswith(self.prefix))
        return list(dict.fromkeys(names))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        name = self.prefix + cmd_name
        if name in GROUPS:
            group = _Group(name=name, help=GROUPS[name], rich_markup_mode=None)
            group.prefix = f"{name} "
            return group
        return build_command(name) if name in COMMANDS else None

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        known = self.list_commands(ctx)
        if args[0] not in known and not ctx.resilient_parsing:
            from difflib import get_close_matches

            similar = [self.prefix + name for name in get_close_matches(args[0], known)]
            similar += [name for name in COMMANDS if name.endswith(f" {args[0]}")]
            suggestion = f"Did you mean {' or '.join(f'`forge {name}`' for name in similar)}? " if similar else ""
            message = f"There is no command `forge {self.prefix}{args[0]}`."
            raise ForgeError("usage", message, f"{suggestion}`forge {self.prefix}--help` lists the commands.")
        return super().resolve_command(ctx, args)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args or ctx.resilient_parsing else ["--help"])

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        super().format_help_text(ctx, formatter)
        if not self.prefix:
            self._list(ctx, formatter, "Start with", FIRST_COMMANDS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        if self.prefix:
            return super().format_commands(ctx, formatter)
        shown: set[str] = set()
        for title, section in SECTIONS.items():
            names = [name for name in dict.fromkeys(full.split()[0] for full in section) if name not in shown]
            shown.update(names)
            self._list(ctx, formatter, title, names)
        return None

    def _list(self, ctx: Any, formatter: Any, title: str, names: Iterable[str]) -> None:
        with formatter.section(title):
            formatter.write_dl([(name.ljust(9), self.get_command(ctx, name).get_short_help_str(66)) for name in names])


def command_function(name: str) -> Any:
    entry = COMMANDS[name]
    return getattr(import_module(f"forge.cli.{entry.module}"), entry.function)


def build_command(name: str) -> Any:
    """The function's docstring becomes the help text. The part after `Examples:` is not rewrapped."""
    function = command_function(name)
    help, _, examples = inspect.cleandoc(function.__doc__).partition("Examples:")
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(name.split()[-1], cls=_Command, help=help, epilog=f"\b\nExamples:{examples}")(function)
    command = typer.main.get_command(single)
    command.params += _shared_options(COMMANDS[name].takes)
    return command


def _shared_options(takes: Takes) -> list[TyperOption]:
    def option(flag: str, field: str, help: str, metavar: str | None = None) -> TyperOption:
        def store(_context: Any, _parameter: Any, value: Any) -> None:
            setattr(invocation.options, field, value)

        default = None if metavar else False
        return TyperOption(
            param_decls=[flag],
            help=help,
            metavar=metavar,
            is_flag=not metavar,
            default=default,
            expose_value=False,
            callback=store,
        )

    shared = [
        (
            Takes.SESSION,
            "--session",
            "session",
            "Use this Session instead of the current one (or set FORGE_SESSION).",
            "SESSION",
        ),
        (Takes.ACTOR, "--as", "actor", "Who is speaking. By default, the Git user.", "NAME"),
        (Takes.ACTOR, "--agent", "agent", "The speaker is an agent, not a person.", None),
        (Takes.JSON, "--json", "json", "Print one JSON object.", None),
    ]
    return [option(*described[1:]) for described in shared if described[0] in takes]


def _unmarked(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_unmarked(item) for item in value]
    return value.removeprefix(_TEXT_MARK) if isinstance(value, str) else value


def _change_folder(folders: list[str] | None) -> None:
    for folder in filter(None, folders or ()):
        try:
            os.chdir(folder)
        except OSError as error:
            raise ForgeError(
                "not-a-folder", f"Cannot change to {folder}: {error.strerror}.", "Check the path after -C."
            ) from None


def _show_version(asked: bool) -> None:
    if asked:
        print(f"forge {forge.__version__}")
        raise typer.Exit


app = typer.Typer(cls=_Group, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(epilog="New here? `forge demo` runs a full example in a scratch repository.")
def _root(
    folder: Annotated[list[str] | None, typer.Option("-C", metavar="DIR", help="Run as if started in DIR.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Forge keeps the reasons behind your product in Git."""
    _change_folder(folder)
