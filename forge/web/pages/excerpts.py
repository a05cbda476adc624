"""A record's markdown as one line of plain words, for excerpts."""

import re

from forge.formats.adr.parts.inline import plain

# Marks of blocks. An excerpt may already be on one line, so most are not tied to the start of a line.
_BLOCK_MARKS = re.compile(
    r"(?P<code>(?<!`)`[^`\n]{1,300}`(?!`))|(?<!\S)(?:#{2,6}|\[[ xX]\]|>(?= \[!))(?=\s)|^[ \t]*[-+*>#](?= )"
    r"|(?:`{3,}|~{3,})\w*|\[![A-Z]+\]|\[\^[^\]\s]+\]:?"
    r"|(?<![^\s|])(?::-+:?|-+:|-{3,})(?![^\s|])"
    r"|\||</?(?:details|summary|kbd|su[bp]|div|p|b|i|em|strong|table|t[rdh]|img|picture|source|a)\b[^<>]*>",
    re.MULTILINE,
)


def plain_words(markdown: str) -> str:
    return plain(_BLOCK_MARKS.sub(lambda found: found["code"] or " ", markdown))
