"""`inbox`, and `proposal accept` and `reject`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import complete_node
from forge.cli.invocation import is_interactive, optional_text, print_recorded, show, show_recorded, workspace
from forge.model.errors import ForgeError

Proposals = Annotated[
    list[str], typer.Argument(metavar="REF...", help="A proposal's path or title.", autocompletion=complete_node)
]
Message = Annotated[str | None, typer.Option("--message", "-m", metavar="TEXT", help="Your reason.")]


def inbox(
    only_list: Annotated[bool, typer.Option("--list", help="In a terminal, do not ask about each proposal.")] = False,
) -> None:
    """Show what waits for a person.

    That is proposals, stopped runs, stale nodes, contradictions and merge conflicts. In a terminal, you accept, edit
    or reject each proposal with one key.

    Examples:
      forge inbox
    """
    show(workspace().inbox(), lambda result: _print_inbox(result, is_interactive() and not only_list))


def accept(
    proposals: Proposals,
    message: Message = None,
    node: Annotated[str | None, typer.Option("--node", metavar="NODE", help="A node that it affects.")] = None,
    section: Annotated[str | None, typer.Option(metavar="H", help="That node's section to rewrite.")] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="Write this, not the held text.")] = None,
    base: Annotated[str | None, typer.Option(metavar="REVISION", help="The revision that you edited.")] = None,
    supersedes: Annotated[list[str] | None, typer.Option(metavar="NODE", help="A decision that it replaces.")] = None,
    anyway: Annotated[bool, typer.Option("--anyway", help="Contradict a decision in force, and record that.")] = False,
) -> None:
    """Accept proposals, and write the text that they hold.

    The guard runs first, and what a proposal supersedes is retired. An agent is refused.

    Examples:
      forge proposal accept "Use SQLite"
      forge proposal accept "Use SQLite" --node Architecture/storage.md --section Engine --text "One SQLite file."
    """
    edit = {"node": node, "section": section, "text": optional_text(text), "base": base}
    show_recorded(
        workspace().accept_proposals(proposals, message=message, supersedes=supersedes or (), anyway=anyway, **edit)
    )


def reject(proposals: Proposals, message: Message = None) -> None:
    """Reject proposals, and take back what they wrote.

    A decision stays on record as rejected. A proposed story or risk is removed. An agent is refused.

    Examples:
      forge proposal reject "Use SQLite" -m "we need concurrent writers"
    """
    show_recorded(workspace().reject_proposals(proposals, message=message))


def _print_inbox(result: "forge.Inbox", asks: bool) -> None:
    if not result.items:
        screen.line("Nothing is waiting for you.")
    for number, item in enumerate(result.items):
        if number:
            screen.line()
        _print_item(item)
        if item.kind != "proposal" or not asks:
            screen.fields([("Next", item.next)])
        elif not _review(item):
            return


def _print_item(item: "forge.InboxItem") -> None:
    screen.line(screen.yellow(item.type or item.kind), "  ", screen.bold(item.title), "  ", screen.cyan(item.ref))
    screen.fields(
        [
            ("Chose", item.chose),
            ("Because" if item.kind == "proposal" else "Why", item.detail),
            *(("Rejects", other.with_reason()) for other in item.over),
            *(("Supersedes", path) for path in item.supersedes),
            *(("" if n else "Said", f"{quote.actor}: {quote.text}") for n, quote in enumerate(item.quotes)),
            *(("Conflict", screen.red(f"“{c.title}” rejected {c.option}. {c.reason or ''}")) for c in item.conflicts),
        ]
    )
    for change in item.changes:
        verb = "Has written" if change.written else "Will write" if change.diff else "Will be listed in"
        screen.line(screen.dim(f"  {verb} "), screen.cyan(change.path))
        screen.diff(change.diff)
        if change.overlaps:
            screen.line(screen.red("  These lines have changed since the proposal. Edit the text to accept it."))


def _review(item: "forge.InboxItem") -> bool:
    """Ask until the proposal is settled or skipped. False means that the person wants to stop."""
    keys = "[a]ccept, [e]dit and accept, [r]eject, [s]kip, [q]uit" + ", [u] supersede and accept" * bool(item.conflicts)
    while True:
        screen.line(screen.dim(f"  {keys}"))
        key = typer.getchar().lower()
        try:
            if key in ("s", "q", "\x1b", ""):
                return key == "s"
            if key == "r":
                print_recorded(workspace().reject_proposals([item.ref]))
                return True
            if key in ("a", "e") or (key == "u" and item.conflicts):
                print_recorded(_accept(item, key))
                return True
        except ForgeError as error:
            screen.notice(f"{error.message} {error.hint}")


def _accept(item: "forge.InboxItem", key: str) -> "forge.Recorded":
    """`e` edits the held text. With none, it edits the proposal's own file."""
    from forge.cli import editor

    supersedes = [conflict.decision for conflict in item.conflicts] if key == "u" else []
    anyway = bool(item.conflicts) and key != "u"
    if anyway and not typer.confirm("  Keep both, and record the contradiction?"):
        raise ForgeError("not-confirmed", "It was not accepted.", "Choose again.")
    change = next((change for change in item.changes if change.text is not None), None) if key == "e" else None
    if key == "e" and change is None:
        editor.edit_nodes([item.ref])
    edit = {"node": change.path, "section": change.section, "base": change.revision} if change else {}
    edit |= {"text": editor.edit_text(change.text or "")} if change else {}
    return workspace().accept_proposals([item.ref], supersedes=supersedes, anyway=anyway, **edit)
