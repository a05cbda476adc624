"""Keep text from acting on a Git host: it closes no issue, mentions nobody, and gives no order to CI."""

import re

_BREAK = "\u200b"  # a zero-width space
_CI_ORDER = r"(?i)\[((?:skip[ -]\w+|\w+[ -]skip|no ci))\]"
_ISSUE = r"(?:[\w./\\-]*[#!]\d|(?-i:[A-Z][A-Z\d_]+)-\d|GH-\d|https?://)"
_CLOSING = rf"(?i)(?<![a-z\d])((?:clos|fix|resolv|implement|reopen)[a-z]*+:?)(?=[\s*_:\\\[<]*(?:issues?\s+)?{_ISSUE})"
_MENTION = r"(?<![A-Za-z\d])@(?=\w)"


def inert(text: str) -> str:
    """Applying this twice changes nothing more."""
    if "[" in text:
        text = re.sub(_CI_ORDER, r"(\1)", text)
    if re.search(r"[#!-]\d|://", text):
        text = re.sub(_CLOSING, r"\1 (see)", text)
    if "@" in text:
        text = re.sub(_MENTION, f"@{_BREAK}", text)
    return text
