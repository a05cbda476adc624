"""The commands that change nodes."""

from typing import Annotated

import typer

from forge.cli.arguments import AllowSecrets, Message, NodeName, complete_node
from forge.cli.invocation import optional_text, pair, show_recorded, workspace


def write(
    node: NodeName,
    section: Annotated[str | None, typer.Option(metavar="H", help="Only this section, or `Parent > Heading`.")] = None,
    text: Annotated[
        str | None, typer.Option("--text", metavar="TEXT", help="Markdown; `-` reads standard input.")
    ] = None,
    fields: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Set a frontmatter field. Repeat a key for a list."),
    ] = None,
    links: Annotated[
        list[str] | None,
        typer.Option(
            "--link",
            metavar="REL=TARGET",
            help="implements, depends_on, mitigates, affects, supersedes or governs.",
        ),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REVISION", help="The revision you read: later edits are merged, never lost."),
    ] = None,
    message: Message = None,
) -> None:
    """Create or rewrite a node's body, one section, or fields.

    Every other byte of the file stays as it is.

    Examples:
      forge node write UserStory/cost-alert.md --text "Warn me above ¥50 a day." --set priority=high
      forge node write Architecture/alerts.md --link implements=UserStory/cost-alert.md
    """
    result = workspace().write_node(
        node,
        section=section,
        text=optional_text(text),
        fields=_fields(fields or []),
        links=[pair(given, "REL=TARGET") for given in links or ()],
        base=base,
        message=optional_text(message),
    )
    show_recorded(result)


def save(
    nodes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NODE]...", help="By default, all.", autocompletion=complete_node),
    ] = None,
    message: Message = None,
    allow_secrets: AllowSecrets = False,
) -> None:
    """Record edits made in any editor as a turn.

    Includes new, changed, moved and deleted nodes.

    Examples:
      forge save -m "tighten token expiry"
    """
    show_recorded(workspace().save(nodes or (), message=optional_text(message), allow_secrets=allow_secrets))


def move(
    old: Annotated[str, typer.Argument(metavar="OLD", autocompletion=complete_node)],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A path, a file name, or a type.")],
) -> None:
    """Move a node and update the links to it.

    Examples:
      forge node mv Architecture/alerts.md Architecture/cost/alerts.md
    """
    show_recorded(workspace().move_node(old, new))


def remove(node: NodeName) -> None:
    """Delete a node. Its history stays.

    Examples:
      forge node rm Risk/old-queue.md
    """
    show_recorded(workspace().remove_node(node))


def confirm(node: NodeName, message: Message = None) -> None:
    """Record that a stale node is still correct.

    Examples:
      forge node confirm Architecture/auth.md -m "the new limit changes nothing here"
    """
    show_recorded(workspace().confirm_node(node, message=optional_text(message)))


def _fields(given: list[str]) -> dict[str, str | list[str]]:
    values: dict[str, list[str]] = {}
    for key, value in (pair(item, "KEY=VALUE") for item in given):
        values.setdefault(key, []).append(value)
    return {key: items if len(items) > 1 else items[0] for key, items in values.items()}
