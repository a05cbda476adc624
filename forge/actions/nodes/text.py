"""Compute a node's new text from the change that a user requested."""

from collections.abc import Sequence

from forge.actions.recording.turns import Recording
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.sections import DECISIONS_HEADINGS, add_list_item, replace_body, replace_section
from forge.model.errors import ForgeError, naming_file
from forge.model.session import Change
from forge.text.display import visible
from forge.text.escaping import escape_line, link
from forge.text.file import TextFile
from forge.text.names import file_of, is_chinese, relative, stem


def current_text(recording: Recording, path: str) -> TextFile:
    """A node that does not exist yet starts with only its title."""
    return recording.files.text(path) or TextFile(f"# {escape_line(stem(path))}\n")


def edited(recording: Recording, path: str, file: TextFile, section: str | None, text: str) -> TextFile:
    text = recording.clean_nonempty(text).replace("\0", visible("\0"))
    with naming_file(path):
        if section is None:
            return replace_body(file, text)
        return replace_section(file, recording.line(section, "section's heading"), text)


def with_text(recording: Recording, path: str, file: TextFile, section: str | None, text: str) -> TextFile:
    """`edited`, for an edit that is about to be written. It tells the user of sub-sections that are lost."""
    changed = edited(recording, path, file, section, text)
    if section is None:
        return changed
    old, new = ([found.title for found in Document(version).sections] for version in (file, changed))
    if removed := [title for title in old if title not in new]:
        notice = f"The sub-sections of “{section}” were removed ({', '.join(removed)}); `forge undo` restores them."
        recording.project.listener.notice(notice)
    return changed


def listing_decision(path: str, file: TextFile, decision: str, title: str) -> TextFile:
    """The node with a link to the decision under its Decisions heading."""
    headings = DECISIONS_HEADINGS[::-1] if is_chinese(title) and is_chinese(file.raw) else DECISIONS_HEADINGS
    with naming_file(path):
        return add_list_item(file, headings, link(title, relative(decision, path)))


def mark_superseded(recording: Recording, decisions: Sequence[str], successor: str, title: str) -> list[Change]:
    """Mark decisions superseded, each in the ADR format that its file uses."""
    files: dict[str, TextFile] = {}
    for old in decisions:
        path = file_of(old)
        file = files.get(path) or recording.files.text(path)
        parts = adr.records_in(path, Document(file)) if file and path != old else []
        part = next((part for part in parts if old == f"{path}#{part.slug}"), None)
        if file is None or (path != old and part is None):
            raise ForgeError("no-such-node", f"{old} has been deleted.", "Name a decision that exists.")
        with naming_file(path):
            own = file.only(part.start, part.end) if part else file
            retired = adr.set_status(own, "superseded", recording.now[:10], (relative(successor, path), title))
        files[path] = file.splice(part.start, part.end, retired.lines[part.start :]) if part else retired
    return [Change(path, file.encode()) for path, file in files.items()]
