"""`decide`, which prompts for missing values when run in a terminal."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import complete_node
from forge.cli.ask.checks import print_guarded
from forge.cli.invocation import is_interactive, optional_text, print_recorded, show, workspace
from forge.model.errors import ForgeError


def decide(
    title: Annotated[str | None, typer.Argument(metavar="TITLE")] = None,
    because: Annotated[str | None, typer.Option(metavar="TEXT", help="The reason. Required.")] = None,
    chose: Annotated[str | None, typer.Option(metavar="OPTION", help="The option chosen.")] = None,
    over: Annotated[
        list[str] | None, typer.Option(metavar='"OPTION: REASON"', help="An option rejected. Repeatable.")
    ] = None,
    supersedes: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE", help="A decision that this one replaces.", autocompletion=complete_node),
    ] = None,
    governs: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Code that it governs; '**' for the whole repository.")
    ] = None,
    status: Annotated[str | None, typer.Option(metavar="S", help="Default: accepted (agents: proposed).")] = None,
    nodes: Annotated[
        list[str] | None,
        typer.Option("--node", metavar="NODE", help="A node it affects. Repeatable.", autocompletion=complete_node),
    ] = None,
    section: Annotated[str | None, typer.Option(metavar="H", help="The node's section to rewrite.")] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The section's new text.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Let --text replace a node's whole body.")] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Write the section, or the nodes, in your editor.")] = False,
    anyway: Annotated[bool, typer.Option("--anyway", help="Contradict a decision in force, and record that.")] = False,
    context: Annotated[str | None, typer.Option(metavar="TEXT", help="The problem that called for a decision.")] = None,
    consequences: Annotated[
        list[str] | None, typer.Option("--consequence", metavar="TEXT", help="What follows from it. Repeatable.")
    ] = None,
    sources: Annotated[
        list[str] | None, typer.Option("--from", metavar="TURN", help="A turn that led to it. Repeatable.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REVISION", help="The node's revision that --text was written on.")
    ] = None,
    on_accept: Annotated[
        bool, typer.Option("--on-accept", help="Only propose it, and change its nodes when it is accepted.")
    ] = False,
) -> None:
    """Record a decision, and rewrite the nodes it affects.

    Each --node gets --text if that is given, else its unsaved edits, else an entry under its Decisions heading.
    You cannot choose an option that a decision in force rejected for the same node. Starts a Session if there is none.
    In a terminal, it first shows any conflicting or related decisions, and asks.

    Examples:
      forge decide "Use NATS for the event bus" --because "consumers replay by subject" \\
        --chose NATS --over "Redis Streams: memory-bound retention" \\
        --node Architecture/event-bus.md --section Transport --text "事件通过NATS分发。"
    """
    title, because, text = optional_text(title), optional_text(because), optional_text(text)
    if is_interactive() and not (title and because):
        title = title or typer.prompt("What is decided")
        chose = chose or _ask("Option chosen")
        because = because or typer.prompt("Because")
        over = over or list(iter(lambda: _ask("Rejected (OPTION: REASON)"), ""))
        nodes = nodes or list(iter(lambda: _ask("Node it affects"), ""))
    if edit:
        from forge.cli import editor

        if not nodes:
            because = editor.edit_text(because or "")
        elif title and because and (section or text is not None):
            text = editor.edit_text(editor.section_text(nodes[0], section) if text is None else text)
        elif title and because:
            editor.edit_nodes(nodes)
    if title is None or because is None:
        message = f"A decision needs a {'title' if title is None else 'reason'}."
        raise ForgeError("usage", message, "Write it as `forge decide TITLE --because TEXT`.")
    result = workspace().decide(
        title,
        because,
        chose=chose,
        over=over or (),
        supersedes=supersedes or (),
        governs=governs or (),
        status=status,
        nodes=nodes or (),
        section=section,
        text=text,
        replace=replace,
        anyway=anyway,
        context=optional_text(context),
        consequences=consequences or (),
        sources=sources or (),
        base=base,
        on_accept=on_accept,
        confirm=_confirm if is_interactive() else None,
    )
    show(result, _print_decided)


def _ask(question: str) -> str:
    return str(typer.prompt(f"{question}, or Enter for none", default="", show_default=False)).strip()


def _confirm(found: "forge.Guarded") -> bool:
    print_guarded(found)
    screen.line()
    return typer.confirm("Record it anyway?" if found.conflicts else "Record it?", default=not found.conflicts)


def _print_decided(result: "forge.Decided") -> None:
    print_recorded(result)
    for path in result.superseded:
        screen.line("Superseded ", screen.cyan(path))
    for path in result.to_review:
        screen.line("  It affected ", screen.cyan(path), ": check that this node is still correct.")
    if not is_interactive():
        for conflict in result.conflicts:
            screen.line(
                screen.yellow("Goes against "), screen.cyan(conflict.decision), f", which rejected {conflict.option}"
            )
        for related in result.related:
            screen.line("Related: ", related.title, "  ", screen.cyan(related.decision))
