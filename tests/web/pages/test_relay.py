import time

import pytest

from forge.model.listener import Listener
from forge.model.turn_data import TurnKind
from forge.store.lock import write_lock
from forge.store.repo import Repo
from tests.relay.crew import BAD, GOOD, Crew
from tests.web.pages.browsing import Visitor


@pytest.fixture
def waiting(repo, tmp_path):
    """The address of a Session whose run waits for approval."""
    return f"/sessions/{Crew(repo, tmp_path / 'crew').run(code=3)['session']}"


def settled(web, session):
    while (page := web.get(session)).all("h2", **{"class": "working"}):
        time.sleep(0.2)
    return page


def test_a_verdict_counts_only_for_the_plan_that_was_shown(web, waiting, repo):
    assert "waiting for a person" in web.get("/").text
    shown = web.get(waiting).field("stop")
    assert "Please give a reason" in web.post(f"{waiting}/run", 409, do="reject", stop=shown).text
    repo.json("reject", "-m", "Think again", code=3)
    before = repo.snapshot()
    page = web.post(f"{waiting}/run", 409, do="approve", stop=shown, words="Looks right")
    assert "The run has advanced" in page.text
    assert "Looks right" in page.text
    assert repo.snapshot() == before
    assert "Start a run" in web.post(f"{waiting}/run", do="cancel").text


def test_a_teammate_approves_the_plan_and_the_owner_its_commands(web, waiting, repo):
    teammate = Visitor(repo, repo.json("token", "add", "PM")["token"])
    beat = web.get(waiting).values("data-beat")[0]
    pulse = waiting.replace("sessions", "pulse")
    assert web.http.get(pulse).text == beat
    teammate.post(f"{waiting}/run", do="approve", stop=teammate.get(waiting).field("stop"))
    page = settled(teammate, waiting)
    assert web.http.get(pulse).text != beat
    assert "Only the owner" in page.text
    assert not page.all("button", value="approve")
    web.post(f"{waiting}/run", do="approve", stop=page.field("stop"))
    assert "The run is complete." in settled(web, waiting).text


def test_a_verdict_that_waits_in_vain_for_the_lock_comes_back_with_its_text(web, waiting, repo, monkeypatch):
    stop = web.get(waiting).field("stop")
    monkeypatch.setenv("FORGE_LOCK_TIMEOUT", "1")
    with write_lock(Repo(repo.root), "another writer", Listener()):
        page = web.post(f"{waiting}/run", 503, do="reject", stop=stop, words="Think again")
    assert "Someone else is writing" in page.text
    assert "Think again" in page.text


def test_a_failed_run_is_retried_and_then_revised_until_it_ships(web, repo, tmp_path):
    crew = Crew(repo, tmp_path / "crew")
    crew.script(code=[BAD])
    session = f"/sessions/{crew.run('--yes', '--no-pr', code=1)['session']}"

    def offered(visitor):
        return {"retry", "revise"} & set(settled(visitor, session).values("value"))

    assert offered(web) == {"retry"}
    crew.script(code=[GOOD])
    web.post(f"{session}/run", do="retry", words="Exclude 50")
    assert offered(web) == {"revise"}
    assert "Exclude 50" in crew.prompts("code")[-1]
    assert "nothing new to act on" in web.post(f"{session}/run", 409, do="revise").text

    crew.script(code=[{"write": {"alert.py": "def alerts(cost):\n    return cost > 50  # yuan\n"}}])
    web.post(f"{session}/run", do="revise", words="Give the unit")
    assert offered(web) == {"revise"}
    assert "Give the unit" in crew.prompts("code")[-1]
    web.post(session, do="ship")
    assert offered(web) == set()


def test_a_review_comment_shows_its_place_and_only_a_safe_link(web, talking):
    def review(recording):
        for data in ({"path": "alert.py", "line": 2, "url": "https://git.test/c/1"}, {"url": "javascript:alert(1)"}):
            recording.add(TurnKind.COMMENT, "Name <b>the</b> limit", data)
        recording.commit("revise")

    talking.workspace._client.write("revise", review)
    page = web.get(f"/sessions/{talking.workspace.session().id}")
    assert "alert.py:2 View on the pull request Name <b>the</b> limit" in page.text
    assert page.all("a", href="https://git.test/c/1")
    assert "javascript:" not in page.source
