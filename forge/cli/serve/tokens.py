"""`token add`, `token list` and `token revoke`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, workspace

Name = Annotated[str, typer.Argument(metavar="NAME", help="The teammate, as their turns name them.")]


def add(name: Name) -> None:
    """Make a teammate's token for the web app and API.

    What they record with it is theirs. It is shown once: only its hash is kept, outside the tree.

    Examples:
      forge token add PM
    """
    show(workspace().add_token(name), _print_issued)


def list_tokens() -> None:
    """List the teammates who have a token.

    Examples:
      forge token list
    """
    show(workspace().tokens(), _print_list)


def revoke(name: Name) -> None:
    """Take a teammate's token back.

    A running server refuses it, and signs their browser out, from the next request on.

    Examples:
      forge token revoke PM
    """
    revoked = workspace().revoke_token(name)
    show(revoked, lambda teammate: screen.line("Revoked the token of ", screen.bold(teammate.name)))


def _print_issued(issued: "forge.IssuedToken") -> None:
    screen.line("The token of ", screen.bold(issued.name), ", shown only now:")
    screen.line("  ", screen.cyan(issued.token))
    screen.line(screen.dim("next: "), "they paste it on the sign-in page, or send it as `Authorization: Bearer TOKEN`")


def _print_list(result: "forge.TokenList") -> None:
    screen.table([(screen.bold(one.name), screen.dim(screen.moment(one.created))) for one in result.tokens])
    if not result.tokens:
        screen.line("No teammate has a token. Make one with `forge token add NAME`.")
