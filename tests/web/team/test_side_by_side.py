import time

import pytest

from tests.relay.crew import REQUIREMENT, Crew
from tests.serving import Api


@pytest.fixture
def crew(repo, tmp_path):
    return Crew(repo, tmp_path / "crew")


def start_hanging(api, title):
    session = api.post("sessions", title=title)["id"]
    api.post("run", session=session, requirement=title, wait=0)
    for _ in range(600):
        if (progress := api.get("run", session=session))["activity"]:
            return progress
        time.sleep(0.1)
    raise AssertionError(progress)


def test_each_run_has_its_own_branch_without_the_others_plan(repo, crew, owner, pm):
    sessions = [pm.post("sessions", title=title)["id"] for title in ("One", "Two")]
    runs = [pm.post("run", session=session, requirement=REQUIREMENT) for session in sessions]
    assert len({run["branch"] for run in runs} - {"main"}) == 2
    assert not repo.git("grep", "-l", runs[0]["run"], runs[1]["branch"], check=False)
    assert {item["ref"] for item in owner.get("inbox")["items"]} == {run["run"] for run in runs}
    assert [owner.post("approve", session=session)["state"] for session in sessions] == ["completed"] * 2
    assert not (repo.root / "alert.py").exists()
    assert all(repo.git("show", f"{run['branch']}:alert.py") for run in runs)


def test_runs_past_the_limit_are_queued_and_a_working_or_queued_one_is_cancelled(repo, crew):
    crew.script(pm=[{"hang": True}])
    owner = Api(repo, max_runs=1)
    pm = owner.teammate("PM")
    first, second, third = (start_hanging(pm, title) for title in ("One", "Two", "Three"))
    assert [one["activity"]["queued"] for one in (first, second, third)] == [False, True, True]
    assert first["activity"]["limit"] == 1800
    assert pm.refused("run/cancel", session=first["session"], run="run_older") == (409, "run-moved-on")

    assert pm.post("run/cancel", session=third["session"])["state"] == "cancelled"
    assert owner.post("run/cancel", session=first["session"])["state"] == "cancelled"
    assert owner.get(f"sessions/{first['session']}")["turns"][-1]["actor"] == "Developer"
    repo.git("switch", "--quiet", second["run"]["branch"])
    assert repo.json("run", "--session", "Two", code=2)["error"]["code"] == "run-busy"
    assert repo.forge("run", "--cancel", "--session", "Two").code in (0, 1)
    assert pm.get("run", session="Two")["run"]["state"] == "cancelled"
    assert "forge-run" not in repo.git("worktree", "list")
