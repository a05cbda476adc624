"""`run`, `approve`, `reject` and `revise`."""

import shlex
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import Message
from forge.cli.invocation import optional_text, show, text_argument, workspace
from forge.model.errors import ForgeError

_EXIT_CODES = {"failed": 1, "waiting": 3}
_STYLES = {"completed": screen.green, "waiting": screen.yellow, "failed": screen.red}


def run(
    requirement: Annotated[
        str | None, typer.Argument(metavar="[REQUIREMENT]", help="Leave it out to resume the run on this branch.")
    ] = None,
    workflow: Annotated[str | None, typer.Option(metavar="W", help="By default, zero-to-pr.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Approve the plan and the gate commands.")] = False,
    no_pr: Annotated[bool, typer.Option("--no-pr", help="End at the branch, and push nothing.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="End the run.")] = False,
    retry: Annotated[bool, typer.Option("--retry", help="After the code attempts ran out, try again.")] = False,
    message: Annotated[
        str | None, typer.Option("--message", "-m", metavar="TEXT", help="With --retry, advice for the Code agent.")
    ] = None,
) -> None:
    """Have agents turn a requirement into a tested pull request.

    Exits 3 when the run waits for a person, and 1 when it has failed. It can be interrupted at any
    moment: `forge run` resumes from the last finished step.

    Examples:
      forge run "想做一个成本超 50 元每日告警"
      forge run "Fix the crash on an empty cart" --workflow implement-and-verify
      forge run
    """
    if (retry and (requirement is not None or workflow or yes or no_pr or cancel)) or (message and not retry):
        hint = "Run `forge run --retry [-m TEXT]`."
        raise ForgeError("usage", "--retry takes only -m, and -m needs --retry.", hint)
    if cancel and (requirement is not None or workflow or yes or no_pr):
        raise ForgeError("usage", "--cancel takes no requirement and no other option.", "Run `forge run --cancel`.")
    if workflow and requirement is None:
        raise ForgeError("usage", "A run keeps the workflow it began with.", "Give a REQUIREMENT, or drop --workflow.")
    if cancel:
        _show(workspace().cancel_run())
    elif retry:
        _show(workspace().retry_run(optional_text(message), on_step=_print_step))
    elif requirement is None:
        _show(workspace().resume_run(yes=yes, pr=not no_pr, on_step=_print_step))
    else:
        text = text_argument(requirement)
        _show(workspace().start_run(text, workflow=workflow, yes=yes, pr=not no_pr, on_step=_print_step))


def approve(
    message: Message = None,
    degrade: Annotated[bool, typer.Option("--degrade", help="Accept the lower review quorum. Needs -m.")] = False,
) -> None:
    """Approve what the run is waiting for, and continue the run.

    Your edits to the plan are recorded first, its decisions become accepted, and the gate commands
    that were shown may run on this machine.

    Examples:
      forge approve
      forge approve --degrade -m "The second reviewer's endpoint is down"
    """
    _show(workspace().approve(optional_text(message), degrade=degrade, on_step=_print_step))


def reject(message: Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="What must change.")]) -> None:
    """Send the plan back to the agents, with a reason.

    Examples:
      forge reject -m "Use the mailer we have; no new service"
    """
    _show(workspace().reject(text_argument(message), on_step=_print_step))


def revise(
    message: Annotated[
        str | None, typer.Option("--message", "-m", metavar="TEXT", help="A change to ask of the Code agent.")
    ] = None,
    anyone: Annotated[bool, typer.Option("--anyone", help="Also act for people without write access.")] = False,
) -> None:
    """Answer the review of the run's pull request.

    New comments and failed checks are recorded, and go to the Code agent. The gate runs, the branch is pushed,
    each comment gets a reply, and the description is updated. Forge never merges.

    Examples:
      forge revise
      forge revise -m "Make the threshold a setting"
    """
    _show(workspace().revise(optional_text(message), anyone=anyone, on_step=_print_step))


def _print_step(event: "forge.StepEvent") -> None:
    name = screen.bold(event.step + f" #{event.attempt}" * (event.attempt > 1))
    summary = screen.clipped(event.summary, 200)
    if event.outcome is None:
        screen.stderr_line(screen.dim("… "), name, "  ", screen.dim(summary))
    else:
        mark = screen.green("✓ ") if event.ok else screen.red("✗ ")
        screen.stderr_line(mark, name, "  ", summary, screen.dim(f"  {event.seconds:.1f} s"))


def _show(result: "forge.RunResult") -> None:
    show(result, _print_run, _EXIT_CODES.get(result.state, 0))


def _print_run(result: "forge.RunResult") -> None:
    state = _STYLES.get(result.state, screen.dim)(result.state)
    place = f" at {result.step}" * (result.state != "completed")
    screen.line(screen.bold(result.session_title), f": {result.workflow} ", state, place)
    is_listed = result.questions or result.gates
    why = " · ".join(filter(None, (result.reason, result.field, None if is_listed else result.detail)))
    rows = [("Why", why)] if result.state != "completed" else []
    lists = {
        "Comments": [screen.clipped(f"{comment.author}: {comment.text}", 200) for comment in result.comments],
        "Questions": result.questions,
        "Plan": result.nodes if result.waits_for == "approval" else [],
        "Would run": [shlex.join(command) for command in result.gates],
    }
    rows += [("" if number else label, item) for label, items in lists.items() for number, item in enumerate(items)]
    first, _, rest = (result.next or "").partition("\n")
    places = [("Branch", result.branch), ("Code", result.work_branch), ("Pull request", result.pull_request)]
    screen.fields([*rows, *places, ("Next", first)])
    screen.block(rest)
