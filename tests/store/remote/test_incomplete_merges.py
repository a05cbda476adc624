"""A merge that lacks the other side's changes is never committed or pushed, and one that was is found."""

import re
import signal
import subprocess
import sys

import pytest

from tests.team import team  # noqa: F401

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def pair(team, talking, monkeypatch):  # noqa: F811
    """`talking` and a teammate's clone, in one Session."""
    monkeypatch.setenv("FORGE_LOCK_TIMEOUT", "0")
    talking.commit(files={"shared.py": LINES, "old/a.py": LINES.upper()})
    talking.workspace.sync()
    other = team.clone("other")
    other.workspace.use_session("Cost alerts")
    return talking, other


@pytest.fixture
def behind(pair):
    """A clone with a turn of its own, whose teammate has pushed code and a decision."""
    one, other = pair
    other.commit(files={"app.py": "theirs\n"})
    other.workspace.decide("Use NATS", "Consumers replay")
    other.workspace.sync()
    one.workspace.say("Mine")
    return one


def assert_both_sides_are_pushed(clone):
    assert clone.git("status", "--porcelain", "--branch") == "## main...origin/main"
    assert clone.git("show", "origin/main:app.py") == "theirs"
    assert sorted(turn.kind for turn in clone.workspace.session().turns) == ["decision", "message", "start"]
    assert clone.workspace.why("NATS").answers[0].session_title == "Cost alerts"
    assert clone.workspace.check().problems == []


def merge_that_keeps_only_our_side(clone):
    clone.git("fetch")
    clone.git("merge", "--strategy=ours", "--no-edit", "origin/main")


def leave_an_unmerged_index(clone):
    """As the first release did when a lock stopped its merge."""
    clone.git("fetch")
    theirs = clone.git("rev-parse", "origin/main")
    clone.git("merge", "--strategy=ours", "--no-commit", theirs)
    clone.write(".git/forge/state/merge.json", f'{{"sides": ["{clone.head}", "{theirs}"]}}')


def run_git_command_in(clone, text):
    clone.git(*re.search("`git (.*?)`", text)[1].split())


def test_a_stale_index_lock_is_named_and_the_next_sync_keeps_both_sides(behind):
    lock = behind.write(".git/index.lock", "")
    assert str(lock) in behind.refused("sync")["message"]
    lock.unlink()
    behind.json("sync")
    assert_both_sides_are_pushed(behind)


def test_the_unmerged_index_that_an_earlier_release_left_is_merged_again(behind):
    leave_an_unmerged_index(behind)
    behind.json("sync")
    assert_both_sides_are_pushed(behind)


@pytest.mark.parametrize("moment", ["checkout", "pre-merge-commit", "reference-transaction", "post-merge"])
def test_a_sync_killed_with_its_git_in_the_middle_of_the_merge(behind, moment):
    behind.git("fetch")
    if moment == "checkout":
        behind.write(".git/info/attributes", "/sessions/* filter=die\n")
        behind.git("config", "filter.die.smudge", "rm .git/info/attributes; kill -9 0")
    else:
        only_main = "grep -q refs/heads/main || exit 0; " * (moment == "reference-transaction")
        behind.hook(moment, f'{only_main}rm "$0"; kill -9 0')
    killed = subprocess.run([sys.executable, "-m", "forge", "sync"], cwd=behind.root, start_new_session=True)
    assert killed.returncode == -signal.SIGKILL
    for lock in behind.root.glob(".git/**/*.lock"):
        lock.unlink()
    behind.json("sync")
    assert_both_sides_are_pushed(behind)
    assert behind.git("log", "--format=%s", "--", "app.py") == "edit by hand"


def test_work_staged_after_a_failed_merge_is_not_taken_for_the_merge(pair):
    one, other = pair
    other.commit(files={"shared.py": LINES.replace("line 18", "theirs")})
    other.workspace.sync()
    one.workspace.say("Mine")
    leave_an_unmerged_index(one)
    one.git("add", str(one.write("shared.py", LINES.replace("line 2\n", "mine\n"))))
    assert one.json("sync", code=2)["error"]["code"] == "local-changes"
    one.commit()
    one.json("sync")
    assert {"theirs", "mine"} <= set(one.git("show", "origin/main:shared.py").splitlines())


def test_recovery_leaves_what_the_user_did_after_the_kill(pair):
    one, other = pair
    other.commit(files={"shared.py": LINES.replace("line 18", "theirs"), "old/a.py": "theirs\n"})
    other.workspace.sync()
    one.commit(files={"shared.py": LINES.replace("line 2\n", "mine\n")})
    one.hook("pre-merge-commit", 'rm "$0"; kill -9 0')
    subprocess.run([sys.executable, "-m", "forge", "sync"], cwd=one.root, start_new_session=True)
    one.git("reset", "--hard")
    one.git("add", str(one.write("shared.py", "staged\n")))
    one.write("shared.py", "edited again\n")
    one.git("rm", "old/a.py")
    before = one.git("diff"), one.git("diff", "--cached")
    one.json("say", "Hello")
    assert (one.git("diff"), one.git("diff", "--cached")) == before


def test_a_setting_that_makes_every_merge_keep_our_side_is_overruled(behind):
    behind.git("config", "pull.twohead", "ours")
    behind.json("sync")
    assert_both_sides_are_pushed(behind)


@pytest.mark.parametrize(("side", "lost"), [("HEAD", "app.py"), ("MERGE_HEAD", "mine.py")])
def test_taking_one_sides_whole_tree_for_a_conflict_stops_the_merge_commit(pair, side, lost):
    one, other = pair
    other.commit(files={"README.md": "theirs\n", "app.py": "theirs\n"})
    other.workspace.sync()
    one.commit(files={"README.md": "mine\n", "mine.py": "mine\n"})
    assert one.workspace.sync().conflicts == ["README.md"]
    one.git("restore", f"--source={side}", "--staged", "--worktree", ".")
    error = one.refused("sync")
    assert (error["code"], error["message"].endswith(f"changes to {lost}.")) == ("incomplete-merge", True)


def test_a_bad_merge_made_by_hand_is_not_pushed_until_its_changes_are_back(behind):
    merge_that_keeps_only_our_side(behind)
    error = behind.refused("sync")
    assert (error["code"], "app.py" in error["message"]) == ("incomplete-merge", True)
    run_git_command_in(behind, error["hint"])
    behind.json("sync")
    assert_both_sides_are_pushed(behind)


@pytest.mark.parametrize("kind", ["code", "turns"])
def test_a_dropped_change_to_a_file_that_both_sides_changed_is_noticed(pair, kind):
    one, other = pair

    def change(clone, number):
        edited = clone.read("shared.py").replace(f"line {number}\n", "changed\n")
        return clone.commit(files={"shared.py": edited}) if kind == "code" else clone.workspace.say(f"Turn {number}")

    change(other, 1)
    other.workspace.sync()
    change(one, 10)
    leave_an_unmerged_index(one)
    one.commit(files={"shared.py": one.read("shared.py").replace("line 14", "edited in the merge")})
    change(one, 18)
    assert one.refused("sync")["code"] == "incomplete-merge"


def test_merges_that_rightly_keep_our_version_are_pushed(pair):
    one, other = pair
    edited = LINES.replace("line 1\n", "changed\n")
    other.commit(files={"README.md": "theirs\n", "shared.py": edited, "old/b.py": "new\n"})
    other.workspace.sync()
    one.git("mv", "old", "new")
    one.commit(files={"README.md": "mine\n", "shared.py": edited + "more\n"})
    one.git("-c", "merge.directoryRenames=true", "pull", "--no-rebase", "--no-edit", "--strategy-option=ours")
    one.commit(files={"README.md": "# Product\n"})
    assert one.workspace.sync().pushed == 3
    assert one.git("show", "origin/main:new/b.py") == "new"


def test_check_finds_a_pushed_merge_that_dropped_turns_and_says_how_to_get_them_back(behind, pair):
    before = behind.head
    merge_that_keeps_only_our_side(behind)
    behind.git("push")
    teammate = pair[1]
    teammate.workspace.sync()
    (problem,) = teammate.json("check", code=1)["problems"]
    assert (problem["code"], problem["path"]) == ("dropped-turns", teammate.workspace.session().path)
    assert [teammate.forge("check", "--base", base).code for base in (before, "HEAD")] == [1, 0]
    run_git_command_in(teammate, problem["message"])
    teammate.json("sync")
    assert_both_sides_are_pushed(teammate)

    teammate.git("rm", "-r", "sessions", "ontology")
    teammate.commit()
    assert teammate.workspace.check().problems == []


def test_a_session_deleted_on_purpose_is_no_dropped_turn(pair):
    one, other = pair
    other.git("rm", other.workspace.session().path)
    other.commit()
    other.workspace.sync()
    one.commit(files={"app.py": "mine\n"})
    assert (one.workspace.sync().pushed, one.workspace.check().problems) == (2, [])
