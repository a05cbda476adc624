"""The `workflow` commands."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import file_argument, show, text_argument, workspace
from forge.relay.workflows import catalog


def list_workflows() -> None:
    """List the repository's workflows and the built-in ones.

    Exits 1 if a workflow file is invalid, and names its line.

    Examples:
      forge workflow list
    """
    listed = workspace().workflows()
    show(listed, _print_list, int(any(workflow.problem for workflow in listed.workflows)))


def add(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    template: Annotated[str | None, typer.Option(metavar="T", help=f"{', '.join(catalog.TEMPLATES)}.")] = None,
    file: Annotated[str | None, typer.Option(metavar="F", help="A workflow file to check and copy.")] = None,
) -> None:
    """Write a workflow into .forge/workflows, to edit and commit.

    With neither option, it has one step.

    Examples:
      forge workflow add hotfix --template implement-and-verify
      forge workflow add nightly --file ../nightly.yaml
    """
    text = None if file is None else file_argument(file)
    show(workspace().add_workflow(name, template=template, text=text, source=file or ""), _print_added)


def suggest(text: Annotated[str, typer.Argument(metavar="TEXT", help="The task, in English or Chinese.")]) -> None:
    """Pick a workflow for a task, and print the command that runs it.

    Examples:
      forge workflow suggest "Fix the crash on an empty cart"
      forge workflow suggest "调研消息队列选型"
    """
    show(forge.Workspace.suggest_workflow(text_argument(text)), _print_suggestion)


def _print_list(result: "forge.WorkflowList") -> None:
    for workflow in result.workflows:
        screen.line(screen.bold(workflow.name), "  ", screen.dim(workflow.path or "built in"))
        problem = screen.red(workflow.problem or "")
        screen.fields([("For", workflow.description), ("Steps", " → ".join(workflow.steps)), ("Invalid", problem)])


def _print_added(result: "forge.WorkflowSummary") -> None:
    screen.line("Wrote ", screen.cyan(result.path or ""), screen.dim(f"  {' → '.join(result.steps)}"))
    screen.line(f"Edit and commit it, then: forge run --workflow {result.name} REQUIREMENT")


def _print_suggestion(result: "forge.WorkflowSuggestion") -> None:
    screen.line(screen.bold(result.workflow), "  ", result.reason)
    screen.line("  ", screen.cyan(result.command))
