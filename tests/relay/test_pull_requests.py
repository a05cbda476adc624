import re

import pytest

from forge.hosts.bodies import description_part
from forge.relay.pull_requests import push_and_propose
from tests.hosts.scripted_host import behind_a_host, scripted_host
from tests.team import team  # noqa: F401

URL = "https://git.test/acme/app/pull/1"


@pytest.fixture
def host(team, repo, personal_config, monkeypatch):  # noqa: F811
    behind_a_host(repo, team.remote)
    with scripted_host("github") as server:
        server.configure(personal_config, monkeypatch)
        yield server


def links(clone):
    return [(artifact.kind, artifact.ref) for artifact in clone.workspace.session("Cost alerts").artifacts]


def test_sync_pr_opens_links_and_pushes_once(team, repo, host):  # noqa: F811
    repo.workspace.new_session("Cost alerts", branch=True)
    repo.workspace.decide("Check daily", "Bills arrive daily")
    result = repo.json("sync", "--pr")

    assert (result["pull_request"], result["pushed"]) == (URL, 3)
    body = repo.workspace.diff("origin/main").markdown
    marked = description_part(body)
    assert host.opened == [{"head": "forge/cost-alerts", "base": "main", "title": "Cost alerts", "body": marked}]
    assert team.remote.git("rev-parse", "forge/cost-alerts") == repo.head

    other = behind_a_host(team.clone("other", "--branch", "forge/cost-alerts"), team.remote)
    assert f"Pull request: {URL}" in other.forge("sync", "--pr").out
    assert (other.head, links(other), len(host.opened)) == (repo.head, [("pr", URL)], 1)


def test_a_branch_without_a_session_is_titled_by_its_commit(repo, host):
    repo.git("switch", "--quiet", "--create", "typo")
    assert repo.json("sync", "--pr")["pull_request"] is None
    repo.commit("Mend a typo", {"README.md": "# Products\n"})
    assert repo.workspace.sync(pr=True).pull_request == URL
    assert host.opened[0]["title"] == "Mend a typo"


def test_refusals_come_before_any_push(team, talking, host, monkeypatch, personal_config):  # noqa: F811
    before = team.remote.head
    assert talking.refused("sync", "--pr")["code"] == "on-default-branch"
    talking.git("switch", "--quiet", "--create", "topic")
    assert talking.refused("sync", "--pr", "--session", "Nothing")["code"] == "no-such-session"
    monkeypatch.delenv("HOST_TOKEN")
    assert "HOST_TOKEN" in talking.refused("sync", "--pr")["hint"]
    talking.commit(files={"forge.toml": personal_config.read_text()})
    personal_config.unlink()
    assert talking.refused("sync", "--pr")["code"] == "no-host"
    assert (team.remote.head, team.branches(), host.requests) == (before, ["main"], [])


def test_the_relay_gets_the_same_url_again_also_after_the_merge(team, repo, host):  # noqa: F811
    repo.workspace.new_session("Cost alerts", branch=True)
    client = repo.workspace._client
    assert [push_and_propose(client, "Title", "Body") for _ in range(2)] == [URL, URL]
    assert (host.opened.pop()["body"], links(repo)) == (description_part("Body"), [("pr", URL)])
    team.squash("forge/cost-alerts")
    assert (push_and_propose(client, "Title", "Body"), host.opened) == (URL, [])


def test_users_words_close_no_issue_and_mention_nobody(repo, host):
    repo.workspace.new_session("Fixes #3", branch=True)
    repo.workspace.decide("Resolves acme/app#4", "closes #12, ask @reviewer or @acme/team; mail ops@example.com")
    repo.workspace.sync(pr=True)
    (opened,) = host.opened
    for text in (opened["title"], opened["body"], repo.forge("diff", "main").out, repo.git("log")):
        assert not re.search(r"(?i)(?:closes|fixes|resolves) \S*#\d|\B@\w", text)
    assert all(part in opened["body"] for part in ("#12", "reviewer", "ops@example.com"))
