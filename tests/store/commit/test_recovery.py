"""Writes that are killed, and writes that crowd."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from benchmarks.durability import crowd, kills

BUS = "ontology/Architecture/bus.md"
TEXT = "# Bus\n\n## Transport\n\nUndecided.\n\n## Limits\n\nNone.\n"
DECIDE = ("decide", "NATS", "--because", "my reason", "--node", BUS, "--section", "Transport", "--text", "NATS.")


@contextlib.contextmanager
def held_in_hook(repo, hook="pre-commit", args=DECIDE):
    """A write whose commit waits in a hook until `.git/go` exists."""
    repo.commit(files={BUS: TEXT})
    repo.hook(hook, 'rm "$0"; touch .git/held; while [ ! -e .git/go ]; do sleep 0.02; done')
    process = subprocess.Popen(
        [sys.executable, "-m", "forge", *args],
        cwd=repo.root,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits SIG_IGN
    )
    try:
        while not (repo.root / ".git/held").exists():
            assert process.poll() is None
            time.sleep(0.01)
        yield process
    finally:
        repo.write(".git/go", "")
        process.wait()


def kinds(repo):
    return [turn["kind"] for turn in repo.json("session", "show")["turns"]]


def kill(process, with_git):
    (os.killpg if with_git else os.kill)(process.pid, signal.SIGKILL)
    process.wait()


def test_reads_ignore_a_turn_until_it_has_landed(talking):
    with held_in_hook(talking):
        assert kinds(talking) == ["start"]
        assert talking.json("node", "show", BUS)["text"] == TEXT
        assert talking.json("why", "NATS", code=1)["answers"] == talking.json("status")["unsaved"] == []
    assert kinds(talking) == ["start", "decision"]
    assert len(talking.json("why", "NATS")["answers"]) == 1


def test_a_git_that_outlives_forge_is_waited_for_and_its_turn_stands(talking, monkeypatch):
    with held_in_hook(talking) as process:
        kill(process, with_git=False)
        with monkeypatch.context() as patch:
            patch.setenv("FORGE_LOCK_TIMEOUT", "0.1")
            assert "still running" in talking.json("say", "too soon", code=2)["error"]["message"]
    talking.json("say", "next")
    assert kinds(talking) == ["start", "decision", "message"]
    assert talking.git("status", "--porcelain") == ""


def test_a_turn_whose_git_died_after_committing_stands(talking):
    with held_in_hook(talking, "post-commit") as process:
        kill(process, with_git=True)
    assert kinds(talking) == ["start", "decision"]
    talking.json("say", "next")
    assert kinds(talking) == ["start", "decision", "message"]


@pytest.mark.parametrize(
    ("old", "kept"), [("None.", TEXT.replace("None.", "Mine.")), ("NATS.", TEXT.replace("Undecided.", "Mine."))]
)
def test_a_killed_write_is_undone_and_a_hand_edit_made_since_is_kept(talking, old, kept):
    with held_in_hook(talking) as process:
        kill(process, with_git=True)
    talking.write(BUS, talking.read(BUS).replace(old, "Mine."))
    assert talking.json("node", "show", BUS)["text"] == kept
    assert "undone" in talking.forge("say", "next").err
    assert kinds(talking) == ["start", "message"]
    assert talking.read(BUS) == kept
    assert talking.git("status", "--porcelain") == f" M {BUS}"
    assert any("my reason" in draft.read_text() for draft in (talking.root / ".git/forge/state/drafts").iterdir())


def test_ctrl_c_undoes_the_write_at_once(talking):
    with held_in_hook(talking) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130
    assert talking.git("status", "--porcelain") == ""


def test_a_killed_write_leaves_another_branch_alone(talking):
    talking.git("branch", "other")
    with held_in_hook(talking) as process:
        kill(process, with_git=True)
    (talking.root / ".git/index.lock").unlink()
    talking.git("switch", "--discard-changes", "other")
    talking.commit(files={BUS: "# Another text\n"})
    talking.json("say", "next")
    assert talking.read(BUS) == "# Another text\n"
    assert talking.git("status", "--porcelain") == ""


def test_kills_at_random_moments_lose_nothing(tmp_path):
    outcomes, faults = kills(tmp_path / "repo", 24)
    assert faults == []
    assert outcomes.total() == 24


def test_eight_writers_at_once_lose_nothing(tmp_path):
    assert crowd(tmp_path / "repo", 8, 5) == (40, [])


@pytest.mark.parametrize("then", [("status",), ("branch", "-D", "main")])
def test_a_write_that_landed_is_not_undone_on_another_branch(talking, then):
    talking.git("branch", "other")
    with held_in_hook(talking, "post-commit", ("node", "rm", BUS)) as process:
        kill(process, with_git=True)
    talking.git("switch", "other")
    talking.git(*then)
    assert ("committed after all" in talking.forge("say", "next").err) == (then == ("status",))
    assert talking.git("status", "--porcelain") == ""


def test_a_file_that_cannot_be_put_back_blocks_no_later_write(talking):
    with held_in_hook(talking) as process:
        kill(process, with_git=True)
    shutil.rmtree(talking.root / "ontology")
    talking.write("ontology", "a file now\n")
    (talking.root / ".git/forge/state/drafts").write_text("in the way")
    talking.json("say", "next")
    assert kinds(talking) == ["start", "message"]
    assert talking.forge("say", "more").err == ""


@pytest.mark.parametrize("damage", ["7", '{"main": ["a"]}', '{"main": [1, 2], "": ["a", "../b"]}', "[0,0,0,0,0,0,0]"])
def test_damaged_state_files_count_as_missing(talking, damage):
    for name in ("sessions.json", "journal", "journal-git"):
        talking.write(f".git/forge/state/{name}", damage)
    assert talking.refused("say", "hello")["code"] == "no-session"
    talking.json("say", "hello", "--session", "Cost alerts")
