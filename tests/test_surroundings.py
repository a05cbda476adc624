"""Machines and repositories that are not set up as Forge would like: it works, or names the real cause."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.relay.crew import REQUIREMENT, Crew
from tests.team import team  # noqa: F401

# The rules of commitlint's config-conventional that free text can break.
COMMITLINT = """
import re, sys
subject, *body = open(sys.argv[1], encoding="utf-8").read().splitlines()
assert re.fullmatch(r"(docs|feat)[(]forge[)]: [^A-Z].*[^. ]", subject), subject
assert all(len(line.encode("utf-16-le")) <= 200 for line in (subject, *body))
"""


def test_commit_messages_pass_commitlint(repo):
    repo.write(".git/commitlint.py", COMMITLINT)
    repo.hook("commit-msg", f'"{sys.executable}" .git/commitlint.py "$1"')
    repo.json("session", "new", "A long title " * 12)
    repo.json("decide", "Use NATS.", "--because", "Consumers replay by subject. " * 9, "--over", "队" * 150)
    repo.json("say", "🎉" * 120)
    assert repo.git("log", "-1", "--format=%b", "HEAD~").count("Consumers") == 9


def test_a_setting_signs_off_turns_and_merges(talking, team):  # noqa: F811
    other = team.clone("other")
    other.commit(files={"app.py": "theirs\n"})
    other.git("push")
    talking.hook("commit-msg", "grep -q '^Signed-off-by: Developer' $1 || { echo 'No Signed-off-by line'; exit 1; }")
    assert "sign_off = true" in talking.refused("say", "Hello")["hint"]
    talking.write("forge.toml", "[commits]\nsign_off = true\n")
    talking.json("say", "Hello")
    assert talking.json("sync")["pulled"] == 1


def test_code_and_documents_in_the_default_folders_are_left_alone(repo):
    theirs = {"sessions/README.md": "# Store\n", "sessions/store.py": "", "ontology/terms.md": "# Terms\n[[x]]\n"}
    repo.commit(files=theirs)
    assert repo.workspace.nodes().nodes == []
    assert "[folders]" in repo.forge("decide", "Use NATS", "--because", "replay", "--node", "Risk/bus").err
    attributes = repo.git("check-attr", "merge", "sessions/README.md", repo.workspace.session().path)
    assert re.findall(r"\w+$", attributes, re.MULTILINE) == ["unspecified", "union"]

    workspace = repo.clone("other").workspace
    assert [node.type for node in workspace.nodes().nodes] == ["Decision", "Risk"]
    assert (workspace.who_wrote("Risk/bus").session_title, workspace.check().problems) == ("Use NATS", [])
    rule = repo.workspace.decide("Keep the store small", "It is hot", governs=["sessions/*.py"])
    repo.commit(files={"sessions/store.py": "cache = {}\n"})
    assert [(problem.code, problem.path) for problem in repo.workspace.check().problems] == [("stale", rule.decision)]


def test_both_folders_can_be_set_and_the_sessions_can_share_theirs(repo, tmp_path):
    crew = Crew(repo, tmp_path / "crew")
    folders = '[folders]\nontology = "docs/truth"\nsessions = "docs/log"\n'
    repo.commit(files={"forge.toml": repo.read("forge.toml") + folders, "docs/log/README.md": "# Log\n"})
    assert crew.run("--yes")["state"] == "completed"
    assert repo.git("ls-files", "sessions", "ontology") == ""
    assert repo.workspace.who_wrote("Architecture/cost-alert").actor == "architect"
    assert repo.workspace.check().problems == []
    attributes = repo.git("check-attr", "merge", "docs/log/README.md", repo.workspace.session().path)
    assert re.findall(r"\w+$", attributes, re.MULTILINE) == ["unspecified", "union"]


def test_a_type_of_ones_own_stays_a_node_when_only_the_sessions_folder_is_set(repo):
    repo.commit(files={"forge.toml": '[folders]\nsessions = "log"\n'})
    repo.workspace.init()
    repo.commit(files={"ontology/Component/bus.md": "# Bus\n"})
    assert [node.type for node in repo.clone("other").workspace.nodes().nodes] == ["Component"]


def test_an_existing_record_can_move_to_other_folders(talking):
    made = talking.workspace.decide("Use NATS", "replay", nodes=["Risk/bus"])
    before = talking.workspace.who_wrote("Risk/bus")
    (talking.root / "docs").mkdir()
    talking.git("mv", "ontology", "sessions", "docs")
    talking.commit(files={"forge.toml": '[folders]\nontology = "docs/ontology"\nsessions = "docs/sessions"\n'})
    after = talking.workspace.who_wrote("Risk/bus")
    assert (after.turn, after.commit, after.decision) == (made.turn, before.commit, f"docs/{made.decision}")
    assert talking.workspace.say("Moved").session == made.session
    talking.write("ontology/Risk/late.md", "From a teammate who had not pulled.\n")
    assert "wrong-folder" in [problem.code for problem in talking.workspace.check().problems]


@pytest.mark.skipif(os.name == "nt", reason="needs resource limits")
def test_with_no_room_on_the_disk_reads_work_and_writes_name_the_cause(talking):
    import resource

    def without_room(*args):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

        command = [sys.executable, "-B", "-m", "forge", *args]
        return subprocess.run(command, cwd=talking.root, preexec_fn=limit, capture_output=True, text=True)

    talking.workspace.write_node("Risk/bus", text="Late bills.\n" * 40_000)
    assert "Cost alerts" in without_room("who-wrote", "Risk/bus").stdout
    before = talking.snapshot()
    refused = without_room("say", "Hello")
    assert (refused.returncode, "File too large" in refused.stderr, talking.snapshot()) == (2, True, before)


def test_a_repository_that_another_user_owns_is_named_as_such(repo):
    (repo.root / "src").mkdir()
    refused = repo.process("-C", "src", "init", GIT_TEST_ASSUME_DIFFERENT_OWNER="1")
    assert (refused.code, "another user owns it" in refused.err, "safe.directory" in refused.err) == (2, True, True)
    assert not (repo.root / "src/.git").exists()


def test_names_that_differ_only_in_case_are_reported(talking):
    talking.workspace.write_node("Risk/bus", text="One.")
    if (talking.root / "ontology/Risk/Bus.md").exists():
        pytest.skip("this file system ignores letter case")
    talking.write("ontology/Risk/Bus.md", "Another.\n")
    assert "Windows and macOS" in talking.forge("save").err
    assert [problem.code for problem in talking.workspace.check().problems] == ["case-clash"]


def test_a_run_ignores_an_inherited_git_dir(repo, tmp_path, monkeypatch):
    crew, other = Crew(repo, tmp_path / "crew"), repo.clone("other")
    done = repo.process("run", REQUIREMENT, "--yes", GIT_DIR=str(other.root / ".git"), GIT_INDEX_FILE="elsewhere")
    assert (done.code, len(crew.turns("code"))) == (0, 1), done


def test_chinese_goes_through_a_pipe_under_a_western_code_page(talking):
    talking.workspace.decide("选择 NATS", "可以重放")
    for command in (["context"], ["why", "NATS"]):
        assert "选择" in talking.process(*command, PYTHONIOENCODING="cp1252").out


def test_nothing_tells_users_to_install_from_pypi():
    root = Path(__file__).parents[1]
    files = [root / "README.md", *root.glob("docs/*.md"), *root.glob("forge/**/*.py")]
    by_name = r"install.*forge-ontology(?!\[\w+\] @ git\+)"  # with a Git URL, the name is not looked up
    assert [file.name for file in files if re.search(by_name, file.read_text("utf-8"))] == []
