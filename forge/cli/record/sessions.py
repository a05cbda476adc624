"""`status`, `replay` and the `session` commands."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import NodeName, SessionName
from forge.cli.invocation import show, show_recorded, text_argument, workspace
from forge.text.display import counted

Title = Annotated[str, typer.Argument(metavar="TITLE")]


def status() -> None:
    """Show the current Session, unsaved edits, and the next step.

    Examples:
      forge status
    """
    show(workspace().status(), _print_status)


def new(
    title: Title,
    participants: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME", help="Who else takes part.")
    ] = None,
    branch: Annotated[
        bool | None,
        typer.Option("--branch/--no-branch", help="First switch to forge/<slug>.", show_default=False),
    ] = None,
    goal: Annotated[str | None, typer.Option(metavar="TEXT", help="What it is for. The PRD starts with this.")] = None,
) -> None:
    """Start a Session and make it current.

    Examples:
      forge session new "添加成本告警" --with PM
      forge session new "Rotate signing keys" --branch
    """
    show(
        workspace().new_session(text_argument(title), participants=participants or (), branch=branch, goal=goal),
        _print_state,
    )


def list_sessions(
    status: Annotated[str | None, typer.Option(metavar="S", help="active, paused or shipped.")] = None,
) -> None:
    """List the Sessions, oldest first.

    Examples:
      forge session list --status active
    """
    show(workspace().sessions(status=status), _print_list)


def show_session(session: SessionName = None) -> None:
    """Show a Session and its turns.

    Examples:
      forge session show 添加成本告警
    """
    show(workspace().session(session), _print_detail)


def use(session: SessionName = None) -> None:
    """Make a Session the current one on this branch.

    Examples:
      forge session use 添加成本告警
    """
    show(workspace().use_session(session), _print_state)


def pause(session: SessionName = None) -> None:
    """Pause a Session. You can still add notes and artifacts.

    Examples:
      forge session pause
    """
    show(workspace().pause_session(session), _print_state)


def resume(session: SessionName = None) -> None:
    """Make a paused or shipped Session active again.

    Examples:
      forge session resume 添加成本告警
    """
    show(workspace().resume_session(session), _print_state)


def ship(
    session: SessionName = None,
    on_merge: Annotated[bool, typer.Option("--on-merge", help="Only once this turn is on the default branch.")] = False,
) -> None:
    """Mark a Session shipped.

    Examples:
      forge session ship --on-merge
    """
    show(workspace().ship_session(session, on_merge=on_merge), _print_state)


def rename(title: Title) -> None:
    """Give the Session a new title. Its file keeps its name.

    Examples:
      forge session rename "Daily cost alert"
    """
    show_recorded(workspace().rename_session(text_argument(title)))


def link(node: NodeName) -> None:
    """Link a node to the Session without changing the node.

    Examples:
      forge session link Architecture/auth.md
    """
    show_recorded(workspace().link_node(node))


def replay(
    session: SessionName = None,
    until: Annotated[str | None, typer.Option(metavar="TURN", help="Stop after this turn.")] = None,
) -> None:
    """Play a Session back, with each turn's diff.

    Examples:
      forge replay 添加成本告警
    """
    show(workspace().replay(session, until=until), _print_replay)


def _print_status(result: "forge.Status") -> None:
    session = f"{result.session_title} ({result.session_status}, {result.session})" if result.session else "none"
    rows = [("Session", session), ("Branch", result.branch or "none (detached HEAD)")]
    rows += [("" if number else "Unsaved", path) for number, path in enumerate(result.unsaved)]
    rows += [("Unpushed", counted(result.unpushed_turns, "turn"))] if result.unpushed_turns else []
    rows += [("Run", f"{result.run.workflow} is {result.run.state} at {result.run.step}")] if result.run else []
    rows += [("", f"{result.run.reason}. {result.run.detail or ''}")] if result.run and result.run.reason else []
    rows += [("Inbox", f"{result.inbox} waiting; see `forge inbox`")] if result.inbox else []
    screen.fields([*rows, ("Next", result.next)], indent="")


def _print_state(result: "forge.SessionState") -> None:
    screen.line(
        screen.bold(result.title),
        " is ",
        screen.status(result.status),
        ", and ships on merge" * result.ships_on_merge,
    )
    screen.line(screen.dim(f"  {result.id} · {result.path}"))


def _print_list(result: "forge.SessionList") -> None:
    if not result.sessions:
        screen.line("No Sessions found. Start one with `forge session new TITLE`.")
    screen.table(
        [(screen.dim(s.id), screen.status(s.status), screen.format_time(s.updated), s.title) for s in result.sessions]
    )


def _print_detail(result: "forge.SessionDetail") -> None:
    screen.line(screen.bold(result.title), "  ", screen.status(result.status), screen.dim(f"  {result.id}"))
    screen.fields(
        [
            ("File", result.path),
            ("With", ", ".join(result.participants)),
            *(("" if number else "Nodes", path) for number, path in enumerate(result.ontology)),
            *((artifact.kind.upper(), artifact.ref) for artifact in result.artifacts),
        ]
    )
    for turn in result.turns:
        _print_turn(turn)
        for path in turn.writes:
            screen.line("  → ", screen.cyan(path))


def _print_replay(result: "forge.Replay") -> None:
    screen.line(screen.bold(result.title), screen.dim(f"  {result.session}"))
    for turn in result.turns:
        _print_turn(turn)
        for path, diff in turn.diffs.items():
            screen.line("  → ", screen.cyan(path))
            screen.diff(diff or "")


def _print_turn(turn: "forge.TurnSummary") -> None:
    screen.line()
    about = " · ".join(filter(None, (screen.format_time(turn.at), turn.kind.removeprefix("message"), turn.id)))
    screen.line(screen.bold(turn.actor), screen.magenta(" (agent)" * turn.agent), screen.dim(f"  {about}"))
    screen.block(turn.text.replace("\n\n", "\n") if turn.decision else turn.text)
