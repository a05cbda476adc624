import re

from tests.web.browser.driving import IN_BROWSER, expect, window

pytestmark = IN_BROWSER
BUS = "Architecture/bus.md"


def test_the_sites_search_gives_whole_cards(page, talking, tmp_path):
    record = "# 8. Use Redis\n\n## Status\n\nAccepted\n\n## Decision\n\nEvents go through Redis.\n"
    talking.commit("Start", {"ontology/Decision/0008-use-redis.md": record, "src/bus.py": "size = 1\n"})
    made = talking.workspace.decide("Use NATS", "it replays", supersedes=["ADR-8"], governs=["src/**"])
    talking.json("site", str(tmp_path / "site"))
    search = (tmp_path / "site/search.html").as_uri()
    page.goto(f"{search}?q=why+redis")
    expect(page.locator(".answer h2")).to_contain_text(["Use NATS", "Use Redis"])
    page.goto(f"{search}?q=ADR-8")
    expect(page.locator(".answer h2")).to_contain_text(["Use Redis", "Use NATS"])
    page.goto((tmp_path / f"site/zh/graph/{made.decision.removeprefix('ontology/')}.html").as_uri())
    page.locator(".box.is-code").click()
    expect(page.locator("#governing")).to_contain_text("Use NATS")
    page.locator(".answer footer a").click()
    expect(page).to_have_url(re.compile(f"/zh/sessions/.*#{made.turn}"))


def test_blame_explains_a_plain_commit(browser, page, talking, tmp_path):
    talking.workspace.write_node(BUS, text="Checks daily.")
    text = (talking.root / "ontology" / BUS).read_text("utf-8")
    talking.commit("Check at night\n\nThe bank is closed then.", {f"ontology/{BUS}": f"{text}At night.\n"})
    talking.json("site", str(tmp_path / "site"), "--all-sources")
    page.goto((tmp_path / f"site/blame/{BUS}.html").as_uri())
    page.locator(".by-hand .line").last.hover()
    expect(page.locator("[data-discussion]:visible")).to_contain_text("The bank is closed then.")
    with window(browser, viewport={"width": 390, "height": 800}) as phone:
        phone.goto(page.url)
        phone.locator(".by-hand .origin").click()
        expect(phone.locator(".revision:target")).to_contain_text("The bank is closed then.")


def test_the_sites_tree_shows_where_the_reader_is_and_leads_on(page, repo, tmp_path):
    repo.commit("Start", {f"ontology/Risk/{name}.md": f"# Risk {name}\n" for name in ("one", "深/two")})
    repo.json("site", str(tmp_path / "site"))
    page.goto((tmp_path / "site/zh/nodes/Risk/深/two.md.html").as_uri())
    expect(page.locator(".tree [aria-current]")).to_have_text("Risk 深/two")
    page.locator(".tree").get_by_role("link", name="Risk one").click()
    expect(page).to_have_url((tmp_path / "site/zh/nodes/Risk/one.md.html").as_uri())
    expect(page.locator(".tree [aria-current]")).to_have_text("Risk one")
