"""The built-in groups of software terms that mean about the same, in English, Chinese and Japanese."""

from collections.abc import Iterable
from pathlib import Path


def groups_holding(cues: Iterable[str]) -> list[list[str]]:
    """The groups in which any of `cues` occurs: a quick sieve, since stemming all of them would be slow."""
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    found = {number for cue in cues for number, line in enumerate(lines) if cue in line}
    return [lines[number].split(" | ") for number in sorted(found) if not lines[number].startswith("#")]
