"""Line matching between two texts (longest common subsequence, or LCS), and three-way merging."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from forge.model.errors import Unreadable
from forge.text.file import TextFile

Pairs = dict[int, int]  # maps a new line's index to the matching old line's index; both increase

_Match = tuple[int, int]  # one pair

# Above this many pairs of equal lines, the texts are split at unique lines and matched piece by piece.
_MAX_EXACT_PAIRS = 20_000


class Edit(NamedTuple):
    """Old lines `start` up to `end` became new lines `new_start` up to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def align(old: Sequence[str], new: Sequence[str]) -> Pairs:
    """The line pairs of one LCS."""
    pairs: Pairs = {}
    last_new = last_old = -1
    for choices in _choices(old, new, ()):
        last_new, last_old = next((i, j) for i, j in choices if i > last_new and j > last_old)
        pairs[last_new] = last_old
    return pairs


def align_unambiguous(old: Sequence[str], new: Sequence[str]) -> Pairs:
    """Only the pairs that are in every LCS, since a repeated line could match either copy."""
    return dict(choices[0] for choices in _choices(old, new, repeated(old, new)) if len(choices) == 1)


def definitely_added(old: Sequence[str], new: Sequence[str]) -> set[int]:
    """The indexes of the new lines that are not in any LCS."""
    return set(range(len(new))) - {i for choices in _choices(old, new, repeated(old, new)) for i, _ in choices}


def repeated(*texts: Sequence[str]) -> set[str]:
    return {line for text in texts for line, count in Counter(text).items() if count > 1}


def edits(pairs: Pairs, old_length: int, new_length: int) -> list[Edit]:
    found = []
    old = new = 0
    for new_index, old_index in [*pairs.items(), (new_length, old_length)]:
        if old_index > old or new_index > new:
            found.append(Edit(old, old_index, new, new_index))
        old, new = old_index + 1, new_index + 1
    return found


def edits_between(old: Sequence[str], new: Sequence[str]) -> list[Edit]:
    return edits(align(old, new), len(old), len(new))


def rewrite(file: TextFile, lines: Sequence[str]) -> TextFile:
    """`file` with its content replaced by `lines`. Unchanged lines keep their bytes."""
    for edit in reversed(edits_between(file.lines, lines)):
        file = file.splice(edit.start, edit.end, lines[edit.new_start : edit.new_end])
    return file


def merge_change(base: Sequence[str], changed: Sequence[str], onto: TextFile) -> TextFile | None:
    """Three-way merge: apply the change from `base` to `changed` to `onto`. None if the edits overlap."""
    old, new, current = ([line.rstrip() for line in lines] for lines in (base, changed, onto.lines))
    theirs = edits_between(old, current)
    for edit in reversed(edits_between(old, new)):
        clashes = [other for other in theirs if _overlap(edit, other)]
        if not clashes:
            shift = sum((o.new_end - o.new_start) - (o.end - o.start) for o in theirs if o.end <= edit.start)
            onto = onto.splice(edit.start + shift, edit.end + shift, changed[edit.new_start : edit.new_end])
            continue
        other = clashes[0]
        if edit[:2] != other[:2] or new[edit.new_start : edit.new_end] != current[other.new_start : other.new_end]:
            return None
    return onto


def merge_change_bytes(base: bytes | None, changed: bytes | None, onto: bytes | None) -> bytes | None:
    """`merge_change` for whole files. Also returns None if a file is missing or is not text."""
    if base is None or changed is None or onto is None:
        return None
    try:
        merged = merge_change(TextFile.decode(base).lines, TextFile.decode(changed).lines, TextFile.decode(onto))
    except Unreadable:
        return None
    return merged.encode() if merged else None


def _overlap(one: Edit, other: Edit) -> bool:
    return one[:2] == other[:2] or (one.start < other.end and other.start < one.end)


def _choices(old: Sequence[str], new: Sequence[str], sliding: Container[str]) -> list[list[_Match]]:
    """The candidate pairs for each LCS position. The common prefix and suffix match directly, up to `sliding` lines."""
    shortest = min(len(old), len(new))
    head = next((i for i in range(shortest) if old[i] != new[i]), shortest)
    tail = next((i for i in range(shortest - head) if old[-1 - i] != new[-1 - i]), shortest - head)
    if not head == len(old) == len(new):
        while head and old[head - 1] in sliding:
            head -= 1
        while tail and old[-tail] in sliding:
            tail -= 1
    middle = _middle_choices(old[head : len(old) - tail], new[head : len(new) - tail], sliding)
    ends = [[(len(new) - i, len(old) - i)] for i in range(tail, 0, -1)]
    return [[(i, i)] for i in range(head)] + _shifted(middle, head, head) + ends


def _middle_choices(old: Sequence[str], new: Sequence[str], sliding: Container[str]) -> list[list[_Match]]:
    places = defaultdict(list)
    for j, line in enumerate(old):
        places[line].append(j)
    if sum(len(places[line]) for line in new) <= max(_MAX_EXACT_PAIRS, len(old), len(new)):
        return _longest([(i, j) for i, line in enumerate(new) for j in reversed(places[line])])
    common = repeated(old, new)
    unique = _longest([(i, j) for i, line in enumerate(new) if line not in common for j in places[line]])
    if not unique:  # every matching line is repeated, so splitting in half loses little
        i, j = len(new) // 2, len(old) // 2
        return _choices(old[:j], new[:i], sliding) + _shifted(_choices(old[j:], new[i:], sliding), i, j)
    found: list[list[_Match]] = []
    i = j = 0
    for choices in unique:
        cut = next((a, b) for a, b in choices if a >= i and b >= j)
        found += _shifted(_choices(old[j : cut[1]], new[i : cut[0]], sliding), i, j)
        found.append([cut, *(other for other in choices if other != cut)])
        i, j = cut[0] + 1, cut[1] + 1
    return found + _shifted(_choices(old[j:], new[i:], sliding), i, j)


def _longest(matches: list[_Match]) -> list[list[_Match]]:
    """Hunt-Szymanski, run from both ends. `matches` is sorted by new line ascending, then old line descending."""
    ahead = _chain_lengths([j for _, j in matches])
    behind = _chain_lengths([-j for _, j in reversed(matches)])[::-1]
    choices: list[list[_Match]] = [[] for _ in range(max(ahead, default=-1) + 1)]
    for match, before, after in zip(matches, ahead, behind, strict=True):
        if before + 1 + after == len(choices):
            choices[before].append(match)
    return [sorted(options) for options in choices]


def _chain_lengths(values: list[int]) -> list[int]:
    """For each value, the length of the longest increasing subsequence that can come before it."""
    lowest_ends: list[int] = []
    lengths = []
    for value in values:
        lengths.append(length := bisect_left(lowest_ends, value))
        lowest_ends[length : length + 1] = [value]
    return lengths


def _shifted(found: list[list[_Match]], new_by: int, old_by: int) -> list[list[_Match]]:
    return [[(i + new_by, j + old_by) for i, j in choices] for choices in found]
