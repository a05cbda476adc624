"""`init` and `import adr`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import AllowSecrets
from forge.cli.invocation import is_interactive, show, workspace
from forge.text.display import counted


def init() -> None:
    """Set up the folders and forge.toml. Optional.

    Outside a Git repository, creates one. Offers to import any ADR folders it finds.

    Examples:
      forge init
    """
    forge.Workspace.create()
    show(workspace().init(), _print_initialized)


def import_adr(
    folder: Annotated[str, typer.Argument(metavar="DIR")],
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Write new decisions there, in its numbering and dialect.")
    ] = False,
    allow_secrets: AllowSecrets = False,
) -> None:
    """Import a folder of ADRs.

    A folder in the repository is read in place and never converted. Any other is copied in, byte for byte.

    Examples:
      forge import adr docs/adr --adopt
    """
    show(workspace().import_adr(folder, adopt=adopt, allow_secrets=allow_secrets), _print_imported)


def _print_initialized(result: "forge.Initialized") -> None:
    screen.line("Forge is set up in " if result.created else "Forge was already set up in ", screen.bold(result.root))
    for folder in result.adr_folders:
        screen.line("Found ADRs in ", screen.cyan(folder), screen.dim(f"  (forge import adr {folder})"))
        if is_interactive() and typer.confirm(
            "Register them, so that `check` and `save` cover them too?", default=True
        ):
            _print_imported(workspace().import_adr(f"{result.root}/{folder}"))
    screen.line(screen.dim("next: "), "forge session new TITLE")


def _print_imported(result: "forge.ImportedAdrs") -> None:
    screen.line(f"{counted(len(result.records), 'decision')} in ", screen.cyan(result.folder))
    screen.table([(screen.dim("skipped"), skipped.path, skipped.reason) for skipped in result.skipped], "  ")
    for problem in result.problems:
        screen.line("  ", screen.yellow("unclear"), f"  {problem.path}:{problem.line or 1}  {problem.message}")
