import json
import shutil
import subprocess

import pytest

from forge.store.commit import transaction
from tests.sandbox import Sandbox
from tests.serving import Api, refusal

NODE = "Architecture/bus.md"


def branches_with(repo, text):
    names = repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
    return [name for name in names if repo.git("grep", "-lF", text, name, "--", "sessions", check=False)]


def worktrees(repo):
    return len(repo.git("worktree", "list").splitlines()) - 1


def listed(api):
    return {session["title"]: session["branch"] for session in api.get("sessions")["sessions"]}


def test_a_session_on_its_own_branch_moves_nobody_else(repo, owner, pm):
    shared = owner.post("sessions", title="Shared")["id"]
    first, second = (pm.post("sessions", title=title, branch=True)["id"] for title in ("First", "Second"))
    pm.post("node/write", session=first, path=NODE, text="NATS")
    owner.post("say", session=shared, text="for main")
    pm.post("say", session="Second", text="for the second")
    later = pm.post("sessions", title="Later")["id"]

    assert (repo.git("branch", "--show-current"), repo.git("status", "--porcelain")) == ("main", "")
    assert branches_with(repo, "for main") == branches_with(repo, later) == ["main"]
    assert branches_with(repo, first) == ["forge/first"]
    assert branches_with(repo, "for the second") == ["forge/second"]
    assert listed(owner) == {"Shared": "main", "Later": "main", "First": "forge/first", "Second": "forge/second"}
    assert owner.get(f"sessions/{second}")["branch"] == "forge/second"
    assert "NATS" in owner.get(f"nodes/{NODE}", session=first)["text"]
    assert owner.get("nodes")["nodes"] == []
    assert refusal(owner.http.get("/api/v1/nodes?session=sess_000000000000")) == (404, "no-such-session")


def test_a_read_with_no_session_sees_the_branch_that_its_token_started_until_that_is_merged(repo, owner, pm):
    session = pm.post("sessions", title="First", branch=True)["id"]
    pm.post("node/write", session=session, path=NODE, text="NATS")
    assert (pm.get("status")["branch"], owner.get("status")["branch"]) == ("forge/first", "main")
    assert pm.get("search", q="NATS")["hits"]
    repo.squash("forge/first")
    assert pm.get("status")["branch"] == "main"
    assert (listed(pm), worktrees(repo)) == ({"First": "main"}, 0)
    pm.post("say", session=session, text="after the merge")
    assert branches_with(repo, "after the merge") == ["main"]


def test_the_owner_switches_to_any_branch_and_each_turn_stays_on_its_own(repo, owner, pm):
    shared = pm.post("sessions", title="Shared")["id"]
    own = pm.post("sessions", title="Own", branch=True)["id"]
    for number, switch in enumerate([["forge/own"], ["--create", "topic", "main"], ["--detach"], ["main"]]):
        repo.git("switch", "--quiet", *switch)
        pm.post("say", session=shared, text=f"shared {number}")
        pm.post("say", session=own, text=f"own {number}")
        assert "main" in branches_with(repo, f"shared {number}")
        assert branches_with(repo, f"own {number}") == ["forge/own"]
        assert repo.git("status", "--porcelain") == ""
        assert len(pm.get(f"sessions/{own}")["turns"]) == number + 2
    assert branches_with(repo, "shared 1") == ["main"]


def test_a_server_that_restarts_on_another_branch_leaves_its_sessions_where_they_were(repo, owner):
    session = owner.post("sessions", title="Shared")["id"]
    repo.git("switch", "--quiet", "--create", "topic")
    restarted = Api(repo)
    restarted.post("say", session=session, text="still on main")
    restarted.post("sessions", title="New")
    assert branches_with(repo, "still on main") == ["main"]
    assert listed(restarted) == {"Shared": "main", "New": "topic"}


@pytest.mark.parametrize("moment", ["check_paths", "_write", "_commit", "_verify_commit"])
@pytest.mark.parametrize("differs", [False, True])
def test_a_switch_in_the_middle_of_a_write_leaves_the_turn_on_its_branch_once(repo, pm, monkeypatch, moment, differs):
    session = pm.post("sessions", title="Shared")["id"]
    repo.git("branch", "topic")
    topic = repo.head
    if differs:
        pm.post("say", session=session, text="earlier")
    original = getattr(transaction, moment)

    def switch_first(*args):
        monkeypatch.setattr(transaction, moment, original)
        repo.git("switch", "--quiet", "topic", check=False)
        return original(*args)

    monkeypatch.setattr(transaction, moment, switch_first)
    pm.post("node/write", session=session, path=NODE, text="NATS", message="the turn")
    assert repo.git("rev-parse", "topic") == topic
    assert repo.git("status", "--porcelain") == ""
    assert [turn["text"] for turn in pm.get(f"sessions/{session}")["turns"]] == [
        "Shared",
        *["earlier"] * differs,
        "the turn",
    ]
    assert branches_with(repo, "the turn") == ["main"]


def test_a_branch_that_another_worktree_has_is_written_there(repo, pm, tmp_path):
    session = pm.post("sessions", title="Own", branch=True)["id"]
    repo.git("worktree", "add", "--quiet", str(tmp_path / "linked"), "forge/own")
    pm.post("say", session=session, text="in the linked one")
    assert branches_with(repo, "in the linked one") == ["forge/own"]
    assert Sandbox(tmp_path / "linked").git("status", "--porcelain") == ""


def test_a_branch_under_rebase_is_refused_and_the_others_are_not(repo, pm):
    shared = pm.post("sessions", title="Shared")["id"]
    own = pm.post("sessions", title="Own", branch=True)["id"]
    repo.git("rebase", "--exec", "false", "main", "forge/own", check=False)
    assert pm.refused("say", session=own, text="x") == (503, "git-busy")
    pm.post("say", session=shared, text="goes on")
    assert branches_with(repo, "goes on") == ["main"]


def test_a_branch_that_a_teammate_pushed_is_listed_joined_and_closed_by_its_merge(repo, other_clone, pm):
    session = other_clone.json("session", "new", "Theirs", "--branch")["id"]
    other_clone.json("sync")
    pm.post("sync", session=pm.post("sessions", title="Shared")["id"])
    assert listed(pm)["Theirs"] == "forge/theirs"
    pm.post("say", session=session, text="joining")
    assert pm.post("sync", session=session)["branch"] == "forge/theirs"

    other_clone.json("sync")
    other_clone.git("fetch", "--quiet", "origin", "main:main")
    other_clone.squash("forge/theirs")
    other_clone.git("push", "--quiet", "origin", "main", ":forge/theirs")
    pm.post("sync", session=session)
    assert worktrees(repo) == 0
    assert listed(pm)["Theirs"] == "main"


def test_the_inbox_points_to_proposals_on_other_branches(owner, pm):
    session = pm.post("sessions", title="Own", branch=True)["id"]
    made = pm.post("decide", session=session, title="Use NATS", because="replay", status="proposed")
    assert [(item["kind"], item["session"]) for item in owner.get("inbox")["items"]] == [("branch", session)]
    assert [item["ref"] for item in owner.get("inbox", session=session)["items"]] == [made["decision"]]


def test_a_refused_session_leaves_no_branch(repo, pm):
    repo.hook("pre-commit", "exit 1")
    assert pm.refused("sessions", title="Own", branch=True) == (409, "commit-failed")
    assert worktrees(repo) == 0


def test_a_restart_frees_a_branch_that_a_killed_write_held_and_remakes_a_deleted_worktree(repo, pm):
    session = pm.post("sessions", title="Own", branch=True)["id"]
    folder = repo.git("worktree", "list").splitlines()[1].split()[0]
    subprocess.run(["git", "switch", "--quiet", "forge/own"], cwd=folder, check=True)
    Api(repo)
    repo.git("switch", "--quiet", "forge/own")
    repo.git("switch", "--quiet", "main")
    shutil.rmtree(folder)
    pm.post("say", session=session, text="again")
    assert branches_with(repo, "again") == ["forge/own"]


def test_a_teammate_is_the_author_and_the_owner_the_committer(repo, owner, pm):
    session = pm.post("sessions", title="Shared")["id"]
    owner.teammate("设计").post("say", session=session, text="no email")
    owner.post("say", session=session, text="mine")
    me = f"{repo.git('config', 'user.name')} {repo.git('config', 'user.email')}"
    assert repo.git("log", "-3", "--format=%an %ae / %cn %ce").splitlines() == [
        f"{author} / {me}" for author in (me, "设计 teammate@forge.invalid", "PM pm@example.com")
    ]
    assert repo.refused("token", "add", "QA", "--email", "qa")["code"] == "bad-value"


def test_a_token_that_an_earlier_release_kept_in_a_linked_worktree_works_and_can_be_revoked(repo, tmp_path):
    token = repo.json("token", "add", "PM")["token"]
    repo.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    stored = json.loads(repo.read(".git/forge/state/tokens.json"))
    (repo.root / ".git/forge/state/tokens.json").unlink()
    old = {key: {"name": entry["name"], "created": entry["created"]} for key, entry in stored.items()}
    repo.write(".git/worktrees/linked/forge/state/tokens.json", json.dumps(old))
    api = Api(Sandbox(tmp_path / "linked"), token)
    api.post("sessions", title="Works")
    repo.json("token", "revoke", "PM")
    assert api.refused("sessions", title="Revoked") == (401, "bad-token")


def test_health_needs_no_token_or_known_host(repo):
    http = Api(repo, None, host="0.0.0.0").http
    assert http.get("/health", headers={"Host": "10.0.0.7:8420"}).json() == {"status": "ok"}


def test_starting_a_server_leaves_the_users_own_worktrees_alone(repo, tmp_path):
    repo.git("worktree", "add", "--quiet", str(tmp_path / "forge-login-fix_later"))
    Api(repo)
    assert worktrees(repo) == 1


def test_the_hooks_of_a_pushed_branch_do_not_run(repo, other_clone, pm, tmp_path):
    session = other_clone.json("session", "new", "Theirs", "--branch")["id"]
    for sandbox, name in ((other_clone, "theirs"), (repo, "ours")):
        sandbox.write(".githooks/pre-commit", f"#!/bin/sh\ntouch {tmp_path / name}\n").chmod(0o755)
    other_clone.commit()
    other_clone.json("sync")
    repo.git("fetch", "--quiet")
    repo.git("config", "core.hooksPath", ".githooks")
    pm.post("say", session=session, text="hello")
    assert ((tmp_path / "ours").exists(), (tmp_path / "theirs").exists()) == (True, False)


def test_a_personal_branch_is_hidden_until_pushed_and_one_started_from_it_takes_no_session(
    repo, other_clone, owner, pm
):
    repo.git("switch", "--quiet", "--create", "feature")
    session = repo.json("session", "new", "Personal")["id"]
    assert (listed(owner), listed(pm)) == ({"Personal": "feature"}, {})
    assert pm.refused("say", session=session, text="x") == (404, "no-such-session")
    for name in ("a-stacked", "z-stacked"):
        repo.git("switch", "--quiet", "--create", name, "feature")
        repo.commit("More", {"app.py": name})
    repo.git("push", "--quiet", "--all")
    assert listed(pm) == {"Personal": "feature"}
    pm.post("say", session=session, text="here")
    for text in ("one", "two"):
        repo.json("say", text)
    assert listed(pm) == {"Personal": "feature"}


def test_the_default_branch_takes_over_from_a_served_one_that_is_deleted(repo):
    repo.git("switch", "--quiet", "--create", "dev")
    pm = Api(repo).teammate("PM")
    repo.git("switch", "--quiet", "main")
    repo.git("branch", "--delete", "dev")
    pm.post("sessions", title="New")
    assert listed(pm) == {"New": "main"}
