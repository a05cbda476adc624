import re
from urllib.parse import unquote

import pytest

from forge.web.pages.excerpts import plain_words
from forge.web.pages.prose import linked, prose
from forge.web.pages.prose.markdown import to_html
from tests.web.pages.browsing import Html


@pytest.fixture
def rendered(web, repo):
    repo.write("ontology/Risk/延迟 #1.md", "# Late bills\n")

    def render(markdown, **params):
        repo.write("ontology/Architecture/page.md", f"# Page\n\n{markdown}\n")
        source = web.get("/nodes/Architecture/page.md", **params).source
        return Html(source.partition('<div class="prose">')[2].partition("</article>")[0])

    return render


def test_links_and_wikilinks_lead_to_pages(rendered):
    risk = "/nodes/Risk/%E5%BB%B6%E8%BF%9F%20%231.md"
    page = rendered(
        "[a](../Risk/延迟%20%231.md#Why-Not) [[Late bills|b]] [c](#more) `[[Late bills]]` [[nowhere]] "
        "[code](../../README.md) see https://example.com/a?b=1&c=2.\n\n## More"
    )
    assert page.values("href") == [f"{risk}#h-why-not", risk, "#h-more", "https://example.com/a?b=1&c=2"]
    assert page.values("id") == ["h-more"]
    assert len(page.all("span", **{"class": "broken-link"})) == 2


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("[[1]](https://example.com)", '<a href="https://example.com">[1]</a>'),
        ("[[RFC]][r]\n\n[r]: https://example.com", '<a href="https://example.com">[RFC]</a>'),
        ("<script>for (i=0;i<n;i++) run(i)</script>", "i&lt;n;i++) run(i)"),
        ("a[^1] b[^1]\n\n[^1]: Note", 'id="fnref1:1">[1]<'),
        ("## a\n## a\n## a-1", 'id="a-1-1"'),
        ("## Rotating keys for Auth", "Rotating keys"),
        ("[[Auth]][^1]\n\n[^1]: Note", 'class="wikilink"'),
        ("# Auth is never built here", "never built here"),
    ],
)
def test_markdown_reads_as_on_github(markdown, html):
    assert html in to_html(markdown, title="Auth")


def test_a_link_leads_to_one_decision_of_a_log(web, repo):
    entries = "## ADR-1: Use Kafka\n\nStatus: accepted\n\nSee [later](#adr-2-use-nats).\n\n"
    entries += "## ADR-2: Use NATS\n\nStatus: accepted\n"
    repo.commit("Decide", {"DECISIONS.md": f"# Decisions\n\n{entries}"})
    prose = web.get("/nodes/DECISIONS.md%23adr-1-use-kafka").source.partition('<div class="prose">')[2]
    assert Html(prose).values("href")[0] == "/nodes/DECISIONS.md%23adr-2-use-nats"


def test_a_decision_of_a_log_has_its_own_lines_and_the_files_footnotes(web, repo):
    entries = "## ADR-1: Use Kafka\n\nStatus: accepted\n\nFast[^1].\n\n"
    entries += "## ADR-2: Use NATS\n\nStatus: accepted\n\nSmall.\n"
    repo.commit("Decide", {"DECISIONS.md": f"# Decisions\n\n{entries}\n[^1]: We measured it.\n"})
    assert "We measured it." in web.get("/nodes/DECISIONS.md").text
    blame = web.get("/blame/DECISIONS.md%23adr-1-use-kafka").text
    assert ("Fast" in blame, "Small." in blame) == (True, False)
    assert "Not committed" not in web.get("/history/DECISIONS.md%23adr-1-use-kafka").text


def test_an_excerpt_has_no_markup():
    markdown = "| a | b | |---|:-:| > [!NOTE] Press <kbd>C</kbd>[^1] ```sh x``` - List<T>"
    assert plain_words(markdown) == "a b Press C x - List<T>"
    assert plain_words("latency > 200 ms, 2 * 3, `str | None`") == "latency > 200 ms, 2 * 3, `str | None`"


def test_a_decision_links_to_its_turn(web, decided):
    prose = web.get(f"/nodes/{decided.decision}").source.partition('<div class="prose">')[2].partition("</article>")[0]
    assert Html(prose).values("href") == [f"/sessions/{decided.session}?page=1#{decided.turn}"]


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "x <img src=x onerror=alert(1)>",
        "<div onclick='x'>\n<iframe src=//example.com>",
        "[x](javascript:alert(1)) [y](JaVa&#115;cript:alert(1)) <javascript:alert(1)>",
        "[x](data:image/png;base64,AAAA) [y](//example.com) [z](file:///etc/passwd) [s](ms-word:x)",
        "![x](../../secret.png) ![y](data:image/png;base64,AAAA)",
        '[["><script>x</script>]] [[a|<b>]]',
        '```"><script>\nx\n```',
    ],
)
def test_markup_and_script_addresses_stay_text(rendered, markdown):
    page = rendered(markdown)
    assert page.text
    assert {tag for tag, _ in page.elements} <= {"p", "div", "span", "pre", "code"}
    assert {name for _, attributes in page.elements for name in attributes} <= {"class", "title", "tabindex"}


def test_a_remote_image_is_a_link_and_is_not_loaded(rendered):
    page = rendered("![diagram](https://example.com/d.png)")
    assert (page.values("href"), page.values("src"), page.text) == (["https://example.com/d.png"], [], "diagram")


def test_tables_tasks_and_comments(rendered):
    page = rendered(
        "<!-- a hint -->\n\n| a |\n|--:|\n| 1<br>2 |\n\n- [x] done\n- [ ] not\n-\n\n```\n<!-- code -->\n```"
    )
    assert page.text == "a 12 done not <!-- code -->"
    assert page.all("td") == [{"align": "right"}]
    assert ["checked" in box for box in page.all("input", type="checkbox", disabled="")] == [True, False]


def test_safe_html_is_kept_and_its_links_are_resolved(rendered):
    page = rendered(
        '<details open><summary>More</summary>\n\n<kbd>K</kbd> H<sub>2</sub>O <a name="Here"></a> [up](#here)\n\n'
        '</details></div></article>\n<h1 align="center"><a href="page.md">me</a></h1>'
    )
    assert [tag for tag, _ in page.elements] == ["details", "summary", "p", "kbd", "sub", "a", "a", "h2", "a"]
    assert page.values("name", "href") == ["h-here", "#h-here", "/nodes/Architecture/page.md"]
    assert page.all("h2") == [{"align": "center"}]


@pytest.mark.parametrize(
    "markdown",
    [
        '<p class="callout added" CLASS=top style="color:red" data-turn="1" id="main" hidden>x</p>',
        "<div title='\n\n' class=top id=main x\n\nx",
        '<form action="/sync" id="main"><input class="a" name="b"><button>x</button></form><a id="main"></a>',
        '<pre class="diagram-source" id="main">x</pre>',
    ],
)
def test_a_record_cannot_use_the_pages_own_attributes(rendered, markdown):
    page = rendered(markdown)
    kept = {pair for _, attributes in page.elements for pair in attributes.items() if pair[0] != "title"}
    assert kept - {("tabindex", "0")} == {("id", "h-main")}
    assert not {"form", "input", "button"} & {tag for tag, _ in page.elements}


def test_a_tag_in_a_sentence_does_not_hide_the_rest(rendered):
    text = 'A <textarea class="a"> or a <script> is fine'
    assert rendered(text).text == text


def test_alerts_have_titles_in_the_pages_language(rendered):
    alerts = "\n\n".join(f"> [!{kind}]\n> x" for kind in ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"))
    assert rendered(alerts).text == "Note x Tip x Important x Warning x Caution x"
    assert rendered(alerts, lang="zh").text == "说明 x 提示 x 重要 x 警告 x 当心 x"


def test_footnotes_link_both_ways(rendered):
    page = rendered("a[^n] b[^n]\n\n[^n]: See [[Late bills]].")
    places = {unquote(href[1:]) for href in page.values("href") if href.startswith("#")}
    assert places == set(page.values("id"))
    assert len(places) == 3


def test_code_is_highlighted_if_its_language_is_known(rendered):
    page = rendered("```python\nif a: pass\n```\n\n```unknown\nif <b> https://example.com\n```")
    assert len(page.all("span", **{"class": "code-k"})) == 2
    assert (page.text, page.values("href")) == ("if a: pass if <b> https://example.com", [])


def test_only_a_page_with_a_diagram_loads_mermaid(rendered, web):
    for markdown, loads in (("```mermaid\npie\n```", True), ('`<pre class="diagram-source">`', False)):
        rendered(markdown)
        assert ("/static/mermaid/mermaid.min.js" in web.get("/nodes/Architecture/page.md").values("src")) == loads


def test_a_snapshot_marks_added_blocks():
    assert Html(to_html("a\n\nb\n\n```\nc\n```", added={2, 4})).elements[:3] == [
        ("p", {}),
        ("p", {"class": "added"}),
        ("pre", {"class": "added"}),
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "see ‹https://en.wikipedia.org/wiki/Foo_(bar)›.",
        "(see ‹https://example.com/a?b[]=1&c=2›)",
        "‹https://example.com/__init__.py›里有",
        "‹http://localhost:8000/a›, not README.md or ftp://example.com",
        "‹https://zh.wikipedia.org/wiki/中文›",
        "见‹https://zh.wikipedia.org/wiki/中文›，然后",
        "见‹https://zh.wikipedia.org/wiki/Java虚拟机›。",
        "见‹https://zh.wikipedia.org/wiki/苹果_(消歧义)›。",
        "见‹https://en.wikipedia.org/wiki/Foo_(bar)›这一页",
        "（‹https://example.com/a›）和“‹https://example.com/b›”",
        "请看‹https://example.com/a›了解详情",
        "请看‹https://example.com/›了解详情",
        "请看‹https://example.com›里的README.md",
        "对比‹https://example.com/a›和‹https://example.com/b›,再决定",
        "见‹https://example.com/文档/API设计.md›第二节",
        "搜索‹https://example.com/s?q=成本&p=1›即可",
        "文档：‹https://example.com/文档›、‹https://example.com/a#小节›",
    ],
)
def test_a_bare_url_ends_in_the_right_place(marked):
    text = re.sub("[‹›]", "", marked)
    for html in (linked(text), prose(None, None, "a.md", text)):
        assert list(map(unquote, Html(html).values("href"))) == re.findall("‹(.*?)›", marked)
        assert Html(html).text == text


def test_www_and_email_addresses_are_links_and_the_rest_is_escaped():
    page = Html(linked("<b>www.example.com 或发给team@example.com"))
    assert page.values("href") == ["http://www.example.com", "mailto:team@example.com"]
    assert not page.all("b")


def test_a_line_end_is_a_space_only_where_words_have_spaces(rendered):
    assert rendered("成本超过\n五十元 one\ntwo").text == "成本超过五十元 one two"
