"""Record edits made in any editor, or confirm that a node is still correct without edits."""

import posixpath
from collections.abc import Sequence
from difflib import SequenceMatcher

from forge.actions.recording.turns import Recorded, Recording
from forge.formats.nodes import content_hash_of
from forge.model.errors import ForgeError
from forge.model.session import Change
from forge.model.turn_data import NodesData, TurnKind
from forge.queries.checks.staleness import OWN, Staleness
from forge.queries.node_lookup import file_or_code_path, find_node, whole_file
from forge.queries.status import unsaved_nodes
from forge.text.display import listed, visible
from forge.text.fingerprints import comparable_bytes
from forge.text.names import case_clashes, file_of, fold, is_portable

_MOVE_SIMILARITY = 0.5  # as in Git, files that share half their text count as a move
_MAX_COMPARISONS = 10_000


def save(recording: Recording, names: Sequence[str], message: str | None, allow_secrets: bool) -> Recorded:
    project, files = recording.project, recording.files
    recording.use_session()
    files.allow_secrets = allow_secrets
    unsaved = unsaved_nodes(project)
    requested = [_path_or_folder(recording, name) for name in names]
    chosen = [
        path
        for path in unsaved
        if not names or any(path == w or (w[-1:] in "/" and path.startswith(w)) for w in requested)
    ]
    # Naming either the old or the new path of a move saves both.
    deleted = [path for path in unsaved if not project.files.exists(path)]
    new = (
        [path for path in unsaved if path not in deleted and project.repo.blob("HEAD", path) is None] if deleted else []
    )
    moves = {
        to: origin for to, origin in _detect_moves(recording, deleted, new).items() if to in chosen or origin in chosen
    }
    changes = [Change(to, files.read(to), origin) for to, origin in moves.items()]
    chosen += [path for path in requested if project.is_node(path) and not project.is_registered(path)]
    changes += files.hand_edits([path for path in chosen if path not in {*moves, *moves.values()}])
    if not changes:
        hint = f"Edit a file under {project.folders.ontology}/ first; `forge status` lists what is unsaved."
        raise ForgeError("nothing-to-save", "There are no unsaved edits" + (" in those nodes." if names else "."), hint)
    edited = listed([project.folders.node_name(change.path) for change in changes], 3)
    if moves:
        project.listener.notice("Links to a node moved by hand are not updated; `forge check` lists any that broke.")
    for change in changes:
        if change.content is not None and not is_portable(change.path):
            notice = f"{visible(change.path)} cannot be checked out on Windows. Rename it with `forge node mv`."
            project.listener.notice(notice)
    saved = {fold(change.path) for change in changes}
    for problem in case_clashes(path for path in project.nodes.paths() if fold(path) in saved):
        project.listener.notice(f"{problem.path}: {problem.message}")
    turn = recording.add(TurnKind.SAVE, message or f"Edited {edited}", changes=changes)
    return recording.commit(f"save {turn.text if message else edited}")


def confirm(recording: Recording, name: str, message: str | None) -> Recorded:
    """Record that a node is still correct. Its text and authorship do not change."""
    recording.use_session()
    path = whole_file(find_node(recording.project, name))
    recording.save_hand_edits([path])
    add_confirmation(recording, [path], message or f"{recording.project.folders.node_name(path)} still holds")
    return recording.commit(f"confirm {recording.project.folders.node_name(path)}")


def add_confirmation(recording: Recording, paths: list[str], text: str) -> None:
    staleness = Staleness(recording.project)
    bases = {
        path: {OWN: content_hash_of(recording.files.read(path) or b"") or ""}
        | {support.key: support.state for support in staleness.dependencies(path)}
        for path in paths
    }
    recording.add(TurnKind.CONFIRM, text, NodesData(nodes=paths, basis=bases))


def _path_or_folder(recording: Recording, name: str) -> str:
    """A folder is returned with a trailing `/`."""
    project = recording.project
    try:
        return file_of(find_node(project, name, or_deleted=True))
    except ForgeError as error:
        if error.code != "no-such-node":
            raise
        path = file_or_code_path(project, name)
        if not path or project.repo.file(path).is_dir():
            return f"{path}/".lstrip("/")
        if project.is_node(path) and project.repo.blob("HEAD", path) is not None:
            return path
        raise


def _detect_moves(recording: Recording, deleted: list[str], new: list[str]) -> dict[str, str]:
    """Detect renames: map each new file that matches a deleted file to the deleted file's path."""
    old_texts = {path: comparable_bytes(recording.files.recorded(path)) or [] for path in deleted}
    new_texts = {path: comparable_bytes(recording.project.read(path)) or [] for path in new}
    pairs = [(old, path) for old in deleted for path in new]
    if len(pairs) > _MAX_COMPARISONS:
        pairs = [(old, path) for old, path in pairs if posixpath.basename(old) == posixpath.basename(path)]
    scored = [
        (
            _similarity(old_texts[old], new_texts[path]),
            posixpath.basename(old) == posixpath.basename(path),
            old,
            path,
        )
        for old, path in pairs
    ]
    moves: dict[str, str] = {}
    for similarity, _, old, path in sorted(scored, reverse=True):
        if similarity >= _MOVE_SIMILARITY and path not in moves and old not in moves.values():
            moves[path] = old
    return moves


def _similarity(old: list[str], new: list[str]) -> float:
    blocks = SequenceMatcher(None, old, new).get_matching_blocks()
    shared = sum(len(line) for block in blocks for line in old[block.a : block.a + block.size])
    return shared / max(sum(map(len, old)), sum(map(len, new)), 1)
