"""Mermaid diagrams. A page has their source, and `diagrams.js` draws them."""

from collections.abc import Callable

from markupsafe import Markup

from forge.text.translation import translate

DIAGRAM_CLASS = "diagram-source"
_SCRIPTS = Markup('<script defer src="{}"></script>\n<script defer src="{}" data-invalid="{}"></script>\n')


def has_diagram(page: str) -> bool:
    return f'<pre class="{DIAGRAM_CLASS}' in page


def with_diagram_scripts(page: str, asset: Callable[[str], str], language: str) -> str:
    """Mermaid is large, so only a page with a diagram loads it."""
    if not has_diagram(page):
        return page
    message = translate(language, "This diagram could not be drawn.")
    scripts = _SCRIPTS.format(asset("mermaid/mermaid.min.js"), asset("diagrams.js"), message)
    return page.replace("</head>", f"{scripts}</head>", 1)
