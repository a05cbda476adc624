import pytest

from forge.web.pages.refusals import without_commands
from tests.web.pages.browsing import Visitor

BUS = "Architecture/bus.md"


@pytest.fixture
def web(repo):
    return Visitor(repo, repo.json("token", "add", "PM")["token"])


def start(web, title, **fields):
    return web.post("/sessions", title=title, **fields).values("data-pulse")[0].removeprefix("/pulse/")


def selected(page):
    return [option["value"] for option in page.all("option") if "selected" in option][-1]


def test_an_edit_for_a_session_on_another_branch_is_refused_and_its_text_kept(repo, web):
    repo.commit("Start", {f"ontology/{BUS}": "# Bus\n"})
    session, form = start(web, "Own", branch="yes"), web.get(f"/edit/{BUS}")
    page = web.post(f"/edit/{BUS}", 409, text="JetStream", base=form.field("base"), session=session)
    assert "is on the branch forge/own now" in page.text and "JetStream" in page.text
    assert repo.read(f"ontology/{BUS}") == "# Bus\n"


def test_a_branchs_pages_say_so_and_their_links_and_forms_stay_on_it(repo, web):
    session = start(web, "Own", branch="yes")
    page = web.post(f"/decide/{session}", title="Use NATS", because="replay", node=BUS, text="NATS")
    link = f"/nodes/{BUS}?session={session}"
    assert "forge/own" in page.text and link in page.values("href")
    form = web.get(f"/edit/{BUS}?session={session}")
    assert selected(form) == session
    page = web.post(form.values("action")[-1], text="JetStream", base=form.field("base"), session=session)
    assert "JetStream" in page.text and "This is the branch of a Session: forge/own" in page.text
    web.get(f"/nodes/{BUS}", 404)
    assert "forge/own" in web.get("/sessions").text


def test_a_form_selects_the_visitors_own_session_and_a_refused_one_starts_none(repo, web):
    repo.workspace.new_session("Someone else's")
    assert selected(web.get("/new-node")) == ""
    web.post("/new-node", type="Risk", title="Late bills", text="x", session="")
    own = selected(web.get("/new-node"))
    repo.workspace.say("newer")
    assert selected(web.get("/new-node")) == own != ""
    web.post("/new-node", 409, type="Risk", title="Late bills", text="x", session="")
    assert len(repo.workspace.sessions().sessions) == 2


def test_decide_shows_what_it_replaces_and_never_overwrites_a_later_edit(talking, web):
    talking.workspace.write_node(BUS, text="One transport.")
    url = f"/decide/{talking.workspace.session().id}"
    fields = {"title": "Use NATS", "because": "replay", "node": BUS, "text": "Only NATS."}
    form = web.post(url, 409, **fields)
    assert "One transport." in form.text and "Only NATS." in form.text
    fields |= {name: form.field(name) for name in ("shown", "base")}
    talking.workspace.write_node(BUS, text="One transport, at least once.")
    form = web.post(url, 409, **fields)
    assert "What changed while you were editing" in form.text
    web.post(url, **fields, seen=form.field("seen"))
    assert "Only NATS." in talking.read(f"ontology/{BUS}")


def test_rename_move_delete_and_undo(talking, web):
    session = talking.workspace.write_node(BUS, text="NATS").session
    assert "Budget alerts" in web.post(f"/sessions/{session}", do="rename", title="Budget alerts").text
    assert "queue.md" in web.post(f"/move/{BUS}", do="move", to="Architecture/queue", session=session).text
    page = web.post("/move/Architecture/queue.md", do="delete", session=session)
    assert talking.workspace.nodes().nodes == []
    web.post(f"/sessions/{session}", do="undo", turn=page.all("input", name="turn")[-1]["value"])
    assert "NATS" in talking.read("ontology/Architecture/queue.md")


def test_a_long_session_opens_at_its_end(talking, web):
    talking.workspace.import_minutes("\n".join(f"{('PM', 'Architect')[n % 2]}: remark {n}." for n in range(120)))
    url = f"/sessions/{talking.workspace.session().id}"
    page = web.get(url)
    assert "remark 119." in page.text and page.all("textarea", name="text")
    assert f"{url}?page=1" in page.values("href")
    assert "remark 0." in web.get(f"{url}?page=1").text


def test_text_that_is_sent_after_the_sign_in_ended_is_given_back(talking, web):
    talking.json("token", "revoke", "PM")
    page = web.post(f"/sessions/{talking.workspace.session().id}/say", 401, text="my <long> thought")
    assert "my <long> thought" in page.text


@pytest.mark.parametrize(
    ("advice", "shown"),
    [
        ("Commit, stash or move your changes, then `forge run`.", "Commit, stash or move your changes."),
        ("It is safe. Fix this and run `forge sync` again.", "It is safe. Fix this."),
        ("Raise `timeout`. `forge run` tries again from this step.", "Raise `timeout`."),
        ("Fill it in. Your text is kept in /a/b.md", "Fill it in."),
        ("Start with `forge run REQUIREMENT`.", ""),
    ],
)
def test_advice_names_no_command(advice, shown):
    assert without_commands(advice) == shown
