import pytest

from tests.web.pages.browsing import Html


@pytest.fixture
def rendered(web, repo):
    repo.write("ontology/Risk/延迟 #1.md", "# Late bills\n")

    def render(markdown):
        repo.write("ontology/Architecture/page.md", f"# Page\n\n{markdown}\n")
        source = web.get("/nodes/Architecture/page.md").source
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
    assert {tag for tag, _ in page.elements} <= {"p", "span", "pre", "code"}


def test_a_remote_image_is_a_link_and_is_not_loaded(rendered):
    page = rendered("![diagram](https://example.com/d.png)")
    assert (page.values("href"), page.values("src"), page.text) == (["https://example.com/d.png"], [], "diagram")


def test_tables_tasks_and_comments(rendered):
    page = rendered(
        "<!-- a hint -->\n\n| a |\n|--:|\n| 1<br>2 |\n\n- [x] done\n- [ ] not\n-\n\n```\n<!-- code -->\n```"
    )
    assert page.text == "a 12 ☑ done ☐ not <!-- code -->"
    assert page.all("td") == [{"class": "right"}]


def test_a_line_end_is_a_space_only_where_words_have_spaces(rendered):
    assert rendered("成本超过\n五十元 one\ntwo").text == "成本超过五十元 one two"
