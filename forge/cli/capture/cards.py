"""`enrich`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.invocation import file_argument, show, workspace
from forge.model.errors import ForgeError
from forge.text.display import counted


def enrich(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Records or folders. By default, all.")
    ] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="Write at most this many cards.")] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="FILE", help="Take cards from JSON Lines, and call no agent.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be sent.")] = False,
) -> None:
    """Write cards, so that `why` and `guard` understand more.

    A card holds other words for one decision record and the options it rejected. The `scribe` agent writes those
    that are missing or outdated, and they are committed, so every clone gains with no model.

    Examples:
      forge enrich --limit 20
      forge enrich --from cards.jsonl
    """
    if source is None:
        result = workspace().enrich(paths or (), limit=limit, dry_run=dry_run)
    elif paths or limit is not None or dry_run:
        raise ForgeError("usage", "--from takes no paths, --limit or --dry-run.", "Leave those out.")
    else:
        result = workspace().write_cards(file_argument(source))
    show(result, _print_enriched, int(bool(result.failure)))


def _print_enriched(result: "forge.Enriched") -> None:
    cost = f", using {result.tokens:,} tokens" if result.tokens else ""
    screen.line(f"Wrote {counted(len(result.written), 'card')}{cost}. Records without one: {result.pending}.")
    screen.table([(screen.dim("skipped"), skipped.path, skipped.reason) for skipped in result.skipped], "  ")
    if result.failure:
        screen.line(screen.red("Stopped: "), result.failure, " Run this again to continue.")
