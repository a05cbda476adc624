"""Forge's commits among hooks, locks, and Git at its most awkward."""

import sys
import threading
from itertools import cycle
from pathlib import Path

import pytest

from forge.model.listener import Listener
from forge.store import disk
from forge.store.lock import write_lock
from forge.store.repo import Repo
from tests.sandbox import Sandbox

BUS = "ontology/Architecture/bus.md"
DECIDE = (
    "decide",
    "Use NATS",
    "--because",
    "my typed reason",
    "--node",
    BUS,
    "--section",
    "T",
    "--text",
    "NATS.  \nYes.",
)
TRIM = """for f in $(git diff --cached --name-only); do
  sed -i.bak "s/ *$//" "$f"; cmp -s "$f" "$f.bak" || bad=1; rm "$f.bak"
done"""


def draft_of(error):
    return Path(error["hint"].rpartition(" ")[2]).read_text()


def tells_the_story(repo):
    made = repo.json(*DECIDE)
    assert repo.json("who-wrote", BUS)["commit"] == made["commit"] == repo.head
    assert {line["turn"] for line in repo.json("blame", BUS)["lines"]} == {made["turn"]}
    assert repo.json("why", "NATS")["answers"][0]["path"] == made["decision"]
    assert repo.git("status", "--porcelain") == ""
    return made


@pytest.mark.parametrize("options", [(), ("--object-format=sha256",)])
def test_a_repository_with_no_commits_works(tmp_path, options):
    repo = Sandbox.create(tmp_path / "new", *options)
    assert repo.json("node", "list")["nodes"] == repo.json("check")["problems"] == repo.json("status")["unsaved"] == []
    tells_the_story(repo)


def test_index_version_4_and_a_detached_head_work(repo):
    repo.git("update-index", "--index-version", "4")
    repo.git("switch", "--detach")
    tells_the_story(repo)
    assert "detached" in repo.forge("say", "more").err


def test_each_worktree_has_its_own_cache_and_current_session(talking, tmp_path):
    talking.git("worktree", "add", "-b", "other", str(tmp_path / "linked"))
    linked = Sandbox(tmp_path / "linked")
    assert linked.json("status")["session"] is None
    assert tells_the_story(linked)["session"] != talking.json("status")["session"]
    assert talking.json("why", "NATS", code=1)["answers"] == []


def test_a_submodule_is_a_workspace_of_its_own(repo, tmp_path):
    outer = Sandbox.create(tmp_path / "outer")
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", str(repo.root), "sub")
    tells_the_story(Sandbox(outer.root / "sub"))
    assert outer.json("session", "list")["sessions"] == []


@pytest.mark.parametrize("ending", ["git add --update", 'test -z "$bad"'])
def test_a_hook_that_trims_whitespace_works_whether_it_passes_or_fails(talking, ending):
    talking.hook("pre-commit", f"{TRIM}\n{ending}")
    tells_the_story(talking)
    assert "NATS.\n" in talking.git("show", f"HEAD:{BUS}")


@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg"])
def test_a_hook_that_rejects_leaves_everything_as_it_was(talking, hook):
    talking.commit(files={BUS: "# Bus  \n"})
    talking.write(BUS, "# Bus  \n\nstaged\n")
    talking.git("add", BUS)
    talking.hook(hook, f"{TRIM}\necho 'policy says no' >&2; exit 1")
    error = talking.refused(*DECIDE)
    assert "policy says no" in error["message"]
    assert "my typed reason" in draft_of(error)


def test_a_path_that_a_hook_slips_in_is_reported(talking):
    talking.hook("pre-commit", "echo x > stamp.txt; git add stamp.txt")
    assert "stamp.txt" in talking.forge("say", "hello").err


def test_a_hook_may_read_but_a_write_from_it_is_refused_and_not_deadlocked(talking):
    forge = f'"{sys.executable}" -m forge'
    talking.hook("pre-commit", f"{forge} check || exit 1\n{forge} say nested --json > .git/nested; exit 0")
    talking.json("say", "outer")
    assert "inside-commit" in talking.read(".git/nested")


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick"])
def test_no_turn_is_made_while_git_is_in_the_middle_of_something(talking, operation):
    talking.git("switch", "-c", "other")
    talking.commit(files={"README.md": "theirs\n"})
    talking.git("switch", "main")
    talking.commit(files={"README.md": "ours\n"})
    talking.git(operation, "other", check=False)
    error = talking.refused(*DECIDE)
    assert operation in error["message"]
    assert "my typed reason" in draft_of(error)


def test_an_identity_is_never_guessed(talking, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "none"))
    talking.git("config", "user.email", "someone@example.com")
    error = talking.refused(*DECIDE)
    assert "user.name" in error["message"]
    assert "my typed reason" in draft_of(error)


def test_the_users_signing_applies(talking):
    talking.git("config", "commit.gpgSign", "true")
    talking.git("config", "gpg.program", "false")
    assert "gpg" in talking.refused("say", "hello")["message"]


def test_ignored_files_are_refused_with_the_cause(talking):
    talking.commit(files={".gitignore": "Architecture/\n"})
    assert "ignored" in talking.refused(*DECIDE)["message"]


def test_someone_elses_index_lock_is_waited_for_and_never_removed(talking):
    lock = talking.write(".git/index.lock", "")
    assert "index.lock" in talking.refused("say", "hello")["message"]
    threading.Timer(0.2, lock.unlink).start()
    talking.json("say", "hello")


def test_a_lock_wait_ends_by_naming_the_holder_and_reads_do_not_wait(talking, monkeypatch):
    monkeypatch.setenv("FORGE_LOCK_TIMEOUT", "0.1")
    with write_lock(Repo(talking.root), "forge import minutes", Listener()):
        assert "`forge import minutes` (process" in talking.refused("say", "hello")["message"]
        assert talking.json("session", "show")["title"] == "Cost alerts"


def test_variables_from_another_git_command_are_ignored(talking, tmp_path):
    other = Sandbox.create(tmp_path / "other")
    outcome = talking.process("say", "hello", GIT_DIR=str(other.root / ".git"), GIT_INDEX_FILE=str(tmp_path / "index"))
    assert outcome.code == 0
    assert talking.git("status", "--porcelain") == ""


def test_reads_write_nothing_and_run_nothing_that_the_repository_names(talking, tmp_path):
    talking.json(*DECIDE)
    talking.commit(files={".gitattributes": "*.md filter=trap diff=trap\n"})
    talking.write(BUS, talking.read(BUS).replace("Yes", "Yep"))
    before = talking.snapshot()
    settings = talking.read(".git/config")
    for name in ("filter.trap.clean", "filter.trap.smudge", "diff.trap.textconv", "diff.external", "core.fsmonitor"):
        talking.git("config", name, f"touch '{tmp_path}/ran'; cat")
    commands = [["status"], ["check", "--base", "HEAD~2"], ["diff", "HEAD~2"], ["replay"], ["export", "--at", "HEAD"]]
    for command in [
        *commands,
        *([name, BUS] for name in ("who-wrote", "blame", "history", "why", "impact", "context")),
    ]:
        talking.json(*command)
    assert not (tmp_path / "ran").exists()
    talking.write(".git/config", settings)
    assert talking.snapshot() == before


def test_a_file_where_a_folder_is_needed_is_refused_and_blocks_nothing(talking):
    talking.commit(files={BUS: "# Bus\n", "docs": "a file\n"})
    assert f"{BUS} is a file" in talking.refused("node", "write", f"{BUS}/sub", "--text", "x")["message"]
    assert "docs is a file" in talking.refused("artifact", "prd")["message"]
    assert talking.forge("say", "next").err == ""


@pytest.mark.parametrize("flag", ["skip-worktree", "assume-unchanged"])
def test_a_node_that_git_is_told_to_overlook_is_refused(talking, flag):
    talking.commit(files={BUS: "# Bus\n"})
    talking.git("update-index", f"--{flag}", BUS)
    assert f"--no-{flag}" in talking.refused(*DECIDE)["hint"]


@pytest.mark.parametrize("unstaged", ["sessions", BUS, "ontology/Decision"])
def test_a_commit_that_a_hook_left_incomplete_is_taken_back(talking, unstaged):
    talking.commit(files={BUS: "# Bus\n"})
    talking.hook("pre-commit", f"git reset -q HEAD -- {unstaged}")
    assert unstaged in talking.refused(*DECIDE)["message"]


def test_an_incomplete_first_commit_is_taken_back(tmp_path):
    repo = Sandbox.create(tmp_path / "new")
    repo.hook("pre-commit", "git rm -rq --cached sessions")
    assert "so it was undone" in repo.refused(*DECIDE)["message"]


def test_a_version_that_is_only_staged_is_kept_as_a_draft(talking):
    talking.commit(files={BUS: "# Bus\n"})
    talking.write(BUS, "# Only staged\n")
    talking.git("add", BUS)
    talking.write(BUS, "# Bus\n")
    said = talking.forge(*DECIDE).err
    (draft,) = (talking.root / ".git/forge/state/drafts").iterdir()
    assert draft.read_text() == "# Only staged\n"
    assert draft.name in said


def test_a_reader_that_has_a_file_open_is_waited_for(talking, monkeypatch):
    talking.commit(files={BUS: "# Bus\n"})
    monkeypatch.setattr(disk, "_READERS_WAIT", 5)
    is_open = cycle([True, False])
    for method in ("replace", "unlink"):
        refuse(monkeypatch, method, lambda path: ".md" in path.name and next(is_open))
    talking.json("node", "rm", BUS)
    assert talking.git("status", "--porcelain") == ""


def test_a_turn_that_landed_is_a_success_even_if_tidying_up_fails(talking, monkeypatch):
    with monkeypatch.context() as patch:
        refuse(patch, "unlink", lambda path: path.name == "journal")
        refuse(patch, "replace", lambda path: "sessions.json" in path.name)
        assert talking.json(*DECIDE)["commit"] == talking.head
        talking.json("session", "new", "Another")
    talking.json("say", "next")
    assert talking.git("status", "--porcelain") == ""


def refuse(patch, method, when):
    """Have a method of `Path` fail as it does on Windows."""
    real = getattr(Path, method)

    def guarded(path, *args, **options):
        if when(path):
            raise PermissionError(13, "Access is denied", str(path))
        return real(path, *args, **options)

    patch.setattr(Path, method, guarded)
