"""The owner and a teammate, each in a browser of their own."""

from contextlib import contextmanager

import pytest

from tests.gitea import gitea  # noqa: F401
from tests.relay.crew import PLAN, REQUIREMENT, STORY, Crew
from tests.sandbox import Sandbox
from tests.serving import serving
from tests.web.browser.driving import IN_BROWSER, expect, press, window

pytestmark = IN_BROWSER
BUS = "ontology/Architecture/bus.md"


@contextmanager
def two_people(browser, repo, *options):
    token = repo.json("token", "add", "PM", "--email", "pm@example.com")["token"]
    with serving(repo.root, *options) as served, window(browser) as owner, window(browser) as pm:
        owner.goto(served.link)
        pm.goto(f"{served.url}/?token={token}")
        yield owner, pm


def go(page, section):
    page.get_by_label("Sections").get_by_role("link", name=section).click()


def start(page, title, own_branch=False):
    go(page, "Sessions")
    page.get_by_label("What is this Session about?").fill(title)
    page.get_by_label("On its own branch").set_checked(own_branch)
    press(page, "Start a Session")


def say(page, text, button="Say"):
    page.get_by_label("Say something").fill(text)
    press(page, button)
    expect(page.locator(".timeline")).to_contain_text(text)


def test_separate_sessions_one_on_its_own_branch(browser, repo):
    with two_people(browser, repo) as (owner, pm):
        start(owner, "Shared")
        start(pm, "Pricing", own_branch=True)
        expect(pm.locator("#heading .branch")).to_have_text("forge/pricing")
        say(pm, "Only for the branch")
        say(owner, "Only for main")
        expect(owner.locator("#heading .branch")).to_have_text("main")
        go(owner, "Sessions")
        expect(owner.locator(".rows li", has_text="Pricing")).to_contain_text("forge/pricing")

        pm.get_by_label("Say something").fill("half a thought")
        press(pm, "Write the PRD")
        expect(pm.get_by_label("Say something")).to_have_value("half a thought")
        repo.json("token", "revoke", "PM")
        press(pm, "Say")
        pm.get_by_label("Token").fill(repo.json("token", "add", "PM")["token"])
        press(pm, "Sign in")
        expect(pm.get_by_label("Say something")).to_have_value("half a thought")
        press(pm, "Say")
        expect(pm.locator(".turn:target")).to_contain_text("half a thought")
        expect(pm.get_by_label("Say something")).to_have_value("")
    assert repo.git("branch", "--show-current") == "main"
    assert repo.git("log", "--format=%an", "main..forge/pricing").split() == ["PM"] * 4
    assert not repo.git("grep", "Only for the branch", check=False)
    assert len(repo.git("worktree", "list").splitlines()) == 1


@pytest.mark.gitea
def test_two_runs_at_once_end_in_two_pull_requests(browser, gitea, tmp_path, monkeypatch):  # noqa: F811
    project = gitea.project(tmp_path, monkeypatch)
    repo, crew = project.repo, Crew(project.repo, tmp_path / "crew")
    repo.git("push", "--quiet")
    # Each PM agent waits for the other, so the test passes only if both work at once.
    meeting = f"touch {crew.folder}/here.$$; until [ $(ls {crew.folder}/here.* | wc -l) -ge 2 ]; do sleep 0.1; done"
    crew.script(pm=[{"shell": meeting, "reply": {"stories": [STORY]}}], architect=[{"reply": PLAN}])
    with two_people(browser, repo) as (owner, pm):
        start(owner, "Daily")
        say(owner, REQUIREMENT, "Start a run")
        expect(owner.locator("#relay")).to_contain_text("Limit 30:00")
        start(pm, "Weekly")
        say(pm, "A weekly alert", "Start a run")
        press(owner, "Approve")
        expect(owner.locator("#relay")).to_contain_text("The run is complete.")
        press(pm, "Approve")
        expect(pm.locator("#relay")).to_contain_text("The run is complete.")
        first, second = sorted(project.pull_requests(), key=lambda pull: pull["number"])
        assert (second["head"]["ref"], first["base"]["ref"]) == ("forge/a-weekly-alert", "main")
        assert not repo.git("grep", "A weekly alert", first["head"]["ref"], check=False)

        project.squash_merge(second["number"])
        pm.get_by_role("link", name="Sync, or open the pull request").click()
        press(pm, "Sync")
        expect(pm.get_by_role("status").last).to_contain_text("Synced with origin")
        go(pm, "Sessions")
        pm.get_by_role("link", name="Weekly").click()
        expect(pm.locator("#heading")).to_contain_text("shipped")
        expect(pm.locator("#heading .branch")).to_have_text("main")
        assert len(repo.git("worktree", "list").splitlines()) == 2


def test_a_hanging_agent_is_cancelled_and_a_dead_server_is_not_shown_as_running(browser, repo, tmp_path):
    Crew(repo, tmp_path / "crew").script(pm=[{"hang": True}])
    token = repo.json("token", "add", "PM")["token"]
    with window(browser) as pm:
        with serving(repo.root) as served:
            pm.goto(f"{served.url}/?token={token}")
            start(pm, "Alerts")
            say(pm, REQUIREMENT, "Start a run")
            pm.get_by_text("Cancel the run").click()
            press(pm, "Yes, cancel it")
            expect(pm.locator(".turn").last).to_contain_text("The run was cancelled")
            say(pm, "A second try", "Start a run")
            expect(pm.locator(".working")).to_be_visible()
        expect(pm.get_by_text("The server cannot be reached")).to_be_visible()
        expect(pm.locator(".working")).to_be_hidden()
        with serving(repo.root) as served:
            pm.goto(f"{served.url}/inbox?token={token}")
            pm.get_by_role("link", name="A second try").click()
            expect(pm.locator("#relay")).to_contain_text("The run was interrupted")
            press(pm, "Continue")
            expect(pm.locator(".working")).to_be_visible()


def test_a_conflict_is_settled_while_the_other_person_keeps_writing(browser, talking, tmp_path):
    remote = Sandbox.create(tmp_path / "remote.git", "--bare")
    talking.git("remote", "add", "origin", str(remote.root))
    talking.workspace.write_node(BUS, text="Transport: none")
    talking.workspace.sync()
    other = remote.clone("other")
    other.commit("Kafka", {BUS: other.read(BUS).replace("none", "Kafka")})
    other.workspace.sync()
    talking.workspace.write_node(BUS, text="Transport: NATS")
    with two_people(browser, talking, "--sync", "1") as (owner, pm):
        owner.get_by_role("link", name="Cost alerts").click()
        while not pm.get_by_role("link", name="Settle the conflict").count():
            go(pm, "Inbox")
        pm.get_by_role("link", name="Settle the conflict").click()
        expect(pm.locator(".differs td")).to_have_text(["Transport: NATS", "Transport: Kafka"])
        say(owner, "Still writing")
        pm.locator("textarea").fill("# bus\n\nTransport: NATS, and Kafka for audits\n")
        press(pm, "Merge and sync")
        expect(pm.get_by_role("main")).to_contain_text("There are no conflicts.")
        say(owner, "And afterwards")
    other.workspace.sync()
    assert "NATS, and Kafka for audits" in other.read(BUS)
    assert other.git("grep", "-l", "Still writing")


def test_a_stale_decide_form_keeps_the_colleagues_paragraph(browser, talking):
    talking.workspace.write_node(BUS, section="Transport", text="Events go through Redis.")
    with two_people(browser, talking) as (owner, pm):
        pm.get_by_role("link", name="Cost alerts").click()
        pm.get_by_role("link", name="Decide…").click()
        pm.get_by_label("in one line").fill("Use NATS")
        pm.get_by_label("Because").fill("It replays")
        pm.get_by_label("The node it affects").fill("Architecture/bus.md")
        pm.get_by_text("Rewrite a section").click()
        pm.get_by_label("Section of that node").fill("Transport")
        press(pm, "Show its current text")
        expect(pm.get_by_label("Its new text")).to_have_value("Events go through Redis.")
        pm.get_by_label("Its new text").fill("Events go through NATS.")

        owner.goto(f"{owner.url}edit/Architecture/bus.md")
        text = owner.locator("textarea")
        text.fill(text.input_value().replace("Redis.", "Redis, at least once."))
        press(owner, "Save")
        expect(owner.locator(".prose")).to_contain_text("at least once")

        press(pm, "Record the decision")
        expect(pm.locator(".diff ins")).to_have_text("Events go through Redis, at least once.")
        expect(pm.get_by_label("Its new text")).to_have_value("Events go through NATS.")
        assert "Redis, at least once" in talking.read(BUS)
        pm.get_by_label("Its new text").fill("Events go through NATS, at least once.")
        pm.get_by_label("I have included this change").check()
        press(pm, "Record the decision")
        expect(pm.locator(".turn:target")).to_contain_text("Use NATS")
    assert "NATS, at least once" in talking.read(BUS)
