"""Recognise the layout of minutes from their text."""

import re
from collections.abc import Callable

from forge.formats.minutes.captions import read_captions
from forge.formats.minutes.chats import read_chat
from forge.formats.minutes.irc import read_irc
from forge.formats.minutes.meet import read_meet
from forge.formats.minutes.prose import read_prose
from forge.formats.minutes.remarks import Utterance
from forge.formats.minutes.slack.export import read_slack_messages
from forge.formats.minutes.slack.paste import read_slack_paste
from forge.text.file import split_lines

_COLOURS = re.compile(r"\x1b\[[\d;]{0,20}m|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f]")  # a terminal's and IRC's
_SPACES = str.maketrans("\u00a0\u202f\u3000", "   ", "\ufeff\u200b")


def read_minutes(text: str, mask: Callable[[str], str] = str) -> list[Utterance]:
    """`mask` hides secrets before lines are split, while `password: …` is still one piece. It would break JSON."""
    text = _COLOURS.sub("", text).translate(_SPACES)
    remarks = read_slack_messages(text)
    if remarks is None:
        lines = [line.rstrip() for line in split_lines(mask(text))]
        layouts = (read(lines) for read in (read_captions, read_meet, read_slack_paste, read_irc, read_chat))
        remarks = next((found for found in layouts if found is not None), None)
        if remarks is None:
            remarks = read_prose(lines)
    return [remark for remark in remarks if remark.text]
