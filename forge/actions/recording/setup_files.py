"""The files that set a repository up for Forge. The first write adds what is missing."""

from collections.abc import Mapping
from typing import Any

from forge.config import TEAM_FILE, team_settings
from forge.formats.session.timeline import turn_ids
from forge.index.project import Project
from forge.index.shared_folders import UNION_COMMENT
from forge.model import limits
from forge.model.folders import DEFAULT_FOLDERS
from forge.store.changes import uncommitted
from forge.text.alignment import rewrite
from forge.text.file import TextFile, split_lines
from forge.text.names import field_name, is_markdown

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
_UNION = "merge=union"
_SESSION_NAMES = "/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]-*-????.md"


def setup_files(project: Project) -> dict[str, bytes | None]:
    settings = shared_folder_settings(project)
    return _union_attributes(project) | ({TEAM_FILE: settings.encode()} if settings else {})


def shared_folder_settings(project: Project) -> TextFile | None:
    """`forge.toml` updated to mark the Ontology's folder as shared, if Forge has just detected that. Otherwise None."""
    if not project.settings.only_type_folders or team_settings(project.read(TEAM_FILE)).only_type_folders:
        return None
    _notify_shared_folder(project, project.folders.ontology)
    return with_settings(project.text(TEAM_FILE), "folders", {"only_type_folders": True})


def _notify_shared_folder(project: Project, folder: str) -> None:
    message = f"{folder}/ also contains files that are not Forge's. They are left alone."
    project.listener.notice(f"{message} To give Forge a folder of its own, set [folders] in {TEAM_FILE}.")


def with_settings(file: TextFile | None, table_name: str, values: Mapping[str, object]) -> TextFile:
    """Set values in one table of `forge.toml`, keeping its comments. A list is appended to the existing list."""
    import tomlkit

    file = file or TextFile(STARTER_SETTINGS)
    document = tomlkit.parse(file.text)
    table = document.setdefault(_existing_key(document, table_name), tomlkit.table())
    for key, value in values.items():
        if isinstance(value, list):
            table.setdefault(_existing_key(table, key), tomlkit.array()).extend(value)
        else:
            table[_existing_key(table, key)] = value
    return rewrite(file, split_lines(tomlkit.dumps(document)))


def _existing_key(table: Any, key: str) -> str:
    return next((name for name in table if field_name(name) == key), key)


def _union_attributes(project: Project) -> dict[str, bytes | None]:
    """The `.gitattributes` change that makes Git merge Sessions by keeping both sides, if the rule is missing."""
    folder = project.folders.sessions
    path = f"{folder}/.gitattributes"
    file = project.text(path) or TextFile()
    rules = (line.split() for line in file.lines)
    if any(_UNION in rule and rule[0] in ("*", "*.md", "**/*.md", _SESSION_NAMES) for rule in rules):
        return {}
    if project.folders != DEFAULT_FOLDERS and TEAM_FILE in uncommitted(project.repo, [TEAM_FILE]):
        project.listener.notice(f"Commit {TEAM_FILE}, or other clones will not find these folders.")
    names = (f"{folder}/{name}" for name in project.files.names_in(folder))
    if is_shared := not all(is_markdown(other) and turn_ids(project.read(other) or b"") for other in names):
        _notify_shared_folder(project, folder)
    return {path: file.append([UNION_COMMENT, f"{_SESSION_NAMES if is_shared else '*.md'} {_UNION}"]).encode()}
