"""Work out, from the input of a client's edit tool, which files it changes and how."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.guard.changes import ChangedFile, source_lines
from forge.text.file import split_lines

_PATH_KEYS = ("file_path", "path", "notebook_path")
_PATCHED_FILE = r"(?m)^\*\*\* (?:Add|Update) File: (.+)(?:\n\*\*\* Move to: (.+))?$"


def edits_in(project: Project, tool_input: Any, folder: Path) -> Iterator[ChangedFile]:
    """`folder` is where relative paths start. Files of other repositories are left out."""
    given: Mapping[str, Any] = tool_input if isinstance(tool_input, dict) else {"command": tool_input}
    if name := named_file(given):
        if path := _in_repository(project, folder, name):
            old = _text_of(project, path)
            yield ChangedFile(path, split_lines(old), split_lines(_edited(old, given).removeprefix("\ufeff")))
    elif isinstance(patch := given.get("command") or given.get("input"), str):
        _, *parts = re.split(_PATCHED_FILE, patch)
        for name, new_name, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            if path := _in_repository(project, folder, (new_name or name).strip()):
                old = _text_of(project, _in_repository(project, folder, name.strip()) or path)
                yield ChangedFile(path, split_lines(old), split_lines(_edited(old, {"edits": _replacements(hunks)})))


def named_file(tool_input: Any) -> str | None:
    given = tool_input if isinstance(tool_input, dict) else {}
    return next((given[key] for key in _PATH_KEYS if isinstance(given.get(key), str)), None)


def _replacements(hunks: str) -> list[dict[str, str]]:
    """Each hunk of a patch, as the text that it replaces and the text that it leaves."""

    def side(hunk: str, mark: str) -> str:
        return "\n".join(line[1:] for line in split_lines(hunk.strip("\n")) if line[:1] in (mark, " ", ""))

    return [{"old_string": side(h, "-"), "new_string": side(h, "+")} for h in re.split(r"(?m)^@@.*$", hunks)]


def _edited(old: str, given: Mapping[str, Any]) -> str:
    if isinstance(whole := given.get("content", given.get("contents")), str):
        return whole
    for edit in given["edits"] if isinstance(given.get("edits"), list) else [given]:
        before, after = str(edit.get("old_string") or ""), str(edit.get("new_string") or "")
        old = old.replace(before, after, 1) if before and before in old else f"{old}\n{after}"
    return old


def _in_repository(project: Project, folder: Path, name: str) -> str | None:
    place, root = Path(os.path.realpath(folder / name)), project.repo.root
    is_inside = place.is_relative_to(root) and place != root and ".git" not in place.relative_to(root).parts
    is_nested = is_inside and any(os.path.exists(root / up / ".git") for up in place.relative_to(root).parents[:-1])
    return place.relative_to(root).as_posix() if is_inside and not is_nested else None


def _text_of(project: Project, path: str) -> str:
    try:
        return "\n".join(source_lines(project.read(path)))
    except ForgeError:
        return ""
