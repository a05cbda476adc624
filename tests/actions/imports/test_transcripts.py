import pytest

from tests.agent_logs import prompt, reply, result, write_rows

DAY = 86_400
TOKEN = "ghp_" + "a1B2" * 9
ROWS = [
    prompt(0, f"Private wish, in /home/dev/shop with {TOKEN}"),
    reply(1, tool="Bash"),
    result(2, "private output: No such file or directory"),
    reply(3, tool="mcp__docs__search"),
    result(4, "private output: No such file or directory"),
    reply(5, "Private answer"),
]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "logs" / "s1.jsonl"


def imported(repo, log, rows, *flags):
    (session,) = repo.json("import", "transcript", str(write_rows(log, rows)), *flags)["sessions"]
    return session


def turns(repo, session, kind):
    return [turn for turn in repo.json("session", "show", session["id"])["turns"] if turn["kind"] == kind]


def assert_recorded_once(repo, session, messages):
    digest = repo.json("digest", session["id"])
    assert digest["cost"] == {"input_tokens": 300, "output_tokens": 30}
    assert (digest["tool_histogram"], digest["outcome"]) == ({"Bash": 1, "mcp__docs__search": 1}, "completed")
    assert [turn["text"].split(":")[0] for turn in turns(repo, session, "note")] == ["Bash", "mcp__docs__search"]
    assert len(turns(repo, session, "message")) == messages
    assert len(repo.json("session", "list")["sessions"]) == 1
    assert repo.json("check")["problems"] == []


def test_by_default_no_word_of_the_conversation_reaches_git(repo, log):
    session = imported(repo, log, ROWS)
    assert_recorded_once(repo, session, messages=0)
    history = repo.git("log", "--patch").lower()
    assert not any(word in history for word in ("private", "/home", str(log.parent).lower()))
    assert "class:file-not-found" in history
    assert [turn["at"] for turn in turns(repo, session, "note")] == [ROWS[2]["timestamp"], ROWS[4]["timestamp"]]


def test_full_adds_the_redacted_conversation_once(repo, log):
    imported(repo, log, ROWS)
    session = imported(repo, log, ROWS, "--full")
    assert [(turn["actor"], turn["agent"], turn["text"]) for turn in turns(repo, session, "message")] == [
        ("Developer", False, "Private wish, in ~/shop with [REDACTED]"),
        ("Claude Code", True, "Private answer"),
    ]
    before = repo.snapshot()
    for rows, flags in ((ROWS, ["--full"]), (ROWS, []), (ROWS[:3], [])):
        assert imported(repo, log.with_name("renamed.jsonl"), rows, *flags)["commit"] is None
    assert repo.snapshot() == before
    assert "private output" not in repo.git("log", "--patch")


def test_a_file_that_grows_even_in_mid_message(repo, log):
    imported(repo, log, [*ROWS[:2], '{"type": "us'], "--full")
    imported(repo, log, [*ROWS[:5], reply(5, "Private answer", output=1)], "--full")
    assert_recorded_once(repo, imported(repo, log, ROWS, "--full"), messages=2)


@pytest.mark.parametrize(("cut", "flags"), [(6, []), (3, []), (3, ["--full"])])
def test_two_clones_import_one_file_and_merge(repo, log, cut, flags):
    other = repo.clone("other")
    other.git("config", "user.name", "Architect")
    imported(other, log, ROWS, *flags)
    imported(repo, log, ROWS[:cut])
    session = imported(repo, log, ROWS, *flags)
    repo.git("pull", "--quiet", "--no-rebase", "--no-edit", str(other.root), "main")
    assert_recorded_once(repo, session, messages=2 * len(flags))
    assert imported(repo, log, ROWS, *flags)["commit"] is None


def test_sub_agents_join_their_conversation(repo, log):
    own = {"isSidechain": True, "agentId": "a1"}
    write_rows(log.parent / "s1/subagents/agent-a1.jsonl", [reply(9, tool="Grep", **own)])
    write_rows(log.parent / "other.jsonl", [{"type": "summary"}])
    imported(repo, log, ROWS)
    found = repo.json("import", "transcript", str(log.parent))
    digest = repo.json("digest", found["sessions"][0]["id"])
    assert (len(found["sessions"]), len(found["skipped"])) == (1, 1)
    assert (digest["cost"]["output_tokens"], digest["outcome"]) == (40, "completed")


def test_rows_that_a_resumed_conversation_repeats_count_once(repo, log):
    second, third = reply(10, "Two", sessionId="s2"), reply(20, "Three", sessionId="s3")
    sessions = [imported(repo, log, rows) for rows in (ROWS, [*ROWS, second], [second, third])]
    outputs = {session["id"]: repo.json("digest", session["id"])["cost"]["output_tokens"] for session in sessions}
    assert sum(outputs.values()) == 50


def test_each_day_keeps_its_own_cost(repo, log):
    session = imported(repo, log, [reply(0, "One"), reply(9 * DAY, "Two")])
    assert [turn["at"][:10] for turn in turns(repo, session, "transcript")] == ["2026-03-02", "2026-03-11"]


def test_a_file_without_times_or_ids(repo, log):
    rows = [{"type": "assistant", "message": {"content": "Hi", "usage": {"output_tokens": 3}}}]
    imported(repo, log, rows)
    session = imported(repo, log, rows * 2)
    assert repo.json("digest", session["id"])["cost"]["output_tokens"] == 6


def test_the_current_session_and_branch_stay(talking, log):
    talking.commit("Branch for each Session", {"forge.toml": "[sessions]\nbranch = true\n"})
    before = talking.json("status")
    imported(talking, log, ROWS, "--as", "PM")
    after = talking.json("status")
    assert (after["session"], after["branch"]) == (before["session"], "main")


def test_refusals(repo, log):
    write_rows(log, ROWS)
    assert repo.refused("import", "transcript", str(log), "missing.jsonl")["code"] == "no-such-file"
    assert repo.refused("import", "transcript", "README.md")["code"] == "no-transcript"
    assert repo.refused("import", "transcript", ".")["code"] == "no-transcript"


def test_real_transcripts_give_their_known_figures(repo, sample_data):
    def digest(name):
        found = repo.json("import", "transcript", str(sample_data / "transcripts" / name))
        return repo.json("digest", found["sessions"][0]["id"]) | {"skipped_lines": found["skipped_lines"]}

    claude = digest("claude/real-2.0.14-streamed-usage.jsonl")
    assert (claude["flavor"], claude["cost"]["output_tokens"], claude["skipped_lines"]) == ("claude", 833, 0)
    assert claude["tool_histogram"] == {"Bash": 10, "Read": 9, "TodoWrite": 2, "mcp__happy__change_title": 2}
    codex = digest("codex/rollout-real-0.40-head.jsonl")
    assert (codex["flavor"], codex["tool_histogram"]) == ("codex", {"shell": 23, "update_plan": 1})
    assert digest("claude/edge-cases.jsonl")["skipped_lines"] == 7
    assert len(repo.json("import", "transcript", str(sample_data / "transcripts"), "--full")["sessions"]) == 6
    assert "/Users/" not in repo.git("log", "--patch")


def test_conversations_that_nothing_tells_apart_are_not_merged(repo, log):
    work = {"type": "tool", "name": "bash", "error": "1 failed"}
    for name, header in {"a": {}, "b": {}, "c": {"id": 0}, "d": {"at": "2026-03-02T09:00:00Z"}}.items():
        write_rows(log.with_name(f"{name}.jsonl"), [{"type": "session", "flavor": "grok", **header}, work])
    done = repo.json("import", "transcript", str(log.parent))
    assert [file["path"].rpartition("/")[2] for file in done["skipped"]] == ["a.jsonl", "b.jsonl"]
    assert [session["new_turns"] for session in done["sessions"]] == [3, 3]
