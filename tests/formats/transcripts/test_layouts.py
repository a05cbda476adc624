import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge.formats.transcripts import identify, read_transcript, rows, transcript
from tests.agent_logs import at, codex_row, prompt, reply, result, shell, token_count, write_rows

HEADER = codex_row(0, "session_meta", id="thread")


@pytest.fixture
def read(tmp_path):
    return lambda rows: read_transcript([identify(write_rows(tmp_path / "log.jsonl", rows))], full=True)


def summed(found, what):
    return sum((getattr(part, what) for part in found.parts.values()), Counter())


def classes(found):
    return [entry.data["evidence"][0][6:] for entry in found.entries.values() if entry.kind == "note"]


def said(found):
    return [(entry.by_agent, entry.text) for entry in found.entries.values() if entry.kind == "message"]


def outcome(found):
    return list(found.parts.values())[-1].outcome


def test_a_streamed_message_counts_once_at_its_largest(read):
    found = read([reply(1, tool="Bash", output=2, request="m"), *[reply(2, tool="Read", output=50, request="m")] * 2])
    assert summed(found, "tokens") == {"input": 100, "output": 50}
    assert summed(found, "tools") == {"Bash": 1, "Read": 1}


def test_a_refusal_is_no_error(read):
    found = read([reply(1, tool="Bash"), result(2, "The user doesn't want to proceed with this tool use.")])
    assert [entry.data["category"] for entry in found.entries.values()] == ["observation"]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (reply(2, "Done"), "completed"),
        (reply(2, tool="Bash"), "unfinished"),
        (prompt(2, "[Request interrupted by user]"), "interrupted"),
        (reply(2, "API Error: 529 Overloaded", isApiErrorMessage=True), "failed"),
        (prompt(2, "<command-name>/exit</command-name>"), "completed"),
    ],
)
def test_how_a_claude_conversation_ended(read, last, expected):
    assert outcome(read([reply(1, "Ready"), last])) == expected


def test_what_claude_code_writes_in_the_users_name_is_left_out(read):
    found = read(
        [
            prompt(1, "<system-reminder>rules</system-reminder>\nFix it"),
            prompt(2, "<local-command-stdout>output</local-command-stdout>"),
            prompt(3, "A skill's text", isMeta=True),
            prompt(4, "Search the code", isSidechain=True),
            reply(5, "The parent's", forkedFrom={"sessionId": "s0"}),
        ]
    )
    assert said(found) == [(False, "Fix it"), (True, "Search the code")]
    assert not summed(found, "tokens")


def test_broken_lines_are_counted_and_unknown_types_are_not(read, monkeypatch):
    monkeypatch.setattr(rows, "_LONGEST_LINE", 5000)
    broken = ['{"cut', "42", "[" * 4000, {"type": "user", "message": "x"}, prompt(2, "x" * 6000)]
    found = read([*broken, "", reply(1, "Hi"), {"type": "file-history-snapshot"}])
    assert (found.skipped_lines, said(found)) == (5, [(True, "Hi")])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_files_saved_on_windows(tmp_path, encoding):
    path = tmp_path / "log.jsonl"
    path.write_bytes((json.dumps(prompt(1, "你好"), ensure_ascii=False) + "\r\n").encode(encoding))
    assert said(read_transcript([identify(path)], full=True)) == [(False, "你好")]


def test_codex_usage_survives_repeats_resets_and_missing_deltas(read):
    counts = [(5, 5), (5, 5), (7, 12), (3, 3), (None, 7)]
    found = read([HEADER, *(token_count(n, *pair) for n, pair in enumerate(counts))])
    assert summed(found, "tokens") == {"input": 190, "output": 19}


@pytest.mark.parametrize("replayed_at", [-500, 0.02])
@pytest.mark.parametrize(
    "mark", [{"forked_from_id": "parent"}, {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}}]
)
def test_a_fork_does_not_count_its_parents_work(read, mark, replayed_at):
    replayed = [codex_row(0, "session_meta", id="parent"), *shell(replayed_at, "Exit code: 1")]
    own = [*shell(5, "Exit code: 0"), token_count(6, None, 104)]
    found = read(
        [codex_row(0, "session_meta", id="child", **mark), *replayed, token_count(replayed_at, 100, 100), *own]
    )
    assert (summed(found, "tokens")["output"], summed(found, "tools"), classes(found)) == (4, {"shell": 1}, [])


def test_a_paginated_sub_agent_says_where_its_own_rows_start(read):
    header = codex_row(0, "session_meta", id="child", forked_from_id="parent", subagent_history_start_ordinal=2)
    listed = [header, token_count(0, 100, 100), token_count(0, 4, 104)]
    assert summed(read([row | {"ordinal": n} for n, row in enumerate(listed)]), "tokens")["output"] == 4


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (json.dumps({"output": "x", "metadata": {"exit_code": 2}}), ["command-failed"]),
        (json.dumps({"output": "Exit code: 1", "metadata": {"exit_code": 0}}), []),
        ("Exit code: 127\nWall time: 0 seconds\nOutput:\n", ["command-not-found"]),
        ("Chunk ID: 1\nProcess exited with code 1\nOutput:\n2 failed, 3 passed", ["test-failure"]),
        ("Process running with session ID 4\nOutput:\nExit code: 1", []),
        ([{"type": "input_text", "text": "Exit code: 1"}], ["command-failed"]),
        ("apply_patch verification failed: Failed to find expected lines", ["edit-mismatch"]),
        ("exec command rejected by user", ["user-refusal"]),
    ],
)
def test_codex_failures(read, output, expected):
    assert classes(read([HEADER, *shell(1, output)])) == expected


def test_codex_tools_in_newer_layouts(read):
    def completed(**item):
        return codex_row(3, "event_msg", type="item_completed", item=item)

    found = read(
        [
            HEADER,
            *shell(1, "", name="read", namespace="mcp__docs"),
            completed(type="McpToolCall", id="c1", server="docs", tool="read", result={"isError": True}),
            codex_row(2, "response_item", type="custom_tool_call", name="exec", call_id="script"),
            completed(type="CommandExecution", id="inner", exit_code=1, stderr="Permission denied"),
            codex_row(4, "response_item", type="web_search_call"),
            codex_row(5, "event_msg", type="turn_aborted"),
        ]
    )
    assert summed(found, "tools") == {"mcp__docs__read": 1, "exec": 1, "web_search": 1}
    assert (classes(found), outcome(found)) == (["tool-error", "permission-denied"], "interrupted")


def test_a_codex_message_stands_once(read):
    def item(role, text):
        return codex_row(1, "response_item", type="message", role=role, content=[{"text": text}])

    asked = [item("user", "Go on"), codex_row(1, "event_msg", type="user_message", message="Go on")]
    answered = [codex_row(1, "event_msg", type="agent_message", message="Done"), item("assistant", "Done")]
    found = read([HEADER, item("user", "<environment_context>x"), item("developer", "Rules"), *(asked + answered) * 2])
    assert said(found) == [(False, "Go on"), (True, "Done")] * 2


def test_the_oldest_codex_layout(read):
    items = [row["payload"] for row in shell(1, "Exit code: 1")]
    found = read([{"id": "old", "timestamp": at(0), "instructions": None}, {"record_type": "state"}, *items])
    assert (found.flavor, found.skipped_lines, classes(found)) == ("codex", 0, ["command-failed"])
    assert [entry.at.isoformat() for entry in found.entries.values()] == [at(0)]


def test_the_neutral_layout(read):
    found = read(
        [
            {"type": "session", "id": "run-1", "flavor": "Grok", "at": at(0)},
            {"type": "message", "role": "user", "text": "Hi"},
            {"type": "tool", "name": "bash", "error": "3 failed"},
            {"type": "tool", "name": "bash", "class": "Flaky Test"},
            {"type": "usage", "input_tokens": 7, "output_tokens": 2},
            {"type": "usage", "input_tokens": 7, "at": "yesterday"},
            {"type": "end", "outcome": "failed"},
        ]
    )
    assert (found.flavor, outcome(found), found.skipped_lines) == ("grok", "failed", 1)
    assert (classes(found), summed(found, "tokens")) == (["test-failure", "flaky-test"], {"input": 7, "output": 2})


def test_a_long_conversation_is_cut_ever_shorter_and_then_counted(read, monkeypatch):
    monkeypatch.setattr(transcript, "CONVERSATION_BYTES", 50_000)
    monkeypatch.setattr(transcript, "MAX_NOTES", 1)
    found = read([*(prompt(n, "word " * 9000) for n in range(20)), result(30, "x"), result(31, "x")])
    lengths = [len(text) for _, text in said(found)]
    assert 20_000 < lengths[0] < 20_100
    assert lengths[-1] < 600
    assert found.left_out == 21 - len(lengths) > 1


def test_no_value_in_any_field_stops_a_reader(tmp_path):
    logs = [
        [prompt(0, "Hi"), reply(1, tool="Bash"), result(2, "x")],
        [HEADER, *shell(1, "Exit code: 1"), token_count(2, 1, 1), codex_row(3, "event_msg", type="task_complete")],
        [{"type": "session", "id": "1", "flavor": "x"}, {"type": "tool", "name": "a", "error": "b", "at": at(0)}],
    ]
    odd = st.sampled_from([None, True, -1, 1e400, 10**30, "", "\ud800", "0001-01-01T00:00+09:00", [], [[]], {"a": {}}])

    def spoiled(value, data):
        if data.draw(st.integers(0, 7)) == 7:
            return data.draw(odd)
        if isinstance(value, dict):
            return {key: spoiled(item, data) for key, item in value.items()}
        return [spoiled(item, data) for item in value] if isinstance(value, list) else value

    @settings(max_examples=150)
    @given(st.sampled_from(logs), st.data())
    def check(log, data):
        path = write_rows(tmp_path / "log.jsonl", [log[0], *(json.dumps(spoiled(row, data)) for row in log)])
        assert read_transcript([identify(path)], full=True).skipped_lines <= len(log)

    check()


@pytest.mark.parametrize("typed", ["Use SQLite", [{"type": "text", "text": "Use SQLite"}]])
def test_a_prompt_typed_while_the_agent_works_is_a_message(read, typed):
    def queued(second, text, **more):
        attachment = {"type": "queued_command", "prompt": text, **more}
        return {"type": "attachment", "sessionId": "s1", "uuid": f"u{second}", "attachment": attachment}

    enqueued = {"type": "queue-operation", "operation": "enqueue", "content": "Use SQLite"}
    notification = queued(3, "A task ended", commandMode="task-notification")
    found = read([prompt(1, "Add a cache"), enqueued, queued(2, typed, commandMode="prompt"), notification])
    assert said(found) == [(False, "Add a cache"), (False, "Use SQLite")]


def test_a_side_chain_does_not_count_what_it_copied_from_its_parent(tmp_path):
    parent = [prompt(1, "Fix it"), reply(2, tool="Bash"), result(3, "1 failed, 2 passed")]
    side = [row | {"isSidechain": True, "agentId": "a"} for row in (*parent, reply(4, "Found it", output=7))]
    files = [identify(write_rows(tmp_path / f"{name}.jsonl", rows)) for name, rows in (("a", side), ("b", parent))]
    found = read_transcript(files, full=True)
    assert [(part.subagent, part.tokens["output"]) for part in found.parts.values()] == [(False, 10), (True, 7)]
    assert (summed(found, "tools"), classes(found)) == ({"Bash": 1}, ["test-failure"])
    assert said(found) == [(False, "Fix it"), (True, "Found it")]


def test_token_counts_in_quotes(read):
    assert summed(read([reply(1, "Done", output="25")]), "tokens")["output"] == 25


@pytest.mark.parametrize("order", ["r", "rr", "rc", "cr", "crr"])
def test_codex_usage_records_count_once_beside_token_counts(read, order):
    listed = [HEADER]
    for second, (output, total) in enumerate([(5, 5), (7, 12)]):
        usage = {"input_tokens": 10 * output, "output_tokens": output}
        record = codex_row(second, "token_usage_record", response_id=f"r{second}", usage=usage)
        listed += [record if kind == "r" else token_count(second, output, total) for kind in order]
    assert summed(read(listed), "tokens") == {"input": 120, "output": 12}
