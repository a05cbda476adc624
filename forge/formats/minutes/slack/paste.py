"""Text copied from Slack: a name, an indented time on the next line, then the message."""

import re
from collections.abc import Sequence
from itertools import pairwise

from forge.formats.minutes.names import is_only_label, is_person, is_sentence
from forge.formats.minutes.outline import notes
from forge.formats.minutes.remarks import Utterance, remark

_EMOJI = r"(?::[\w+'-]{1,80}:){1,6}"
_DAY = r"(?:[A-Z][a-z]{2,8}(?: \d{1,2}(?:st|nd|rd|th)?(?:, \d{4})?)? at |(?:昨天|今天|\d{1,2} ?月 ?\d{1,2} ?日) ?)"
_CLOCK = r"(?:[上下]午 ?)?\d{1,2}:\d\d(?::\d\d)?(?: ?[AP]M)?"
_TIME = re.compile(
    rf"(?:{_EMOJI}|APP|WORKFLOW|[^\w\s]{{1,4}})?\s{{1,8}}(?:{_DAY}?{_CLOCK}|\d{{1,2}} (?:minute|hour|day)s? ago)"
    rf"|{_DAY}?\d{{1,2}}:\d\d [AP]M"
)
_THREAD = re.compile(r"\d{1,4} repl(?:y|ies)|(?:Last reply .{1,40}|.{0,40} ago)?View thread|Also sent to the channel")


def read_slack_paste(lines: Sequence[str]) -> list[Utterance] | None:
    starts = [
        number
        for number, (name, time) in enumerate(pairwise(lines))
        if _TIME.fullmatch(time) and name and (re.match(r"\W|APP|WORKFLOW", time) or _is_name(name))
    ]
    if not starts or (len(starts) == 1 and any(lines[: starts[0]])):
        return None
    remarks = notes(lines[: starts[0]])
    for start, end in pairwise([*starts, len(lines)]):
        name, message = re.sub(_EMOJI, "", lines[start]).strip(), _message(lines[start + 2 : end])
        is_bot = name == "Slackbot" or lines[start + 1].startswith(("APP", "WORKFLOW"))
        is_note = is_bot or is_only_label(name) or is_sentence(name) or not re.fullmatch(r"\w[^:：]{0,79}", name)
        remarks.append(remark(None, [lines[start], *message]) if is_note else remark(name, message))
    return remarks


def _is_name(line: str) -> bool:
    """An unindented time may also start another message by the same person."""
    return line.istitle() and line[-1].isalpha() and is_person(line)


def _message(lines: Sequence[str]) -> list[str]:
    """Leave out reactions, reply counts and later times, and put mentions back in their sentences."""
    kept: list[str] = []
    for above, line in pairwise(["", *lines]):
        if line.isdigit() and len(kept) > 1 and re.fullmatch(_EMOJI, above):
            kept.pop()
        elif _THREAD.fullmatch(line) or (kept and re.fullmatch(r"\d{1,2}:\d\d", line)):
            continue
        elif kept and kept[-1] and line and any(re.fullmatch(r"@[\w. -]{1,40}", text) for text in (above, line)):
            kept[-1] += " " * (line[0] not in " ,.)?!:'’") + line
        elif line or (kept and kept[-1]):
            kept.append(line)
    return kept
