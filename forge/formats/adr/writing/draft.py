"""A decision about to be written."""

from dataclasses import dataclass

from forge.model.node import RejectedOption


@dataclass(frozen=True, slots=True)
class Draft:
    """All of it is plain text but `context`, which is markdown."""

    title: str
    status: str
    date: str
    because: str
    chose: str | None = None
    over: tuple[RejectedOption, ...] = ()
    decider: str | None = None
    context: str = ""
    affects: tuple[str, ...] = ()  # node names
    governs: tuple[str, ...] = ()  # globs
    supersedes: tuple[tuple[str, str], ...] = ()  # (path from the repository root, title)
    implements: tuple[str, ...] = ()  # the names of stories
