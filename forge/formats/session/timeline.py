"""The body of a Session file: each turn is a heading, a quote, and a comment that contains its metadata."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise

from forge.formats.session.quotes import checksums, quote, unquote
from forge.formats.session.turn_blocks import ANCHOR, TurnBlock, find_blocks
from forge.formats.session.turn_blocks import END as END
from forge.formats.session.turn_records import read_turn, turn_record
from forge.model.folders import DEFAULT_FOLDERS
from forge.model.node import Problem
from forge.model.ordering import instant, parents_first
from forge.model.session import Turn, Write
from forge.model.turn_data import TurnKind
from forge.text.escaping import escape_line, link
from forge.text.file import TextFile
from forge.text.names import relative

# Characters that an editor could act on, or that could be read as a line ending.
_UNSAFE_IN_COMMENT = "[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]"
_LISTED_WRITES = 20


def turn_lines(turn: Turn, session_path: str) -> list[str]:
    quoted = quote(turn.text)
    record = turn_record(turn) | {"sums": checksums(quoted)} | _exact_text_fields(turn.text, unquote(quoted))
    encoded = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    encoded = encoded.replace("<", "\\u003c").replace(">", "\\u003e")
    if not encoded.isprintable():
        encoded = re.sub(_UNSAFE_IN_COMMENT, lambda found: f"\\u{ord(found[0]):04x}", encoded)
    return _spaced([_heading(turn)], quoted, _write_lines(turn, session_path), [f"{END}{turn.id} {encoded} -->"])


def read_timeline(lines: Sequence[str], path: str) -> tuple[list[Turn], list[Problem]]:
    """The turns in order, without duplicates, and a problem for each turn that cannot be read."""
    turns: dict[str, Turn] = {}
    broken: dict[str, Problem] = {}
    for block in find_blocks(lines)[0]:
        if block.id in turns:
            continue
        if turn := _read(block):
            turns[block.id] = turn
        else:
            fault = "no closing comment" if block.record is None else "damaged metadata in its closing comment"
            message = f"Turn {block.id} has {fault}. Restore it from Git's history."
            broken[block.id] = Problem("unreadable", "error", path, block.last + 1, message)
    return _in_order(turns), [problem for turn_id, problem in broken.items() if turn_id not in turns]


def turn_ids(data: bytes) -> set[str]:
    """The ids of the turns in a Session file's bytes, found without parsing it."""
    return {found.decode() for found in re.findall(rf"(?m)^{END}(\w+)".encode(), data.replace(b"\0", b""))}


def unmixed(file: TextFile, path: str) -> TextFile:
    """Rewrite turns that a merge has interleaved so that they come one after another."""
    if all(part.count(ANCHOR) < 2 for part in file.raw.split(f"\n{END}")):
        return file
    lines = file.lines
    for group in reversed(find_blocks(lines)[1]):
        turns = [turn for block in group if (turn := _read(block))]
        if len(turns) < len(group):
            continue  # a damaged turn's lines cannot be identified
        laid_out = []
        for block, turn in zip(group, turns, strict=True):
            heading = lines[block.first] if block.has_heading else _heading(turn)
            laid_out += _spaced([heading], block.quoted, _write_lines(turn, path), [lines[block.last]])
        start, end = group[0].first, max(block.last for block in group) + 1
        placed = {line.lstrip("> ").rstrip() for line in laid_out}
        added_by_hand = [line for line in lines[start:end] if line.lstrip("> ").rstrip() not in placed]
        file = file.splice(start, end, laid_out[1:] + _spaced(added_by_hand))
    return file


def _exact_text_fields(text: str, shown: str) -> dict[str, str | list[str]]:
    """The extra fields needed to restore the exact text when the quote alone cannot."""
    if shown == text:
        return {}
    before, found, after = text.partition(shown) if shown else ("", "", "")
    return {"ends": [before, after]} if found and (before + after).isspace() else {"text": text}


def _read(block: TurnBlock) -> Turn | None:
    record, text = block.record or {}, unquote(block.quoted)
    try:
        # These fields restore what a quote cannot show. They are ignored once someone edits the quote.
        if ("text" in record or "ends" in record) and checksums(block.quoted) == block.sums:
            before, after = record.get("ends", ("", ""))
            text = record.get("text", before + text + after)
        return read_turn(block.id, text, record)
    except (ValueError, TypeError):
        return None


def _spaced(*paragraphs: list[str]) -> list[str]:
    return [line for paragraph in paragraphs if paragraph for line in ("", *paragraph)]


def _in_order(turns: dict[str, Turn]) -> list[Turn]:
    listed = list(turns.values())
    if all(turn.after == (previous.id,) for previous, turn in pairwise(listed)):
        return listed
    parents = {turn.id: turn.after for turn in listed}
    return [turns[key] for key in parents_first(parents, lambda key: instant(turns[key].at))]


def _heading(turn: Turn) -> str:
    who = escape_line(turn.actor, 100) + " (agent)" * turn.agent
    parts = [who, turn.at[:16].replace("T", " ")]
    if turn.kind != TurnKind.MESSAGE:
        parts.append(escape_line(turn.kind))
    if turn.recorded_by:
        parts.append(f"recorded by {escape_line(turn.recorded_by, 100)}")
    return f'### {" · ".join(parts)} {ANCHOR}{turn.id}"></a>'


def _write_lines(turn: Turn, session_path: str) -> list[str]:
    listed = [_write_line(write, session_path) for write in turn.writes[:_LISTED_WRITES]]
    more = len(turn.writes) - _LISTED_WRITES
    return [*listed, f"- And {more} more files"] if more > 0 else listed


def _write_line(write: Write, session_path: str) -> str:
    name = DEFAULT_FOLDERS.node_name(write.path)
    if write.after is None:
        return f"- Removed {escape_line(name)}"
    target = link(name, relative(write.path, session_path))
    if write.moved_from:
        return f"- Moved {escape_line(DEFAULT_FOLDERS.node_name(write.moved_from))} to {target}"
    return f"- {'Changed' if write.before else 'Created'} {target}"
