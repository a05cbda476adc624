import pytest

from forge.web.pages.views import nodes
from tests.serving import OWNER, visit
from tests.web.pages.browsing import Html

BUS = "Architecture/bus.md"
VIEWS = ("nodes", "blame", "history", "graph")


def test_a_commits_body_is_plain_masked_and_for_those_who_may_read_sources(repo, tmp_path):
    secret = "ghp_" + "a1B2" * 9
    repo.commit(f"Add the bus {secret}\n\nIt <b>drops</b> events. {secret}", {f"ontology/{BUS}": "# Bus\n"})
    clients = ((visit(repo, OWNER), True), (visit(repo), False), (visit(repo, all_sources=True), True))
    pages = [(client.get(f"/{view}/{BUS}").text, shows) for client, shows in clients for view in VIEWS[1:3]]
    for flags in ((), ("--all-sources",)):
        repo.json("site", str(tmp_path / "site"), *flags)
        pages += [((tmp_path / f"site/{view}/{BUS}.html").read_text("utf-8"), bool(flags)) for view in VIEWS[1:3]]
    for page, shows in pages:
        assert "Add the bus" in page
        assert ("It <b>drops</b> events." in Html(page).text) == shows
        assert secret not in page


def test_a_commits_line_leads_to_its_revision_on_whichever_page_that_is(web, repo, monkeypatch):
    monkeypatch.setattr(nodes, "_REVISIONS_PER_PAGE", 1)
    repo.commit("First", {f"ontology/{BUS}": "# Bus\n"})
    repo.commit("Second", {f"ontology/{BUS}": "# Bus\nMore.\n"})
    href, _, anchor = web.get(f"/blame/{BUS}").link_around("L1").partition("#")
    assert href == f"/history/{BUS}?page=2"
    assert web.get(href).all("section", id=anchor)


@pytest.mark.parametrize("lines", [500, 10_050])
def test_a_long_diff_is_folded_and_a_huge_one_says_where_it_ends(web, repo, lines):
    repo.commit("Long", {f"ontology/{BUS}": "".join(f"line {n}\n" for n in range(lines))})
    page = web.get(f"/history/{BUS}")
    assert page.all("details", **{"class": "rest"})
    assert len(page.all("ins")) == min(lines, 10_000)
    assert ("only the first 10,000 lines" in page.text) == (lines > 10_000)


def test_old_addresses_lead_to_a_moved_node_until_another_takes_the_name(web, decided, repo, tmp_path):
    repo.workspace.move_node(BUS, "Architecture/queue.md")
    repo.git("mv", "ontology/Architecture/queue.md", "ontology/Architecture/events.md")
    repo.commit("Rename", {})
    repo.json("site", str(tmp_path / "site"))
    for view in VIEWS:
        for old in (BUS, "Architecture/queue.md"):
            assert (
                web.http.get(f"/{view}/{old}?lang=en").url.raw_path
                == f"/{view}/Architecture/events.md?lang=en".encode()
            )
            page = (tmp_path / f"site/zh/{view}/{old}.html").read_text("utf-8")
            assert f"0; url=../../{view}/Architecture/events.md.html" in page
    repo.write(f"ontology/{BUS}", "# Another\n")
    assert not web.http.get(f"/nodes/{BUS}").history
