import pytest

from forge.hosts.bodies import description_part
from forge.hosts.providers import PullRequest
from forge.hosts.pull_requests import propose
from forge.hosts.reviews import open_pull_request
from forge.hosts.settings import host_of
from forge.model.listener import Listener
from tests.gitea import USER, gitea  # noqa: F401

pytestmark = pytest.mark.gitea


def test_a_round_of_review(gitea, tmp_path, monkeypatch):  # noqa: F811
    project = gitea.project(tmp_path, monkeypatch)
    project.api("POST", "/contents/app.py", content="YQpiCg==", new_branch="alerts").raise_for_status()
    host = host_of("origin", [project.clone_url])
    assert open_pull_request(host, "alerts", Listener()) is None
    url = propose(host, PullRequest("alerts", "main", "Alerts", "First"), Listener())
    pull = open_pull_request(host, "alerts", Listener())
    assert (pull.url, pull.feedback()) == (url, [])

    project.comment(1, "Why daily?")
    project.line_comment(1, "app.py", 2, "Rename this", review="Nearly there")
    unsent = [{"path": "app.py", "new_position": 1, "body": "Not sent yet"}]
    project.api("POST", "/pulls/1/reviews", event="PENDING", body="Draft", comments=unsent).raise_for_status()
    project.set_status(1, "lint")
    project.set_status(1, "lint", "success")
    head = project.set_status(1, "test", description="1 failed", target_url="https://ci.test/1")
    found = pull.feedback()
    assert {item[1:6] for item in found} == {
        ("comment", USER, "Why daily?", None, None),
        ("review", USER, "Nearly there", None, None),
        ("line", USER, "Rename this", "app.py", 2),
        ("check", "test", "1 failed\n\nhttps://ci.test/1", None, None),
    }
    assert all(item.is_trusted and item.url for item in found)
    assert found[-1].id == f"check:{head}:test"

    for item in found * 2:
        pull.reply(item.id, item.thread, "Done")
    assert pull.keep_comment("decisions", "One") == pull.keep_comment("decisions", "Two")
    assert [comment["body"].split()[-1] for comment in project.comments(1)] == ["daily?", *["Done"] * 4, "Two"]
    assert pull.feedback() == found

    project.api("PATCH", "/pulls/1", body=f"Mine\n\n{project.pull_requests()[0]['body']}\n\nToo").raise_for_status()
    pull.describe("Second")
    assert project.pull_requests()[0]["body"] == f"Mine\n\n{description_part('Second')}\n\nToo"
