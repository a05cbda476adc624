"""The `artifact` commands."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import SessionName
from forge.cli.invocation import show, workspace

Force = Annotated[bool, typer.Option("--force", help="Also overwrite documents that were changed by hand.")]


def prd(session: SessionName = None, force: Force = False) -> None:
    """Write the Session's PRD, link it and commit it.

    Run it again to bring the document up to date.

    Examples:
      forge artifact prd
    """
    show(workspace().write_prd(session, force=force), _print_documents)


def adr(session: SessionName = None, force: Force = False) -> None:
    """Write the Session's decisions as numbered MADR files.

    Examples:
      forge artifact adr
    """
    show(workspace().write_adrs(session, force=force), _print_documents)


def link(url: Annotated[str, typer.Argument(metavar="URL")]) -> None:
    """Link a pull request, or any other URL, to the Session.

    Examples:
      forge artifact link https://git.example.com/shop/billing/pull/7
    """
    show(workspace().link_url(url), _print_linked)


def _print_documents(result: "forge.Documents") -> None:
    screen.line("Recorded in " if result.commit else "Up to date for ", screen.bold(result.session_title))
    for path in result.paths:
        screen.line("  ", screen.cyan(path), screen.dim("  changed by hand, left alone" * (path in result.left_alone)))


def _print_linked(result: "forge.Linked") -> None:
    screen.line("Linked to ", screen.bold(result.session_title))
    screen.line(screen.dim(f"  {result.kind}  "), result.ref)
