"""Minutes that a person wrote: `Name: text` or `[name] text` lines among headings, lists and labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from forge.formats.minutes.names import NameKind, is_given, is_person, is_sentence, kind_of
from forge.formats.minutes.outline import BULLET, Outline, plain
from forge.formats.minutes.remarks import Utterance, remark
from forge.formats.minutes.speakers import Opening, Speakers
from forge.formats.minutes.stamps import STAMP
from forge.text.names import fold

_ITEM = re.compile(rf"^\s*{BULLET}")
_NEW_BLOCK = re.compile(rf"\s*(?:[-=*_]{{3,}}$|\*\*|[\[(（<【]|{STAMP})")


@dataclass
class _Passage:
    opening: Opening | None  # None for a note
    lines: list[str] = field(default_factory=list)
    doubted: list[str] = field(default_factory=list)

    def utterance(self) -> Utterance:
        if self.opening is None:
            return remark(None, self.lines, self.doubted)
        return remark(self.opening.name, self.lines) if any(self.lines) else Utterance(None, f"{self.opening.name}:")


def read_prose(lines: Sequence[str]) -> list[Utterance]:
    outline = Outline(lines)
    speakers = Speakers(lines, outline)
    passages = [_Passage(None)]
    for number, line in enumerate(lines):
        last, opening = passages[-1], speakers.openings.get(number)
        if opening and speakers.speaks(number):
            passages.append(_Passage(opening, [opening.text]))
            continue
        is_free = bool(line) and number not in outline.literal
        if number in outline.headings or (is_free and not _continues(last, line, opening, speakers)):
            passages.append(_Passage(None))
        passages[-1].lines.append(line)
        if opening and number in speakers.candidates and kind_of(opening.name) is not NameKind.PHRASE:
            passages[-1].doubted.append(opening.name)
    return [passage.utterance() for passage in passages]


def _continues(passage: _Passage, line: str, opening: Opening | None, speakers: Speakers) -> bool:
    """Whether the line belongs to the passage above. A speaker keeps only what cannot be someone else's."""
    speaker = passage.opening
    if speaker is None:
        return True
    before = next((text for text in reversed(passage.lines) if text), "")
    if not before and speaker.is_stamped and not (opening and opening.is_stamped):
        return True
    if opening and not is_sentence(opening.name):
        return False
    name, *said = map(plain, re.split(r" [-–—]|>|[–—]|- ", _ITEM.sub("", line[:60]), maxsplit=1))
    is_nested = len(line.expandtabs(4)) - len(line.lstrip()) > speaker.indent
    may_be_name = is_given(name) or not (is_nested or name.islower() or _ITEM.match(line))
    if fold(name) in speakers.known or (said and may_be_name and is_person(name)):  # as in `Dave - I disagree`
        return False
    if is_nested or not before:
        return True
    if _ITEM.match(line):
        return not speaker.style[1] and (before.endswith((":", "：")) or bool(_ITEM.match(passage.lines[-1])))
    return line.startswith(("…", "...")) or (bool(passage.lines[-1]) and not _NEW_BLOCK.match(line))
