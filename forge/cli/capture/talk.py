"""`distill` and `ask`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import show, text_argument, workspace
from forge.text.display import counted


def distill(
    session: Annotated[str | None, typer.Argument(metavar="[SESSION]", help="By default, the current one.")] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Find only the decisions that are marked.")] = False,
) -> None:
    """Propose the decisions, stories and risks in a Session's talk.

    With no agent, it finds decisions marked with words such as Decision:, RESOLVED, "we agreed", 决定 or 结论.
    Each proposal quotes its source, and waits in `forge inbox`. Nothing is proposed twice.

    Examples:
      forge distill
      forge distill "Weekly planning" --no-model
    """
    result = workspace().distill(session, use_model=not no_model)
    show(result, _print_distilled, int(bool(result.failure)))


def ask(
    question: Annotated[list[str], typer.Argument(metavar="TEXT", help="`-` reads standard input.")],
    to: Annotated[str, typer.Option(metavar="ROLE", help="pm, architect, or a role of your own.")] = "architect",
) -> None:
    """Put a question to an agent, inside the Session.

    The agent gets the talk and the relevant record. Its reply is a turn that cites its sources, and may make proposals.

    Examples:
      forge ask "does this clash with anything we decided?"
      forge ask "what are the user stories here?" --to pm
    """
    show(workspace().ask(text_argument(" ".join(question)), to=to), _print_asked)


def _print_distilled(result: "forge.Distilled") -> None:
    if not result.proposals:
        screen.line("Nothing new to propose.")
    _print_proposals(result.proposals)
    if result.failure:
        screen.line(screen.red("Stopped: "), result.failure)
    if result.unread:
        screen.line(f"{counted(result.unread, 'turn')} not read yet. Run this again to continue.")
    if result.tokens:
        screen.line(screen.dim(f"{result.tokens:,} tokens"))


def _print_asked(result: "forge.Asked") -> None:
    screen.block(result.reply, indent="")
    screen.fields((("" if number else "Cites", screen.cyan(ref)) for number, ref in enumerate(result.cites)), indent="")
    _print_proposals(result.proposals)


def _print_proposals(proposals: "list[forge.Proposed]") -> None:
    for proposal in proposals:
        screen.line("Proposed ", screen.bold(proposal.title), "  ", screen.cyan(proposal.path))
    if proposals:
        screen.line(screen.dim("next: "), "forge inbox")
