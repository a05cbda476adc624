import re

import pytest

from forge.queries.checks.staleness import Staleness
from forge.store import files
from forge.web.pages.views import decisions

BUS, ALERT = "Architecture/bus.md", "UserStory/alert.md"


def record(number, date, status="Accepted"):
    return (
        f"# {number}. Choice {number}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Decision\n\nUse queue {number}.\n"
    )


@pytest.fixture
def records(repo):
    dates = {1: "2020-01-05", 2: "2021-03-01", 10: "2021-03-01", 11: "2021-04-01"}
    texts = {f"docs/adr/ADR-{number}.md": record(number, date) for number, date in dates.items()}
    repo.commit("Records", texts | {"docs/adr/ADR-1.md": record(1, dates[1], "Superseded by [ADR-10](ADR-10.md)")})


def numbers(page):
    return [int(n) for n in re.findall(r'class="node-row".*?ADR-(\d+)</small>', page.source, re.S)]


def marked(page, mark):
    return len([attrs for _, attrs in page.elements if attrs.get("data-status") == mark])


def test_records_are_listed_in_natural_order_with_number_status_and_date(web, records):
    page = web.get("/ontology/docs/adr")
    assert numbers(page) == [1, 2, 10, 11]
    assert "ADR-2 Choice 2 accepted 2021-03-01" in page.text
    assert "1 Choice 1 2 Choice 2 10 Choice 10 11 Choice 11" in page.text
    assert "/decisions" in page.values("href")


def test_the_timeline_is_filtered_and_paged_and_shows_succession(web, records, monkeypatch):
    page = web.get("/decisions")
    assert numbers(page) == numbers(web.get("/")) == [11, 10, 2, 1]
    assert "Supersedes ADR-1 Choice 1" in page.text
    assert "Superseded by ADR-10 Choice 10" in page.text
    for name, wanted in {"superseded": [1], "2021": [11, 10, 2], "superseded/2020": [1]}.items():
        assert numbers(web.get(f"/decisions/{name}")) == wanted
    assert "No decision matches" in web.get("/decisions/accepted/1999").text
    web.get("/decisions/bogus", 404)
    monkeypatch.setattr(decisions, "_DECISIONS_PER_PAGE", 2)
    assert [numbers(web.get("/decisions", page=n)) for n in (1, 2)] == [[11, 10], [2, 1]]


def test_within_a_day_the_latest_decision_is_first(web, talking):
    for title in ("Mango", "Zebra", "Apple"):
        talking.workspace.decide(title, "it fits")
    assert re.search("Apple.*Zebra.*Mango", web.get("/").text)


def test_a_successor_answers_first_unless_the_old_record_is_named(web, records):
    assert re.search("ADR-10 Choice 10.*ADR-1 Choice 1 ", web.get("/search", q="why queue 1").text)
    assert "On record ADR-1 Choice 1 " in web.get("/search", q="ADR-1").text


def test_marks_show_wherever_a_node_does(web, talking):
    talking.workspace.write_node(ALERT, text="Alert at 50.")
    talking.workspace.write_node(BUS, text="Checks daily.", links=[("implements", ALERT)])
    # The tree, and then a row, or a box and its row.
    places = {f"/history/{ALERT}": 1, "/ontology/Architecture": 2, f"/graph/{ALERT}": 3}
    assert not any(marked(web.get(path), "stale") for path in places)
    talking.write(f"ontology/{ALERT}", "# alert\n\nAlert at 80.\n")
    assert {path: marked(web.get(path), "stale") for path in places} == places
    talking.workspace.decide("Use NATS", "it replays", status="proposed", nodes=[BUS])
    assert {path: marked(web.get(path), "pending") for path in places} == places


def test_a_mark_is_kept_only_until_the_governed_code_changes(web, repo, monkeypatch):
    monkeypatch.setattr(files, "_RACY_NS", 0)
    repo.commit("Start", {"src/bus.py": "size = 1\n", f"ontology/{BUS}": "---\ngoverns: src/**\n---\n# Bus\n"})
    assert not marked(web.get("/ontology"), "stale")
    with monkeypatch.context() as patch:
        patch.setattr(Staleness, "reasons", lambda *_: pytest.fail("The mark was not kept"))
        web.get("/ontology")
    repo.write("src/bus.py", "size = 200\n")
    assert marked(web.get("/ontology"), "stale")
    repo.write("src/bus.py", "size = 1\n")
    assert not marked(web.get("/ontology"), "stale")


def test_the_graph_says_where_it_stops_and_code_leads_to_what_governs_it(web, repo):
    chain = {f"ontology/Risk/r{n}.md": f"---\ndepends_on: Risk/r{n - 1}.md\n---\n# R{n}\n" for n in (1, 2, 3)}
    first = {"ontology/Risk/r0.md": "---\ngoverns: [src/**, lib/*.py]\n---\n# Outage\n"}
    repo.commit("Start", chain | first | {"src/a b.py": "kept = 1\n", "lib/notes.txt": ""})
    page = web.get("/graph/Risk/r0.md")
    assert "stops at two steps. 1 item is further away" in page.text
    assert "stops at two steps" not in web.get("/graph/Risk/r1.md").text
    links = {href for href in page.values("href") if href.startswith("/search?")}
    assert len(links) == 2
    for href in links:
        assert "What governs this code Outage" in web.get(href).text
