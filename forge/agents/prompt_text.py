"""Text prepared for a prompt."""

from forge.text.escaping import fence_for
from forge.text.redaction import redact


def well_formed(text: str) -> str:
    """Remove NULs and replace unpaired surrogates. JSON allows them, but files and command lines do not."""
    return text.replace("\0", "").encode("utf-8", "replace").decode()


def quoted(text: str, limit: int = 60_000) -> str:
    """Wrap `text` in a code fence that it cannot close. If it is over `limit` characters, leave out the middle."""
    text = without_middle(redact(text).strip("\n"), limit)  # redact first: a truncated key is not recognised
    fence = fence_for(text)
    return f"{fence}text\n{text}\n{fence}"


def without_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}\n[{len(text) - limit} characters left out]\n{text[head - limit :]}"
