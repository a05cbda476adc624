"""The folders to use where `forge.toml` names none, without taking over a folder that is someone else's."""

from forge.formats.names import is_markdown
from forge.formats.timeline import turn_ids
from forge.model.errors import Unreadable
from forge.model.folders import DEFAULT_FOLDERS, SPARE_FOLDERS, Folders
from forge.model.node import known_type
from forge.store.files import Files

UNION_COMMENT = "# Two clones may add turns to one Session: keep both."


def default_folders(files: Files) -> Folders:
    """Forge's first write records a spare folder in `forge.toml`, so this choice is made only once."""
    ontology, sessions = DEFAULT_FOLDERS
    if UNION_COMMENT.encode() in _read(files, f"{sessions}/.gitattributes"):
        return DEFAULT_FOLDERS
    in_ontology, in_sessions = files.names_in(ontology), files.names_in(sessions)
    if any(turn_ids(_read(files, f"{sessions}/{name}")) for name in in_sessions if is_markdown(name)):
        return DEFAULT_FOLDERS
    return Folders(
        SPARE_FOLDERS.ontology if in_ontology and not any(map(known_type, in_ontology)) else ontology,
        SPARE_FOLDERS.sessions if in_sessions else sessions,
    )


def _read(files: Files, path: str) -> bytes:
    try:
        return (files.exists(path) and files.read(path)) or b""
    except Unreadable:
        return b""
