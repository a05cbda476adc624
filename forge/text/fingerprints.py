"""How files are hashed and compared: with secrets masked, and without BOM, CR or trailing whitespace."""

import hashlib
from collections.abc import Sequence

from forge.model.errors import Unreadable
from forge.text.file import TextFile, split_lines
from forge.text.redaction import redact
from forge.text.redaction.format1 import mask_for_hashing


def comparable(text: str) -> list[str]:
    """The lines in the form that a turn's diff stores."""
    return _normalized(redact(text))


def comparable_bytes(data: bytes | None) -> list[str] | None:
    """None for a missing file, and for one that is not text."""
    try:
        return None if data is None else comparable(TextFile.decode(data).text)
    except Unreadable:
        return None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def hash_lines(lines: Sequence[str]) -> str:
    return digest("\n".join(lines).encode())


def fingerprint(data: bytes | None) -> str | None:
    try:
        return None if data is None else text_fingerprint(TextFile.decode(data).text)
    except Unreadable:
        return digest(data or b"")


def text_fingerprint(text: str) -> str:
    """A hash that is the same in every release, even if the rules for masking secrets change."""
    return hash_lines(_normalized(mask_for_hashing(text)))


def same_content(one: bytes | None, other: bytes | None) -> bool:
    """Whether the contents are equal, ignoring line endings, which a checkout may convert."""
    if one is None or other is None:
        return one is other
    return one == other or one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")


def _normalized(text: str) -> list[str]:
    return [line.rstrip() for line in split_lines(text.rstrip())]
