"""Import a folder of ADRs. A folder in the repository is read in place; one outside it is copied in."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from forge.actions.recording.setup_files import shared_folder_settings, with_settings
from forge.actions.recording.turns import Recording, commit_without_turn
from forge.config import TEAM_FILE, team_settings
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.nodes import read_nodes
from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.model.node import DECISION, Problem
from forge.store.files import too_large
from forge.text.display import one_line
from forge.text.file import TextFile
from forge.text.fingerprints import same_content
from forge.text.names import MARKDOWN_SUFFIXES, is_markdown, is_portable, slug
from forge.text.redaction import secret_lines

_SUFFIXES = (*MARKDOWN_SUFFIXES, ".adoc", ".asciidoc", ".rst")  # the others are listed only to say why they are skipped


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True)
class ImportedAdrs:
    folder: str
    records: list[str]
    skipped: list[Skipped]
    commit: str | None  # None when there was nothing new
    problems: list[Problem] = field(default_factory=list)  # what could not be understood in the records


def import_adr(recording: Recording, source: Path, adopt: bool, allow_secrets: bool) -> ImportedAdrs:
    project, repo = recording.project, recording.project.repo
    source = (repo.start / source).resolve()
    if not source.is_dir():
        raise ForgeError(
            "not-a-folder",
            f"{one_line(str(source))} is not a folder.",
            "Name the folder that contains the ADRs.",
        )
    in_place = source.is_relative_to(repo.root)
    copies = f"{project.folders.ontology}/{DECISION}/{slug(source.name)}"
    folder = source.relative_to(repo.root).as_posix() if in_place else copies
    nodes, skipped = [], []
    files: dict[str, bytes | None] = {}
    for name in _documents_in(source):
        path = f"{folder}/{name}"
        data, reason = _read_record(source / name, path)
        if not in_place and not reason:
            reason = _reason_not_to_copy(recording, path, data, allow_secrets)
            files |= {} if reason or project.files.exists(path) else {path: data}
        if reason:
            skipped.append(Skipped(path if in_place else name, reason))
        else:
            nodes += read_nodes(path, Document(TextFile.decode(data)), project.folders)
    records = [node.path for node in nodes]
    if not records and not adopt:
        raise _no_records(source, skipped)
    files |= _settings_change(recording, folder, adopt)
    summary = f"import {len(records)} ADRs {'from' if in_place else 'into'} {folder}"
    commit = commit_without_turn(project, files, summary, recording.files.seen, files if allow_secrets else ())
    return ImportedAdrs(folder, records, skipped, commit, [problem for node in nodes for problem in node.problems])


def _no_records(source: Path, skipped: list[Skipped]) -> ForgeError:
    first = next((file for file in skipped if not is_markdown(file.path)), skipped[0] if skipped else None)
    found = f"no record that Forge can read ({first.path}: {first.reason})" if first else "no markdown file"
    hint = "Name the folder that contains the ADRs."
    if first and not is_markdown(first.path):
        hint = "Convert the records to markdown, for example with pandoc."
    return ForgeError("no-records", f"{one_line(str(source))} contains {found}.", hint)


def _documents_in(folder: Path) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        visible = (name for name in sorted(names) if name.lower().endswith(_SUFFIXES) and name[0] != ".")
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in visible)


def _read_record(file: Path, name: str) -> tuple[bytes, str | None]:
    """The file's bytes, and the reason to skip it if it is not an ADR."""
    try:
        if file.is_symlink() or not file.is_file():
            return b"", "a symbolic link"
        if file.stat().st_size > limits.NODE_BYTES:
            raise too_large(limits.NODE_BYTES)
        data = file.read_bytes()
        document = Document(TextFile.decode(data))
        return data, None if is_markdown(name) and adr.records_in(name, document) else adr.skip_reason(name, document)
    except Unreadable as error:
        return b"", f"it {error}"
    except OSError as error:
        return b"", f"it cannot be read: {error.strerror}"


def _reason_not_to_copy(recording: Recording, path: str, data: bytes, allow_secrets: bool) -> str | None:
    """The reason an ADR cannot be copied into the repository, or None."""
    if not is_portable(path):
        return "its name is not valid on every operating system"
    if (present := recording.project.read(path)) is not None:
        return None if same_content(present, data) else f"{path} already exists and differs; it is not overwritten"
    if not allow_secrets and (secrets := secret_lines(TextFile.decode(data).text)):
        return f"line {min(secrets)} looks like a secret; add --allow-secrets if it is harmless"
    return None


def _settings_change(recording: Recording, folder: str, adopt: bool) -> dict[str, bytes | None]:
    settings = recording.project.settings
    is_registered = settings.in_node_folder(f"{folder}/")
    values: dict[str, str | list[str]] = {} if is_registered else {"folders": [folder]}
    if adopt and settings.adopted_folder != folder:
        values["adopt"] = folder
    file = shared_folder_settings(recording.project)
    if values:
        file = with_settings(file or recording.files.text(TEAM_FILE), "adr", values)
    if file is None:
        return {}
    changed = file.encode()
    try:
        team_settings(changed)
    except ForgeError:
        hint = "Name a folder that contains only ADRs, such as docs/adr."
        raise ForgeError("bad-value", f"ADRs cannot be read from “{folder}”.", hint) from None
    return {TEAM_FILE: changed}
