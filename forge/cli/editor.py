"""Editing text in the user's editor."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from forge.cli.invocation import file_argument, workspace
from forge.formats.markdown.document import Document
from forge.formats.markdown.sections import find_section
from forge.index.project import Project
from forge.model.errors import ForgeError, naming_file
from forge.queries.node_lookup import node_to_write
from forge.workspace.base import read_project


def edit_text(text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "forge.md")
        file.write_text(f"{text}\n" if text else "", "utf-8")
        _open([file])
        edited = file_argument(str(file)).strip("\n")
    if not edited.strip():
        raise ForgeError("empty-text", "The text is empty, so nothing was recorded.", "Run it again and enter text.")
    return edited


def edit_nodes(names: Sequence[str]) -> None:
    """Open the node files themselves. The changes become ordinary unsaved edits."""
    files = read_project(
        workspace(), lambda project: [project.repo.file(node_to_write(project, name)) for name in names]
    )
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
    _open(files)


def section_text(name: str, heading: str | None) -> str:
    def read(project: Project) -> str:
        path = node_to_write(project, name)
        document = Document(project.readable_text(path))
        with naming_file(path):
            section = find_section(document, heading) if heading else None
        return document.text_of(section) if section else ""

    return read_project(workspace(), read)


def _open(files: list[Path]) -> None:
    configured = (os.environ.get(name) for name in ("VISUAL", "EDITOR", "GIT_EDITOR"))
    command = next(filter(None, configured), None) or next(filter(shutil.which, ("nano", "vi", "notepad")), "vi")
    try:
        exit_code = subprocess.run([*shlex.split(command.replace("\\", "/")), *files], check=False).returncode
    except (OSError, ValueError):
        raise ForgeError(
            "editor-failed", f"The editor `{command}` could not be started.", "Set EDITOR to your editor's command."
        ) from None
    if exit_code:
        raise ForgeError("editor-failed", f"The editor `{command}` exited with {exit_code}.", "Run the command again.")
