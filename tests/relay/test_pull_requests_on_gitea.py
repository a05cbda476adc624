import json

import pytest

from tests.gitea import TOKEN_ENV, gitea  # noqa: F401
from tests.relay.crew import GOOD, Crew

pytestmark = pytest.mark.gitea
NODE = "Architecture/cost-alert.md"


@pytest.fixture
def project(gitea, tmp_path, monkeypatch):  # noqa: F811
    return gitea.project(tmp_path, monkeypatch)


def test_a_session_goes_through_two_squashed_pull_requests(project):
    repo = project.repo
    project.protect()
    session = repo.workspace.new_session("成本告警", branch=True)
    repo.workspace.decide("Check daily", "Bills arrive daily", nodes=[NODE], text="Over 50.")

    url = repo.json("sync", "--pr")["pull_request"]
    again = repo.json("sync", "--pr")

    (pull,) = project.pull_requests()
    assert (pull["html_url"], pull["title"], pull["head"]["ref"]) == (url, "成本告警", "forge/成本告警")
    assert "Bills arrive daily" in pull["body"]
    assert (again["pull_request"], again["pushed"]) == (url, 0)

    project.squash_merge(pull["number"])
    repo.workspace.write_node(NODE, text="Over 80.")
    second = repo.json("sync", "--pr")["pull_request"]
    assert second != url
    project.squash_merge(project.pull_requests("open")[0]["number"])

    fresh = project.clone("fresh")
    assert "Over 80." in fresh.read(f"ontology/{NODE}")
    assert fresh.workspace.who_wrote(NODE).session == session.id
    assert [artifact.ref for artifact in fresh.workspace.session(session.id).artifacts] == [url, second]
    assert repo.json("sync", "--pr")["pushed"] == 0
    assert len(project.pull_requests()) == 2


def test_the_way_out_of_a_protected_main_works(project):
    repo = project.repo
    project.protect()
    repo.workspace.new_session("Cost alerts")

    error = repo.refused("sync")
    assert error["code"] == "push-refused"
    assert "protected" in error["message"]
    assert project.server.token not in str(error)

    repo.git("switch", "-c", "forge/alerts")
    repo.git("branch", "-f", "main", "origin/main")
    assert repo.json("sync", "--pr")["pull_request"] == project.pull_requests()[0]["html_url"]


def test_bad_credentials_are_named_but_not_shown(project, monkeypatch):
    repo = project.repo
    repo.workspace.new_session("Cost alerts", branch=True)
    monkeypatch.setenv(TOKEN_ENV, "0" * 40)
    error = repo.refused("sync", "--pr")
    assert (error["code"], TOKEN_ENV in error["hint"]) == ("bad-token", True)

    repo.git("remote", "set-url", "origin", project.clone_url.replace(f":{project.server.token}", ""))
    assert repo.refused("sync")["code"] == "remote-denied"


def test_a_review_round_ends_in_a_merge_that_leads_back_to_the_comment(project, tmp_path):
    repo = project.repo
    crew = Crew(repo, tmp_path / "crew")
    repo.json("sync")
    answers = {"replies": [{"comment": 1, "text": "It is LIMIT now."}]}
    revised = {"write": {"alert.py": "LIMIT = 50\ndef alerts(cost):\n    return cost > LIMIT\n"}}
    crew.script(code=[GOOD, revised | {"reply": f"Named the limit. {json.dumps(answers)}"}])
    branch = crew.run("--yes")["branch"]
    (number,) = (pull["number"] for pull in project.pull_requests())
    reviewer = project.clone("reviewer")
    reviewer.git("switch", "--quiet", branch)
    reviewer.commit("Add notes", {"NOTES.txt": "Checked by hand.\n"})
    reviewer.git("push", "--quiet")
    project.line_comment(number, "alert.py", 2, "Why a bare 50? Name it.")
    project.set_status(number, "lint", description="magic number")

    comments = repo.json("revise")["comments"]

    assert [(comment["path"], comment["line"]) for comment in comments] == [("alert.py", 2), (None, None)]
    assert all(text in crew.prompts("code")[1] for text in ("bare 50", "magic number", "Checked by hand."))
    assert (repo.json("revise")["comments"], crew.calls()["code"]) == ([], 2)
    assert ["It is LIMIT now." in str(comment) for comment in project.comments(number)] == [True]
    assert "Named the limit." in project.pull_requests()[0]["body"]
    project.squash_merge(number)
    first = project.clone("fresh").workspace.why("alert.py:3").results[0]
    assert (first.kind, first.author, first.excerpt) == ("comment", comments[0]["author"], "Why a bare 50? Name it.")
    assert repo.refused("revise", "-m", "One more")["code"] in ("nothing-to-revise", "session-shipped")
