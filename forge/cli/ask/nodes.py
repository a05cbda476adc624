"""`tree`, `node list` and `node show`."""

import forge
from forge.cli import screen
from forge.cli.arguments import At, NodeName, NodeType
from forge.cli.invocation import show, workspace

_EMPTY = (
    "No nodes found. Write one with `forge decide` or `forge node write`, or import ADRs with `forge import adr DIR`."
)


def tree(type: NodeType = None) -> None:
    """Show the Ontology as a tree.

    Examples:
      forge tree
    """
    show(workspace().nodes(type=type), _print_tree)


def list_nodes(type: NodeType = None) -> None:
    """List the nodes.

    Examples:
      forge node list --type Decision
    """
    show(workspace().nodes(type=type), _print_list)


def show_node(node: NodeName, at: At = None) -> None:
    """Show a node with its creator, Sessions, links and backlinks.

    Examples:
      forge node show Architecture/auth.md
      forge node show Architecture/auth.md --at 2026-03-01
    """
    show(workspace().node(node, at=at), _print_card)


def _print_list(result: "forge.NodeList") -> None:
    if not result.nodes:
        screen.line(_EMPTY)
    screen.table([(screen.cyan(n.path), screen.status(n.status), n.date or "", n.title) for n in result.nodes])


def _print_tree(result: "forge.NodeList") -> None:
    if not result.nodes:
        screen.line(_EMPTY)
    roots: list[screen.Branch] = []
    folders: dict[str, list[screen.Branch]] = {"": roots}
    for node in result.nodes:
        parts = node.path.split("/")
        for depth in range(1, len(parts)):
            if (folder := "/".join(parts[:depth])) not in folders:
                folders[folder] = []
                folders["/".join(parts[: depth - 1])].append(((screen.bold(f"{parts[depth - 1]}/"),), folders[folder]))
        title = "" if parts[-1].startswith(f"{node.title}.") else f"  {node.title}"
        label = (screen.cyan(parts[-1]), title, "  " * bool(node.status), screen.status(node.status))
        folders["/".join(parts[:-1])].append((label, []))
    for root in roots:
        screen.tree(root)


def _print_card(card: "forge.NodeCard") -> None:
    screen.line(screen.bold(card.title), "  " * bool(card.status), screen.status(card.status))
    outgoing = [
        (link.relation.replace("_", " ").capitalize(), link.target)
        for link in card.relations
        if link.source == card.path
    ]
    incoming = [
        ("Linked from", f"{link.source} ({link.relation})") for link in card.relations if link.target == card.path
    ]
    screen.fields(
        [
            ("File", screen.cyan(card.path)),
            ("Type", card.type),
            ("Date", card.date),
            ("Creator", card.creator and card.creator + " (agent)" * bool(card.creator_is_agent)),
            *(("" if n else "Sessions", f"{card.session_titles[id]} ({id})") for n, id in enumerate(card.sessions)),
            ("Governs", ", ".join(card.governs)),
            *outgoing,
            *incoming,
        ]
    )
    screen.line()
    screen.block(card.text, indent="")
