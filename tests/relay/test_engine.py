"""Limits, kills, and going on elsewhere."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.hosts.scripted_host import behind_a_host, scripted_host
from tests.relay.crew import BAD, GOOD, REQUIREMENT
from tests.sandbox import KILLED
from tests.team import team  # noqa: F401

LOOP = """
steps:
  implement: {kind: agent, role: code, max_attempts: 9}
  test: {kind: gate, on: {fail: {to: implement, max_transitions: %d}}}
max_transitions: %d
"""


def launch(repo, *args):
    command = [sys.executable, "-m", "forge", *args]
    return subprocess.Popen(command, cwd=repo.root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def host(team, repo, personal_config, monkeypatch):  # noqa: F811
    behind_a_host(repo, team.remote)
    with scripted_host("github") as server:
        server.configure(personal_config, monkeypatch)
        yield server


def test_a_gate_that_never_passes(repo, crew):
    crew.script(code=[BAD])
    failed = crew.run("--workflow", "implement-and-verify", "--yes", code=1)
    assert (failed["state"], failed["field"]) == ("failed", "steps.implement.max_attempts")
    assert (crew.calls(), crew.classes()) == ({"code": 3}, ["gate-failure"] * 3)
    assert not (repo.root / "alert.py").exists()
    assert ">= 50" in repo.git("show", f"{failed['work_branch']}:alert.py")
    assert failed["work_branch"] in failed["next"]
    assert (repo.json("run", code=1), crew.calls()) == (failed, {"code": 3})


@pytest.mark.parametrize(
    ("limits", "field"), [((1, 50), "steps.test.on.fail.max_transitions"), ((50, 3), "max_transitions")]
)
def test_limits_on_transitions(crew, limits, field):
    crew.script(code=[BAD])
    crew.workflow(LOOP % limits)
    assert crew.run("--workflow", "own", "--yes", code=1)["field"] == field
    assert crew.steps() == ["implement:done", "test:fail"] * 2


def test_cut_off_json_is_asked_for_again_and_earlier_steps_are_kept(repo, crew):
    good = crew.acts["architect"]
    crew.script(architect=[{"reply": '{"decisions": [{"title": "' + "长" * 500}] * 3 + good)
    failed = crew.run(code=1)
    assert (failed["step"], crew.classes()) == ("design", ["agent-malformed"])
    assert "cut off" in failed["detail"] and "cut off" in crew.prompts("architect")[1]
    assert repo.json("status")["run"]["state"] == "failed"
    assert repo.json("run", code=3)["step"] == "approve"
    assert crew.calls() == {"pm": 1, "architect": 4}


def test_a_hang_is_ended_and_its_work_is_kept(repo, crew):
    crew.script(code=[GOOD | {"hang": True}, {}])
    crew.workflow("steps:\n  implement: {kind: agent, role: code, timeout: 2, max_attempts: 1}\n")
    failed = crew.run("--workflow", "own", code=1)
    assert (failed["field"], crew.classes()) == ("steps.implement.timeout", ["timeout"])
    assert is_gone(int((crew.folder / "hanging").read_text()))
    assert repo.json("run")["state"] == "completed"
    assert repo.read("alert.py") == GOOD["write"]["alert.py"]


def test_one_driver_at_a_time_and_a_kill_in_mid_step(repo, crew):
    crew.script(pm=[{"hang": True}, *crew.acts["pm"]])
    with launch(repo, "run", REQUIREMENT) as driver:
        try:
            wait_until(lambda: (crew.folder / "hanging").exists())
            for command in (["run"], ["run", "Another"], ["approve"]):
                assert repo.refused(*command)["code"] == "run-busy"
            assert repo.json("status")["run"]["state"] == "running"
            repo.workspace.say("Turns can still be written")
        finally:
            driver.kill()
    assert repo.json("status")["run"]["state"] == "unfinished"
    assert repo.json("run", code=3)["step"] == "approve"
    assert len(repo.git("worktree", "list").splitlines()) == 1


@pytest.mark.skipif(os.name == "nt", reason="the hook sends a signal")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_in_and_after_every_commit(team, repo, host, crew):  # noqa: F811
    pid, toggle = crew.folder / "pid", crew.folder / "toggle"
    # Each commit is first killed before it lands, and then again just after.
    repo.hook("pre-commit", f"rm '{toggle}' 2>/dev/null && exit; touch '{toggle}'; kill -9 $(cat '{pid}'); exit 1")
    repo.hook("post-commit", f"kill -9 $(cat '{pid}')")
    kills = 0
    while True:
        has_begun = "sessions" in repo.git("ls-tree", "--name-only", "HEAD")
        arguments = ["run", "--yes", *([] if has_begun else [REQUIREMENT])]
        outcome = repo.forked(*arguments, before=lambda: pid.write_text(str(os.getpid())))
        if outcome.code != KILLED:
            break
        kills += 1
        assert kills < 40
    assert (outcome.code, kills > 20) == (0, True)
    assert crew.calls() == {"pm": 1, "architect": 1, "code": 1}
    assert crew.steps() == [
        *("stories:done", "design:done", "approve:approved", "implement:done", "test:pass", "publish:done")
    ]
    assert (len(host.opened), len(crew.decisions()), len(crew.turns("code"))) == (1, 1, 1)
    assert team.remote.git("rev-parse", repo.git("branch", "--show-current")) == repo.head
    assert (repo.git("status", "--short"), repo.json("check")["problems"]) == ("", [])


def test_another_clone_goes_on_with_the_code_but_not_the_gates_approval(team, repo, crew):  # noqa: F811
    crew.workflow("steps:\n  implement: {kind: agent, role: code}\n  look: {kind: approval}\n  test: {kind: gate}\n")
    crew.run("--workflow", "own", code=3)
    waiting = repo.json("approve", code=3)
    assert waiting["step"] == "look"
    repo.json("sync")

    other = team.clone("other")
    assert f"git switch {waiting['branch']}" in other.refused("run")["hint"]
    other.git("switch", "--quiet", waiting["branch"])
    assert other.json("status")["run"]["step"] == "look"
    assert other.json("approve", code=3)["waits_for"] == "gate-approval"
    assert other.json("approve")["state"] == "completed"
    assert (other.read("alert.py"), crew.calls()) == (GOOD["write"]["alert.py"], {"code": 1})


def test_a_host_that_refuses_stops_the_run_until_it_is_fixed(repo, host, crew, monkeypatch):
    crew.script(code=[GOOD | {"reply": "<img src=x>"}])
    with monkeypatch.context() as patch:
        patch.setenv("HOST_TOKEN", "wrong")
        failed = crew.run("--workflow", "implement-and-verify", "--yes", code=1)
    assert failed["step"] == "publish" and "HOST_TOKEN" in failed["next"]
    assert repo.json("run")["pull_request"] == "https://git.test/acme/app/pull/1"
    assert "\n\\<img" in host.opened[0]["body"]
    assert crew.calls() == {"code": 1}


def test_no_pr_outlasts_a_wait(team, repo, host, crew):  # noqa: F811
    crew.run("--workflow", "implement-and-verify", "--no-pr", code=3)
    assert repo.json("approve")["pull_request"] is None
    assert (host.opened, team.branches()) == ([], ["main"])


def test_a_damaged_turn_is_refused_in_words(repo, crew):
    crew.run("--workflow", "implement-and-verify", code=3)
    (file,) = repo.root.glob("sessions/*.md")
    repo.commit(files={file: file.read_text("utf-8").replace('"definition"', '"lost"')})
    assert repo.refused("run")["code"] == "bad-workflow"
    assert repo.json("run", "--cancel")["state"] == "cancelled"


def test_a_limit_on_tokens_can_be_raised_in_mid_run(repo, crew):
    workflow = "steps:\n  stories: {kind: agent, role: pm, max_tokens: %d}\n"
    crew.workflow(workflow % 10)
    assert (crew.run("--workflow", "own", code=1)["field"], crew.calls()) == ("steps.stories.max_tokens", {})
    crew.workflow(workflow % 100_000)
    assert repo.json("run")["state"] == "completed"


@pytest.mark.parametrize(("is_hosted", "words"), [(False, "is a folder"), (True, '[hosts."git.test"]')])
def test_a_remote_with_no_known_host_gets_the_whole_branch(team, repo, crew, is_hosted, words):  # noqa: F811
    if is_hosted:
        behind_a_host(repo, team.remote)
    done = crew.run("--workflow", "implement-and-verify", "--yes")
    assert (done["state"], done["pull_request"]) == ("completed", None)
    assert "is pushed" in done["next"] and words in done["next"]
    assert team.remote.git("rev-parse", done["branch"]) == repo.head


def test_a_refused_push_can_end_at_the_branch(team, repo, crew):  # noqa: F811
    team.hook("pre-receive", "exit 1")
    assert "--no-pr" in crew.run("--workflow", "implement-and-verify", "--yes", code=1)["next"]
    assert "is not pushed" in repo.json("run", "--no-pr")["next"]


def test_a_later_run_has_the_sessions_pull_request_only_if_it_publishes(team, repo, host, crew):  # noqa: F811
    first = crew.run("--workflow", "implement-and-verify", "--yes")
    pushed = repo.head
    spike = crew.run("--workflow", "spec-and-plan")
    assert (spike["pull_request"], team.remote.git("rev-parse", first["branch"])) == (None, pushed)
    crew.script(code=[{"write": {"more.py": "MORE = 1\n"}}])
    assert crew.run("--workflow", "implement-and-verify")["pull_request"] == first["pull_request"]
    assert (len(host.opened), team.remote.git("rev-parse", first["branch"])) == (1, repo.head)
