"""Lay out a node's neighbours in columns. Items that do not fit are collapsed into a count."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from forge.text.display import one_line

WIDTH, HEIGHT = 216, 62
_COLUMN, _ROW, _TOP, _MARGIN = WIDTH + 48, HEIGHT + 12, 34, 2
_LINE_CELLS = 27  # a Chinese character takes two
_MAX_PER_COLUMN = 9
_MAX_ROWS = 12


class Item(NamedTuple):
    ref: str
    kind: str  # as in an impact, or `more`
    title: str
    how: str
    hidden: int = 0  # the number of items collapsed into a `more` item


class Box(NamedTuple):
    item: Item
    x: int
    y: int
    lines: list[str]


class Picture(NamedTuple):
    width: int
    height: int
    centre: Box
    boxes: list[Box]
    curves: list[str]  # SVG paths
    box_size: tuple[int, int] = (WIDTH, HEIGHT)


def draw(centre: Item, left: Sequence[Item], right: Sequence[tuple[Item, Sequence[Item]]]) -> Picture:
    """`right` has the directly affected items, each with the items that it affects in turn."""
    sources = _collapsed(left, _MAX_PER_COLUMN)
    near = _collapsed([item for item, _ in right], _MAX_PER_COLUMN)
    beyond = dict(right)
    share = max(_MAX_ROWS // max(len(near), 1), 1)
    fans = [_collapsed(beyond.get(item, ()), share) for item in near]
    right_rows = sum(max(len(fan), 1) for fan in fans)
    rows = max(len(sources), right_rows, 1)
    first = 1 if sources else 0
    middle = _box(centre, first, (rows - 1) / 2)
    boxes = [_box(item, 0, n + (rows - len(sources)) / 2) for n, item in enumerate(sources)]
    curves = [_curve(box, middle) for box in boxes]
    row = (rows - right_rows) / 2
    for item, fan in zip(near, fans, strict=True):
        parent = _box(item, first + 1, row + max(len(fan) - 1, 0) / 2)
        children = [_box(child, first + 2, row + n) for n, child in enumerate(fan)]
        boxes += [parent, *children]
        curves += [_curve(middle, parent), *(_curve(parent, child) for child in children)]
        row += max(len(fan), 1)
    width = max(box.x for box in (middle, *boxes)) + WIDTH + _MARGIN
    return Picture(width, _TOP + rows * _ROW, middle, boxes, curves)


def _collapsed(items: Sequence[Item], limit: int) -> list[Item]:
    if len(items) <= limit:
        return list(items)
    return [*items[: limit - 1], Item("", "more", "", "", len(items) - limit + 1)]


def _box(item: Item, column: int, row: float) -> Box:
    title = item.title if item.kind in ("node", "session") else "/".join(item.title.split("/")[-2:])
    return Box(item, _MARGIN + column * _COLUMN, _TOP + round(row * _ROW), _two_lines(one_line(title, 200)))


def _curve(start: Box, end: Box) -> str:
    x1, y1, x2, y2 = start.x + WIDTH, start.y + HEIGHT // 2, end.x, end.y + HEIGHT // 2
    bend = (x1 + x2) // 2
    return f"M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}"


def _two_lines(title: str) -> list[str]:
    first = _fitting(title)
    if first != title and (broken := re.match(r".{12,}[ /-]", first)):
        first = broken[0]
    rest = title[len(first) :].strip()
    return list(filter(None, (first.strip(), rest if _fitting(rest) == rest else f"{_fitting(rest)[:-1]}…")))


def _fitting(text: str) -> str:
    """SVG does not wrap text, so its width is estimated."""
    cells = 0.0
    for length, char in enumerate(text):
        cells += 2 if unicodedata.east_asian_width(char) in "WF" else 1.35 if char.isupper() or char in "mw" else 0.95
        if cells > _LINE_CELLS:
            return text[:length]
    return text
