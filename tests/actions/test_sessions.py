import re
from pathlib import Path

import pytest

from tests.sandbox import Sandbox


def texts(repo, *session):
    return [turn["text"] for turn in repo.json("session", "show", *session)["turns"] if turn["kind"] == "message"]


def test_a_turn_is_one_commit_that_says_what_happened(talking):
    said = talking.json("say", "想做一个告警", "--as", "PM")
    assert talking.head == said["commit"]
    assert talking.git("log", "-1", "--format=%s") == "docs(forge): say 想做一个告警"
    assert (
        talking.git("log", "-1", "--format=%(trailers)")
        == f"Forge-Session: {said['session']}\nForge-Turn: {said['turn']}"
    )
    shown = talking.json("session", "show")
    assert shown["participants"] == ["Developer", "PM"]
    assert (shown["turns"][-1]["actor"], shown["turns"][-1]["recorded_by"]) == ("PM", "Developer")


@pytest.mark.parametrize("text", ["- a list item", "---", "--> <!--", "line\n\n  indented\ttab"])
def test_text_is_never_taken_for_an_option(talking, text):
    talking.json("say", text)
    talking.json("say", "-", stdin=f"{text}\n")
    assert texts(talking) == [text, text]


def test_writes_go_to_the_option_then_the_variable_then_the_branch(repo, monkeypatch):
    assert repo.refused("say", "nowhere")["code"] == "no-session"
    one = repo.json("session", "new", "One")["id"]
    two = repo.json("session", "new", "Two", "--branch")["id"]
    assert repo.git("branch", "--show-current") == "forge/two"
    repo.git("switch", "main")
    assert repo.json("say", "a")["session"] == one
    repo.git("switch", "-c", "topic")
    assert repo.json("say", "b")["session"] == one
    repo.git("switch", "forge/two")
    assert repo.json("say", "c")["session"] == two
    monkeypatch.setenv("FORGE_SESSION", "One")
    assert repo.json("say", "d")["session"] == one
    assert repo.json("say", "e", "--session", "Two")["session"] == two


def test_a_team_can_make_branches_the_default(repo):
    repo.commit(files={"forge.toml": "[Sessions]\nBranch = true\n"})
    repo.json("decide", "Use NATS", "--because", "replay")
    assert repo.git("branch", "--show-current") == "forge/use-nats"
    repo.json("session", "new", "Use NATS")
    assert repo.git("branch", "--show-current") == "forge/use-nats-2"


def test_a_refused_session_leaves_no_branch(repo):
    repo.hook("pre-commit", "exit 1")
    assert repo.refused("session", "new", "One", "--branch")["code"] == "commit-failed"


def test_a_closed_session_takes_only_artifacts_and_status_changes(talking):
    assert talking.json("session", "pause")["status"] == "paused"
    error = talking.refused("say", "my words")
    assert "resume" in error["hint"]
    assert Path(error["hint"].rpartition(" ")[2]).read_text() == "my words"
    assert talking.json("artifact", "link", "https://example.com/a/b/pull/7")["kind"] == "pr"
    shipped = talking.json("session", "ship")["id"]
    assert [s["id"] for s in talking.json("session", "list", "--status", "shipped")["sessions"]] == [shipped]
    assert talking.json("decide", "Next", "--because", "x")["session"] != shipped
    assert talking.json("session", "resume", shipped)["status"] == "active"


def test_ship_on_merge_waits_for_the_default_branch_even_through_a_squash(repo):
    session = repo.json("session", "new", "One", "--branch")["id"]
    assert repo.json("session", "ship", "--on-merge")["status"] == "active"
    repo.squash("forge/one")
    assert repo.json("session", "show", session)["status"] == "shipped"


def test_rename_and_link(talking):
    talking.commit(files={"ontology/Risk/a.md": "# A\n"})
    talking.json("session", "rename", "成本: 告警")
    linked = talking.json("session", "link", "Risk/a")
    shown = talking.json("session", "show", "成本: 告警")
    assert shown["ontology"] == ["ontology/Risk/a.md"]
    assert talking.json("node", "show", "Risk/a")["sessions"] == [linked["session"]]
    assert talking.json("who-wrote", "Risk/a")["session"] is None


def test_minutes_become_turns_in_one_commit_and_only_once(talking, tmp_path):
    minutes = tmp_path / "minutes.txt"
    minutes.write_text("PM: daily?\n架构师：每天\n一次\n", "utf-16")
    before = talking.head
    assert len(talking.json("import", "minutes", str(minutes))["turns"]) == 2
    assert talking.git("rev-parse", "HEAD^") == before
    assert texts(talking) == ["daily?", "每天\n一次"]
    assert talking.refused("import", "minutes", str(minutes))["code"] == "already-imported"


def test_init_creates_a_repository_and_offers_adr_folders(tmp_path):
    folder = Sandbox(tmp_path / "new")
    folder.write("doc/adr/0001-a.md", "# 1. A\n")
    assert folder.json("init")["adr_folders"] == ["doc/adr"]
    assert folder.git("ls-files") == "forge.toml\nsessions/.gitattributes"
    assert folder.json("init")["commit"] is None


def test_status_shows_unsaved_edits_and_unpushed_turns(talking):
    clone = talking.clone("clone")
    assert clone.json("status")["session"] is None
    clone.json("say", "hello", "--session", "Cost alerts")
    clone.write("ontology/Risk/a.md", "# A\n")
    status = clone.json("status")
    assert (status["branch"], status["unsaved"], status["unpushed_turns"], status["run"]) == (
        "main",
        ["ontology/Risk/a.md"],
        1,
        None,
    )
    assert "forge save" in status["next"]


def test_attributes_that_lack_the_union_rule_gain_it_once(talking):
    talking.commit(files={"sessions/.gitattributes": "*.md text"})
    talking.json("say", "one")
    talking.json("say", "two")
    lines = talking.git("show", "HEAD:sessions/.gitattributes").splitlines()
    assert [line for line in lines if line[0] != "#"] == ["*.md text", "*.md merge=union"]


def test_of_two_files_with_one_id_the_one_written_to_is_read(talking):
    talking.commit(files={"sessions/0-copy.md": talking.read(talking.json("session", "show")["path"])})
    talking.json("say", "later")
    for repo in (talking, talking.clone("other")):
        assert repo.json("replay", "Cost alerts")["turns"][-1]["text"] == "later"


def test_a_name_that_is_not_utf8_names_nothing(talking):
    assert talking.refused("replay", "\udcff")["code"] == "no-such-session"
    assert talking.refused("undo", "\udcff")["code"] == "no-such-turn"


def test_an_undo_counts_from_any_session(talking):
    workspace = talking.workspace
    said = workspace.say("Marmots need replay").turn
    workspace.decide("Use NATS", "It can replay")
    workspace.link_url("https://example.com/acme/app/pull/7")
    linked = workspace.session().turns[-1].id

    def traces():
        quoted = workspace.why("NATS").answers[0].discussion
        return [
            len(found)
            for found in (workspace.search("marmots").hits, quoted, workspace.session("Cost alerts").artifacts)
        ]

    assert traces() == [1, 1, 1]
    workspace.new_session("Other")
    undos = [workspace.undo(turn).turn for turn in (said, linked)]
    assert traces() == [0, 0, 0]
    (prd,) = workspace.write_prd("Cost alerts").paths
    assert not {"Marmots", "pull/7"} & set(re.findall(r"Marmots|pull/7", talking.read(prd)))

    workspace.new_session("Third")
    for undo in undos:
        workspace.undo(undo)
    assert traces() == [1, 1, 2]
