import json
import re

import pytest

from forge.web.pages import reader
from tests.serving import OWNER, visit
from tests.web.pages.browsing import Visitor

BUS = "Architecture/bus.md"


def test_a_node_has_one_card_by_any_of_its_names(web, decided):
    for name in (BUS, f"ontology/{BUS}", "architecture/BUS"):
        page = web.get(f"/nodes/{name}")
        assert "事件通过NATS分发。" in page.text
    assert re.search(r"Created by AArchitectagent .*Sessions Cost alerts .*Backlinks Use NATS affects", page.text)
    assert "Did you mean Architecture/bus.md" in web.get("/nodes/Architecture/buss.md", 404).text


def test_edits_by_hand_and_by_git_show_at_once_and_make_dependants_stale(web, talking):
    talking.workspace.write_node("UserStory/alert.md", text="Alert at 50.")
    talking.workspace.write_node(BUS, text="Checks daily.", links=[("implements", "UserStory/alert.md")])
    assert not web.get(f"/nodes/{BUS}").all("span", **{"data-status": "stale"})
    talking.write("ontology/UserStory/alert.md", "# alert\n\nAlert at 80.\n")
    assert "Alert at 80." in web.get("/nodes/UserStory/alert.md").text
    assert "Not committed" in web.get("/blame/UserStory/alert.md").text
    assert web.get(f"/nodes/{BUS}").all("span", **{"data-status": "stale"})
    talking.commit("Raise the limit", author="Finance")
    history = web.get("/history/UserStory/alert.md")
    assert "Finance Raise the limit" in history.text
    assert "<del>Alert at 50.</del>" in history.source
    assert "<ins>Alert at 80.</ins>" in history.source


def test_a_blamed_line_leads_to_its_turn_on_whichever_page_that_is(web, decided, monkeypatch):
    monkeypatch.setattr(reader, "TURNS_PER_PAGE", 2)
    monkeypatch.setattr("forge.web.pages.views.sessions.TURNS_PER_PAGE", 2)
    blame = web.get(f"/blame/{BUS}")
    assert "Consumers must replay past events." in blame.text
    href = blame.link_around("L5")
    assert href == f"/sessions/{decided.session}?page=2#{decided.turn}"
    timeline = web.get(href)
    assert timeline.all("li", id=decided.turn)
    assert "Consumers must replay past events." in timeline.text


def test_one_box_answers_why_and_searches(web, decided):
    answer = web.get("/search", q="why NATS").text
    assert re.search(r"Chose NATS it replays by subject ?Rejected Redis memory-bound", answer)
    assert "<mark>分发</mark>" in web.get("/search", q="分发").source
    assert "Use NATS" in web.get("/search", q=BUS).text
    for query in ("zebra", "../../etc/passwd", "Architecture/none.md"):
        assert "Chose" not in web.get("/search", q=query).text
    assert "Ask a question" in web.get("/search").text


def test_the_replay_shows_each_node_as_it_stood(web, decided, repo):
    repo.workspace.write_node(BUS, section="Transport", text="Now Kafka.")

    def shown(step):
        snapshots = re.findall(
            r"<article(.*?)>(.*?)</article>", web.get(f"/replay/{decided.session}", step=step).source, re.S
        )
        return " ".join(body for attributes, body in snapshots if "hidden" not in attributes)

    assert shown(2) == ""
    assert "事件通过NATS分发" in shown(3)
    assert "事件通过NATS分发" not in shown(4)
    assert '<p class="added">Now Kafka.' in shown(4)


def test_a_large_ontology_is_paged_and_its_picture_folded(web, repo):
    files = {f"ontology/Risk/r{n:03}.md": "---\ndepends_on: Architecture/hub.md\n---\n" for n in range(230)}
    repo.commit("Many", files | {"ontology/Architecture/hub.md": "# Hub\n"})

    def risks(page):
        return {href for href in page.values("href") if re.fullmatch(r"/nodes/Risk/r\d+\.md", href)}

    assert len(set().union(*(risks(web.get("/ontology/Risk", page=page)) for page in (1, 2, 3)))) == 230
    assert "/nodes/Risk/r100.md" in risks(web.get("/nodes/Risk/r099.md"))
    assert len(risks(web.get("/nodes/Risk/r099.md"))) < 30
    graph = web.get("/graph/Architecture/hub.md")
    assert len(graph.all("rect")) == 10
    assert "222 more" in graph.text
    for page in ("0", "-1", "x", "9" * 30, "²"):
        web.get("/ontology/Risk", page=page)


def test_only_the_workspaces_documents_are_served(web, decided, repo):
    (prd,) = repo.workspace.write_prd().paths
    assert "PRD: Cost alerts" in web.get(f"/documents/{prd}").text
    repo.commit("Private", {"private.md": "kept back\n", "docs/prd/unlinked.md": "kept back\n"})
    (session,) = repo.root.glob("sessions/*.md")
    session.write_text(session.read_text("utf-8").replace(prd, "private.md"), "utf-8")
    (repo.root / "ontology/Architecture/link.md").symlink_to(repo.root / "private.md")
    for view in ("nodes", "blame", "history", "graph", "edit", "documents", "static"):
        for name in ("private.md", "docs/prd/unlinked.md", "Architecture/link.md", ".git/config", "%2e%2e/private.md"):
            response = web.http.get(f"/{view}/{name}")
            assert response.status_code < 500
            assert "kept back" not in response.text
            assert "repositoryformatversion" not in response.text


def test_what_a_turn_or_a_title_says_is_never_markup(web, talking):
    words = '<script>alert(1)</script><img src="//example.com/x"> {{ 7 * 7 }} {n}'
    talking.workspace.rename_session(words)
    talking.workspace.say(words)
    made = talking.workspace.decide(words, words, chose=words, over=[f"not {words}"], nodes=[BUS])
    paths = [f"/{view}/{made.session}" for view in ("sessions", "replay", "retro", "decide")]
    paths += [f"/{view}/{made.decision}" for view in ("nodes", "blame", "history", "graph", "edit")]
    for path in ("/", "/sessions", "/search?q=script", *paths):
        page = web.get(path)
        assert "alert(1)" in page.text
        assert all(source.startswith("/static/") for source in page.values("src"))
        assert all("src" in script for script in page.all("script"))
        assert not page.values("style")


@pytest.mark.parametrize("junk", [7, "x", [None, {}], {"input": "x", "verified": [3]}])
def test_damaged_turn_data_breaks_no_page(web, talking, junk):
    said = talking.workspace.say("hello")
    keys = "outcome ok step attempt command exit_code seconds tokens tools review state run questions gates"
    (session,) = talking.root.glob("sessions/*.md")
    damaged = f'"kind":"step","data":{json.dumps(dict.fromkeys(keys.split(), junk))}'
    session.write_text(session.read_text("utf-8").replace('"kind":"message"', damaged), "utf-8")
    assert web.get(f"/sessions/{said.session}").all("li", **{"data-kind": "step"})
    for view in ("replay", "retro"):
        web.get(f"/{view}/{said.session}")


def test_the_language_follows_the_browser_until_one_is_chosen(repo):
    web = Visitor(repo, token=None)
    web.http.headers["Accept-Language"] = "fr, zh-CN;q=0.9, en;q=0.8"
    assert "还没有会话" in web.get("/").text
    web.get("/", lang="en")
    assert "No Sessions yet" in web.get("/sessions").text


def test_a_record_that_names_no_options_answers_with_its_decision(web, repo):
    record = "# Queue\n\n## Status\n\nAccepted\n\n## Decision\n\nJobs wait in **one table**, polled each second.\n"
    repo.write("ontology/Decision/queue.md", record)
    page = web.get("/search", q="why a queue")
    assert "Jobs wait in one table" in page.text
    assert "Rejected" not in page.text


def test_the_search_page_shows_commits_to_the_owner_and_to_others_only_if_allowed(repo):
    repo.commit("Retry <b>twice</b>\n\nThe bank drops connections.", {"pay.py": "retries = 2\n"})
    for query in ("q=why+retry+twice", "q=pay.py:1", "q=bank&type=commit"):
        for client, is_shown in (
            (visit(repo, OWNER), True),
            (visit(repo), False),
            (visit(repo, all_sources=True), True),
        ):
            page = client.get(f"/search?{query}").text
            assert ("drops connections" in page, "<b>twice" in page) == (is_shown, False)
