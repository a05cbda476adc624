"""`token add`, `token list` and `token revoke`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, workspace

Name = Annotated[str, typer.Argument(metavar="NAME", help="The teammate's name, as shown on their turns.")]


def add(
    name: Name,
    email: Annotated[str | None, typer.Option(metavar="ADDRESS", help="For the Git commits of their turns.")] = None,
) -> None:
    """Create a teammate's token for the web app and API.

    Turns recorded with it carry their name. The token is shown once: only its hash is stored, outside the worktree.

    Examples:
      forge token add PM --email pm@example.com
    """
    show(workspace().add_token(name, email=email), _print_issued)


def list_tokens() -> None:
    """List the teammates who have a token.

    Examples:
      forge token list
    """
    show(workspace().tokens(), _print_list)


def revoke(name: Name) -> None:
    """Revoke a teammate's token.

    From the next request, a running server rejects the token and signs their browser out.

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
    screen.table(
        [(screen.bold(one.name), one.email or "", screen.dim(screen.format_time(one.created))) for one in result.tokens]
    )
    if not result.tokens:
        screen.line("No teammate has a token. Create one with `forge token add NAME`.")
