import json
from urllib.parse import unquote

from tests.sandbox import Sandbox
from tests.serving import Api, refusal

SESSION = "Cost alerts"
NODE = "Architecture/alerts.md"
PATH = f"ontology/{NODE}"


def teammate(repo, name="PM"):
    return Api(repo, repo.json("token", "add", name)["token"])


def test_a_session_from_start_to_shipped(repo):
    api = Api(repo)
    session = api.post("sessions", title="Alerts", participants=["Architect"])["id"]

    def post(route, **body):
        return api.post(route, session=session, **body)

    post("session/rename", title=SESSION)
    post("say", text="预算超支时告警")
    post("import/minutes", text="Architect: Poll hourly")
    post("node/write", path="UserStory/alert", text="Tell me early.", fields={"status": "final", "tags": ["a", "b"]})
    over = ["Push: no webhook", {"option": "Daily", "reason": "too late"}]
    decision = post("decide", title="Poll", because="Simple", over=over, nodes=[NODE], text="Hourly.")["decision"]
    post("node/write", path=NODE, links=[{"relation": "implements", "target": "UserStory/alert"}])
    post("node/mv", path=NODE, to="polling")
    post("node/confirm", path="Architecture/polling")
    post("node/rm", path="Architecture/polling")
    post("undo")
    post("session/link", path=decision)
    repo.write("ontology/Risk/cost.md", "# Cost\n")
    assert post("save", message="By hand")["writes"] == ["ontology/Risk/cost.md"]
    assert post("artifact/prd")["paths"]
    assert post("artifact/adr")["paths"]
    assert post("artifact/link", url="https://example.com/a/b/pull/1")["kind"] == "pr"
    states = [post(f"session/{verb}")["status"] for verb in ("pause", "resume", "ship")]
    assert states == ["paused", "active", "shipped"]

    assert api.refused("say", session=session, text="Too late") == (409, "session-shipped")
    assert [rejected["option"] for rejected in api.get("why", q=decision)["answers"][0]["over"]] == ["Push", "Daily"]
    assert api.get("nodes/Architecture/polling")["links"] == ["ontology/UserStory/alert.md"]
    assert api.get(f"sessions/{session}")["title"] == SESSION
    assert repo.git("status", "--porcelain") == ""
    assert repo.workspace.status().session is None


def test_a_write_names_its_session_and_only_known_keys(talking):
    api = Api(talking)
    for body in ({}, {"session": ""}, {"session": SESSION, "txet": "a typo"}):
        assert api.refused("say", text="Hello", **body) == (422, "usage")
    assert api.refused("say", session=" ", text="Hello") == (404, "no-such-session")
    assert api.refused("node/write", session=SESSION, path="../x.md", text="x") == (403, "outside-workspace")


def test_a_body_that_is_not_json_or_not_unicode_is_refused(talking):
    http = Api(talking).http
    http.headers["Content-Type"] = "application/json"
    for body in (b"{", b"\xff", b"[" * 100_000):
        assert refusal(http.post("/api/v1/undo", content=body)) == (422, "usage")
    halved = json.dumps({"session": SESSION, "turn": "\ud800"})
    assert refusal(http.post("/api/v1/undo", content=halved)) == (404, "no-such-turn")
    halved = json.dumps({"session": SESSION, "text": "\ud800"})
    assert refusal(http.post("/api/v1/say", content=halved)) == (422, "bad-encoding")


def test_a_teammates_turns_are_theirs_and_nobody_elses(talking):
    api = teammate(talking, "产品经理")
    api.post("say", session=SESSION, text="Mine")
    assert api.refused("say", session=SESSION, text="Not mine", actor="Developer") == (403, "forbidden")
    assert api.refused("import/minutes", session=SESSION, text="Developer: I agree") == (403, "forbidden")
    Api(talking).post("say", session=SESSION, text="For them", actor="Reviewer", agent=True)
    turns = talking.workspace.session().turns[1:]
    assert [(turn.actor, turn.agent) for turn in turns] == [("产品经理", False), ("Reviewer", True)]


def test_a_teammate_is_not_credited_with_the_owners_unsaved_edit(talking):
    api = teammate(talking)
    talking.write(PATH, "# Alerts\n\nTyped by the owner.\n")
    assert api.refused("save", session=SESSION) == (403, "forbidden")
    api.post("decide", session=SESSION, title="Poll", because="Simple", nodes=[NODE])
    actors = {line.text: line.actor for line in talking.workspace.blame(NODE).lines}
    assert actors["Typed by the owner."] == "Developer"
    assert "PM" in actors.values()


def test_a_second_edit_from_one_base_is_merged_or_refused(talking):
    talking.workspace.write_node(NODE, text="## Rate\n\nDaily.\n\n## Channel\n\nMail.")
    api = teammate(talking)
    edit = {"session": SESSION, "path": NODE, "base": api.get(f"nodes/{NODE}")["revision"]}
    api.post("node/write", section="Rate", text="Hourly.", **edit)
    api.post("node/write", section="Channel", text="Chat.", **edit)
    assert api.refused("node/write", section="Rate", text="Weekly.", **edit) == (409, "stale-edit")
    assert {"Hourly.", "Chat."} <= set(talking.read(PATH).splitlines())


def test_a_notice_reaches_the_caller_in_a_header(talking):
    body = {"session": SESSION, "text": "Use postgres://app:" + "hunter2@db/app"}
    response = Api(talking).http.post("/api/v1/say", json=body)
    assert "A secret was redacted" in unquote(response.headers["forge-notice"])


def test_sync_shares_the_turns(talking, tmp_path):
    api = Api(talking)
    assert api.refused("sync", session=SESSION) == (409, "no-remote")
    remote = Sandbox.create(tmp_path / "remote.git", "--bare")
    talking.git("remote", "add", "origin", str(remote.root))
    assert api.post("sync", session=SESSION)["pushed"]
    assert remote.head == talking.head
