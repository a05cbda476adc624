"""Show in Chinese the headings and phrases that Forge put in a Decision. The stored file stays in English."""

import re

from forge.formats.adr.writing.languages import ENGLISH, SIMPLIFIED

_BY_FORGE = re.compile(r"(?m)^Session: (?=\[.*#turn_\w+\)$)")
_HEADINGS = {f"## {heading}": f"## {SIMPLIFIED.labels[role]}" for role, heading in ENGLISH.labels.items()}
_PHRASES = [
    (re.compile(re.escape(english).replace(r"\{\}", "(.*?)")), chinese)
    for english, chinese in (
        (ENGLISH.chosen + ENGLISH.because, SIMPLIFIED.chosen + SIMPLIFIED.because),
        (ENGLISH.decided + ENGLISH.because, SIMPLIFIED.decided + SIMPLIFIED.because),
        (f"* {ENGLISH.bad}", f"* {SIMPLIFIED.bad}"),
        (ENGLISH.supersedes.format("[{}"), SIMPLIFIED.supersedes.format("[{}")),
    )
]


def in_chinese(text: str) -> str:
    """Line for line. A record that no Session wrote is returned as it is."""
    if not _BY_FORGE.search(text):
        return text
    return "\n".join(map(_line, _BY_FORGE.sub("会话：", text).split("\n")))


def _line(line: str) -> str:
    for pattern, chinese in _PHRASES:
        if found := pattern.fullmatch(line):
            return chinese.format(*found.groups())
    return _HEADINGS.get(line, line)
