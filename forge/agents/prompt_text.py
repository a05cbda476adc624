"""Text prepared for a prompt."""

from forge.text.escaping import fence_for
from forge.text.redaction import redact


def well_formed(text: str) -> str:
    """Without the NULs and lone surrogates that JSON allows, and files and command lines do not."""
    return text.replace("\0", "").encode("utf-8", "replace").decode()


def quoted(text: str, limit: int = 60_000) -> str:
    """`text` in a fence that nothing in it can close. Beyond `limit` characters, its middle is left out."""
    text = without_middle(redact(text).strip("\n"), limit)  # in this order: half a key is not recognised
    fence = fence_for(text)
    return f"{fence}text\n{text}\n{fence}"


def without_middle(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}\n[{len(text) - limit} characters left out]\n{text[head - limit :]}"
