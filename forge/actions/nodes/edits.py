"""Work out the file changes for an edit to a node's body, one section, or fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from forge.actions.nodes.text import current_text, mark_superseded, with_text
from forge.actions.recording.turns import Recording
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import add_to_field, set_field
from forge.formats.nodes import read_node
from forge.model.errors import ForgeError, naming_file
from forge.model.node import DECISION, DECISION_STATUSES, GOVERNS, RELATIONS, STATUSES
from forge.model.session import Change
from forge.queries.arguments import one_of
from forge.queries.decisions import decisions_at, replaced_by
from forge.queries.node_lookup import find_node
from forge.queries.provenance.replay import text_with_hash
from forge.text.alignment import merge_change
from forge.text.file import TextFile
from forge.text.fingerprints import fingerprint
from forge.text.names import field_name, file_of


@dataclass(frozen=True)
class NodeEdit:
    section: str | None = None
    text: str | None = None
    fields: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    links: Sequence[tuple[str, str]] = ()  # relation and target
    base: str | None = None  # the revision that the edit was made on


def node_changes(recording: Recording, path: str, edit: NodeEdit) -> list[Change]:
    """The file changes for `edit`, to add to a turn. Unsaved edits in the same files first get their own turn."""
    if edit.section is not None and edit.text is None:
        raise ForgeError("missing-option", "A section is named, but no text for it.", "Add --text TEXT.")
    file = edited_text(recording, path, edit)
    if recording.files.read(path) == file.encode():
        return []
    retired = _replaced_by(recording, path, file, edit)
    recording.save_hand_edits([path, *map(file_of, retired)])
    title = next(iter(retired.values()), "")
    return [Change(path, file.encode()), *mark_superseded(recording, list(retired), path, title)]


def edited_text(recording: Recording, path: str, edit: NodeEdit, current: TextFile | None = None) -> TextFile:
    """`current` is the text to edit, if that is not the node's present text."""
    current = current or current_text(recording, path)
    if edit.base and edit.base != fingerprint(current.encode() if recording.files.read(path) else None):
        return _merged(recording, path, current, edit)
    return _edited(recording, path, current, edit)


def _edited(recording: Recording, path: str, file: TextFile, edit: NodeEdit) -> TextFile:
    folders = recording.project.folders
    if edit.text is not None:
        file = with_text(recording, path, file, edit.section, edit.text)
    with naming_file(path):
        for key, value in edit.fields.items():
            key = recording.line(key, "key")
            if field_name(key) == "status" and not isinstance(value, str):
                value = ", ".join(value)  # so that anything but one valid status is refused
            if not isinstance(value, str):
                file = set_field(file, key, [_field_value(recording, key, item) for item in value])
            elif field_name(key) != "status":
                file = set_field(file, key, _field_value(recording, key, value))
            elif folders.type_of(path) == DECISION:
                file = adr.set_status(file, one_of("status", value, DECISION_STATUSES), recording.now[:10])
            else:
                file = set_field(file, key, one_of("status", value, STATUSES))
        for relation, target in edit.links:
            relation = one_of("relation", relation, (*RELATIONS, GOVERNS))
            if relation != GOVERNS and target not in recording.files.nodes:
                target = find_node(recording.project, target)
            file = add_to_field(
                file, relation, recording.line(target, "glob") if relation == GOVERNS else folders.node_name(target)
            )
    return file


def _field_value(recording: Recording, key: str, value: str) -> str:
    """Mask secrets in both the typed form (`key=value`) and the stored form (`key: value`)."""
    return recording.clean_after(f"{key}: ", recording.clean_after(f"{key}=", value))


def _merged(recording: Recording, path: str, current: TextFile, edit: NodeEdit) -> TextFile:
    """Apply the edit to the revision it was based on, then merge the result with later changes."""
    base = text_with_hash(recording.project, path, edit.base or "") if recording.files.read(path) else None
    result = merge_change(base.lines, _edited(recording, path, base, edit).lines, current) if base else None
    if result is None:
        hint = "Read it again and make your edit on the new text."
        raise ForgeError("stale-edit", f"{path} has changed in the same place since you read it.", hint)
    recording.project.listener.notice(f"{path} had changed since you read it; both edits are kept.")
    return result


def _replaced_by(recording: Recording, path: str, file: TextFile, edit: NodeEdit) -> dict[str, str]:
    """The decisions superseded by accepting this decision or linking it to them, each mapped to this one's title."""
    project = recording.project
    linked = [target for relation, target in edit.links if field_name(relation) == "supersedes"]
    if project.folders.type_of(path) != DECISION or not (linked or "status" in map(field_name, edit.fields)):
        return {}
    node = read_node(path, Document(file), project.folders)
    replaced = decisions_at(project, [*replaced_by(project, path), *(find_node(project, name) for name in linked)])
    in_force = node.status in ("accepted", None)
    return {old.path: node.title for old in replaced if in_force and old.status != "superseded" and old.path != path}
