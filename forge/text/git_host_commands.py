"""Stop text from triggering actions on a Git host: closing issues, mentioning users or skipping CI."""

import re

_BREAK = "\u200b"  # a zero-width space
_CI_DIRECTIVE = r"(?i)\[((?:skip[ -]\w+|\w+[ -]skip|no ci))\]"
_ISSUE = r"(?:[\w./\\-]*[#!]\d|(?-i:[A-Z][A-Z\d_]+)-\d|GH-\d|https?://)"
_CLOSING = rf"(?i)(?<![a-z\d])((?:clos|fix|resolv|implement|reopen)[a-z]*+:?)(?=[\s*_:\\\[<]*(?:issues?\s+)?{_ISSUE})"
_MENTION = r"(?<![A-Za-z\d])@(?=\w)"


def disable_host_commands(text: str) -> str:
    """Idempotent: a second call changes nothing."""
    if "[" in text:
        text = re.sub(_CI_DIRECTIVE, r"(\1)", text)
    if re.search(r"[#!-]\d|://", text):
        text = re.sub(_CLOSING, r"\1 (see)", text)
    if "@" in text:
        text = re.sub(_MENTION, f"@{_BREAK}", text)
    return text
