"""Identifiers, and file names that are legal on Windows, macOS and Linux."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator

from forge.model.node import Problem

_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_SLUG_BYTES = 80
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_ILLEGAL = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ]$')
MARKDOWN_SUFFIXES = (".md", ".markdown")


def random_code(length: int) -> str:
    return "".join(_ALPHABET[byte % 32] for byte in os.urandom(length))


def new_id(prefix: str) -> str:
    """An id with 60 random bits, so that ids created on different machines do not collide."""
    return f"{prefix}_{random_code(12)}"


def derived_id(prefix: str, *parts: str) -> str:
    """A deterministic id, the same on every machine, for imported items that already have an identity."""
    import hashlib

    hashed = hashlib.sha256("\0".join((prefix, *parts)).encode(errors="backslashreplace")).digest()
    return f"{prefix}_{''.join(_ALPHABET[byte % 32] for byte in hashed[:12])}"


def slug(title: str) -> str:
    """A short, readable, never empty name for a file or a branch."""
    folded = unicodedata.normalize("NFKC", title).lower()
    words = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in folded).split()
    if not any(char.isalnum() for char in folded):
        words = [
            word.lower()
            for char in folded[:3]
            if unicodedata.category(char) == "So"
            for word in unicodedata.name(char, "").split()
        ]
    name = "-".join(words).encode()[:_SLUG_BYTES].decode(errors="ignore").strip("-") or "untitled"
    return f"{name}-1" if _RESERVED.fullmatch(name) else name


def is_portable(path: str) -> bool:
    return not any(
        _RESERVED.fullmatch(part) or _ILLEGAL.search(part) or len(os.fsencode(part)) > 255 for part in path.split("/")
    )


def fold(name: str) -> str:
    """Normalize a name for comparison, ignoring letter case, character width and Unicode composition."""
    return unicodedata.normalize("NFKC", name).casefold()


def case_clashes(paths: Iterable[str]) -> Iterator[Problem]:
    """The paths that are the same file as an earlier one on Windows and macOS."""
    first_paths: dict[str, str] = {}
    for path in paths:
        if (first := first_paths.setdefault(unicodedata.normalize("NFC", path).lower(), path)) != path:
            message = f"On Windows and macOS this is the same file as {first}. Rename one with `forge node mv`."
            yield Problem("case-clash", "warning", path, None, message)


def is_chinese(text: str) -> bool:
    return any("\u4e00" <= char <= "\u9fff" for char in text)


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def split_fragment(path: str) -> tuple[str, str]:
    """The file and the heading's slug in `DECISIONS.md#slug`, which names one decision in a file with several."""
    file, _, slug = path.rpartition("#")
    return (file, slug) if is_markdown(file) and not re.search("[./]", slug) else (path, "")


def file_of(path: str) -> str:
    """The file that holds a node."""
    return split_fragment(path)[0]


def heading_slug(heading: str) -> str:
    """GitHub's name for a heading."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def unique_slugs(slugs: Iterable[str]) -> Iterator[str]:
    """Number the repeats among a file's heading names, as GitHub does."""
    repeats: dict[str, int] = {}
    for base in slugs:
        slug = base
        while slug in repeats:
            repeats[base] += 1
            slug = f"{base}-{repeats[base]}"
        repeats[slug] = 0
        yield slug


def without_suffix(path: str) -> str:
    return path.rpartition(".")[0] if is_markdown(path) else path


def stem(path: str) -> str:
    return without_suffix(posixpath.basename(path))


def relative(path: str, source: str) -> str:
    """`path` relative to the file `source`. Both are given relative to the repository root."""
    return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))


def field_name(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip("\"' ").casefold())
