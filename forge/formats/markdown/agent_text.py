"""Convert an agent's text to markdown. Keep code spans and bullets, which models often write; escape the rest."""

import re
from collections.abc import Sequence

from forge.text.display import one_line
from forge.text.escaping import escape, escape_line
from forge.text.file import split_lines
from forge.text.names import is_chinese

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


def story_text(title: str, story: str, criteria: Sequence[str]) -> str:
    blocks = [f"# {escape_line(title)}", prose(story)]
    if criteria:
        blocks.append("## 验收标准" if is_chinese(title + story) else "## Acceptance criteria")
        blocks.append("\n".join(f"- {prose_line(criterion)}" for criterion in criteria))
    return "\n\n".join(blocks) + "\n"
