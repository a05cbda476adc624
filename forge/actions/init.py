"""Optional setup: the folders and `forge.toml`."""

import posixpath
import re
from dataclasses import dataclass

from forge.actions.recording.setup_files import STARTER_SETTINGS, setup_files
from forge.actions.recording.turns import Recording, commit_without_turn
from forge.config import TEAM_FILE
from forge.index.discovery import ADR_FOLDER
from forge.index.project import Project
from forge.model.node import TYPES
from forge.store.files import unignored_files
from forge.text.names import is_markdown


@dataclass(frozen=True)
class Initialized:
    root: str
    created: list[str]
    adr_folders: list[str]  # found, and not yet imported
    commit: str | None


def init(recording: Recording) -> Initialized:
    project, repo = recording.project, recording.project.repo
    found = unimported_adr_folders(project)
    files = setup_files(project)
    if not project.files.exists(TEAM_FILE):
        files.setdefault(TEAM_FILE, STARTER_SETTINGS.encode())
    commit = commit_without_turn(project, files, "set up Forge", read={})
    for name in TYPES:
        repo.file(f"{project.folders.ontology}/{name}").mkdir(parents=True, exist_ok=True)
    return Initialized(str(repo.root), sorted(files), found, commit)


def unimported_adr_folders(project: Project) -> list[str]:
    """Find folders that have a common ADR folder name or are named in adr-tools' `.adr-dir` file."""
    listed = unignored_files(project.repo.root)
    named = posixpath.normpath(project.readable_text(".adr-dir").text.strip())
    folders = {posixpath.dirname(path) for path in listed if is_markdown(path) and not project.is_registered(path)}
    found = {match[0] for folder in folders if (match := re.match(ADR_FOLDER, folder))} | (folders & {named})
    copies = {
        path.rpartition("/")[0]
        for entry in project.sessions.all()
        for _, path in project.sessions.refs_of(entry.path, "artifact adr")
    }
    return sorted(found - copies)
