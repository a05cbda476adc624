import time

import pytest

from forge import ForgeError
from forge.hosts import pull_requests
from forge.hosts.bodies import description_part
from forge.hosts.providers import PullRequest
from forge.hosts.settings import host_of
from forge.model.listener import Listener
from tests.hosts.scripted_host import PATHS, TOKEN, scripted_host


@pytest.fixture(params=["github", "gitlab"])
def host(request, personal_config, monkeypatch):
    with scripted_host(request.param) as server:
        server.configure(personal_config, monkeypatch)
        yield server


def propose(title="成本告警", body="Body"):
    proposal = PullRequest("forge/成本+1", "main", title, body)
    return pull_requests.propose(host_of("origin", ["git@git.test:acme/app.git"]), proposal, Listener())


def refusal():
    with pytest.raises(ForgeError) as raised:
        propose()
    assert TOKEN not in str(raised.value)
    return raised.value


def test_it_is_opened_once_and_then_reused(host):
    assert propose() == propose()
    assert host.requests == ["GET", "POST", "GET"]
    keys = {"github": ("head", "base", "body"), "gitlab": ("source_branch", "target_branch", "description")}[host.kind]
    values = ("forge/成本+1", "main", description_part("Body"))
    assert host.opened == [dict(zip(keys, values, strict=True), title="成本告警")]


@pytest.mark.parametrize("status", [502, None])
def test_a_request_that_got_through_unanswered_is_not_repeated(host, status):
    host.loses_replies, host.script = True, [None, (status, "<html>", {})]
    assert propose().endswith("/1")
    assert host.requests == ["GET", "POST", "GET"]


def test_one_opened_meanwhile_by_someone_else_is_found(host):
    url = propose()
    host.script = [(200, [], {})]
    assert (propose(), len(host.opened)) == (url, 1)


@pytest.mark.parametrize(
    "reply, wait",
    [
        ((429, "Retry later", {"Retry-After": 7}), 7),
        ((429, "Retry later", {"Retry-After": "soon"}), 60),
        ((429, {"message": "Too many requests"}, {}), 60),
        ((403, {"message": "You have exceeded a secondary rate limit."}, {}), 60),
        ((403, {"message": "API rate limit exceeded"}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 1}), 0),
    ],
)
def test_a_rate_limit_is_waited_out(host, waits, reply, wait):
    host.script = [None, reply]
    propose()
    assert (waits, len(host.opened)) == ([wait], 1)


def test_retries_and_waits_are_bounded(host, waits):
    host.script = [(503, "", {})] * 4
    assert (refusal().code, waits) == ("host-error", [1, 2, 4])
    host.script = [(403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 3600})]
    assert (refusal().code, waits) == ("rate-limited", [1, 2, 4])


def test_a_refused_token_names_its_variable(host, monkeypatch):
    monkeypatch.setenv("HOST_TOKEN", "stale")
    assert "Set HOST_TOKEN" in refusal().hint
    assert host.requests == ["GET"]


@pytest.mark.parametrize(
    "reply, code, named",
    [
        ((403, {"message": f"{TOKEN} lacks a scope"}, {}), "host-denied", "lacks a scope"),
        (
            (422, {"message": "Validation Failed", "errors": [{"message": "No commits"}]}, {}),
            "host-error",
            "No commits",
        ),
        ((200, "<html>Sign in</html>", {}), "host-error", "api_url"),
        ((201, {"html_url": "javascript:x", "web_url": 3}, {}), "host-error", "api_url"),
        ((201, [], {}), "host-error", "api_url"),
    ],
)
def test_other_failures_are_explained_and_not_retried(host, waits, reply, code, named):
    host.script = [None, reply]
    error = refusal()
    assert (error.code, named in str(error), waits) == (code, True, [])


def test_the_token_follows_a_redirect_only_within_the_api(host):
    host.script = [None, (307, "", {"Location": PATHS[host.kind]})]
    assert propose().endswith("/1")
    with scripted_host(host.kind) as elsewhere:
        host.script = [(307, "", {"Location": elsewhere.url + PATHS[host.kind]})]
        assert (refusal().code, elsewhere.requests) == ("host-redirect", [])


def test_what_is_sent_is_redacted_and_fits(host):
    secret = f"ghp_{'a1' * 18}"
    propose(f"{secret}\n{'长' * 300}", f"{secret}\n/merge\n{'x' * 70_000}")
    (sent,) = host.opened
    body = sent.get("body") or sent["description"]
    assert (secret in str(sent), len(sent["title"]) <= 255, len(body) <= 65_536) == (False, True, True)
    assert ("\n/merge" in body) == (host.kind == "github")


@pytest.mark.parametrize("host", ["gitlab"], indirect=True)
def test_a_forks_branch_of_the_same_name_is_not_taken_for_ours(host):
    host.script = [(200, [{"web_url": "https://git.test/9", "source_project_id": 2, "target_project_id": 3}], {})]
    assert propose().endswith("/merge_requests/1")
