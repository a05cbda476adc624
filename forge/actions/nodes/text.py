"""Compute a node's new text from the change that a user requested."""

from forge.actions.recording.turns import Recording
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.sections import replace_body, replace_section
from forge.model.errors import ForgeError, editing
from forge.model.session import Change
from forge.text.display import visible
from forge.text.escaping import escape_line
from forge.text.file import TextFile
from forge.text.names import relative, stem


def current_text(recording: Recording, path: str) -> TextFile:
    """A node that does not exist yet starts with only its title."""
    return recording.files.text(path) or TextFile(f"# {escape_line(stem(path))}\n")


def with_text(recording: Recording, path: str, file: TextFile, section: str | None, text: str) -> TextFile:
    text = recording.clean_nonempty(text).replace("\0", visible("\0"))
    with editing(path):
        if section is None:
            return replace_body(file, text)
        changed = replace_section(file, recording.line(section, "section's heading"), text)
    old, new = ([found.title for found in Document(version).sections] for version in (file, changed))
    if removed := [title for title in old if title not in new]:
        notice = f"The sub-sections of “{section}” were removed ({', '.join(removed)}); `forge undo` restores them."
        recording.project.listener.notice(notice)
    return changed


def mark_superseded(recording: Recording, old: str, successor: str, title: str) -> Change:
    """Mark a decision superseded, in the ADR format that its file uses."""
    file = recording.files.text(old)
    if file is None:
        raise ForgeError("no-such-node", f"{old} has been deleted.", "Name a decision that exists.")
    with editing(old):
        retired = adr.set_status(file, "superseded", recording.now[:10], (relative(successor, old), title))
    return Change(old, retired.encode())
