"""Layouts with a `Name TIME` line above each message: WeChat, Feishu Minutes, Tencent Meeting and Teams' text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from forge.formats.minutes.names import NameKind, is_given, is_only_label, is_person, is_sentence, kind_of
from forge.formats.minutes.outline import BULLET, Outline, notes, plain
from forge.formats.minutes.prose import read_prose
from forge.formats.minutes.remarks import Utterance, merged, remark
from forge.formats.minutes.speakers import opening_of
from forge.formats.minutes.stamps import STAMP, is_exported
from forge.text.names import is_chinese

_HEADER = re.compile(rf"(?!{BULLET}|#|\d+[-/年:])(\S[^:：]{{0,49}}?)(?:[ \t]{{1,8}}|(?=[(（\[]))({STAMP})\**[:：]?")
_FEISHU = re.compile(r"(?:关键词|文字记录|Keywords|Transcript)[:：]?")


def read_chat(lines: Sequence[str]) -> list[Utterance] | None:
    outline = Outline(lines)
    found = {
        number: (plain(match[1]), match[2])
        for number, line in enumerate(lines)
        if number not in outline.literal and (match := _HEADER.fullmatch(line))
    }
    is_feishu = any(map(_FEISHU.fullmatch, lines[:12]))
    headers = _headers(lines, found)
    names = [name for name in headers.values() if name]
    is_dated = any(is_exported(found[number][1]) for number in headers)
    if not names or not (is_feishu or _is_chat(names, is_dated, outline)):
        return None
    # Among many headers, `Name: text` addresses someone. Among few, it is another speaker.
    inline = [n for n, line in enumerate(lines) if (opening := opening_of(line)) and is_person(opening.name)]
    breaks = set(inline if len(inline) >= len(names) else ()) - outline.literal
    remarks = []
    for first, end in pairwise([*headers, len(lines)]):
        ends = (n for n in range(first + 1, end) if n in breaks or _ends_message(lines, n, outline))
        cut = next(ends, end)
        if headers[first] and any(lines[first + 1 : cut]):
            remarks += [remark(headers[first], lines[first + 1 : cut]), *read_prose(lines[cut:end])]
        else:
            remarks += read_prose(lines[first:end])
    head = lines[: min(headers)]
    return notes(head) + merged(remarks) if is_feishu else read_prose(head) + remarks


def _is_chat(names: Sequence[str], is_dated: bool, outline: Outline) -> bool:
    """An agenda or a title can also be a word and a time."""
    if len(outline.headings) > 1 and not (is_dated and len(names) > 1):
        return False
    if is_dated:
        return len(names) > 1 or is_person(names[0])
    return len(set(names)) < len(names) or (len(names) > 1 and all(map(_is_full_name, names)))


def _headers(lines: Sequence[str], found: dict[int, tuple[str, str]]) -> dict[int, str | None]:
    """Tell headers from lines that end in a time: they share one form. None marks a line that may be either."""
    forms = {n: (is_exported(stamp), n == 0 or not lines[n - 1]) for n, (_, stamp) in found.items()}
    usual = Counter(forms[n] for n, (name, _) in found.items() if not is_only_label(name) and not is_sentence(name))
    if not usual:
        return {}
    is_precise, is_spaced = max(usual, key=lambda form: (form[0], usual[form], not form[1]))
    if usual[False, True] > usual[True, True] + usual[True, False]:  # `MM:SS` gains its hours in a long recording
        is_precise, is_spaced = False, True
    counts = Counter(name for name, _ in found.values())
    senders = {found[n][0] for n, (precise, spaced) in forms.items() if precise >= is_precise and spaced >= is_spaced}
    headers: dict[int, str | None] = {}
    for number, (name, _) in found.items():
        precise, spaced = forms[number]
        is_text = is_only_label(name) or is_sentence(name)
        is_stranger = name not in senders
        is_first_line = number - 1 in headers and (is_stranger or (counts[name] == 1 and not is_person(name)))
        is_unlike = is_stranger and not precise and (is_precise or not is_person(name))
        if (is_text and not spaced) or is_first_line or is_unlike:
            continue
        is_usual = spaced if is_spaced else precise
        is_sender = (
            is_usual
            or _is_full_name(name)
            or is_given(name)
            or (not is_stranger and (is_person(name) or counts[name] > 1))
        )
        headers[number] = name if is_sender and not is_text else None
    return {n: name if any(lines[n + 1 : n + 3]) and n + 1 not in headers else None for n, name in headers.items()}


def _is_full_name(name: str) -> bool:
    return is_person(name) and (kind_of(name) is NameKind.ROLE or " " in name or is_chinese(name))


def _ends_message(lines: Sequence[str], number: int, outline: Outline) -> bool:
    """A heading, a line with its own name and time, or a label in a new paragraph was not typed in the message."""
    if number in outline.literal:
        return False
    opening = opening_of(lines[number])
    is_apart = not lines[number - 1] and not _HEADER.fullmatch(lines[number - 2])
    if opening and not is_sentence(opening.name):
        return opening.is_stamped or is_apart
    return is_apart and number in outline.headings
