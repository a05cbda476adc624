"""The globs in `governs`, read as lines of a `.gitignore` file in the repository's root."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MAX_WILDCARDS = 4  # for `**` in a glob and `*` in a name: each one multiplies the time of a failing match


def governs(glob: str, path: str, exclusions: Iterable[str] = ()) -> bool:
    """Whether `glob` covers the file `path`, and no exclusion does. A folder's path ends with `/`."""
    # The substring test rules out nearly every file of a large repository, without importing pathspec.
    is_covered = _longest_literal(glob) in path and _spec(glob).match_file(path)
    return is_covered and not any(governs(exclusion, path) for exclusion in exclusions)


def covers_everything(glob: str) -> bool:
    """Such a glob marks a decision as repository-wide."""
    return _pattern(glob).strip("/") in ("*", "**", "**/*")


def literal_prefix(glob: str) -> str:
    """The literal path prefix shared by everything that `glob` covers."""
    pattern = _pattern(glob)
    parts = pattern.strip("/").split("/") if "/" in pattern.rstrip("/") else []
    return "/".join(takewhile(lambda part: set(part).isdisjoint("*?["), parts))


def overlap(one: str, other: str) -> bool:
    """Whether one glob covers the other. For example, `src/` covers `src/api/*.py`."""
    return governs(one, _pattern(other).lstrip("/")) or governs(other, _pattern(one).lstrip("/"))


@cache
def _longest_literal(glob: str) -> str:
    return max(re.split(r"\[.*\]|[*?/\\]", _pattern(glob)), key=len)


@cache
def _spec(glob: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    pattern = re.sub("^[#!]", r"\\\g<0>", _pattern(glob))
    counts = (pattern.count("**"), *(len(re.findall(r"\*+", name)) for name in pattern.split("/")))
    if max(counts) > _MAX_WILDCARDS:
        return GitIgnoreSpec([])
    # `[id].tsx` is a file name as well as a pattern.
    lines = [re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", pattern), pattern]
    try:
        return GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):  # such as the range `[z-a]`
        return GitIgnoreSpec.from_lines(lines[:1])


def _pattern(glob: str) -> str:
    """Normalize a glob, accepting Windows separators and a leading `./`."""
    separator = r"\\(?![][*?!# ])" if "/" in glob else r"\\"
    pattern = re.sub(r"(?:^|/+)(?:\.(?:/+|$))+|/+", "/", re.sub(separator, "/", glob.strip()))
    return "**" if pattern == "/" else pattern
