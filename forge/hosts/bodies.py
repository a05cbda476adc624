"""Prepare text for posting, and mark it with HTML comments so that Forge can recognise it later."""

import re
from urllib.parse import quote

from forge.model.listener import Listener
from forge.text.git_host_commands import disable_host_commands
from forge.text.redaction import redact

_LENGTH = 60_000  # GitHub allows 65,536
_START, _END = "<!-- forge:description:start -->", "<!-- forge:description:end -->"
_MARKED_PART = re.compile(rf"{_START}(?:(?!{_START}).)*?{_END}", re.DOTALL)
_UNMARKED_PART = re.compile(
    r"^## (?:Requirement|需求)\r?$.*?"
    r"^(?:The Session ships when this is merged\.|合并后，该会话即标记为已交付。)(?=\r?$)",
    re.DOTALL | re.MULTILINE,
)


def masked(text: str, listener: Listener) -> str:
    result = redact(text)
    if result != text:
        listener.notice("A secret was redacted from the pull request's text. If it was live, revoke it.")
    return result


def sanitized(text: str, listener: Listener) -> str:
    """Text that has no secrets, host commands or markers, and that fits in a description or a comment."""
    text = disable_host_commands(masked(text.replace("\r", ""), listener))
    text = re.sub(r"<(?=!--\s*forge:)", "&lt;", text)
    if len(text) > _LENGTH:
        return f"{text[:_LENGTH]}\n\n… The rest is cut: `forge diff` shows the whole record."
    return text


def marker(kind: str, name: str) -> str:
    """The first line of a comment. A quote of the comment starts with `>`, so it is not taken for Forge's."""
    return f"<!-- forge:{kind}:{quote(name, safe=':')} -->"


def is_from_forge(body: str) -> bool:
    return bool(re.match(r"<!-- forge:\S+ -->", body))


def description_part(text: str) -> str:
    return f"{_START}\n\n{text}\n\n{_END}"


def with_part(description: str, part: str) -> str:
    """Replace Forge's part of a description, or add it at the end."""
    found = _MARKED_PART.search(description) or _UNMARKED_PART.search(description)
    if not found:
        return f"{description}\n\n{part}" if description.strip() else part
    if found[0].replace("\r", "") == part:  # editing in a browser changes the line endings
        return description
    return description[: found.start()] + part + description[found.end() :]
