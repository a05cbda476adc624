"""Split part of a record into paragraphs, list items and table rows."""

import re
from dataclasses import dataclass
from typing import Literal

from forge.formats.adr.parts.inline import BULLET, is_table_rule, plain
from forge.formats.adr.parts.labels import role_of
from forge.formats.adr.parts.record import LABELLED

_CJK = r"[\u3000-\u9fff\uff00-\uffef]"


@dataclass(slots=True)
class Block:
    """`text` is markdown on one line. `indent` distinguishes a nested item from its parent."""

    kind: Literal["paragraph", "item", "row", "heading"]
    text: str
    indent: int = 0

    def labelled(self) -> tuple[str | None, str]:
        """The role of the label that opens the block, and the text after it."""
        if self.kind == "heading":
            return role_of(self.text), ""
        found = re.match(LABELLED, self.text)
        role = role_of(found["label"] or found["bold"]) if found else None
        return (role, self.text[found.end() :].strip()) if found and role else (None, self.text)


def blocks_of(lines: list[str]) -> list[Block]:
    runs: list[tuple[Block, list[str]]] = []
    is_open = False
    for written in lines:
        line = re.sub(r"^ {0,3}(?:> ?)+", "", written)
        text = line.strip()
        indent = len(line) - len(line.lstrip())
        if not text.strip("-*_= ") or is_table_rule(text) or re.match(r"\[[^\[\]]++\]: ", text):
            is_open = False
        elif heading := re.match(r"(#{1,6}) ", text):
            runs.append((Block("heading", "", len(heading[1])), [text[heading.end() :]]))
            is_open = False
        elif text.startswith("|"):
            runs.append((Block("row", ""), [text]))
            is_open = False
        elif bullet := re.match(BULLET, line):
            runs.append((Block("item", "", indent), [line[bullet.end() :].strip()]))
            is_open = True
        elif is_open and not Block("paragraph", text).labelled()[0]:
            runs[-1][1].append(text)
        else:
            runs.append((Block("paragraph", "", indent), [text]))
            is_open = True
    for block, parts in runs:
        block.text = re.sub(rf"(?<={_CJK})\n(?={_CJK})", "", "\n".join(parts)).replace("\n", " ")
    return [block for block, _ in runs]


def quoted(texts: list[str]) -> str | None:
    """Join several blocks as one line of plain text. Items that end without punctuation are separated by semicolons."""
    parts = [text for text in map(plain, texts) if text]
    ended = [text if text[-1] in ".!?:;,。！？：；，" else f"{text};" for text in parts[:-1]]
    return " ".join(ended + parts[-1:]) or None


def with_list(text: str, following: list[Block], indent: int = -1) -> list[str]:
    """`text`, plus the following list or paragraph if `text` only introduces it."""
    if text and not text.rstrip("*_ ").endswith((":", "：")):
        return [text]
    end = next((i for i, b in enumerate(following) if b.kind != "item" or b.indent <= indent), len(following))
    if not end and not text and indent < 0 and following and following[0].kind == "paragraph":
        return with_list(following[0].text, following[1:])
    return [text, *(block.text for block in following[:end])]
