"""Resolve the NODE and PATH arguments that users give."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, TYPES, known_type
from forge.text.display import one_line
from forge.text.names import file_of, fold, is_markdown, is_portable, slug, stem, without_suffix

_ADR_NUMBER = r"(?i)adr[-_ ]?\d+"


def find_node(project: Project, name: str, *, or_deleted: bool = False) -> str:
    return _find(project, name, nodes_only=True, or_deleted=or_deleted)


def find_file(project: Project, name: str) -> str:
    """A node or any other file, present or deleted."""
    return file_of(_find(project, name, nodes_only=False, or_deleted=True))


def whole_file(path: str) -> str:
    """Refuse a node that is only a part of its file."""
    if file_of(path) != path:
        hint = f"Edit {file_of(path)} in your editor, or replace the decision with `forge decide --supersedes`."
        raise ForgeError("part-of-a-file", f"{path} is one of several decisions in its file.", hint)
    return path


def node_to_write(project: Project, name: str) -> str:
    """The node that `name` means, or the path at which to create it."""
    if found := _existing_path(project, name, nodes_only=True) or _by_other_name(project, name):
        return whole_file(found)
    return new_node_path(project, name)


def new_node_path(project: Project, name: str) -> str:
    """The path for a new node, with the type folder's standard spelling. A bare name works only in such a folder."""
    ontology = project.folders.ontology
    for candidate in _candidates(project, name):
        folder, file = posixpath.split(candidate if is_markdown(candidate) else f"{candidate}.md")
        parts = folder[len(ontology) + 1 :].split("/")
        if fold(folder).startswith(f"{fold(ontology)}/") and (type_name := known_type(parts[0])):
            folder = "/".join([ontology, type_name, *parts[1:]])
        elif not project.is_node(f"{folder}/{file}") or folder == ontology or not project.files.exists(folder):
            continue
        path = f"{_spelled_on_disk(project.repo.root, folder, partly=True)}/{file}"
        project.repo.file(path)
        if not is_portable(path) or not project.is_node(path):
            hint = 'Choose a name without <>:"|?* or a leading dot, and not one that Windows reserves, such as CON.'
            raise ForgeError("bad-name", f"“{one_line(name, 80)}” is not a legal file name on every system.", hint)
        return path
    raise ForgeError(
        "no-such-node",
        f"There is no node “{one_line(name, 80)}”, and its name does not say what type a new one would be.",
        f"{_suggestion(project, name)}To create one, start with a type ({', '.join(TYPES)}): `Architecture/auth.md`.",
    )


def free_path(project: Project, node_type: str, title: str, taken: set[str]) -> str:
    """A path for a new node that is not among the case-folded paths in `taken`. Also adds it to `taken`."""
    base = f"{project.folders.ontology}/{node_type}/{slug(title)}"
    paths = (f"{base}{f'-{number}' * (number > 1)}.md" for number in range(1, len(taken) + 2))
    path = next(path for path in paths if fold(path) not in taken)
    taken.add(fold(path))
    return path


def file_or_code_path(project: Project, name: str) -> str:
    """A node, or a file or folder that need not exist yet. The repository's root is the empty path."""
    candidates = _candidates(project, name)
    folder = next((path for path in candidates if not path or project.repo.file(path).is_dir()), None)
    if folder is not None:
        return folder
    if found := _existing_path(project, name, nodes_only=False) or _by_other_name(project, name):
        return found
    return find_node(project, name, or_deleted=True) if _names_a_node(project, name) else candidates[0]


def is_path(project: Project, name: str) -> bool:
    """Whether `name` is a path and not search text. A single word is a path only if a file has that name."""
    try:
        found = _existing_path(project, name, nodes_only=False)
    except ForgeError:
        if " " in name:
            return False
        raise
    if found or re.fullmatch(_ADR_NUMBER, name.strip()):
        return True
    folder, slash, rest = name.strip().replace("\\", "/").partition("/")
    if not slash or " " in name.strip():
        return False
    starts = _candidates(project, folder or "/")
    return "." in rest or _names_a_node(project, name) or any(map(project.files.exists, starts))


def _names_a_node(project: Project, name: str) -> bool:
    written = name.strip().replace("\\", "/")
    first, in_ontology = written.partition("/")[0], fold(f"{written}/").startswith(fold(f"{project.folders.ontology}/"))
    return in_ontology or first in TYPES or bool(re.fullmatch(_ADR_NUMBER, first))


def _find(project: Project, name: str, *, nodes_only: bool, or_deleted: bool) -> str:
    found = _existing_path(project, name, nodes_only) or _by_other_name(project, name)
    if found is None and or_deleted:
        paths = (path for path in _with_suffixes(project, name) if not nodes_only or project.is_node(path))
        found = next((path for path in paths if _was_deleted(project, path)), None)
    if found:
        return found
    what = "node" if nodes_only else "node or file"
    hint = _suggestion(project, name) or "`forge node list` shows the nodes."
    raise ForgeError("no-such-node", f"There is no {what} “{one_line(name, 80)}”.", hint.strip())


def _existing_path(project: Project, name: str, nodes_only: bool) -> str | None:
    """Lists only the folders in the given path, so that it stays fast in a large Ontology."""
    if file_of(name) != name:
        part = f"{_existing_path(project, file_of(name), nodes_only)}#{name.rpartition('#')[2].strip()}"
        return part if project.nodes.get(part) else None
    for candidate in _with_suffixes(project, name):
        if project.commit:
            path = candidate if candidate in project.files.tracked() else None
        else:
            path = _spelled_on_disk(project.repo.root, candidate)
            path = _repo_relative(project, project.repo.root / path, name) if path else None
            path = path if path and project.repo.file(path).is_file() else None
        if path and (not nodes_only or project.is_node(path)):
            return path
    return None


def _by_other_name(project: Project, name: str) -> str | None:
    found = project.nodes.named(name)
    if len(found) > 1:
        listed = ", ".join(found[:8])
        raise ForgeError("ambiguous-node", f"“{one_line(name, 80)}” could mean {listed}.", "Name one by its path.")
    return found[0] if found else None


def _was_deleted(project: Project, path: str) -> bool:
    provenance = project.provenance(path)
    return bool(provenance.revisions or provenance.writes)


def _with_suffixes(project: Project, name: str) -> list[str]:
    candidates = [path for path in _candidates(project, name) if path]
    return candidates if is_markdown(name) else [*candidates, *(f"{path}.md" for path in candidates)]


def _candidates(project: Project, name: str) -> list[str]:
    """The paths `name` could mean: relative to the current folder, the repository root, and the Ontology."""
    repo = project.repo
    written = name.strip().replace("\\", "/")
    if "\0" in written or len(written) > 4000 or written.encode(errors="replace").decode() != written:
        raise ForgeError("bad-name", f"“{one_line(name, 80)}” cannot be a file name.", "Give a path in the repository.")
    is_anchored = os.path.isabs(written) or not {".", ".."}.isdisjoint(written.split("/"))
    bases = [repo.start] if is_anchored else [repo.start, repo.root, repo.root / project.folders.ontology]
    return list(dict.fromkeys(_repo_relative(project, base / written, name) for base in bases))


def _repo_relative(project: Project, place: Path, name: str) -> str:
    real = Path(os.path.realpath(place))
    root = project.repo.root
    if not real.is_relative_to(root) or ".git" in (part.lower() for part in real.relative_to(root).parts):
        message = f"“{one_line(name, 200)}” is outside the repository or inside .git."
        raise ForgeError("outside-workspace", message, "Name a file inside the repository.")
    return "" if real == root else real.relative_to(root).as_posix()


def _spelled_on_disk(root: Path, path: str, *, partly: bool = False) -> str | None:
    """`path` with the letter case and Unicode form used on disk. With `partly`, its last parts need not exist."""
    spelled: list[str] = []
    for part in path.split("/"):
        try:
            names = os.listdir(root.joinpath(*spelled))
        except OSError:
            names = []
        folded = fold(part)
        match = part if part in names else next((name for name in sorted(names) if fold(name) == folded), None)
        if match is None and not partly:
            return None
        spelled.append(match or part)
    return "/".join(spelled)


def _suggestion(project: Project, name: str) -> str:
    from difflib import get_close_matches

    from forge.index.provenance.file_writes import current_name

    moved = (current_name(project, path) for path in _with_suffixes(project, name) if not project.files.exists(path))
    if now := next(filter(None, moved), None):
        return f"It has moved to {now}. "
    by_stem: dict[str, list[str]] = {}
    for path in project.nodes.paths():
        by_stem.setdefault(fold(stem(path)), []).append(project.folders.node_name(path))
    wanted = fold(without_suffix(name.replace("\\", "/").rpartition("/")[2]))[:200]
    near = [
        *get_close_matches(wanted, by_stem, 3),
        *(known for known in by_stem if wanted and wanted in known),
    ]
    paths = [path for known in dict.fromkeys(near) for path in by_stem[known]][:4]
    return f"Did you mean {' or '.join(paths)}? " if paths else ""


def decision_named(project: Project, name: str) -> str | None:
    """The path of the Decision that an agent named, if there is one."""
    with suppress(ForgeError):
        node = project.nodes.get(find_node(project, name))
        return node.path if node and node.type == DECISION else None
    return None
