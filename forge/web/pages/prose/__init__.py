"""Render a record as GitHub does: parse its markdown, sanitize the HTML, then resolve its links and images."""

from collections.abc import Callable, Collection

from markupsafe import Markup

from forge.web.pages.addresses import Address
from forge.web.pages.prose.autolinks import linked
from forge.web.pages.prose.decision_frame import in_chinese
from forge.web.pages.prose.markdown import to_html
from forge.web.pages.prose.resolver import Resolver
from forge.web.pages.prose.rewriter import rewritten
from forge.web.pages.reader import Reader

__all__ = ["linked", "prose"]


def prose(
    reader: Reader,
    url: Callable[[Address], str],
    path: str,
    text: str,
    *,
    title: str | None = None,
    added: Collection[int] | None = None,
    language: str = "en",
) -> Markup:
    """Omits an H1 that repeats `title`. For a snapshot, `added` has the 0-based lines whose blocks are highlighted."""
    text = in_chinese(text) if language == "zh" else text
    return rewritten(to_html(text, title, added, language), Resolver(reader, url, path), language)
