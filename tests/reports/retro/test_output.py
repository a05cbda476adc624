import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from forge.reports.retro.output import _escape_keeping_code_spans
from tests.journals import html

PIECES = ["`", "`", "`", "|", "\\", "<b>", "[a](b)", "*", "_", "&lt;", "# ", "- ", "\n", " ", "x", "字"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_cell_keeps_code_spans_and_no_other_markup(text):
    page = html(f"| a | b |\n|---|---|\n| {_escape_keeping_code_spans(text)} | end |\n")
    cell, last = re.findall("<td>(.*)</td>", page)
    shown = re.sub("</?code>", "`", cell)
    assert (last, "<" in shown) == ("end", False)
    assert "".join(unescape(shown).split()) == "".join(text.split())
