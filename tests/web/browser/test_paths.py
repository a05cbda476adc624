"""Whole paths, in a real Chromium."""

import re

import pytest

from tests.relay.crew import BAD, GOOD, REQUIREMENT, STORY, Crew
from tests.serving import serving
from tests.web.browser.driving import IN_BROWSER, expect, press

pytestmark = IN_BROWSER


@pytest.fixture
def decided(talking):
    talking.workspace.say("Consumers must replay past events.")
    options = {"chose": "NATS", "over": ["Redis: memory-bound"], "section": "Transport", "text": "事件通过NATS分发。"}
    made = talking.workspace.decide("Use NATS", "it replays by subject", nodes=["Architecture/总线 #1.md"], **options)
    talking.workspace.write_node("Architecture/总线 #1.md", section="Limits", text="One MiB.", message="Add the limit")
    return made


def test_a_pm_goes_from_a_new_session_to_approval(page, repo, tmp_path):
    crew = Crew(repo, tmp_path / "crew")
    asking = {"reply": {"stories": [], "questions": ["告警发给谁？"]}}
    crew.script(pm=[asking, {"reply": {"stories": [STORY]}}], code=[BAD, GOOD])
    with serving(repo.root) as served:
        page.goto(served.link)
        page.get_by_label("What is this Session about?").fill("成本告警")
        press(page, "Start a Session")
        page.get_by_label("Say something").fill("Finance wants to hear the same day.")
        press(page, "Say")

        page.get_by_role("link", name="Decide…").click()
        page.get_by_label("in one line").fill("Alert by email")
        page.get_by_label("Because").fill("Finance reads no chat")
        page.get_by_label("One option per line").fill("Chat: nobody looks")
        press(page, "Record the decision")
        expect(page.locator(".turn:target")).to_contain_text("Chat: nobody looks")

        page.get_by_label("Say something").fill(REQUIREMENT)
        press(page, "Start a run")
        expect(page.locator("#relay")).to_contain_text("告警发给谁？")
        page.get_by_label("Your answers").fill("发给财务")
        press(page, "Answer and continue")
        page.get_by_label("Your reason").fill("再想想延迟")
        press(page, "Reject")
        expect(page.locator('[data-kind="approval"]')).to_contain_text("再想想延迟")
        expect(page.locator("#relay")).to_contain_text("check.py")
        press(page, "Approve")

        # From here the page is never loaded again: the rest arrives live, and spares what is being typed.
        expect(page.locator('[data-kind="approval"]')).to_have_count(2)
        page.get_by_label("Say something").fill("half a thought")
        expect(page.locator("#relay")).to_contain_text("The run is complete.")
        expect(page.locator(".timeline")).to_contain_text("alerted at exactly 50")
        expect(page.get_by_label("Say something")).to_have_value("half a thought")
    repo.git("switch", "--quiet", f"forge/{REQUIREMENT.replace(' ', '-')}")
    assert "发给财务" in crew.prompts("pm")[1]
    assert crew.decisions() == {"Alert by email": "accepted", "用定时任务检查成本": "accepted"}
    assert repo.read("alert.py") == GOOD["write"]["alert.py"]


def test_a_blamed_line_leads_to_its_turn_and_the_replay_winds_back(page, repo, decided):
    with serving(repo.root) as served:
        page.goto(f"{served.url}/ontology")
        page.get_by_role("main").get_by_role("link", name="总线 #1").click()
        page.get_by_role("link", name="Who wrote it").click()
        page.get_by_role("link", name="One MiB.").hover()
        expect(page.locator("[data-discussion]:visible .focus")).to_contain_text("Add the limit")
        page.get_by_role("link", name="事件通过NATS分发。").click()
        expect(page.locator(".turn:target")).to_have_id(decided.turn)
        expect(page.locator(".turn:target")).to_be_in_viewport()
        expect(page.get_by_text("Consumers must replay past events.")).to_be_in_viewport()

        page.get_by_role("link", name="Replay").click()
        expect(page.get_by_text("One MiB.")).to_be_visible()
        page.get_by_role("slider").press("ArrowLeft")
        expect(page.get_by_text("One MiB.")).to_be_hidden()
        expect(page.locator(".snapshot:visible")).to_have_count(2)


def test_a_phone_without_javascript_can_take_part(browser, repo, decided):
    phone = browser.new_context(locale="zh-CN", viewport={"width": 375, "height": 700}, java_script_enabled=False)
    with serving(repo.root) as served, phone:
        page = phone.new_page()
        page.goto(served.link)
        page.get_by_role("link", name="Cost alerts").click()
        page.get_by_label("发言").fill("同意")
        press(page, "发送")
        expect(page.locator(".turn:target")).to_contain_text("同意")
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_static_site_searches_in_both_languages(page, repo, decided, tmp_path):
    repo.json("site", str(tmp_path / "under a" / "path"))
    page.goto((tmp_path / "under a/path/index.html").as_uri())
    page.keyboard.press("/")
    page.keyboard.type("why did we choose NATS?\n")
    expect(page.locator(".answer .rejected")).to_contain_text("memory-bound")
    page.get_by_role("link", name="中文").click()
    page.get_by_role("searchbox").fill("事件通过")
    press(page, "提问")
    page.locator(".hits").get_by_role("link", name="总线 #1").click()
    expect(page).to_have_url(re.compile("/zh/nodes/"))
    expect(page.locator(".prose")).to_contain_text("事件通过NATS分发。")


def test_a_live_update_leaves_the_caret_where_it_was(page, repo, tmp_path):
    session = Crew(repo, tmp_path / "crew").run(code=3)["session"]
    with serving(repo.root) as served:
        page.goto(served.link)
        page.goto(f"{served.url}/sessions/{session}")
        page.get_by_label("Say something").focus()
        repo.json("run", "--cancel")
        expect(page.get_by_role("button", name="Start a run")).to_be_visible()
        page.keyboard.type("still here")
        assert page.get_by_label("Say something").input_value() == "still here"
