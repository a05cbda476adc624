"""Create or rewrite a node's body, one section, or fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from forge.actions import policy
from forge.actions.nodes.text import current_text, mark_superseded, with_text
from forge.actions.recording.turns import Recorded, Recording
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import add_to_field, set_field
from forge.formats.nodes import read_node
from forge.model.errors import ForgeError, editing
from forge.model.node import DECISION, DECISION_STATUSES, GOVERNS, PLAIN_TYPES, RELATIONS, STATUSES
from forge.model.session import Change
from forge.model.turn_data import TurnKind
from forge.queries.arguments import one_of
from forge.queries.decisions import decisions_at
from forge.queries.node_lookup import find_node, free_path, node_to_write
from forge.queries.provenance.replay import text_with_hash
from forge.text.alignment import merge_change
from forge.text.escaping import escape_line
from forge.text.file import TextFile
from forge.text.fingerprints import fingerprint
from forge.text.names import field_name, file_of, fold


@dataclass(frozen=True)
class NodeEdit:
    section: str | None = None
    text: str | None = None
    fields: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    links: Sequence[tuple[str, str]] = ()  # relation and target
    base: str | None = None  # the revision that the edit was made on


def write_node(recording: Recording, name: str, edit: NodeEdit, message: str | None = None) -> Recorded:
    policy.require_node_edit(recording.caller, recording.project, [name], edit.text, bool(edit.fields or edit.links))
    recording.use_session()
    path = node_to_write(recording.project, recording.clean(name, "name"))
    changes = node_changes(recording, path, edit)
    if not changes:
        hint = "Give --text, --set or --link with something new."
        raise ForgeError("nothing-to-write", f"{path} already has that content.", hint)
    what = recording.project.folders.node_name(path) + (f" › {edit.section}" if edit.section else "")
    items = [*edit.fields.items(), *edit.links]
    settings = ", ".join(
        f"{key}={item}" for key, value in items for item in ([value] if isinstance(value, str) else value)
    )
    what = recording.clean(f"{what} ({settings})" if settings else what)
    recording.add(TurnKind.WRITE, message or f"Wrote {what}", changes=changes)
    return recording.commit(f"write {what}")


def create_node(recording: Recording, type: str, title: str, text: str) -> Recorded:
    project = recording.project
    title, node_type = recording.line(title, "title"), one_of("type", type, PLAIN_TYPES)
    if duplicate := next((node for node in project.nodes.all(node_type) if fold(node.title) == fold(title)), None):
        raise ForgeError(
            "already-exists", f"{duplicate.path} already exists.", "Edit that node, or choose another title."
        )
    path = free_path(project, node_type, title, set(map(fold, project.nodes.paths())))
    return write_node(recording, path, NodeEdit(text=f"# {escape_line(title)}\n\n{text}"))


def node_changes(recording: Recording, path: str, edit: NodeEdit) -> list[Change]:
    """The file changes for `edit`, to add to a turn. Unsaved edits in the same files first get their own turn."""
    if edit.section is not None and edit.text is None:
        raise ForgeError("missing-option", "A section is named, but no text for it.", "Add --text TEXT.")
    current = current_text(recording, path)
    if edit.base and edit.base != fingerprint(recording.files.read(path)):
        file = _merged(recording, path, current, edit)
    else:
        file = _edited(recording, path, current, edit)
    if recording.files.read(path) == file.encode():
        return []
    retired = _replaced_by(recording, path, file, edit)
    recording.save_hand_edits([path, *map(file_of, retired)])
    title = next(iter(retired.values()), "")
    return [Change(path, file.encode()), *mark_superseded(recording, list(retired), path, title)]


def _edited(recording: Recording, path: str, file: TextFile, edit: NodeEdit) -> TextFile:
    folders = recording.project.folders
    if edit.text is not None:
        file = with_text(recording, path, file, edit.section, edit.text)
    with editing(path):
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
    merged = merge_change(base.lines, _edited(recording, path, base, edit).lines, current) if base else None
    if merged is None:
        hint = "Read it again and make your edit on the new text."
        raise ForgeError("stale-edit", f"{path} has changed in the same place since you read it.", hint)
    recording.project.listener.notice(f"{path} had changed since you read it; both edits are kept.")
    return merged


def _replaced_by(recording: Recording, path: str, file: TextFile, edit: NodeEdit) -> dict[str, str]:
    """The decisions superseded by accepting this decision or linking it to them, each mapped to this one's title."""
    project = recording.project
    linked = [target for relation, target in edit.links if field_name(relation) == "supersedes"]
    if project.folders.type_of(path) != DECISION or not (linked or "status" in map(field_name, edit.fields)):
        return {}
    node = read_node(path, Document(file), project.folders)
    stated = [edge.target for edge in project.nodes.edges_from(path) if edge.relation == "supersedes" and edge.target]
    replaced = decisions_at(project, [*stated, *(find_node(project, name) for name in linked)])
    in_force = node.status in ("accepted", None)
    return {old.path: node.title for old in replaced if in_force and old.status != "superseded" and old.path != path}
