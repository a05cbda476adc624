import pytest
from fastapi import Request

from forge.web import middleware
from forge.web.access import CSRF_HEADER, SIGN_IN_PATH, Writer, visitor_of
from tests.serving import OWNER, bearer, refusal, visit

SESSIONS = "/api/v1/sessions"
NEW = {"title": "Cost alerts"}


def with_form(http):
    """Add the two routes that any page with a form comes down to."""

    @http.app.get("/test/form")
    def form(request: Request):
        visitor = visitor_of(request)
        return visitor and visitor.csrf

    @http.app.post("/test/form")
    def send(client: Writer):
        return {"actor": client.caller.name, "access": client.caller.access}

    http.app.router.routes[:0] = http.app.router.routes[-2:]
    return http


def test_on_loopback_reads_are_open_and_every_write_needs_a_token(repo):
    http = visit(repo)
    assert http.get(SESSIONS).json() == {"sessions": []}
    writes = [path for path, methods in http.get("/openapi.json").json()["paths"].items() if "post" in methods]
    assert len(writes) > 15
    for path in writes:
        response = http.post(path, json=NEW)
        assert refusal(response) == (401, "token-required")
        assert response.headers["www-authenticate"] == "Bearer"
    assert http.post(SESSIONS, json=NEW, headers=bearer(OWNER)).status_code == 201


@pytest.mark.parametrize(
    ("options", "headers"),
    [
        ({"host": "0.0.0.0"}, {}),  # only named: the test client opens no socket
        ({"allowed_hosts": ["forge.example.com"]}, {}),
        ({}, {"X-Forwarded-For": "192.0.2.7"}),
    ],
)
def test_beyond_loopback_reads_need_a_token_too(repo, options, headers):
    http = visit(repo, **options)
    for path in (SESSIONS, "/openapi.json", "/", "/nodes/Architecture/auth.md"):
        assert http.get(path, headers=headers).status_code == 401
    assert http.get(SESSIONS, headers=headers | bearer(OWNER)).status_code == 200
    assert http.get(SIGN_IN_PATH, headers=headers).status_code != 401


@pytest.mark.parametrize("token", ["forge_not-a-real-token", ""])
def test_a_bad_token_is_told_how_to_get_another_and_is_not_repeated(repo, token):
    http = visit(repo)
    response = http.get(SESSIONS, headers={"Authorization": f"Bearer {token}"})
    assert refusal(response) == (401, "bad-token")
    page = http.get("/", params={"token": token})
    assert page.status_code == 401
    assert "set-cookie" not in page.headers
    assert "forge token add" in response.text
    assert "the owner of this server" in page.text
    for text in (response.text, page.text):
        assert "not-a-real" not in text
        assert OWNER not in text


def test_the_link_signs_in_and_drops_the_token(repo):
    http = visit(repo, host="0.0.0.0")
    response = http.get("/search", params={"q": "队列", "token": OWNER})
    assert (response.status_code, response.headers["location"]) == (303, "/search?q=%E9%98%9F%E5%88%97")
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert OWNER not in cookie
    assert http.get(SESSIONS).status_code == 200


def test_the_link_leads_nowhere_else(repo):
    for path in ("//example.com/", "/%5Cexample.com/"):
        location = visit(repo).get(f"http://127.0.0.1{path}?token={OWNER}").headers["location"]
        assert location in ("/example.com/", "/%5Cexample.com/")


def test_the_api_takes_no_token_from_the_address(repo):
    assert refusal(visit(repo).post(SESSIONS, params={"token": OWNER}, json=NEW)) == (401, "token-required")


def test_a_cookie_writes_only_with_its_csrf_value(repo):
    http = with_form(visit(repo, own_routes=True))
    assert http.get("/test/form").json() is None
    http.get("/", params={"token": OWNER})
    owners = http.get("/test/form").json()
    assert refusal(http.post(SESSIONS, json=NEW)) == (403, "bad-csrf")
    assert http.post(SESSIONS, json=NEW, headers={CSRF_HEADER: owners}).status_code == 201
    assert http.post("/test/form", data={"csrf": "错"}).status_code == 403
    assert http.post("/test/form", data={"csrf": owners}).json() == {"actor": None, "access": "owner"}

    http.get("/", params={"token": repo.json("token", "add", "PM")["token"]})
    assert http.post("/test/form", data={"csrf": owners}).status_code == 403
    assert http.post("/test/form", data={"csrf": http.get("/test/form").json()}).json()["actor"] == "PM"


def test_revoking_ends_the_token_and_its_cookie_at_once(repo):
    token = repo.json("token", "add", "PM")["token"]
    http = visit(repo, host="0.0.0.0")
    http.get("/", params={"token": token})
    assert http.get(SESSIONS).status_code == 200
    repo.json("token", "revoke", "pm")
    assert refusal(http.get(SESSIONS)) == (401, "bad-token")
    assert refusal(http.post(SESSIONS, json=NEW, headers=bearer(token))) == (401, "bad-token")


@pytest.mark.parametrize(
    ("options", "host", "status"),
    [
        ({}, "localhost:8420", 200),
        ({}, "[::1]:8420", 200),
        ({}, "example.com", 403),
        ({}, "127.0.0.1.example.com", 403),
        ({}, "example.com@127.0.0.1", 403),
        ({}, "192.0.2.7", 403),
        ({}, "[", 403),
        ({"host": "0.0.0.0"}, "192.0.2.7:8420", 200),
        ({"host": "0.0.0.0"}, "example.com", 403),
        ({"allowed_hosts": ["https://Forge.example.com:8443"]}, "forge.example.com:8443", 200),
    ],
)
def test_the_host_must_be_one_of_the_servers_own(repo, options, host, status):
    assert visit(repo, OWNER, **options).get(SESSIONS, headers={"Host": host}).status_code == status


def test_another_origin_is_refused_even_with_a_token(repo):
    http = visit(repo, OWNER)
    for origin in ("http://example.com", "http://127.0.0.1:3000", "null"):
        assert refusal(http.post(SESSIONS, json=NEW, headers={"Origin": origin})) == (403, "bad-origin")
    assert http.post(SESSIONS, json=NEW, headers={"Origin": "http://127.0.0.1"}).status_code == 201


def test_every_answer_carries_the_security_headers(repo):
    http = visit(repo)
    for response in (http.get(SESSIONS), http.get("/nowhere"), http.post(SESSIONS), http.get(f"/?token={OWNER}")):
        policy = response.headers["content-security-policy"]
        assert "script-src 'self';" in policy
        assert "unsafe" not in policy
        assert response.headers["x-content-type-options"] == "nosniff"
    assert http.get("/docs").status_code == 404


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(repo, monkeypatch):
    monkeypatch.setattr(middleware, "BODY_BYTES", 1000)
    http = visit(repo, OWNER)
    assert refusal(http.post(SESSIONS, content=b" " * 1001)) == (413, "too-large")
    assert refusal(http.post(SESSIONS, content=iter([b" " * 600] * 2))) == (413, "too-large")
    chunks = iter([b'{"title":', b'"Cost alerts"}'])
    assert http.post(SESSIONS, content=chunks, headers={"Content-Type": "application/json"}).status_code == 201


def test_a_crash_is_logged_and_not_shown(repo, monkeypatch, caplog):
    def crash(*_):
        raise RuntimeError("a private detail")

    monkeypatch.setattr("forge.workspace.serving.list_sessions", crash)
    response = visit(repo).get(SESSIONS)
    assert refusal(response) == (500, "internal-error")
    assert "private" not in response.text
    assert "a private detail" in caplog.text


def test_json_that_is_not_marked_as_json_is_told_so(repo):
    headers = bearer(OWNER) | {"Content-Type": "application/x-www-form-urlencoded"}
    response = visit(repo).post(SESSIONS, content='{"title": "Alerts"}', headers=headers)
    assert refusal(response) == (422, "usage")
    assert "Content-Type: application/json" in response.json()["error"]["hint"]
