"""`impact` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

import forge
from forge.cli import invocation, screen
from forge.cli.arguments import At, NodeName
from forge.cli.invocation import show, workspace
from forge.formats.mermaid import flowchart
from forge.model.errors import ForgeError


def impact(
    node: NodeName,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print a Mermaid flowchart.")] = False,
) -> None:
    """Show what a change to a node affects, and through which links.

    Follows dependent nodes through to Sessions, pull requests and code.

    Examples:
      forge impact UserStory/cost-alert.md
    """
    show(workspace().impact(node), _print_flowchart if mermaid else _print_impact)


def export(
    form: Annotated[str, typer.Option("--ontology", metavar="json|graphml|mermaid", help="The format.")] = "json",
    at: At = None,
    with_sessions: Annotated[
        bool, typer.Option("--with-sessions", help="Add Sessions, turns, artifacts and code.")
    ] = False,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Export the graph as JSON, GraphML or Mermaid.

    Examples:
      forge export --ontology graphml -o ontology.graphml
    """
    to_stdout = output in (None, "-")
    if invocation.options.json and to_stdout and form.lower() != "json":
        raise ForgeError("usage", f"--json cannot print {form}.", "Leave out --json, or add -o FILE.")
    text = workspace().export(form, at=at, with_sessions=with_sessions)
    if output is None or to_stdout:
        screen.print_utf8(text)
    else:
        Path(output).write_bytes(text.encode())
        show({"path": output}, lambda _: screen.line("Wrote ", screen.cyan(output)))


def _print_impact(result: "forge.Impact") -> None:
    children: dict[str, list[screen.Branch]] = {result.path: []}
    for item in result.affected:
        name = f"Session “{item.title}”" if item.kind == "session" else item.ref
        kind = "" if item.kind in ("node", "session") else f"{item.kind}, "
        label = (screen.cyan(name) if item.kind == "node" else name, screen.dim(f"  {kind}{item.reason}"))
        children[item.via[-1]].append((label, children.setdefault(item.ref, [])))
    screen.tree(((screen.bold(result.path),), children[result.path]))
    if not result.affected:
        screen.line("  Nothing on record depends on it.")


def _print_flowchart(result: "forge.Impact") -> None:
    labels = {result.path: result.title} | {item.ref: item.title for item in result.affected}
    screen.print_utf8(flowchart(labels, [(item.via[-1], item.ref, item.reason) for item in result.affected]))
