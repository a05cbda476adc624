from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forge.formats.markdown.agent_text import prose


def test_code_spans_and_bullets_stay():
    assert prose("Added `a_b[0]`.\n* one\n* <b>two</b>\n# End") == (
        "Added `a_b[0]`.\n\n- one\n- \\<b>two\\</b>\n\n\\# End"
    )


@given(st.lists(st.sampled_from(["`", "```", "\\", "\n", " ", "- ", "# ", "<b>", "[a](b)", "*a*", "---", "a"])))
def test_nothing_else_is_markup(parts):
    blocks = MarkdownIt().parse(prose("".join(parts)))
    kinds = {
        token.type.removesuffix("_open").removesuffix("_close") for b in blocks for token in [b, *(b.children or ())]
    }
    assert kinds <= {"paragraph", "inline", "text", "code_inline", "bullet_list", "list_item"}
