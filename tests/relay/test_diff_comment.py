from types import SimpleNamespace

import pytest

from forge import Caller, ForgeError

URL = "https://git.test/acme/app/pull/1#issuecomment-1"


@pytest.fixture
def topic(talking):
    """A branch that brings back a rejected library."""
    talking.workspace.decide("Use the csv module", "It is enough", over=["pandas: too heavy"])
    talking.git("switch", "--quiet", "--create", "topic")
    talking.commit(files={"report.py": "import pandas\n"})
    return talking


@pytest.fixture
def comments(topic, personal_config, monkeypatch):
    """The comments, by name, on the open pull request of `topic`."""
    kept = {}

    def keep_comment(name, text):
        kept[name] = text
        return URL

    pulls = {"topic": SimpleNamespace(keep_comment=keep_comment)}
    monkeypatch.setattr("forge.relay.diff_comment.open_pull_request", lambda _, branch, __: pulls.get(branch))
    topic.git("remote", "add", "origin", "git@git.test:acme/app.git")
    personal_config.write_text('[hosts."git.test"]\nkind = "github"\ntoken_env = "HOST_TOKEN"')
    monkeypatch.setenv("HOST_TOKEN", "a-token")
    monkeypatch.setenv("GITHUB_HEAD_REF", "")
    monkeypatch.setenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "")
    return kept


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


def test_one_comment_follows_the_branch(topic, comments):
    result = topic.json("diff", "main", "--post")
    assert (result["comment"], list(comments.values())) == (URL, [result["markdown"]])
    topic.commit(files={"report.py": "import csv\n"})
    assert URL in topic.forge("diff", "main", "--post").out
    (text,) = comments.values()
    assert "Conflicts" not in text


@pytest.mark.parametrize("variable", ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"])
def test_a_detached_checkout_takes_the_branch_from_ci(topic, comments, monkeypatch, variable):
    topic.git("switch", "--quiet", "--detach")
    assert variable in topic.refused("diff", "main", "--post")["hint"]
    monkeypatch.setenv(variable, "topic")
    assert topic.json("diff", "main", "--post")["comment"] == URL


def test_posting_needs_a_local_caller_and_an_open_pull_request(topic, comments):
    for access in ("owner", "teammate", "mcp"):
        with pytest.raises(ForgeError, match="in the repository itself"):
            topic.workspace.as_caller(Caller("PM", access=access)).diff("main", post=True)
    topic.git("switch", "--quiet", "--create", "other")
    assert topic.refused("diff", "main", "--post")["code"] == "no-pull-request"
    assert comments == {}
