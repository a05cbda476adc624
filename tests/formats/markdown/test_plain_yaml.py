import random

from forge.formats.markdown.frontmatter import field_lines, load_yaml
from forge.formats.markdown.plain_yaml import plain_fields

STARTS = ["a: ", "a: x", "b_1: 0", 'c: "', "a:", "on:", "d: []", "  - ", "  - x", '  - "', "- ", "  e: ", ""]
PIECES = [*"x1成 :#\"'\\-[]{},&*!|>%@`?~\t\x85\xa0\u2028\ufeff😀", ": ", " #", "null", "---"]


def test_whatever_is_read_without_the_parser_reads_the_same_with_it():
    chance = random.Random(1)

    def line():
        start = chance.choice(STARTS)
        return start + "".join(chance.choices(PIECES, k=chance.choice([0, 0, 1, 2, 4]))) + '"' * start.endswith('"')

    sources = {"\n".join(line() for _ in range(chance.randint(1, 4))) for _ in range(10_000)}
    read = {source: fields for source in sources if (fields := plain_fields(source))}
    assert len(read) > 300
    for source, fields in read.items():
        assert fields == load_yaml(source), source


def test_what_forge_writes_needs_no_parser():
    fields = {"title": "Auth: v2", "created": "2026-01-02T03:04:05+08:00", "with": ["产品经理", "no"], "nodes": []}
    assert plain_fields("\n".join(line for key, value in fields.items() for line in field_lines(key, value))) == fields
