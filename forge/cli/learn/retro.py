"""`note` and the `retro` commands."""

from pathlib import Path
from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import SessionName
from forge.cli.invocation import show, show_recorded, text_argument, workspace
from forge.model.journal import AREAS, SEVERITIES

Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Write JSON and markdown here, readable only by you.")
]
Reviewed = Annotated[
    str,
    typer.Argument(metavar="ID", help="The id (or part) of an improvement, hypothesis, experiment or skill-candidate."),
]
Reason = Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="Why, and what will be done.")]


def note(
    category: Annotated[str, typer.Argument(metavar="CATEGORY")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="`-` reads standard input.")],
    area: Annotated[str | None, typer.Option("--area", metavar="A", help=f"One of: {', '.join(AREAS)}.")] = None,
    severity: Annotated[
        str | None, typer.Option("--severity", metavar="S", help=f"One of: {', '.join(SEVERITIES)}.")
    ] = None,
    evidence: Annotated[
        list[str] | None,
        typer.Option("--evidence", metavar="E", help="Evidence for the entry; class:NAME sets its class. Repeatable."),
    ] = None,
    related: Annotated[
        list[str] | None, typer.Option("--related", metavar="TURN", help="A turn's id, or a part of it. Repeatable.")
    ] = None,
) -> None:
    """Add an entry to the Session's journal.

    CATEGORY is plan, decision, contradiction, error, lesson, observation, hypothesis, experiment, state-change or
    skill-candidate. A lesson or skill-candidate needs evidence. You can also add notes to a paused or shipped Session.

    Examples:
      forge note error "The billing test failed, then passed unchanged" --area gates --evidence class:flaky-test
      forge note lesson "测试里不要用真实时钟" --evidence tests/test_billing.py
    """
    details = text_argument(text)
    show_recorded(
        workspace().note(
            category, details, area=area, severity=severity, evidence=evidence or (), related=related or ()
        )
    )


def session(name: SessionName = None, out: Out = None) -> None:
    """Show what went wrong in a Session, and what to improve.

    Examples:
      forge retro session
      forge retro session "Cost alerts" --out retros
    """
    _show_report(workspace().retro_session(name, out=out))


def accept(id: Reviewed, message: Reason) -> None:
    """Accept an improvement, or confirm a journal entry.

    The weekly retro then shows whether the improvement worked.

    Examples:
      forge retro accept imp_3f9a -m "We freeze the clock in the billing tests"
    """
    show_recorded(workspace().retro_accept(id, text_argument(message)))


def reject(id: Reviewed, message: Reason) -> None:
    """Reject an improvement or a journal entry.

    Examples:
      forge retro reject imp_3f9a -m "A one-off: the runner was down"
    """
    show_recorded(workspace().retro_reject(id, text_argument(message)))


def window(
    days: Annotated[int, typer.Option("--days", metavar="N", help="How far back to look.")] = 7,
    repos: Annotated[
        list[Path] | None, typer.Option("--repo", metavar="DIR", help="Repeatable. By default, this repository.")
    ] = None,
    all_branches: Annotated[
        bool, typer.Option("--all-branches", help="Also read local and fetched branches that are not merged.")
    ] = False,
    publish: Annotated[bool, typer.Option("--publish", help="Post it to the hub set in your user config.")] = False,
    out: Out = None,
) -> None:
    """Show the weekly retro.

    Lists each repository's top three suggestions, and compares the fleet with the week before.

    Examples:
      forge retro window
      forge retro window --repo ../billing --repo ../shop --all-branches --out retros --publish
    """
    first, *others = repos or [Path()]
    retro = workspace(first).retro_window(days, other_repos=others, all_branches=all_branches, publish=publish, out=out)
    if retro.published:
        screen.stderr_line("Published to the hub.")
    _show_report(retro, first)


def patterns(
    copy: Annotated[
        bool, typer.Option("--copy", help="Commit the starter set as .forge/patterns.md, for the team to edit.")
    ] = False,
) -> None:
    """List the Pattern Catalog, the source of recommendations.

    Examples:
      forge retro patterns
      forge retro patterns --copy
    """
    show(workspace().retro_patterns(copy=copy), _print_copied if copy else _print_catalog)


def _print_copied(catalog: "forge.PatternCatalog") -> None:
    screen.line(
        "Committed ", screen.cyan(catalog.path or ""), ". Edit it: a pattern's first resolution is recommended."
    )


def _print_catalog(catalog: "forge.PatternCatalog") -> None:
    for pattern in catalog.patterns:
        screen.line(screen.bold(pattern.title), screen.dim(f"  {pattern.path or 'starter'}"))
        screen.fields([("keys", ", ".join(pattern.keys)), ("do", pattern.resolutions[0])])
    if catalog.path is None:
        screen.stderr_line(screen.dim("next: "), "Run `forge retro patterns --copy` to get a copy to edit.")


def _show_report(retro: "forge.SessionRetro | forge.WindowRetro", folder: Path = Path()) -> None:
    show(retro, lambda _: screen.print_utf8(workspace(folder).retro_markdown(retro)))
