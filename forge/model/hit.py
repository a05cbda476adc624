"""A node or a turn that a text query found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hit:
    """For a turn, `path` and `title` are those of its Session."""

    path: str
    kind: str  # node or turn
    title: str
    excerpt: str
    type: str | None = None
    status: str | None = None
    session: str | None = None
    turn: str | None = None
