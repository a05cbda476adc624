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
    if _is_in_use(files):
        return DEFAULT_FOLDERS
    in_ontology = files.names_in(ontology)
    return Folders(
        SPARE_FOLDERS.ontology if in_ontology and not any(map(known_type, in_ontology)) else ontology,
        SPARE_FOLDERS.sessions if files.names_in(sessions) else sessions,
    )


def _is_in_use(files: Files) -> bool:
    """Whether Forge has written to the default Sessions folder."""
    folder = DEFAULT_FOLDERS.sessions

    def read(name: str) -> bytes:
        return (files.exists(f"{folder}/{name}") and files.read(f"{folder}/{name}")) or b""

    try:
        if UNION_COMMENT.encode() in read(".gitattributes"):
            return True
        return any(turn_ids(read(name)) for name in files.names_in(folder) if is_markdown(name))
    except Unreadable:  # as in a sparse checkout that is offline
        return True
