"""Google Meet transcripts: `Name: text` lines, with a time on a line of its own about once a minute."""

import re
from collections.abc import Sequence

from forge.formats.minutes.names import is_only_label, is_sentence
from forge.formats.minutes.outline import plain
from forge.formats.minutes.prose import read_prose
from forge.formats.minutes.remarks import Utterance, merged
from forge.formats.minutes.speakers import opening_of

_CLOCK = re.compile(r"[#* ]{0,8}\d\d:\d\d:\d\d\**(?: \{#[\d:]+\})?")
_MARK = re.compile(r".{0,200}\bTranscript\**$|[#* ]{0,8}(?:Transcription|Meeting) ended after")


def read_meet(lines: Sequence[str]) -> list[Utterance] | None:
    start = next((number for number, line in enumerate(lines) if _CLOCK.fullmatch(line)), None)
    if start is None or not any(map(_MARK.match, lines)):
        return None
    remarks: list[Utterance] = []
    speaker = None
    for line in lines[start:]:
        opening = opening_of(line)
        if not line or _CLOCK.fullmatch(line):
            speaker = None
        elif opening and not is_sentence(opening.name) and not _MARK.match(line):
            speaker = None if is_only_label(opening.name) or opening.style != (":", False) else opening.name
            remarks.append(Utterance(speaker, opening.text if speaker else line))
        else:
            speaker = None if _MARK.match(line) or line != plain(line) else speaker
            remarks.append(Utterance(speaker, line))
    return read_prose(lines[:start]) + merged(remarks, " ") if any(each.speaker for each in remarks) else None
