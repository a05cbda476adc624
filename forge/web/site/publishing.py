"""Copy a finished site to its folder, replacing only files that an earlier run made."""

import re
from pathlib import Path

from forge.model.errors import ForgeError
from forge.store.disk import read_if_present, write_atomically
from forge.text.fingerprints import digest

MANIFEST = ".forge-site"  # a line for each file that Forge made: its hash and its path


def publish(draft: Path, hashes: dict[str, str], target: Path) -> int:
    """Return the number of outdated files removed. A generated file that was edited no longer counts as Forge's."""
    listed = (read_if_present(target / MANIFEST) or b"").decode(errors="surrogateescape")
    made = {(path, found) for found, path in re.findall(r"^([0-9a-f]{16}) ([^\r\n]+)", listed, re.MULTILINE)}
    is_new = not target.exists()
    present = {path: None if is_new else _hash_at(target, path) for path in {*hashes, *(path for path, _ in made)}}
    own = {path for path, found in present.items() if (path, found) in made}
    foreign = [path for path in hashes if present[path] not in (None, hashes[path]) and path not in own]
    if foreign or (listed and not made):
        message = f"{target / min(foreign, default=MANIFEST)} is in the way: it was edited or is not from `forge site`."
        raise ForgeError("not-ours", message, "Move it away, or name another folder. Nothing was written.")
    # A file that was there already is not Forge's, even if its content is the same.
    current = {(path, wanted) for path, wanted in hashes.items() if path in own or present[path] is None}
    _write_manifest(target, made | current)  # first, so that an interrupted run can be repeated
    for path, wanted in hashes.items():
        if present[path] != wanted:
            write_atomically(target / path, (draft / wanted).read_bytes())
    for path in own - hashes.keys():
        (target / path).unlink()
    _write_manifest(target, current)
    return len(own - hashes.keys())


def _hash_at(target: Path, path: str) -> str | None:
    """The file's hash. None if the path is free; empty if it is blocked or is not a regular file inside `target`."""
    place = target / path
    if "\0" in path or place.resolve() != place or not place.is_relative_to(target):
        return ""
    if place.is_file():
        return digest(place.read_bytes())
    return "" if place.exists() or any(parent.is_file() for parent in place.parents) else None


def _write_manifest(target: Path, files: set[tuple[str, str]]) -> None:
    lines = "".join(f"{found} {path}\n" for path, found in sorted(files))
    write_atomically(target / MANIFEST, lines.encode(errors="surrogateescape"))
