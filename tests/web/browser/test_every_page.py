"""The main pages on a server, for a Session with a decision, a journal and a finished run."""

import os
import re
from pathlib import Path

import pytest

from tests.relay.crew import BAD, GOOD, Crew
from tests.serving import serving
from tests.web.browser.driving import IN_BROWSER, expect, window

pytestmark = IN_BROWSER
AXE = os.environ.get("FORGE_TEST_AXE")
BUS = "Architecture/bus.md"


@pytest.mark.skipif(not AXE, reason="FORGE_TEST_AXE names no file")
def test_axe_finds_no_serious_problem(browser, talking, tmp_path):
    workspace = talking.workspace
    made = workspace.decide("Use NATS", "it replays", chose="NATS", over=["Redis: memory"], nodes=[BUS])
    text = (
        "> [!WARNING]\n> Read [the decision](x.md).\n\n- [x] done\n\n```python\nsize = 1  # MiB\n```\n\n|a|\n|-|\n|b|"
    )
    workspace.write_node(BUS, section="Limits", text=text)
    workspace.decide("Use gRPC", "it streams", status="proposed", nodes=[BUS])
    workspace.note("lesson", "Ask Finance first", evidence=[made.turn])
    crew = Crew(talking, tmp_path / "crew")
    crew.script(code=[BAD, GOOD])
    session = crew.run("--yes", "--no-pr")["session"]
    paths = ["", "inbox", "search?q=why+NATS", "ontology", "decisions", "sessions", "sync", "new-node", "nowhere"]
    paths += [f"{view}/{BUS}" for view in ("nodes", "blame", "history", "graph", "edit", "move")]
    paths += [f"{view}/{session}" for view in ("sessions", "replay", "retro", "decide")]
    found = set()
    with serving(talking.root) as served:
        for scheme, locale, width in (("light", "en-US", 1360), ("dark", "zh-CN", 390)):
            with window(browser, color_scheme=scheme, locale=locale, viewport={"width": width, "height": 800}) as page:
                page.goto(served.link)
                for path in paths:
                    page.goto(f"{served.url}/{path}")
                    page.evaluate(Path(AXE).read_text("utf-8"))
                    problems = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
                    serious = (problem for problem in problems if problem["impact"] in ("serious", "critical"))
                    found |= {(scheme, path, one["id"], node["html"]) for one in serious for node in one["nodes"]}
    assert not found, "\n".join(map(str, sorted(found)))


def test_times_are_in_the_readers_zone_and_a_translation_keeps_the_anchor(browser, talking, tmp_path):
    made = talking.workspace.decide("Use NATS", "it replays")
    (file,) = (talking.root / "sessions").glob("*.md")
    file.write_text(
        re.sub(r"\d{4}-\d\d-\d\dT[\d:]+[+-]\d\d:\d\d", "2026-03-01T20:30:00-08:00", file.read_text("utf-8")), "utf-8"
    )
    talking.json("site", str(tmp_path / "site"))
    url = (tmp_path / f"site/sessions/{made.session}.html").as_uri()
    with window(browser, timezone_id="Asia/Shanghai") as page:
        page.goto(f"{url}#{made.turn}")
        expect(page.locator(".turn:target time")).to_have_text("2026-03-02 12:30")
        page.get_by_role("link", name="中文").click()
        expect(page).to_have_url(re.compile(f"/zh/sessions/.*#{made.turn}$"))
    with window(browser, java_script_enabled=False) as page:
        page.goto(url)
        expect(page.locator(".turn time").last).to_have_text("2026-03-01 20:30 UTC-08:00")
