"""`import workplan`, `task list` and `task set`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import AllowSecrets
from forge.cli.invocation import pair, show, workspace
from forge.text.display import counted


def import_workplan(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Markdown files, or folders of them.")],
    allow_secrets: AllowSecrets = False,
) -> None:
    """Import workplans, each as a Session with tasks.

    A file in the repository stays where it is. Any other is copied to workplans/. Import again to update.

    Examples:
      forge import workplan plans/cost-alerts.md
    """
    show(workspace().import_workplans(paths, allow_secrets=allow_secrets), _print_imported)


def list_tasks(
    status: Annotated[str | None, typer.Option(metavar="S", help="Only this status, such as todo.")] = None,
) -> None:
    """List the tasks of imported workplans, from their current files.

    Examples:
      forge task list --status todo
    """

    def print_list(result: "forge.TaskList") -> None:
        if not result.tasks:
            none = "No tasks. Add some with `forge import workplan FILE`."
            screen.line(f"No task has the status “{status}”." if status else none)
        _print_tasks(result.tasks)

    show(workspace().tasks(status=status), print_list)


def set_task(
    task: Annotated[str, typer.Argument(metavar="ID", help="A task's id, or WORKPLAN/ID.")],
    pairs: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...", help="Such as status=done.")],
) -> None:
    """Change a task's line in its workplan, and record that in the workplan's Session.

    Examples:
      forge task set T2 status=done
      forge task set WP-7/T2 priority=high owner=Architect
    """
    fields = dict(pair(given, "KEY=VALUE") for given in pairs)
    show(workspace().set_task(task, fields), _print_set)


def _print_imported(result: "forge.ImportedWorkplans") -> None:
    for plan in result.sessions:
        about = f"{counted(plan.tasks, 'task')} in "
        remark = "" if plan.commit else ", nothing new"
        screen.line(screen.bold(plan.title), screen.dim(f"  {plan.id}  "), about, screen.cyan(plan.file), remark)
    for skipped in result.skipped:
        screen.line(screen.dim("skipped  "), f"{skipped.path} {skipped.reason}")


def _print_set(result: "forge.TaskSet") -> None:
    if result.commit:
        where = screen.dim(f"  {result.turn} · {result.commit[:8]}")
        screen.line("Recorded in ", screen.bold(result.session_title), where)
    else:
        screen.line("Nothing to change in ", screen.bold(result.session_title))
    _print_tasks(result.tasks, "  ")


def _print_tasks(tasks: "list[forge.Task]", indent: str = "") -> None:
    has_several_workplans = len({task.workplan for task in tasks}) > 1
    rows = [
        (
            screen.dim(task.workplan * has_several_workplans),
            task.id,
            screen.clipped(task.status or "", 20),
            screen.clipped(task.priority or "", 20),
            task.title,
        )
        for task in tasks
    ]
    screen.table(rows, indent)
