"""Make transcript text safe to commit by masking secrets and home folders."""

import re

from forge.text.display import one_line, visible
from forge.text.file import split_lines
from forge.text.redaction import redact

_NAME = r"""[^\s/\\"'`<>|:;,()\[\]]+"""
_PATH_START = r"(?:(?<![A-Za-z0-9_.~-])|(?<=\\[nt])|(?<=(?<!\w)-[A-Za-z])|(?<=://file))"  # also `-I/home/…`
_MOUNT = r"(?:/mnt/[a-z]|/[a-z]|/var|/export|/usr|/mnt|/data|/nfs|/cygdrive/[a-z]|/System/Volumes/Data)"
_HOME = re.compile(
    rf"{_PATH_START}{_MOUNT}?/(?:(?:Users|home)/{_NAME}|root(?![A-Za-z0-9_.-]))"
    rf"|\\{{2,4}}wsl(?:\$|\.localhost)\\+{_NAME}\\+home\\+{_NAME}"
    rf"|\b[A-Za-z]:[\\/]+(?i:Users)[\\/]+(?:{_NAME}(?: {_NAME}){{1,2}}(?=\\)|{_NAME})"
    r"|(?<=[/\\])(?:[A-Z]-)?-(?:Users|home)-\w+"  # as Claude Code names a project's folder
)
_LONGEST_SECRET = 21_000  # a private key
_NAME_LENGTH = 100


def excerpt(text: str, length: int) -> str:
    """At most `length` characters of `text`. Masking comes first, because a truncated secret is not recognised."""
    scan_length = length + _LONGEST_SECRET
    shown = "\n".join(visible(line).rstrip() for line in split_lines(_masked(text[:scan_length]))).strip()
    if len(shown) <= length and len(text) <= scan_length:
        return shown
    return f"{shown[:length].rstrip()} … [cut from {len(text):,} characters]"


def label(name: str) -> str:
    """The name of a tool, an agent or a conversation, masked and shortened to one line."""
    return one_line(_masked(name[:_LONGEST_SECRET]), _NAME_LENGTH)


def _masked(text: str) -> str:
    return _HOME.sub("~", redact(text))
