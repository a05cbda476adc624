"""What every layout is read into."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple


class Utterance(NamedTuple):
    speaker: str | None  # None for a note
    text: str
    doubted: tuple[str, ...] = ()  # names in a note that may be speakers


def remark(speaker: str | None, lines: Iterable[str], doubted: Iterable[str] = ()) -> Utterance:
    """A note keeps the indent of its first line, which is part of a list's structure."""
    text = "\n".join(lines)
    return Utterance(speaker, text.strip() if speaker else text.strip("\n"), tuple(doubted))


def merged(remarks: Iterable[Utterance], separator: str = "\n") -> list[Utterance]:
    """Join consecutive remarks by one speaker, and consecutive notes."""
    runs = (list(run) for _, run in groupby((each for each in remarks if each.text), lambda each: each.speaker))
    return [
        Utterance(
            run[0].speaker,
            (separator if run[0].speaker else "\n").join(each.text for each in run),
            tuple(name for each in run for name in each.doubted),
        )
        for run in runs
    ]
