"""Detect an `ontology/` folder that the repository used for something else before it adopted Forge."""

from forge.model.errors import Unreadable
from forge.model.folders import DEFAULT_FOLDERS, Folders
from forge.model.node import known_type
from forge.store.files import Files
from forge.text.names import is_markdown

UNION_COMMENT = "# Two clones may add turns to one Session: keep both."


def has_unrelated_ontology(files: Files, folders: Folders) -> bool:
    """Forge's first write saves the result in `forge.toml`, because the type folders it adds would change it."""
    if folders.ontology != DEFAULT_FOLDERS.ontology:
        return False
    names = files.names_in(folders.ontology)
    return bool(names) and not any(map(known_type, names)) and not _has_been_used(files, folders.sessions)


def _has_been_used(files: Files, sessions: str) -> bool:
    def read(name: str) -> bytes:
        return (files.exists(f"{sessions}/{name}") and files.read(f"{sessions}/{name}")) or b""

    try:
        if UNION_COMMENT.encode() in read(".gitattributes"):
            return True
        from forge.formats.session.timeline import turn_ids

        return any(turn_ids(read(name)) for name in files.names_in(sessions) if is_markdown(name))
    except Unreadable:  # for example, in a sparse checkout that is offline
        return True
