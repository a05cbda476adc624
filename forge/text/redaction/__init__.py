"""Mask keys, tokens and passwords. The number of lines never changes, and masking twice changes nothing."""

import re
from typing import TypeVar, cast

from forge.text.redaction import labels, shapes
from forge.text.redaction.format1 import MASK as MASK
from forge.text.redaction.format1 import mask_keys_and_tokens

T = TypeVar("T")

# Lines that contain none of these substrings are skipped, so most text needs no regex to be compiled.
_CUES = {*labels.CUES, *shapes.CUES}
_MARKDOWN_ESCAPE = r"\\(?=[!-/:-@\[\]-`{-~])"


def redact(text: str) -> str:
    text = mask_keys_and_tokens(text)
    lowered = text.lower().replace("\\", "")
    cues = [cue for cue in _CUES if cue in lowered]
    if not cues:
        return text
    lines = re.split(r"(?<=[\r\n])", text)
    return "".join(_redact_line(line) if _has_any(line, cues) else line for line in lines)


def redact_values(value: T) -> T:
    """Mask the secrets in every string of JSON-like data."""
    if isinstance(value, dict):
        return cast(T, {key: redact_values(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return cast(T, list(map(redact_values, value)))
    return cast(T, redact(value)) if isinstance(value, str) else value


def secret_lines(text: str) -> dict[int, str]:
    """The lines that contain a secret, keyed by line number (from 1)."""
    masked = redact(text)
    pairs = zip(text.split("\n"), masked.split("\n"), strict=True) if masked != text else ()
    return {number: line for number, (line, shown) in enumerate(pairs, 1) if line != shown}


def _has_any(line: str, cues: list[str]) -> bool:
    lowered = line.lower().replace("\\", "")
    return any(cue in lowered for cue in cues)


def _redact_line(line: str) -> str:
    """The rules see the line without the backslashes that markdown and JSON put before punctuation."""
    plain = re.sub(_MARKDOWN_ESCAPE, "", line) if "\\" in line else line
    spans = sorted([*shapes.secret_spans(plain), *labels.secret_spans(plain)], key=lambda span: (span[0], -span[1]))
    if not spans:
        return line
    escapes = {found.start() for found in re.finditer(_MARKDOWN_ESCAPE, line)}
    ends = [0, *(index + 1 for index in range(len(line)) if index not in escapes)]  # for each prefix of `plain`
    pieces, position = [], 0
    for start, end in spans:
        if ends[start] >= position:
            pieces += [line[position : ends[start]], MASK]
        position = max(position, ends[end])
    return "".join([*pieces, line[position:]])
