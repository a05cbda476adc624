"""WebVTT and SRT, as Zoom and Teams write them.

webvtt-py is not used: it drops cues with negative times and text outside cues, and reads one voice for each cue.
"""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from forge.formats.minutes.names import NameKind, is_given, is_only_label, is_person, is_sentence, kind_of, may_be_thing
from forge.formats.minutes.remarks import Utterance, merged
from forge.formats.minutes.speakers import opening_of

_TIME = r"-?\d{1,4}(?::-?\d{1,2}){1,2}(?:[.,]-?\d{1,7})?"
_TIMING = re.compile(rf" *{_TIME} *--> *{_TIME}")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,60})?(?: ([^<>]{0,200}))?>|</v>")
_STYLE = re.compile(r"</?(?:[bicu]|font|lang|ruby|rt)(?:[. ][^<>]{0,100})?>|<[\d:.]{5,14}>|\{\\an\d\}")
_NEW_VOICE = re.compile(r"(?:-|>>) *")
_INTRODUCES_LIST = re.compile(r"(?:[:：]|\b(?:are|follows|following)|如下)$")
_SETTINGS = re.compile(r"WEBVTT$|(?:Kind|Language): |X-TIMESTAMP-MAP")


def read_captions(lines: Sequence[str]) -> list[Utterance] | None:
    start = [line for line in lines if line][:6]
    if not any(map(_TIMING.match, start)) and not (start and start[0].startswith("WEBVTT")):
        return None
    blocks = list(_blocks(lines))
    cues = [text for is_cue, text in blocks if is_cue and text]
    # Zoom names nearly every cue, so what stands before the colon is a display name, however odd.
    is_named = 2 * sum(bool(opening_of(cue[0])) for cue in cues) > len(cues)
    things = _things(cues)
    remarks: list[Utterance] = []
    for is_cue, text in blocks:
        if not is_cue:
            remarks += [Utterance(None, line) for line in text if not _SETTINGS.match(line)]
        else:
            remarks += _metadata(text) or _voices(text) or _named(text, is_named, things)
    return merged(remarks, " ")


def _blocks(lines: Sequence[str]) -> Iterator[tuple[bool, list[str]]]:
    """The text of each cue, and the text between cues."""
    is_cue, text = False, list[str]()
    for line in [*lines, ""]:
        if _TIMING.match(line):
            if text and (text[-1].isdigit() or (not is_cue and len(text) == 1)):
                text.pop()  # the cue's id
            yield is_cue, text
            is_cue, text = True, []
        elif line:
            text.append(line.strip())
        elif text:
            if is_cue or text[0] not in ("STYLE", "REGION"):
                yield is_cue, text
            is_cue, text = False, []


def _metadata(lines: Sequence[str]) -> list[Utterance]:
    """Teams also exports a JSON object for each cue."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        cue = json.loads("".join(lines))
        return [Utterance(str(cue["speakerName"] or "").strip() or None, str(cue["spokenText"] or ""))]
    return []


def _voices(lines: Sequence[str]) -> list[Utterance]:
    parts = [None, *_VOICE.split(" ".join(lines))]
    voices = zip(parts[::2], parts[1::2], strict=True) if len(parts) > 2 else ()
    return [Utterance(_text(name or "") or None, _text(text or "")) for name, text in voices]


def _things(cues: Sequence[Sequence[str]]) -> set[str]:
    """The names before a colon that may be what is talked about. One that opens three cues is a speaker's."""
    openings = [opening_of(_text(cue[0])) for cue in cues]
    counts = Counter(opening.name for opening in openings if opening)
    things = {name for name, count in counts.items() if count < 3 and may_be_thing(name)}
    in_list = False
    for cue, opening in zip(cues, openings, strict=True):
        name = opening.name if opening else ""
        if in_list and counts[name] == 1 and not is_given(name) and kind_of(name) is not NameKind.ROLE:
            things.add(name)
        else:
            in_list = bool(_INTRODUCES_LIST.search(cue[-1]))
    return things


def _named(lines: Sequence[str], is_named: bool, things: set[str]) -> list[Utterance]:
    """A cue with no name is a note: it may be anyone's."""
    remarks: list[Utterance] = []
    for line in map(_text, lines):
        mark = _NEW_VOICE.match(line)
        opening = opening_of(line[mark.end() :] if mark else line)
        if opening and is_sentence(opening.name):
            opening = None
        if (
            opening
            and opening.name not in things
            and (
                (is_named and not remarks and not is_only_label(opening.name) and opening.style[0] == ":")
                or ((mark or not remarks) and is_person(opening.name))
            )
        ):
            remarks.append(Utterance(opening.name, opening.text))
        elif opening and kind_of(opening.name) is not NameKind.LABEL:
            remarks.append(Utterance(None, line, (opening.name,)))
        else:
            remarks.append(Utterance(remarks[-1].speaker if remarks and not mark else None, line))
    return remarks


def _text(marked: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), _STYLE.sub("", marked)).strip()
