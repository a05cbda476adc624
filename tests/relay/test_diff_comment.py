import pytest

from forge import Caller, ForgeError
from tests.hosts.reviewed_host import ReviewedHost
from tests.hosts.scripted_host import scripted_host


@pytest.fixture
def topic(talking):
    """A branch that brings back a rejected library."""
    talking.workspace.decide("Use the csv module", "It is enough", over=["pandas: too heavy"])
    talking.git("switch", "--quiet", "--create", "topic")
    talking.commit(files={"report.py": "import pandas\n"})
    return talking


@pytest.fixture(params=["github", "gitlab"])
def host(request, topic, personal_config, monkeypatch):
    """A host on which `topic` has an open pull request."""
    topic.git("remote", "add", "origin", "git@git.test:acme/app.git")
    monkeypatch.setenv("GITHUB_HEAD_REF", "")
    monkeypatch.setenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "")
    with scripted_host(request.param, ReviewedHost) as server:
        server.configure(personal_config, monkeypatch)
        server.opened.append({"head": "topic", "source_branch": "topic"})
        yield server


def test_conflicts_come_first(topic):
    result = topic.json("diff", "main")
    assert result["conflicts"] == topic.json("guard", "--base", "main", code=1)["conflicts"]
    assert result["comment"] is None
    first = result["markdown"].split("### ")[1]
    assert first.startswith("Conflicts")
    assert "Rejected: pandas\n  - Because: too heavy\n  - Added at: report.py:1" in first


def test_a_teammate_sees_no_conflicts(topic):
    result = topic.workspace.as_caller(Caller("PM", access="teammate")).diff("main")
    assert result.conflicts == []
    assert "Conflicts" not in result.markdown


def test_one_comment_follows_the_branch(topic, host):
    result = topic.json("diff", "main", "--post")
    assert "report.py:1" in host.posts[0]["body"]
    topic.commit(files={"report.py": "import csv\n"})
    assert result["comment"] in topic.forge("diff", "main", "--post").out
    (post,) = host.posts
    assert "Conflicts" not in post["body"]


@pytest.mark.parametrize("variable", ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"])
def test_a_detached_checkout_takes_the_branch_from_ci(topic, host, monkeypatch, variable):
    topic.git("switch", "--quiet", "--detach")
    assert variable in topic.refused("diff", "main", "--post")["hint"]
    monkeypatch.setenv(variable, "topic")
    assert topic.json("diff", "main", "--post")["comment"].startswith("https://git.test/acme/app/")


def test_posting_needs_a_local_caller_and_an_open_pull_request(topic, host):
    for access in ("owner", "teammate", "mcp"):
        with pytest.raises(ForgeError, match="in the repository itself"):
            topic.workspace.as_caller(Caller("PM", access=access)).diff("main", post=True)
    topic.git("switch", "--quiet", "--create", "other")
    assert topic.refused("diff", "main", "--post")["code"] == "no-pull-request"
    assert host.posts == []
