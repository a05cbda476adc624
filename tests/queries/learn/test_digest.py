import subprocess

from forge.model.session import Session
from forge.queries.learn.digest import Cost, digest_of
from tests.agent_logs import at, reply, write_rows
from tests.journals import stored_turn
from tests.sandbox import Sandbox


def digest_with(*kinds_and_data):
    turns = (stored_turn(f"turn_{n}", kind, data, at(n)) for n, (kind, data) in enumerate(kinds_and_data))
    return digest_of(Session("sess_1", "Title", at(0), "sessions/a.md", tuple(turns)), "shop")


def test_a_native_session_from_another_folder_without_the_text_index(talking, tmp_path):
    talking.json("session", "ship")
    outcome = Sandbox(tmp_path).process("-C", "repo", "digest", "Cost alerts", "--json", PYTHONPROFILEIMPORTTIME="1")
    digest = outcome.json
    assert (digest["repo"], digest["flavor"], digest["outcome"]) == ("repo", "native", "shipped")
    assert (digest["cost"], digest["tool_histogram"]) == ({"input_tokens": 0, "output_tokens": 0}, {})
    assert "forge.queries.learn.digest" in outcome.err
    assert "whoosh" not in outcome.err


def test_a_relay_session():
    turns = [
        ("run", {}),
        ("step", {"role": "pm", "flavor": "deepseek", "tokens": {"input": 5, "output": 1}}),
        ("step", {"role": "code", "flavor": "claude", "tokens": {"input": 2}, "tools": {"Bash": 3, "mcp__a__b": 1}}),
        ("run-state", {"state": "waiting"}),
    ]
    digest = digest_with(*turns)
    assert (digest.flavor, digest.outcome, digest.cost) == ("claude", "waiting", Cost(7, 1))
    assert (digest.infra_overhead_share, digest.started_at, digest.ended_at) == (0.25, at(0), at(3))
    assert digest_with(*turns, ("approval", {})).outcome == "unfinished"


def test_damaged_data_counts_as_missing():
    damaged = {"tokens": [1], "tools": {"Bash": "3"}, "flavor": 7, "outcome": {}, "started_at": "soon"}
    digest = digest_with(("transcript", damaged), ("transcript", {"part": [], "total": None}))
    assert (digest.flavor, digest.outcome, digest.cost, digest.started_at) == ("native", "active", Cost(0, 0), at(0))


def test_a_linked_worktree_is_the_same_repository(talking, tmp_path):
    talking.git("worktree", "add", "--quiet", str(tmp_path / "elsewhere"))
    assert Sandbox(tmp_path / "elsewhere").json("digest", "Cost alerts")["repo"] == "repo"


def test_a_shell_reads_back_the_exact_variables(tmp_path):
    repo = Sandbox.create(tmp_path / "it's $(echo x) `echo y` 商店")
    log = write_rows(tmp_path / "log.jsonl", [reply(1, tool="Bash"), reply(2, tool="mcp__docs__search")])
    session = repo.json("import", "transcript", str(log))["sessions"][0]["id"]
    variables = repo.json("session", "env", session)
    script = repo.forge("session", "env", session).out + "".join(f"printenv {name}\n" for name in variables)
    printed = subprocess.run(["sh"], input=script.encode(), capture_output=True, check=True).stdout.decode()
    assert printed.splitlines() == [session, session, repo.root.name, "claude", "220", "0.5"]
