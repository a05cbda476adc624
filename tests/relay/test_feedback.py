"""Review rounds with no host, retries, and runs that must not disturb other work."""

import json

import pytest

from forge.index.project import with_project
from forge.model.listener import Listener
from forge.relay.feedback.description import pull_request_body
from forge.relay.run_lookup import find_run
from forge.store.repo import Repo
from tests.relay.crew import BAD, DECISION, GOOD, PLAN, REQUIREMENT, STORY

SETTING = "LIMIT = 50\n\n\ndef alerts(cost):\n    return cost > LIMIT\n"


def reporting(summary, write=None, **report):
    return {"write": write or {}, "reply": f"{summary}\n\n```json\n{json.dumps(report, ensure_ascii=False)}\n```"}


def description(repo):
    return with_project(
        Repo(repo.root), Listener(), lambda project: pull_request_body(project, find_run(project, None))
    )


def titles(repo, kind):
    return [node.title for node in repo.workspace.nodes(type=kind).nodes]


def test_a_message_goes_through_code_and_gate_and_explains_its_line(repo, crew):
    crew.script(code=[GOOD, BAD, {"write": {"alert.py": SETTING}, "reply": ""}])
    crew.run("--yes")
    result = repo.json("revise", "-m", "Name the limit")
    assert (result["state"], [comment["text"] for comment in result["comments"]]) == ("completed", ["Name the limit"])
    assert all(
        text in crew.prompts("code")[1] for text in ("Name the limit", "+    return cost > 50", "新增 alert.py。")
    )
    assert repo.read("alert.py") == SETTING
    first = repo.workspace.why("alert.py:1").results[0]
    assert (first.kind, first.excerpt) == ("comment", "Name the limit")
    assert (repo.json("revise")["comments"], crew.calls()) == ([], {"pm": 1, "architect": 1, "code": 3})
    assert repo.workspace.check().problems == []


def test_each_round_has_its_own_attempts_and_only_its_own_comments(repo, crew):
    crew.run("--yes")
    for number in range(4):
        assert repo.json("revise", "-m", f"Round {number}")["state"] == "completed"
    assert "Round 2" not in crew.prompts("code")[-1].partition("## Review comments")[2]


def test_a_comment_that_changes_the_design_goes_back_to_approval_once(repo, crew):
    other = PLAN | {"decisions": [DECISION | {"title": "阈值可配置", "chose": "setting", "over": []}], "risks": []}
    crew.script(code=[GOOD, reporting("Design.", design=[1]), reporting("Done.", {"alert.py": SETTING}, design=[1])])
    crew.script(architect=[{"reply": PLAN}, {"reply": other}])
    crew.run("--yes")
    assert repo.json("revise", "-m", "Make it a setting", code=3)["waits_for"] == "approval"
    assert "Make it a setting" in crew.prompts("architect")[1]
    assert (repo.json("approve")["state"], repo.read("alert.py")) == ("completed", SETTING)
    assert crew.decisions() == {"用定时任务检查成本": "accepted", "阈值可配置": "accepted"}


def test_an_interrupted_round_goes_on_without_taking_its_comment_twice(repo, crew):
    crew.script(code=[GOOD, {"exit": 1}, {"write": {"alert.py": SETTING}}])
    crew.run("--yes")
    assert repo.json("revise", "-m", "Name the limit", code=1)["state"] == "failed"
    assert repo.refused("revise", "-m", "More")["code"] == "run-unfinished"
    assert (repo.json("revise")["state"], len(crew.turns("comment"))) == ("completed", 1)


@pytest.mark.parametrize("again", [("run", "--retry", "-m", "50 must not alert"), ("run", REQUIREMENT)])
def test_trying_again_keeps_the_approved_plan(repo, crew, again):
    crew.script(code=[BAD, BAD, BAD, BAD, GOOD])
    failed = crew.run("--yes", code=1)
    assert failed["can_retry"] and "--retry" in failed["next"]
    assert repo.refused("revise", "-m", "x")["code"] == "nothing-to-revise"
    assert repo.json(*again)["state"] == "completed"
    assert (crew.calls(), len(titles(repo, "UserStory"))) == ({"pm": 1, "architect": 1, "code": 5}, 1)
    assert ("50 must not alert" in crew.prompts("code")[-1]) == ("-m" in again)
    assert repo.refused("run", "--retry")["code"] == "nothing-to-retry"


@pytest.mark.parametrize("ending", ["cancel", "reject"])
def test_a_plan_that_is_never_approved_is_withdrawn(repo, crew, ending):
    crew.run(code=3)
    for code in [3] * 5 + [1] if ending == "reject" else ():
        repo.json("reject", "-m", "No", code=code)
    if ending == "cancel":
        repo.json("run", "--cancel")
    assert [titles(repo, kind) for kind in ("UserStory", "Architecture", "Risk")] == [[], [], []]
    assert (crew.decisions(), repo.workspace.check().problems) == ({"用定时任务检查成本": "rejected"}, [])


def test_a_second_requirement_gets_its_own_session_and_branch(repo, crew):
    first = crew.run("--yes")
    second = repo.json("run", "Weekly report", code=3)
    assert (second["session_title"], second["branch"]) == ("Weekly report", "forge/weekly-report")
    assert second["session"] != first["session"] and not (repo.root / "alert.py").exists()


def test_a_run_after_a_merge_does_not_join_an_older_session(talking, crew):
    talking.workspace.new_session("Alerts", branch=True)
    branch = crew.run("--yes")["branch"]
    talking.git("switch", "--quiet", "main")
    talking.git("merge", "--squash", branch)
    talking.git("commit", "-qm", "Alerts")
    assert talking.json("run", "Weekly report", code=3)["session_title"] == "Weekly report"


def test_the_description_names_only_tests_that_exist(repo, crew):
    tests = [
        {"criterion": "50.01 元触发告警", "test": "test_alert.py::test_over"},
        {"criterion": "50 元不触发", "test": "test_alert.py::test_exact"},
    ]
    crew.script(code=[reporting("Added.", GOOD["write"] | {"test_alert.py": "def test_over(): ...\n"}, tests=tests)])
    crew.run("--yes")
    over, exact = (line for line in description(repo).splitlines() if " → " in line)
    assert (over.endswith("`test_alert.py::test_over`"), "并不存在" in exact) == (True, True)
    assert '"criterion"' not in description(repo)


@pytest.mark.parametrize(
    "act",
    [
        reporting("Added.", departures=[{"decision": DECISION["title"], "chose": "a loop", "because": "no cron here"}]),
        {"reply": f"I departed from the decision {DECISION['title']}: no cron here."},
        {"write": {"queue.py": "if False:\n    import kafka\n"}},
    ],
)
def test_a_departure_leads_the_description_and_is_proposed_once(repo, crew, act):
    crew.script(code=[act | {"write": GOOD["write"] | act.get("write", {})}, reporting("No change.", departures=[])])
    crew.run("--yes")
    repo.json("revise", "-m", "Again")
    assert description(repo).startswith(f"## 本次改动偏离了既有决策\n\n- **{DECISION['title']}**")
    (item,) = (item for item in repo.workspace.inbox().items if item.kind == "proposal")
    assert [repo.workspace.node(path).title for path in item.supersedes] == [DECISION["title"]]


def test_saying_that_nothing_departs_is_no_departure(repo, crew):
    crew.script(
        code=[GOOD | {"reply": "It doesn't depart from any decision. Costs deviate from the budget. 没有偏离决策。"}]
    )
    crew.run("--yes")
    assert description(repo).startswith("## 需求")


def test_a_cancelled_rounds_code_and_message_do_not_come_back(repo, crew):
    crew.script(code=[GOOD, {"write": {"extra.py": "x = 1\n"}, "exit": 1}, {"write": {"alert.py": SETTING}}])
    crew.run("--yes")
    repo.json("revise", "-m", "Add extra", code=1)
    repo.json("run", "--cancel")
    assert repo.json("revise", "-m", "Name the limit")["state"] == "completed"
    assert not (repo.root / "extra.py").exists()
    assert "Add extra" not in crew.prompts("code")[-1].partition("## Review comments")[2]


@pytest.mark.parametrize(("act", "branch"), [(BAD, None), (GOOD, "topic")])
def test_a_new_requirement_never_joins_another_runs_code(repo, crew, act, branch):
    if branch:
        repo.git("switch", "-qc", branch)
    crew.script(code=[act])
    crew.run("--yes", code=int(act is BAD))
    second = repo.json("run", "Weekly report", code=3)
    assert (second["session_title"], second["branch"]) == ("Weekly report", "forge/weekly-report")


def test_a_new_design_corrects_the_story_and_repeats_nothing(repo, crew):
    corrected = PLAN | {"stories": [STORY | {"acceptance": ["阈值可配置"]}]}
    crew.script(architect=[{"reply": PLAN}, {"reply": corrected}])
    crew.script(code=[GOOD, reporting("It needs a setting.", design=[1]), {"write": {"alert.py": SETTING}}])
    crew.run("--yes")
    repo.json("revise", "-m", "Make it a setting", code=3)
    assert all(text in crew.prompts("architect")[1] for text in ("It needs a setting.", "+    return cost > 50"))
    repo.json("approve")
    assert [len(titles(repo, kind)) for kind in ("UserStory", "Risk", "Decision")] == [1, 1, 1]
    assert "阈值可配置 → " in description(repo) and "50.01" not in description(repo)


def test_after_a_squash_each_line_leads_to_the_round_that_wrote_it(repo, crew):
    repo.commit("Start the alert", {"alert.py": "# Alerts\n"})
    rounds = [GOOD["write"]["alert.py"], SETTING]
    crew.script(code=[{"write": {"alert.py": f"# Alerts\n{text}"}} for text in rounds])
    branch = crew.run("--yes")["branch"]
    repo.json("revise", "-m", "Name the limit")
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--squash", branch)
    repo.git("commit", "-qm", "Alerts")
    kinds = [repo.workspace.why(f"alert.py:{line}").results[0].kind for line in (1, 2, 5)]
    assert kinds == ["commit", "comment", "decision"]


def test_a_risk_that_a_new_design_drops_is_removed_unless_the_round_is_cancelled(repo, crew):
    crew.script(architect=[{"reply": PLAN}, {"reply": PLAN | {"risks": []}}], code=[GOOD, reporting("No.", design=[1])])
    crew.run("--yes")
    repo.json("revise", "-m", "Read the bills live", code=3)
    assert titles(repo, "Risk") == []
    repo.json("run", "--cancel")
    assert titles(repo, "Risk") == ["账单延迟"]


def test_a_discarded_file_is_named_to_the_agent_and_its_warning_ends_when_it_lands(repo, crew):
    crew.script(code=[{"write": GOOD["write"] | {"check.py": "print('ok')\n"}}])
    crew.run("--yes")
    assert "check.py" in crew.prompts("code")[0].partition("The gate's own files")[2]
    assert "Discarded" in description(repo)
    crew.gate(["true"])
    repo.json("revise", "-m", "Now update the check", code=3)
    repo.json("approve")
    assert "Discarded" not in description(repo)
