"""A graph as a Mermaid flowchart."""

import re
from collections.abc import Iterable, Mapping

from forge.text.display import one_line
from forge.text.file import join_lines


def flowchart(labels: Mapping[str, str], edges: Iterable[tuple[str, str, str]]) -> str:
    """Each edge is (source, target, label). Ids are generated, so no text can be read as Mermaid syntax."""
    ids = {ref: f"n{number}" for number, ref in enumerate(labels)}
    lines = ["flowchart LR", *(f'  {ids[ref]}["{_text(label)}"]' for ref, label in labels.items())]
    return join_lines(
        lines + [f'  {ids[source]} -->|"{_text(label)}"| {ids[target]}' for source, target, label in edges]
    )


def _text(label: str) -> str:
    return re.sub(r"""["#&;<>`|%\\$\[\]{}]""", lambda found: f"#{ord(found[0])};", one_line(label, 80)) or " "
