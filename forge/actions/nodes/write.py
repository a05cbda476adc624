"""Create a node, or write an edit to one."""

from forge.actions import policy
from forge.actions.decisions.proposals import status_effects
from forge.actions.nodes.edits import NodeEdit, node_changes
from forge.actions.recording.turns import Recorded, Recording
from forge.model.errors import ForgeError
from forge.model.node import PLAIN_TYPES
from forge.model.turn_data import TurnKind
from forge.queries.arguments import one_of
from forge.queries.node_lookup import free_path, node_to_write
from forge.text.escaping import escape_line
from forge.text.names import fold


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
    data, effects = status_effects(recording, path, edit, changes)
    recording.add(TurnKind.WRITE, message or f"Wrote {what}", data, effects)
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
