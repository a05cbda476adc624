"""Where a text index is stored, and how a change to its files is noticed."""

from pathlib import Path

from forge.index.catalog.database import VERSION

KEY = "key"  # the field that says what each document is


def folder_in(cache: Path, corpus: str) -> Path:
    return cache / f"text-{corpus}-{VERSION}"


def files_key(corpus: str) -> str:
    """The catalog's key for the `listing` after the last update."""
    return f"{corpus} text files"


def listing(folder: Path) -> str:
    """A snapshot of the index's files, used to detect changes made since the last update."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return repr([(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files if file.is_file()])
