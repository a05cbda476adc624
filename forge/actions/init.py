"""Optional set-up: the folders and `forge.toml`."""

import posixpath
import re
from dataclasses import dataclass

from forge.actions.recording import Recording, commit_without_turn, union_attributes
from forge.config import TEAM_FILE
from forge.formats.names import is_markdown
from forge.index.project import Project
from forge.model import limits
from forge.model.node import ONTOLOGY, TYPES
from forge.store import git

STARTER_SETTINGS = f"""\
# The team's settings for Forge. Agents, hosts and tokens go in each person's own config.
format = {limits.FORMAT}

# [sessions]
# branch = true                   # start each Session on its own branch

# [gates]
# test = ["pytest", "-q"]         # what an agent's code must pass

# [glossary]
# "message queue" = ["消息队列"]  # terms that `why` and `search` take as the same
"""
_ADR_FOLDER = (
    r"(?i)(?:.*/)?(?:adrs?|(?:architectur\w*[-_ ])?decisions?(?:[-_ ](?:records?|log))?|架构决策|决策记录)(?=/|$)"
)


@dataclass(frozen=True)
class Initialized:
    root: str
    created: list[str]
    adr_folders: list[str]  # found, and not yet imported
    commit: str | None


def init(recording: Recording) -> Initialized:
    project, repo = recording.project, recording.project.repo
    found = unimported_adr_folders(project)
    files = union_attributes(project) | (
        {} if project.files.exists(TEAM_FILE) else {TEAM_FILE: STARTER_SETTINGS.encode()}
    )
    commit = commit_without_turn(project, files, "set up Forge", read={})
    for name in TYPES:
        repo.file(f"{ONTOLOGY}/{name}").mkdir(parents=True, exist_ok=True)
    return Initialized(str(repo.root), sorted(files), found, commit)


def unimported_adr_folders(project: Project) -> list[str]:
    """Folders with one of the usual names, or the one that adr-tools' `.adr-dir` names."""
    listed = git.fields(project.repo.read("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    named = posixpath.normpath(project.readable_text(".adr-dir").text.strip())
    folders = {posixpath.dirname(path) for path in listed if is_markdown(path) and not project.is_node(path)}
    found = {match[0] for folder in folders if (match := re.match(_ADR_FOLDER, folder))} | (folders & {named})
    copies = {
        path.rpartition("/")[0]
        for entry in project.sessions.all()
        for _, path in project.sessions.refs_of(entry.path, "artifact adr")
    }
    return sorted(found - copies)
