"""A diff as numbered rows."""

from typing import NamedTuple

from forge.text.diffs import hunks

_KINDS = {"+": "add", "-": "del"}


class Row(NamedTuple):
    kind: str  # add, del, same, or gap between hunks
    number: int | None  # in the new text, from 1
    text: str


def diff_rows(diff: str) -> list[Row]:
    rows: list[Row] = []
    shift = 0
    for hunk in hunks(diff):
        rows += [Row("gap", None, "")] if rows else []
        number = hunk.start + shift
        for line in hunk.lines:
            kind = _KINDS.get(line[0], "same")
            number += kind != "del"
            shift += (kind == "add") - (kind == "del")
            rows.append(Row(kind, None if kind == "del" else number, line[1:]))
    return rows
