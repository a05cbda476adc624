"""Check cards against their records, and commit them. Cards belong to no Session."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from forge.actions.imports.adr import Skipped
from forge.actions.recording.turns import Recording, commit_without_turn
from forge.formats.cards import card_path, checked, read_card, render_card
from forge.index.project import Project
from forge.model.card import Card
from forge.model.errors import ForgeError
from forge.model.node import DECISION, Node
from forge.queries.node_lookup import find_node
from forge.text.display import counted, one_line
from forge.text.file import split_lines


@dataclass(frozen=True)
class Enriched:
    written: list[str]  # the records whose cards were written
    skipped: list[Skipped]
    pending: int  # records that still lack a current card
    tokens: int = 0
    failure: str | None = None  # why the agent stopped early


def cards_in(json_lines: str) -> list[Any]:
    """A line that is not JSON is refused, so that a damaged file is never half imported."""
    cards = []
    for number, line in enumerate(split_lines(json_lines), 1):
        try:
            cards += [json.loads(line)] if line.strip() else []
        except (ValueError, RecursionError):
            hint = 'Give one card on each line, such as {"path": "docs/adr/0001-x.md", "asks": ["…"]}.'
            raise ForgeError("bad-value", f"Line {number} of the cards is not JSON.", hint) from None
    return cards


def write_cards(recording: Recording, cards: Iterable[Any], hashes: Mapping[str, str] | None = None) -> Enriched:
    """`hashes` are those of the records as they were read. A record that has changed since gets no card."""
    project = recording.project
    files: dict[str, bytes | None] = {}
    written, skipped = [], []
    for number, values in enumerate(cards, 1):
        name = values.get("path") if isinstance(values, Mapping) else None
        try:
            if not isinstance(name, str) or not name.strip():
                raise ValueError("a card must be an object with a `path`")
            node = project.nodes.get(name) or project.nodes.get(find_node(project, name))
            if node is None or node.type != DECISION or not node.substance:
                raise ValueError("it is not a decision record that Forge can read")
            if hashes and hashes.get(node.path) != node.substance:
                raise ValueError("it changed while its card was being written")
            files[card_path(node.path)] = card_file(
                project, node, project.readable_text(node.path).text, read_card(values)
            )
            written.append(node.path)
        except (ValueError, ForgeError) as error:
            skipped.append(Skipped(one_line(str(name or f"card {number}"), 200), getattr(error, "message", str(error))))
    unused = dict.fromkeys(project.nodes.unused_cards() if files else ())
    changed = {path: data for path, data in (unused | files).items() if recording.files.read(path) != data}
    pending = sum(node.path not in written for node in needing_cards(project))
    summary = f"write {counted(len(files), 'card')}"
    commit_without_turn(project, changed, summary, recording.files.seen, checked_for_secrets=changed)
    return Enriched(list(dict.fromkeys(written)), skipped, pending)


def valid_card(values: Mapping[str, Any]) -> Card:
    try:
        return read_card(values)
    except ValueError as error:
        raise ForgeError("bad-value", f"In the card, {error}.", "Correct it, or leave the card out.") from None


def card_file(project: Project, node: Node, text: str, card: Card) -> bytes:
    card, dropped = checked(card, text)
    for option in dropped:
        project.listener.notice(f"{node.path}: the rejected option “{option}” is dropped, as its quote is not there.")
    return render_card(card, node.path, node.substance)


def needing_cards(project: Project) -> list[Node]:
    """The readable decisions whose card is missing or outdated."""
    return [node for node in project.nodes.without_cards() if node.substance]
