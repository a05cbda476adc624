"""Arguments that several commands take, with their shell completion."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from forge.cli import invocation
from forge.model.errors import ForgeError

if TYPE_CHECKING:
    from forge.index.project import Project


def _completer(names: "Callable[[Project], list[str]]") -> Callable[[str], list[str]]:
    def complete(incomplete: str) -> list[str]:
        from forge.workspace.base import read_project

        try:
            return [name for name in read_project(invocation.workspace(), names) if name.startswith(incomplete)]
        except ForgeError:
            return []

    return complete


complete_node = _completer(lambda project: [project.folders.node_name(path) for path in project.nodes.paths()])
complete_session = _completer(lambda project: [name for s in project.sessions.all() for name in (s.id, s.title)])

NodeName = Annotated[
    str,
    typer.Argument(metavar="NODE", help="Such as Architecture/auth.md, or ADR-12.", autocompletion=complete_node),
]
SessionName = Annotated[
    str | None,
    typer.Argument(
        metavar="[SESSION]",
        help="An id, part of one, or a title. By default, the current Session.",
        autocompletion=complete_session,
    ),
]
Message = Annotated[str | None, typer.Option("--message", "-m", metavar="TEXT", help="A message to record with it.")]
NodeType = Annotated[str | None, typer.Option("--type", metavar="T", help="Only this type, such as Decision.")]
At = Annotated[str | None, typer.Option("--at", metavar="REV|DATE", help="Use the state at this revision or date.")]
AllowSecrets = Annotated[bool, typer.Option("--allow-secrets", help="Commit lines that look like secrets.")]
