import re

import pytest

from tests.sandbox import Sandbox
from tests.serving import OWNER
from tests.web.pages.browsing import Visitor

BUS = "Architecture/bus.md"
REDIS = {"title": "Move to Redis", "because": "one service\r\nfewer", "chose": "Redis", "node": BUS}


def statuses(repo):
    return {node.title: node.status for node in repo.workspace.nodes(type="Decision").nodes}


def test_no_form_works_without_signing_in_or_without_its_csrf_field(web, decided, repo):
    stranger, before = Visitor(repo, token=None), repo.snapshot()
    session = f"/sessions/{decided.session}"
    assert not stranger.get(session).all("form", method="post")
    forms = ["/sessions", session, f"{session}/say", f"{session}/run", f"/edit/{BUS}", "/new-node", "/sync"]
    for path in (*forms, f"/decide/{decided.session}", f"/retro/{decided.session}"):
        assert stranger.post(path, 401, text="x", title="x").all("input", name="token")
        web.post(path, 403, text="x", title="x", csrf="wrong")
    assert repo.snapshot() == before


def test_a_teammate_signs_in_and_their_turns_are_theirs(decided, repo):
    token = repo.json("token", "add", "产品经理")["token"]
    web = Visitor(repo, token=None)
    refused = web.post("/sign-in", 401, token=f"{token}x")
    assert "mistyped" in refused.text
    assert token not in refused.source
    web.csrf = web.post("/sign-in", token=token).field("csrf")
    page = web.post(f"/sessions/{decided.session}/say", text="one\r\ntwo https://me:hunter2secret@example.com")
    assert "A secret was redacted" in page.text
    turn = repo.workspace.session().turns[-1]
    assert (turn.actor, turn.text[:7]) == ("产品经理", "one\ntwo")
    web.post("/sign-out")
    web.get("/sync", 401)


def test_a_refused_message_keeps_its_text(web, decided):
    session = f"/sessions/{decided.session}"
    web.post(session, do="pause")
    assert "my long thought" in web.post(f"{session}/say", 409, text="my long thought").text
    assert "my long thought" in web.post("/sessions/sess_gone/say", 404, text="my long thought").text
    web.post(session, do="resume")
    assert "my long thought" in web.post(f"{session}/run", 409, do="start", text="my long thought").text


@pytest.mark.parametrize(("resolve", "old"), [("supersede", "superseded"), ("anyway", "accepted")])
def test_the_guards_refusal_offers_two_ways_on(web, decided, repo, resolve, old):
    path = f"/decide/{decided.session}"
    page = web.post(path, 409, **REDIS)
    assert "Rejected: Redis · memory-bound" in page.text
    assert (page.field("title"), "one service fewer" in page.text) == ("Move to Redis", True)
    assert page.all("button", name="resolve", value=resolve)
    web.post(path, **REDIS, resolve=resolve, conflicts=page.field("conflicts"))
    assert statuses(repo) == {"Use NATS": old, "Move to Redis": "accepted"}


def test_related_decisions_are_shown_before_one_is_written(web, decided, repo):
    path, fields = f"/decide/{decided.session}", {"title": "Use NATS clusters", "because": "uptime"}
    page = web.post(path, 409, **fields)
    assert "Read these related decisions first. Use NATS" in page.text
    web.post(path, **fields, resolve="continue")
    assert statuses(repo) == {"Use NATS": "accepted", "Use NATS clusters": "accepted"}


@pytest.fixture
def editing(web, talking):
    text = "# Bus\n\none\n\ntwo\n\nthree\n"
    session = talking.workspace.write_node(BUS, text=text).session
    base = web.get(f"/edit/{BUS}").field("base")
    talking.workspace.write_node(BUS, text=text.replace("one", "theirs"))

    def save(old, expect=200, **fields):
        typed = text.replace(old, "mine").replace("\n", "\r\n")
        return web.post(f"/edit/{BUS}", expect, **{"text": typed, "base": base, "session": session} | fields)

    return save


def test_a_stale_edit_elsewhere_in_the_node_is_merged(editing, repo):
    assert "both edits are kept" in editing("three").text
    assert repo.read(f"ontology/{BUS}") == "# Bus\n\ntheirs\n\ntwo\n\nmine\n"


def test_a_stale_edit_of_the_same_line_is_refused_until_the_change_has_been_seen(editing, repo):
    before = repo.snapshot()
    editing("one", 422, base="")
    page = editing("one", 409)
    assert "# Bus mine two" in page.text
    assert "<ins>theirs</ins>" in page.source
    editing("one", 409, base=page.field("base"))
    assert repo.snapshot() == before
    editing("one", seen=page.field("seen"))
    assert "mine" in repo.read(f"ontology/{BUS}")


def test_a_proposal_is_accepted_from_its_edit_form(web, talking):
    made = talking.workspace.decide("Use NATS", "it replays", status="proposed")
    base = web.get(f"/edit/{made.decision}").field("base")
    fields = {"text": talking.read(made.decision), "base": base, "session": made.session}
    assert "Nothing has changed" in web.post(f"/edit/{made.decision}", 422, **fields).text
    web.post(f"/edit/{made.decision}", **fields, status="accepted")
    assert statuses(talking) == {"Use NATS": "accepted"}


def test_a_stale_node_is_confirmed_from_its_edit_form(web, talking):
    talking.workspace.write_node("UserStory/alert.md", text="Alert at 50.")
    made = talking.workspace.write_node(BUS, text="Checks daily.", links=[("implements", "UserStory/alert.md")])
    talking.workspace.write_node("UserStory/alert.md", text="Alert at 80.")
    form = web.get(f"/edit/{BUS}")
    assert form.all("button", name="confirm")
    fields = {"text": talking.read(f"ontology/{BUS}"), "base": form.field("base"), "session": made.session}
    assert "out of date" not in web.post(f"/edit/{BUS}", **fields, confirm="yes").text
    assert talking.workspace.session().turns[-1].kind == "confirm"


def test_a_new_node_may_start_its_session_and_never_replaces_one(web, repo):
    fields = {"title": "账单 延迟", "type": "Risk", "session": ""}
    assert "晚一天" in web.post("/new-node", **fields, text="晚一天").text
    (session,) = repo.workspace.sessions().sessions
    assert "another text" in web.post("/new-node", 409, **fields | {"session": session.id}, text="another text").text
    assert repo.read("ontology/Risk/账单-延迟.md") == "# 账单 延迟\n\n晚一天\n"


def test_artifacts_notes_and_reviews(web, decided):
    session, retro = f"/sessions/{decided.session}", f"/retro/{decided.session}"
    assert any(href.startswith("/documents/docs/prd/") for href in web.post(session, do="prd").values("href"))
    web.post(session, 422, do="link", url="javascript:alert(1)")
    lesson = {"category": "lesson", "text": "Ask Finance first"}
    assert "Ask Finance first" in web.post(retro, 422, **lesson).text
    improvement = web.post(retro, **lesson, evidence=decided.turn).field("id")
    page = web.post(retro, id=improvement, verdict="accept", message="Agreed")
    assert page.all("span", **{"data-status": "accepted"})
    assert all(part in page.text for part in ("Agreed", "Change the verdict", decided.turn, "Make it a rule"))
    assert "up to date already" in web.post(session, do="prd").text


def test_a_hypothesis_and_a_contradiction_are_settled(web, decided, talking):
    retro = f"/retro/{decided.session}"
    hypothesis = web.post(retro, category="hypothesis", text="The cache is cold").field("id")
    assert "It was warm" in web.post(retro, id=hypothesis, verdict="reject", message="It was warm").text
    contradiction = web.post(retro, category="contradiction", text="Two limits").field("settles")
    assert not web.post(retro, settles=contradiction, message="One MiB wins").all("input", name="settles")
    assert talking.workspace.retro_session().open_contradictions == []


def test_sync_says_what_moved_or_why_it_cannot(web, decided, repo, tmp_path):
    assert "remote" in web.post("/sync", 409).text
    remote = Sandbox.create(tmp_path / "remote", "--bare")
    repo.git("remote", "add", "origin", str(remote.root))
    assert "Synced with origin" in web.post("/sync").text
    assert remote.head == repo.head


def test_signing_in_leads_on_to_the_page_that_was_asked_for(repo, decided):
    web = Visitor(repo, None)
    wanted = web.get("/edit/Architecture/bus.md", 401, lang="zh").field("next")
    assert web.post("/sign-in", 401, token="wrong", next=wanted).field("next") == wanted
    assert web.post("/sign-in", token=OWNER, next=wanted).field("base")
    came_from = {"Referer": str(web.http.base_url.join("/search?q=bus&token=old"))}
    assert 'value="/search?q=bus"' in web.http.get("/sign-in", headers=came_from).text


@pytest.mark.parametrize("elsewhere", ["//example.com", "https://example.com", "/\\example.com", "/%2Fexample.com"])
def test_signing_in_never_leads_to_another_site(web, elsewhere):
    response = web.http.post("/sign-in", data={"token": OWNER, "next": elsewhere}, follow_redirects=False)
    assert re.match(r"/[%\w]", response.headers["location"])


def test_a_long_chinese_text_fits_in_a_form(web, repo, talking):
    text = "汉" * 120_000
    web.post("/new-node", title="Long", type="Risk", text=text)
    assert text in repo.workspace.node("Risk/long").text


def test_a_proposal_leads_to_where_it_is_accepted(web, repo, decided):
    proposal = repo.workspace.decide("Use Kafka", "Scale", status="proposed", supersedes=[decided.decision]).decision
    assert "/inbox" in web.get(f"/nodes/{proposal}").values("href")
    edit = f"/edit/{proposal}"
    card = repo.workspace.node(proposal)
    page = web.post(edit, text=card.text, base=card.revision, status="accepted", session=decided.session)
    assert "only proposed" not in page.text
    assert repo.workspace.node(decided.decision).status == "superseded"


def test_titles_that_differ_only_in_symbols_get_nodes_of_their_own(talking, web):
    for title in ("C++", "C#"):
        web.post("/new-node", title=title, type="TechStack", text="A language.")
    assert sorted(node.title for node in talking.workspace.nodes().nodes) == ["C#", "C++"]
