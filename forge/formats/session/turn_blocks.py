"""Find each turn's position in a Session file, and the quoted lines that belong to it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from forge.formats.session.quotes import continuation, edited_lines, last_lines, own_lines
from forge.formats.session.turn_records import load_record

END = "<!-- forge:end "
ANCHOR = '<a id="'
_TURN_ID = r"turn_\w+"


class TurnBlock:
    """One turn's lines, from 0. `record` is None until its closing comment is found, and empty if that is damaged."""

    __slots__ = ("first", "has_heading", "id", "last", "quoted", "record")

    def __init__(self, turn_id: str, first: int, has_heading: bool = True) -> None:
        self.id = turn_id
        self.first = self.last = first
        self.has_heading = has_heading
        self.quoted: list[str] = []
        self.record: dict[str, Any] | None = None

    @property
    def sums(self) -> str:
        return str(self.record.get("sums", "")) if self.record else ""


def find_blocks(lines: Sequence[str]) -> tuple[list[TurnBlock], list[list[TurnBlock]]]:
    """All blocks, sorted by first line, and the groups of blocks whose lines a union merge has interleaved."""
    blocks = sorted(_scan(lines), key=lambda block: block.first)
    groups = list(_overlapping(blocks))
    for group in groups:
        _assign_quoted_lines(group)
    return blocks, groups


def _assign_quoted_lines(group: Sequence[TurnBlock]) -> None:
    intact = {block: own_lines(block.quoted, block.sums) for block in group}
    for block, own in intact.items():
        if own is None:
            others = [other for other in group if other.id != block.id and _overlap(block, other)]
            second = any(other.first < block.first for other in others)
            contested = any(intact[other] is None or not other.record for other in others)
            other_sums = "".join(other.sums for other in others)
            own = edited_lines(block.quoted, block.sums, other_sums, second=second, contested=contested)
        block.quoted = own


def _scan(lines: Sequence[str]) -> list[TurnBlock]:
    find_anchor = re.compile(rf'{ANCHOR}({_TURN_ID})">\s*</a>').search
    blocks: list[TurnBlock] = []
    opened: dict[str, tuple[TurnBlock, int]] = {}  # each open block, and the index in `quoted` where its quote starts
    quoted: list[str] = []
    numbers: list[int] = []
    taken = 0  # the number of lines in `quoted` that come before the previous turn's end
    for number, line in enumerate(lines):
        if not line:
            continue
        mark = line[0]
        if mark == ">" and not line.startswith(">>>>>>>"):
            quoted.append(line)
            numbers.append(number)
        elif mark == "#" and (anchor := find_anchor(line)):
            blocks.append(block := TurnBlock(anchor[1], number))
            opened[block.id] = (block, len(quoted))
        elif mark == "<" and line.startswith(END):
            turn_id, _, encoded = line[len(END) :].partition(" ")
            record = load_record(encoded)
            if turn_id in opened:
                block, start = opened.pop(turn_id)
            elif re.fullmatch(_TURN_ID, turn_id) and (count := last_lines(quoted[taken:], str(record.get("sums")))):
                start = len(quoted) - count
                blocks.append(block := TurnBlock(turn_id, numbers[start], has_heading=False))
            else:
                continue
            block.last, block.record, block.quoted = number, record, quoted[start:]
            taken = len(quoted)
        elif numbers and numbers[-1] == number - 1 and quoted[-1].strip("> ") and (lazy := continuation(line)):
            quoted.append(lazy)
            numbers.append(number)
    return blocks


def _overlapping(blocks: Sequence[TurnBlock]) -> Iterator[list[TurnBlock]]:
    group: list[TurnBlock] = []
    group_end = -1
    for block in blocks:
        if block.first > group_end:
            if len(group) > 1:
                yield group
            group = []
        group.append(block)
        if block.last > group_end:
            group_end = block.last
    if len(group) > 1:
        yield group


def _overlap(one: TurnBlock, other: TurnBlock) -> bool:
    return one.first <= other.last and other.first <= one.last
