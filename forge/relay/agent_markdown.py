"""Convert an agent's text to markdown. Keep code spans and bullets, which models often write; escape the rest."""

import re

from forge.text.display import one_line
from forge.text.escaping import escape
from forge.text.file import split_lines

_CODE_SPAN = re.compile(r"((?<!`)`[^`]+`(?!`))")


def prose_line(text: str) -> str:
    parts = _CODE_SPAN.split(one_line(text))
    return "".join(part if number % 2 else escape(part) for number, part in enumerate(parts))


def prose(text: str) -> str:
    """Each line becomes a paragraph or a list item."""
    result, was_item = "", False
    for line in filter(None, map(str.strip, split_lines(text))):
        is_item = line.startswith(("- ", "* "))
        result += ("\n" if is_item and was_item else "\n\n") + "- " * is_item + prose_line(line[2 * is_item :])
        was_item = is_item
    return result.lstrip("\n")
