"""Expand an import's PATH arguments into files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from forge.actions.imports.adr import Skipped
from forge.model.errors import ForgeError
from forge.store.repo import Repo
from forge.text.display import one_line


def files_named(repo: Repo, names: Sequence[str], suffixes: tuple[str, ...]) -> list[Path]:
    """Each named file, and the files with these suffixes under each named folder, without duplicates."""
    files: list[Path] = []
    for name in names:
        path = repo.start / os.path.expanduser(name)
        if name and path.is_dir():
            files += _files_under(path, suffixes)
        elif path.is_file():
            files.append(path)
        else:
            raise ForgeError("no-such-file", f"“{one_line(name, 300)}” is not a file or folder.", "Check the path.")
    return list(dict.fromkeys(file.resolve() for file in files))


def shown_path(repo: Repo, file: Path) -> str:
    return (file.relative_to(repo.root) if file.is_relative_to(repo.root) else file).as_posix()


def nothing_to_import(what: str, skipped: Sequence[Skipped], hint: str) -> ForgeError:
    cause = f": {skipped[0].path} {skipped[0].reason}" if skipped else " there."
    return ForgeError(f"no-{what}", f"There is no {what}{cause}", hint)


def _files_under(folder: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in (".git", "node_modules"))
        files = (Path(parent, name) for name in sorted(names) if name.lower().endswith(suffixes))
        yield from (file for file in files if file.is_file())
