"""Proposals: proposed decisions, and the draft stories and risks that an agent proposed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from forge.formats.markdown.document import Document
from forge.formats.markdown.sections import find_section
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name, later_names
from forge.model.errors import Unreadable
from forge.model.node import DECISION, Node
from forge.model.turn_data import HeldEdit, TurnKind
from forge.queries.decisions import deciding_turn, decisions_at, decisions_on
from forge.text.display import one_line
from forge.text.file import TextFile, split_lines
from forge.text.names import file_of
from forge.text.quotes import is_quoted_from


@dataclass(frozen=True)
class Quote:
    turn: str
    actor: str
    text: str


class Pending(NamedTuple):
    node: Node
    turn: TurnEntry | None  # None for a record that was written by hand

    def order(self) -> tuple[str, int]:
        return (self.turn.at, self.turn.position) if self.turn else (self.node.date or "", 0)


def pending_proposals(project: Project) -> list[Pending]:
    """Oldest first. ADRs that were only found are left out: their team reviews them elsewhere."""
    decisions = [node for node in project.nodes.proposed() if project.is_registered(file_of(node.path))]
    paths = (current_name(project, path) or path for path in project.sessions.all_refs("proposal"))
    found = filter(
        None, (pending(project, node) for node in [*decisions, *filter(None, map(project.nodes.get, paths))])
    )
    return sorted(found, key=Pending.order)


def pending(project: Project, node: Node) -> Pending | None:
    if node.type == DECISION:
        return Pending(node, deciding_turn(project, node.path)) if node.status == "proposed" else None
    turns = _turns(project, "proposal", node.path) if node.status == "draft" else []
    # A rejected story is removed, so a later proposal can have the same path.
    return Pending(node, turns[-1]) if len(turns) > len(verdicts_on(project, node.path)) else None


def pending_on(project: Project, path: str) -> list[str]:
    """The proposed decisions that have changed this node, or would."""
    if not project.nodes.proposed():
        return []
    holding = (turn.data.get("decision", "") for turn in _turns(project, "held", path))
    found = [*decisions_on(project, path), *decisions_at(project, holding)]
    return list(dict.fromkeys(node.path for node in found if node.status == "proposed"))


def verdicts_on(project: Project, path: str) -> list[TurnEntry]:
    return _turns(project, "settles", path)


def held_edits(project: Project, turn: TurnEntry | None) -> list[HeldEdit]:
    """A proposal's held edits, each with its node's current path."""
    held = (edit for edit in (turn.data.get("held", ()) if turn else ()) if "path" in edit)
    return [edit | {"path": _held_path(project, edit)} for edit in held]


def _held_path(project: Project, edit: HeldEdit) -> str:
    """After a move, another node may have the old name. The right one once had the text that the edit was made on."""
    from forge.queries.provenance.replay import text_with_hash

    names, base = list(later_names(project, edit["path"])), edit.get("base")
    own = [name for name in names if len(names) > 1 and base and text_with_hash(project, name, base)]
    return max(own[::-1], key=project.files.exists) if own else current_name(project, edit["path"]) or edit["path"]


def never_applied(project: Project) -> list[Pending]:
    """Decisions that were accepted by hand or by an older Forge, so that their held text was not written."""
    turns = (
        turn for path in project.sessions.all_refs("held") for turn in project.sessions.turns_referring_to("held", path)
    )
    found = []
    for turn in {turn.id: turn for turn in turns}.values():
        for node in decisions_at(project, [turn.data.get("decision", "")]):
            is_settled = not project.nodes.is_in_force(node) or verdicts_on(project, node.path)
            texts = (edit for edit in held_edits(project, turn) if edit.get("text") is not None)
            if not is_settled and not all(_is_written(project, edit) for edit in texts):
                found.append(Pending(node, turn))
    return found


def never_taken_back(project: Project, text_of: Callable[[str], TextFile | None]) -> Iterator[tuple[Node, str]]:
    """Rejected decisions, each with a file that still has what it wrote, as after a sync of opposite verdicts."""
    for node in decisions_at(project, project.sessions.all_refs("settles")):
        for turn in applying_turns(project, node.path) if node.status == "rejected" else ():
            for path, diff in other_writes(project, turn):
                added = {line[1:].strip() for line in split_lines(diff) if line.startswith("+")} - {""}
                if added and (file := text_of(path)) and added <= {line.strip() for line in file.lines}:
                    yield node, path


def applying_turns(project: Project, path: str) -> list[TurnEntry]:
    """The turns in which a decision may have changed other files: its last acceptance, then its own turn."""
    accepting = [turn for turn in verdicts_on(project, path) if turn.data.get("verdict") == "accepted"]
    return [*accepting[-1:], *filter(None, [deciding_turn(project, path)])]


def other_writes(project: Project, turn: TurnEntry) -> Iterator[tuple[str, str]]:
    """The path and diff of each file that the turn wrote, apart from its decision's own."""
    for turn_id, path in project.sessions.writes_of(turn.session_path):
        if turn_id == turn.id and path != turn.data.get("decision"):
            yield path, project.sessions.writes_to(path)[turn_id, path].write.diff or ""


def quotes_of(project: Project, turn: TurnEntry) -> list[Quote]:
    """The talk that a decision or proposal names as its source: the quoted words, or else each whole turn."""
    sources = [
        found for name in turn.data.get("sources", ()) if (found := project.sessions.turn(name)) and not found.undone
    ]
    quoted = [
        _quote(source, one_line(text, 600))
        for text in turn.data.get("quotes", ())
        for source in [source for source in sources if is_quoted_from(text, source.text)][:1]
    ]
    return quoted or [_quote(source, one_line(source.text, 400)) for source in sources]


def _quote(source: TurnEntry, text: str) -> Quote:
    """A note is recorded in the name of whoever imported it, who may not have said it."""
    return Quote(source.id, "Notes" if source.kind == TurnKind.NOTE else source.actor, text)


def section_text(file: TextFile, heading: str | None) -> str | None:
    """None if the section is missing or ambiguous. With no heading, the whole body."""
    document = Document(file)
    try:
        section = find_section(document, heading) if heading else None
    except Unreadable:
        return None
    return document.text_of(section) if section else None if heading else document.body


def _is_written(project: Project, edit: HeldEdit) -> bool:
    return "".join((edit.get("text") or "").split()) in "".join(project.readable_text(edit["path"]).text.split())


def _turns(project: Project, kind: str, path: str) -> list[TurnEntry]:
    names = project.provenance(path).names if project.sessions.all_refs(kind) else []
    return [turn for name in names for turn in project.sessions.turns_referring_to(kind, name)]
