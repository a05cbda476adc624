import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import add_to_field, read_header, replace_in_field, set_field
from forge.formats.markdown.sections import replace_body, replace_section
from forge.model.errors import Unreadable
from forge.text.file import TextFile

HEAD = ["---", "# a comment", "zip: 0011", "on: no", "'v': \"1.10\"  # why"]
PIECES = ["# x", "## Last", "===", "---", "```", "<!--", "<pre>", "\n", "\n\n", "    ", "- ", "text", "成本", ": ", "#"]
texts = (
    st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=10).map("".join).filter(lambda t: "\0" not in t)
)
encodings = st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
line_ends = st.lists(st.sampled_from(["\n", "\r\n"]), min_size=12, max_size=12)


def joined(lines, ends):
    return "".join(line + end for line, end in zip(lines, ends, strict=False))


@settings(max_examples=300)
@given(texts, encodings, line_ends)
def test_replacing_a_section_leaves_every_other_byte_and_section(text, encoding, ends):
    bom, codec = encoding
    before = bom + joined([*HEAD, "---", "# Title  ", "", "## Middle", ""], ends).encode(codec)
    after = (joined(["", "## Last", "*kept*\t"], ends[::-1]) + "no line end").encode(codec)
    file = replace_section(TextFile.decode(before + "old\n".encode(codec) + after), "middle", text)
    assert file.encode().startswith(before)
    assert file.encode().endswith(after)
    assert [section.title for section in Document(file).sections if section.level < 3] == ["Title", "Middle", "Last"]


@settings(max_examples=200)
@given(texts, encodings, line_ends)
def test_setting_a_field_changes_its_line_alone_and_reads_back(value, encoding, ends):
    bom, codec = encoding
    before, after = bom + joined(HEAD, ends).encode(codec), joined(["last: [a, b]", "---", "body"], ends).encode(codec)
    file = set_field(TextFile.decode(before + "Owner: x\n".encode(codec) + after), "owner", value)
    assert file.encode().startswith(before + "Owner: ".encode(codec))
    assert file.encode().endswith(after)
    assert len(file.lines) == len(HEAD) + 4
    assert read_header(file.lines).fields["owner"] == value


@pytest.mark.parametrize("field", ["implements: a", "implements: [a]", "implements:\n- a", "implements: [[a]]"])
def test_a_list_gains_an_item_however_it_was_written(field):
    file = add_to_field(TextFile(f"---\n{field}\n---\n"), "implements", "b c")
    assert read_header(file.lines).texts("implements") == ["a", "b c"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("k: [\n  a, # bus\n  b  # legal\n]", "k: [\n  a, # bus\n  b,  # legal\n  c\n]"),
        ("k: [a, # bus\n    b] # legal", "k: [a, # bus\n    b, c] # legal"),
        ("k: [ # none yet\n]", "k: [ # none yet\n  c\n]"),
    ],
)
def test_a_list_in_brackets_keeps_its_comments(old, new):
    assert add_to_field(TextFile(f"---\n{old}\n---\n"), "k", "c").raw == f"---\n{new}\n---\n"


def test_frontmatter_in_braces_is_spliced_or_refused():
    assert replace_in_field(TextFile("---\n{k: b}\n---\n"), "k", "b", "c").raw == "---\n{k: c}\n---\n"
    with pytest.raises(Unreadable, match="too unusual"):
        replace_in_field(TextFile("---\n{k: b, other: b}\n---\n"), "k", "b", "c")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("---\nowner: PM # why\n---\n\n# A\n\nold\n", "---\nowner: PM # why\ntags: [x]\n---\n\n# A\n\nnew\n"),
        ("---\nowner: PM\nTags: []\n---\n\n# A\n", "---\ntags: [x]\n---\nnew\n"),
        ("# A\n", "---\ntags: [x]\n---\nnew\n"),
    ],
)
def test_frontmatter_in_a_text_is_added_unless_the_text_is_a_copy_of_the_file(old, new):
    assert replace_body(TextFile(old), "---\ntags: [x]\n---\nnew").raw == new


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("P > Q", "# T\n\n## P\n\np\n\n### Q\n\nq\n\n## Z\n"),
        ("P > Q > R", "# T\n\n## P\n\np\n\n### Q\n\n#### R\n\nq\n\n## Z\n"),
        ("Z > Q", "# T\n\n## P\n\np\n\n## Z\n\n### Q\n\nq\n"),
        ("T > P", "# T\n\n## P\n\nq\n\n## Z\n"),
        ("Cost > 5", "# T\n\n## P\n\np\n\n## Z\n\n## Cost > 5\n\nq\n"),
    ],
)
def test_a_missing_section_is_added_under_its_parent(heading, expected):
    file = replace_section(TextFile("# T\n\n## P\n\np\n\n## Z\n"), heading, "q")
    assert file.raw == expected
    assert replace_section(file, heading, "q") == file
