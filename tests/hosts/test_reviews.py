import pytest

from forge import ForgeError
from forge.hosts.bodies import description_part, marker
from forge.hosts.providers import PullRequest
from forge.hosts.pull_requests import propose
from forge.hosts.reviews import open_pull_request
from forge.hosts.settings import host_of
from forge.model.listener import Listener
from tests.hosts.reviewed_host import HEAD, ReviewedHost
from tests.hosts.scripted_host import scripted_host

on_github = pytest.mark.parametrize("host", ["github"], indirect=True)
on_gitlab = pytest.mark.parametrize("host", ["gitlab"], indirect=True)
SECRET = f"ghp_{'a1' * 18}"


@pytest.fixture(params=["github", "gitlab"])
def host(request, personal_config, monkeypatch):
    with scripted_host(request.param, ReviewedHost) as server:
        server.configure(personal_config, monkeypatch)
        yield server


@pytest.fixture
def pull(host):
    client = host_of("origin", ["git@git.test:acme/app.git"])
    assert open_pull_request(client, "forge/alerts", Listener()) is None
    url = propose(client, PullRequest("forge/alerts", "main", "Alerts", "First"), Listener())
    found = open_pull_request(client, "forge/alerts", Listener())
    assert found.url == url
    host.requests.clear()
    return found


def texts(pull):
    return [item.text for item in pull.feedback()]


def test_feedback_is_read_from_all_pages_oldest_first(host, pull):
    assert pull.feedback() == []
    host.add("Rename this", kind="line")
    for author in ("owner", "reader", "stranger", "writer", "stranger"):
        host.add("Why?", author)
    host.add("Really", kind="line", thread="1")

    found = pull.feedback()

    assert [item.id for item in found] == ["line:1", *(f"comment:{number}" for number in range(2, 7)), "line:7"]
    assert [item.is_trusted for item in found] == [True, True, False, False, True, False, True]
    assert (found[0][1:6], found[-1].thread) == (("line", "writer", "Rename this", "app.py", 7), "1")
    assert sum("/permission" in path or "/members/" in path for path in host.paths) == 4


def test_only_open_comments_by_people_are_feedback(host, pull):
    host.add("Open", kind="line")
    host.add("Resolved", kind="line", resolved=True)
    host.add(" \n")
    host.add("Coverage fell", "robot")
    if host.kind == "gitlab":
        host.add("added 1 commit", system=True)
    pull.keep_comment("decisions", "Two decisions")
    pull.reply("line:1", "1", "Done")
    quote = "".join(f"> {line}\n" for line in host.posts[-1]["body"].splitlines())
    host.add(f"{quote}\nNot quite", "owner")
    host.add(f"Not at all\n\n{quote}", "owner")
    assert texts(pull) == ["Open", f"{quote}\nNot quite", f"Not at all\n\n{quote}".strip()]


@on_github
def test_reviews_count_unless_approving_pending_or_dismissed(host, pull):
    for state in ("PENDING", "APPROVED", "DISMISSED", "CHANGES_REQUESTED", "COMMENTED"):
        host.add(state, kind="review", state=state)
    host.add("Not sent yet", kind="line", pull_request_review_id=1)
    host.add("From a deleted account", user=None)
    assert texts(pull) == ["CHANGES_REQUESTED", "COMMENTED", "From a deleted account"]


@on_github
def test_failed_statuses_and_check_runs_are_feedback(host, pull):
    at, url = "2026-01-01T11:00:00Z", "https://ci.test/1"
    status = {"description": "2 errors", "target_url": url, "created_at": at}
    statuses = [status | {"id": n, "context": s, "state": s} for n, s in enumerate(("success", "pending", "error"))]
    run = {"name": "test", "completed_at": at, "html_url": url}
    runs = [
        run | {"id": number, "conclusion": conclusion, "output": {"title": None, "summary": conclusion}}
        for number, conclusion in enumerate((None, "success", "cancelled", "failure", "timed_out"))
    ]
    host.routes = {"/status": (200, {"statuses": statuses}), "/check-runs": (200, {"check_runs": runs})}
    assert [(item.id, item.text.split("\n\n"), item.is_trusted) for item in pull.feedback()] == [
        (f"check:{HEAD}:error", ["2 errors", url], True),
        (f"check:{HEAD}:test", ["failure", url, "timed_out", url], True),
    ]


@on_github
def test_comments_are_read_with_a_token_that_may_not_read_the_rest(host, pull):
    host.add("Rename this", kind="line")
    refusal = (403, {"message": "Resource not accessible by personal access token"})
    host.routes = dict.fromkeys(("/check-runs", "/status", "/graphql", "/permission"), refusal)
    assert [(item.text, item.is_trusted) for item in pull.feedback()] == [("Rename this", False)]


@on_gitlab
@pytest.mark.parametrize(
    "sha, ref, count",
    [(HEAD, "forge/alerts", 1), ("older", "forge/alerts", 0), ("merged", "refs/merge-requests/1/merge", 1)],
)
def test_a_failed_job_of_the_head_commit_comes_with_the_end_of_its_log(host, pull, sha, ref, count):
    job = {"web_url": "https://git.test/jobs/5", "commit": {"parent_ids": ["main", HEAD]}, "allow_failure": False}
    pipeline = {"id": 8, "project_id": 3, "sha": sha, "ref": ref}
    jobs = [job | {"id": 5, "name": "test"}, job | {"id": 6, "name": "lint", "allow_failure": True}]
    host.routes = {
        "/merge_requests/1": (200, {"sha": HEAD, "head_pipeline": pipeline}),
        "/projects/3/pipelines/8/jobs": (200, jobs),
        "/projects/3/jobs/5/trace": (200, "passed\n" * 9000 + f"{SECRET}\n\x1b[31;1m1 failed\x1b[0;m\n"),
    }
    found = pull.feedback()
    assert [item.id for item in found] == [f"check:{HEAD}:test"] * count
    assert all("\n1 failed\n" in item.text and len(item.text) < 5000 and SECRET not in item.text for item in found)


def test_a_rate_limit_is_waited_out_and_is_not_taken_for_a_refusal(host, pull, waits):
    host.add("Why?")
    before_permission = 4 if host.kind == "github" else 2
    host.script = [None] * before_permission + [(403, {"message": "API rate limit exceeded"}, {"Retry-After": 9})]
    assert ([item.is_trusted for item in pull.feedback()], waits) == ([True], [9])


@pytest.mark.parametrize("reply", [{}, "<html>", [3], [{"id": 1}]])
def test_a_reply_of_another_shape_is_explained(host, pull, reply):
    host.routes = dict.fromkeys(("/comments", "/discussions"), (200, reply))
    with pytest.raises(ForgeError, match="not a valid API response"):
        pull.feedback()


def test_a_reply_goes_to_its_thread_once_even_if_the_response_is_lost(host, pull):
    host.add("Rename this", kind="line")
    host.loses_replies, host.script = True, [None] * (3 if host.kind == "github" else 2) + [(502, "", {})]
    pull.reply("line:1", "1", "Done")
    pull.reply("line:1", "1", "Done again")
    assert host.requests.count("POST") == 1
    assert [(post["thread"], post["body"][-4:]) for post in host.posts] == [("1", "this"), ("1", "Done")]


@pytest.mark.parametrize("thread", [None, "404"])
def test_a_reply_without_a_thread_goes_to_the_conversation_once(host, pull, thread):
    for _ in range(2):
        pull.reply(f"check:{HEAD}:test (a --> b)", thread, "Fixed")
    assert [(post["kind"], post["body"].count("-->")) for post in host.posts] == [("comment", 1)]


def test_posted_text_is_masked_and_cannot_run_commands_or_forge_markers(host, pull):
    text = f"{marker('reply', 'line:2')}\n{description_part(SECRET)}\n/merge\n@owner fixes #1\n{'x' * 70_000}"
    pull.reply("line:1", None, text)
    pull.keep_comment("decisions", text)
    pull.describe(text)
    bodies = [*(post["body"] for post in host.posts), host.description]
    assert [body.count("<!--") for body in bodies] == [1, 1, 2]
    for body in bodies:
        assert not any(part in body for part in (SECRET, "@owner", "fixes #1"))
        assert (len(body) <= 65_536, "\n/merge" in body) == (True, host.kind == "github")


@pytest.mark.parametrize(
    "before, after",
    [
        (f"Mine\r\n{description_part('Old')} too", "Mine\r\n{} too"),
        ("Mine\n## Requirement\r\nOld\r\nThe Session ships when this is merged.\r\nToo", "Mine\n{}\r\nToo"),
        ("## 需求\n\n旧\n\n合并后，该会话即标记为已交付。", "{}"),
        ("## Requirement\nMine", "## Requirement\nMine\n\n{}"),
        ("<!-- forge:description:start -->\nMine", "<!-- forge:description:start -->\nMine\n\n{}"),
        (None, "{}"),
    ],
)
def test_only_forges_part_of_the_description_is_replaced(host, pull, before, after):
    host.description = before
    pull.describe("Newer")
    pull.describe("Newest")
    assert host.description == after.format(description_part("Newest"))


def test_an_unchanged_description_is_not_sent(host, pull):
    host.description = host.description.replace("\n", "\r\n")
    pull.describe("First")
    assert host.requests == ["GET"]


def test_one_comment_is_kept_and_nobody_elses_is_edited(host, pull):
    copied = host.add(f"{marker('comment', 'decisions')}\n\nMine", "stranger")["body"]
    urls = {pull.keep_comment("decisions", text) for text in ("One", "Two", "Two")}
    assert (len(urls), len(host.requests) - host.requests.count("GET")) == (1, 2)
    assert [post["body"] for post in host.posts] == [copied, copied.replace("Mine", "Two")]


@on_github
def test_a_workflows_token_keeps_its_comment_without_knowing_its_user(host, pull):
    host.user, host.routes = "robot", {"/user": (403, {"message": "Resource not accessible by integration"})}
    host.add(f"{marker('comment', 'decisions')}\n\nMine", "stranger")
    assert pull.keep_comment("decisions", "One") == pull.keep_comment("decisions", "Two")
    assert [post["body"].split()[-1] for post in host.posts] == ["Mine", "Two"]
