"""The text that a proposal holds until it is accepted: amend it, and write it to its node."""

from collections.abc import Sequence
from dataclasses import dataclass

from forge.actions.nodes.edits import NodeEdit, edited_text
from forge.actions.nodes.text import current_text, listing_decision
from forge.actions.recording.turns import Recording
from forge.model.errors import ForgeError
from forge.model.node import DECISION, Node
from forge.model.turn_data import HeldEdit
from forge.queries.node_lookup import node_to_write
from forge.queries.proposals import section_text
from forge.queries.provenance.replay import text_with_hash
from forge.text.file import TextFile
from forge.text.fingerprints import fingerprint


@dataclass(frozen=True)
class Amendment:
    """What a person changes while accepting one proposal. `text` replaces the held text."""

    node: str | None = None
    section: str | None = None
    text: str | None = None
    supersedes: Sequence[str] = ()
    base: str | None = None  # the revision of the node that `text` was written on


def amended(recording: Recording, held: list[HeldEdit], amendment: Amendment) -> list[HeldEdit]:
    """New text replaces the only held text, wherever that was for. Among several, it replaces the one in its place."""
    section, text = amendment.section, amendment.text
    if amendment.node is None and section is None and text is None:
        return held
    paths = {node_to_write(recording.project, amendment.node)} if amendment.node else {edit["path"] for edit in held}
    if len(paths) != 1 or (text is None and section):
        hint = "Give --node, --section and --text."
        raise ForgeError("missing-option", "It is not clear which text to write where.", hint)
    path = paths.pop()
    own = next((edit for edit in held if edit["path"] == path and section in (None, edit.get("section"))), None)
    if text is None:
        return held if own else [*held, HeldEdit(path=path)]
    current = recording.files.read(path)
    section = section or (own.get("section") if own else None)
    if section is None and current is not None and not (own and own.get("text") is not None):
        message = f"That would replace the whole body of {path}."
        raise ForgeError("needs-replace", message, "Name a section with --section H.")
    if own and not amendment.base and own.get("base") != fingerprint(current):
        recording.project.listener.notice(f"{path} has changed since the proposal. Your text is written as given.")
    texts = [edit for edit in held if edit.get("text") is not None]
    kept = [edit for edit in held if edit != own and [edit] != texts]
    return [*kept, HeldEdit(path=path, section=section, text=text, base=amendment.base or fingerprint(current))]


def applied(recording: Recording, node: Node, edit: HeldEdit, staged: TextFile | None) -> TextFile:
    """Later changes to the same section are merged, never overwritten."""
    path, section, text, base = edit["path"], edit.get("section"), edit.get("text"), edit.get("base")
    project, file = recording.project, staged or current_text(recording, path)
    if not project.is_node(path) or project.folders.type_of(path) == DECISION:  # anyone can edit a Session file
        raise ForgeError("bad-value", f"A proposal cannot rewrite {path}.", "Reject it, and decide again.")
    if text is None:
        return listing_decision(path, file, node.path, node.title)
    now = section_text(file, section) if recording.files.read(path) else None
    then = text_with_hash(project, path, base) if base and base != fingerprint(recording.files.read(path)) else file
    is_unchanged = now == (section_text(then, section) if base and then else None)
    try:
        return edited_text(
            recording, path, NodeEdit(section, text, base=None if is_unchanged else base or "none"), file
        )
    except ForgeError as error:
        if error.code != "stale-edit":
            raise
        message = f"{path} has changed in the same place since “{node.title}” was proposed."
        raise ForgeError(error.code, message, "Edit it in `forge inbox`, or give the right text with --text.") from None
