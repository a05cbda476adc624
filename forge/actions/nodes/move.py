"""Move a node and update the links to it, or remove a node."""

import posixpath

from forge.actions.recording.turns import Recorded, Recording
from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import read_header, replace_in_field
from forge.formats.markdown.links import WrittenLink, retarget_links
from forge.index.catalog.link_names import candidate_names, linked_path
from forge.index.catalog.nodes import Edge
from forge.index.project import Project
from forge.model.errors import ForgeError, naming_file
from forge.model.folders import Folders
from forge.model.node import MENTIONS, SUPERSEDED_BY, known_type
from forge.model.session import Change
from forge.model.turn_data import TurnKind
from forge.queries.node_lookup import find_node, new_node_path, whole_file
from forge.text.escaping import href
from forge.text.file import TextFile
from forge.text.names import file_of, fold, is_markdown, relative, stem, without_suffix


def move_node(recording: Recording, old_name: str, new_name: str) -> Recorded:
    project, files = recording.project, recording.files
    recording.use_session()
    old = whole_file(find_node(project, old_name))
    new = _destination(project, old, recording.clean(new_name, "name"))
    linking = sorted({file_of(edge.source) for edge in project.nodes.edges_to(old)} - {old})
    relinked = {path: _relinked(recording, path, old, new) for path in [old, *linking]}
    changes = [Change(new, relinked[old], old)]
    changes += [Change(path, relinked[path]) for path in linking if relinked[path] != files.read(path)]
    recording.save_hand_edits([change.moved_from or change.path for change in changes])
    what = f"{project.folders.node_name(old)} to {project.folders.node_name(new)}"
    recording.add(TurnKind.MOVE, f"Moved {what}", changes=changes)
    return recording.commit(f"move {what}")


def remove_node(recording: Recording, name: str) -> Recorded:
    project = recording.project
    recording.use_session()
    path = whole_file(find_node(project, name))
    linking = sorted({edge.source for edge in project.nodes.edges_to(path)} - {path})
    recording.save_hand_edits([path])
    recording.add(TurnKind.REMOVE, f"Removed {project.folders.node_name(path)}", changes=[Change(path, None)])
    recorded = recording.commit(f"remove {project.folders.node_name(path)}")
    if linking:
        project.listener.notice(f"These still link to it: {', '.join(linking[:10])}.")
    return recorded


def moved_to(file: TextFile, old: str, new: str) -> TextFile:
    """The text of the file at `old`, with its relative links adjusted to reach the same targets from `new`."""

    def retarget(link: WrittenLink) -> str | None:
        if not link.href or link.target.startswith("/"):
            return None
        target = linked_path(old, link.target)
        stays = target != old and linked_path(new, link.target) == target
        return None if stays else href(relative(new if target == old else target, new))

    file = retarget_links(Document(file), retarget)
    header = read_header(file.lines)
    for successor in header.texts(SUPERSEDED_BY) if not header.error else ():
        if is_markdown(successor) and retarget(WrittenLink(successor, successor, 0, href=True)):
            file = replace_in_field(file, SUPERSEDED_BY, successor, relative(linked_path(old, successor), new))
    return file


def _destination(project: Project, old: str, name: str) -> str:
    """If `name` is only a file name, keep the node's folder. If it is only a folder, keep the node's file name."""
    written = name.replace("\\", "/")
    if written.endswith("/") or known_type(written):
        written = f"{written.rstrip('/')}/{posixpath.basename(old)}"
    elif "/" not in written:
        written = str(project.repo.root / posixpath.dirname(old) / written)
    new = new_node_path(project, written)
    taken = [path for path in project.nodes.paths() if fold(path) == fold(new) and path != old]
    # On a case-insensitive file system, a name that differs only in case refers to the node itself.
    is_same_file = (
        fold(new) == fold(old) and project.files.exists(new) and project.repo.file(new).samefile(project.repo.file(old))
    )
    if new == old or taken or (project.files.exists(new) and not is_same_file):
        raise ForgeError("already-exists", f"{taken[0] if taken else new} already exists.", "Choose another name.")
    return new


def _relinked(recording: Recording, path: str, old: str, new: str) -> bytes | None:
    file = recording.files.text(path)
    if file is None:
        return None
    edges = [edge for edge in recording.project.nodes.edges_from(path) if edge.target == old]
    targets = {
        (edge.written, bool(edge.href)): _new_target(recording.project.folders, edge, old, new) for edge in edges
    }
    if path == old:
        file, targets = (
            moved_to(file, old, new),
            {key: target for key, target in targets.items() if not key[1]},
        )

    def retarget(link: WrittenLink) -> str | None:
        target = targets.get((link.target, link.href))
        return href(target) if target and link.href else target

    file = retarget_links(Document(file), retarget)
    header = read_header(file.lines)
    with naming_file(path):
        for edge in dict.fromkeys(edges):
            field = header.field_at(edge.line) if edge.relation == MENTIONS else edge.relation
            if (target := targets.get((edge.written, bool(edge.href)))) and field in header.fields:
                file = replace_in_field(file, field, edge.written, target)
    return file.encode()


def _new_target(folders: Folders, edge: Edge, old: str, new: str) -> str | None:
    """The new link target, in the same style as the old one. A link by title, alias or number needs no change."""
    if edge.href:
        return f"/{new}" if edge.written.startswith("/") else relative(new, edge.source)
    if f"stem:{fold(stem(old))}" in candidate_names(edge.source, edge.written, False, folders):
        name = posixpath.basename(new)
    elif "/" in edge.written.replace("\\", "/"):
        name = folders.node_name(new)
    else:
        return None
    target = name if is_markdown(edge.written) else without_suffix(name)
    return None if target == edge.written else target
