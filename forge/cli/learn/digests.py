"""`digest`, `session env` and `import transcript`."""

import shlex
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import SessionName
from forge.cli.invocation import show, workspace
from forge.text.display import counted


def digest(session: SessionName = None) -> None:
    """Show what a Session cost and how it ended.

    The --json output is a stable interface for other tools.

    Examples:
      forge digest
      forge -C ~/shop digest "Cost alerts" --json
    """
    show(workspace().digest(session), _print_digest)


def env(session: SessionName = None) -> None:
    """Print a Session's correlation variables for a shell.

    Examples:
      eval "$(forge session env)"
    """
    show(workspace().session_env(session), _print_exports)


def import_transcript(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="JSONL files, or folders of them.")],
    full: Annotated[bool, typer.Option("--full", help="Also record the conversation, redacted.")] = False,
) -> None:
    """Record coding agents' transcripts as Sessions.

    Reads Claude Code, Codex and Forge's neutral JSONL. Only the digest and the classes of errors are recorded:
    no prompts, tool output or paths. Importing again adds only what is new.

    Examples:
      forge import transcript ~/.claude/projects/-home-dev-shop
      forge import transcript rollout.jsonl --full
    """
    show(workspace().import_transcripts(paths, full=full), _print_imported)


def _print_digest(result: "forge.Digest") -> None:
    screen.line(screen.bold(result.title), screen.dim(f"  {result.session_uid}"))
    share = result.infra_overhead_share
    screen.fields(
        [
            ("Repo", result.repo),
            ("Flavor", result.flavor),
            ("Outcome", result.outcome),
            ("Started", screen.format_time(result.started_at)),
            ("Ended", screen.format_time(result.ended_at)),
            ("Tokens", f"{result.cost.input_tokens:,} in, {result.cost.output_tokens:,} out"),
            ("Tools", ", ".join(f"{tool} {count}" for tool, count in result.tool_histogram.items())),
            ("MCP", f"{share:.1%} of tool calls" if share else None),
        ]
    )


def _print_exports(variables: dict[str, str]) -> None:
    # Not through `screen.line`: a shell must read back the exact value.
    screen.print_utf8("".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items()))


def _print_imported(result: "forge.ImportedTranscripts") -> None:
    for session in result.sessions:
        remarks = [counted(session.new_turns, "new turn") if session.new_turns else "nothing new"]
        if session.skipped_lines:
            remarks.append(f"{counted(session.skipped_lines, 'broken line')} skipped")
        if session.left_out:
            remarks.append(f"{session.left_out:,} messages or errors left out, over the limits")
        screen.line(screen.bold(session.title), screen.dim(f"  {session.id}  "), ", ".join(remarks))
    for skipped in result.skipped:
        screen.line(screen.dim("skipped  "), f"{skipped.path} {skipped.reason}")
