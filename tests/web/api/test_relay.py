import threading

import pytest

from forge import ForgeError
from tests.relay.crew import BAD, GOOD, REQUIREMENT, Crew
from tests.serving import Api

SESSION = "Cost alerts"
REVISED = {"write": {"alert.py": "LIMIT = 50\n\n\ndef alerts(cost):\n    return cost > LIMIT\n"}}


@pytest.fixture
def crew(talking, tmp_path):
    return Crew(talking, tmp_path / "crew")


def test_a_teammate_steers_a_run_and_the_owner_allows_its_gate(crew):
    repo = crew.repo
    owner, pm = Api(repo), Api(repo, repo.json("token", "add", "PM")["token"])
    assert pm.refused("run", session=SESSION, requirement=REQUIREMENT, yes=True) == (403, "forbidden")

    waiting = pm.post("run", session=SESSION, requirement=REQUIREMENT, no_pr=True)
    assert waiting["waits_for"] == "approval"
    assert repo.git("branch", "--show-current") == "main"
    repo.git("switch", "--quiet", waiting["branch"])
    assert waiting == repo.json("run", "--session", SESSION, code=3) == owner.get("run", session=SESSION)["run"]
    assert owner.refused("approve", session=SESSION, agent=True) == (403, "needs-person")
    assert pm.post("reject", session=SESSION, message="太复杂")["waits_for"] == "approval"
    assert pm.post("approve", session=SESSION)["waits_for"] == "gate-approval"
    assert pm.refused("approve", session=SESSION) == (403, "forbidden")
    assert owner.post("approve", session=SESSION)["state"] == "completed"
    assert [turn.actor for turn in crew.turns("approval")] == ["PM", "PM", "Developer"]


def test_a_run_can_be_cancelled(crew):
    api = Api(crew.repo)
    assert api.refused("run", session=SESSION) == (409, "no-run")
    api.post("run", session=SESSION, requirement=REQUIREMENT)
    assert api.post("run/cancel", session=SESSION)["state"] == "cancelled"


def test_a_caller_who_does_not_wait_can_follow_the_run(talking, monkeypatch):
    go_on = threading.Event()

    def slow_refusal(*_, **__):
        go_on.wait(60)
        raise ForgeError("no-agent", "No agent is set up.", "Set one up.")

    monkeypatch.setattr("forge.relay.runs.start_run", slow_refusal)
    api = Api(talking)
    response = api.http.post("/api/v1/run", json={"session": SESSION, "requirement": "Alerts", "wait": 0})
    assert (response.status_code, response.json()["running"]) == (202, True)
    assert api.refused("approve", session=SESSION) == (409, "run-busy")
    go_on.set()
    while (progress := api.get("run", session=SESSION))["running"]:
        pass
    assert progress["last_error"]["code"] == "no-agent"


def test_only_the_owner_adds_a_workflow(repo):
    new = {"name": "hotfix", "template": "implement-and-verify"}
    assert Api(repo, repo.json("token", "add", "PM")["token"]).refused("workflow/add", **new) == (403, "forbidden")
    text = repo.read(Api(repo).post("workflow/add", **new)["path"])
    assert repo.read(Api(repo).post("workflow/add", name="copy", text=text)["path"]) == text


def test_a_completed_run_is_revised(crew):
    crew.run("--yes", "--no-pr")
    crew.script(code=[GOOD, REVISED])
    pm = Api(crew.repo, crew.repo.json("token", "add", "PM")["token"])
    assert pm.refused("revise", session=SESSION, anyone=True) == (403, "forbidden")
    revised = pm.post("revise", session=SESSION, message="Name the limit")
    assert (revised["state"], revised["can_retry"]) == ("completed", False)
    assert "Name the limit" in crew.prompts("code")[-1]
    assert "LIMIT" in crew.repo.read("alert.py")


def test_a_run_is_retried_after_its_code_attempts_ran_out(crew):
    crew.script(code=[BAD])
    assert crew.run("--yes", "--no-pr", code=1)["can_retry"]
    crew.script(code=[GOOD])
    assert Api(crew.repo).post("run/retry", session=SESSION, message="Exclude 50")["state"] == "completed"
    assert "Exclude 50" in crew.prompts("code")[-1]
