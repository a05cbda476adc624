"""`site`: the read-only pages as static files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forge.cli import screen
from forge.cli.invocation import show, workspace
from forge.text.display import counted

if TYPE_CHECKING:
    from forge.web.site import Site


def site(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The output folder. Files not made by Forge are kept.")],
    language: Annotated[
        str, typer.Option("--lang", metavar="en|zh", help="The default language. Both languages are written.")
    ] = "en",
    all_sources: Annotated[
        bool, typer.Option("--all-sources", help="Publish docs and commit messages in the search too.")
    ] = False,
) -> None:
    """Write the Ontology and the Sessions as a static site, with search.

    It works under any path of any web host, and straight from disk. Run it again to bring it up to date.

    Examples:
      forge site public
      forge site public --lang zh
    """
    from forge.web.site import write_site
    from forge.workspace.base import read_project

    show(
        read_project(workspace(), lambda project: write_site(project, Path(folder), language, all_sources)), _print_site
    )


def _print_site(result: "Site") -> None:
    removed = f", and removed {counted(result.removed, 'outdated file')}" if result.removed else ""
    screen.line(f"Wrote {counted(result.pages, 'page')}{removed}. Open ", screen.cyan(f"{result.path}/index.html"))
