"""Commit messages that pass commitlint's conventional rules. Users' text is never read as a command or trailer."""

import textwrap
from collections.abc import Sequence

from forge.text.display import one_line
from forge.text.file import split_lines
from forge.text.git_host_commands import disable_host_commands

_SUBJECT_LENGTH = 72
_LINE_LENGTH = 100  # commitlint's limit, in UTF-16 code units
_QUOTED_LINES = 12
_LISTED_TURNS = 20


def commit_message(
    summary: str, text: str = "", session: tuple[str, str] | None = None, turns: Sequence[str] = (), kind: str = "docs"
) -> str:
    """`session` is the Session's id and title; `kind` is the Conventional Commits type."""
    summary = disable_host_commands(one_line(summary[:1].lower() + summary[1:], 300))
    subject = _shortened(f"{kind}(forge): {summary}", _SUBJECT_LENGTH)
    lines = [one_line(line, 300) for line in split_lines(text) if line.strip()]
    if lines and subject.endswith(lines[0]):
        lines = lines[1:]
    body = disable_host_commands("\n".join(lines[:_QUOTED_LINES] + ["…"] * (len(lines) > _QUOTED_LINES)))
    quoted = [f"> {part}" for line in split_lines(body) for part in textwrap.wrap(line, _width(line, _LINE_LENGTH - 2))]
    paragraphs = [subject.rstrip(". "), "\n".join(quoted)]
    if session:
        trailers = [f"Forge-Session: {session[0]}", *(f"Forge-Turn: {turn}" for turn in turns[-_LISTED_TURNS:])]
        paragraphs += [
            f"In the Session “{_shortened(disable_host_commands(one_line(session[1])), 80)}”.",
            "\n".join(trailers),
        ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _shortened(text: str, limit: int) -> str:
    return one_line(text, _width(text, limit))


def _width(text: str, limit: int) -> int:
    """The number of characters guaranteed to fit in `limit` UTF-16 code units. An emoji takes two."""
    return max(limit - sum(char > "\uffff" for char in text), limit // 2)
