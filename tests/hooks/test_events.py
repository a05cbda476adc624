"""Each client's events, with the fields that its vendor documents, and the replies in the form that it reads."""

import json
import shlex
import subprocess
import threading

import pytest
from filelock import FileLock

from forge.hooks import events
from forge.hooks.clients import CODING_AGENTS
from forge.model.listener import Listener
from forge.store.lock import write_lock
from forge.store.repo import Repo

RULE, BUS = "Store times in UTC", "Use NATS for the event bus"
CODE = "src/events/bus.py"
PROMPT = "Let's switch the event bus to Kafka"
each_client = pytest.mark.parametrize("chat", CODING_AGENTS, indirect=True)


class Claude:
    """One conversation. Each method sends the events of one step, and returns what the model would be told."""

    name = "claude"

    def __init__(self, repo, id="first"):
        self.repo, self.id, self.sent = repo, id, set()

    def common(self):
        return {"session_id": self.id, "transcript_path": "log", "cwd": str(self.repo.root), "permission_mode": "plan"}

    def event(self, event, **fields):
        return self.common() | {"hook_event_name": event} | fields

    def send(self, event, **fields):
        self.sent.add(event)
        return self.repo.workspace.hook(self.name, self.event(event, **fields))

    def context(self, event, **fields):
        if (reply := self.send(event, **fields)) is None:
            return ""
        text = reply["hookSpecificOutput"]["additionalContext"]
        assert reply == {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        return text

    def start(self, source="startup"):
        return self.context("SessionStart", source=source)

    def compact(self):
        return self.start("compact")

    def prompt(self, text):
        return self.context("UserPromptSubmit", prompt=text)

    def tool(self, path, line):
        given = {"file_path": str(self.repo.root / path), "content": f"{line}\n"}
        return {"tool_name": "Write", "tool_input": given, "tool_use_id": "call-1"}

    def edit(self, path, line="limit = 1"):
        """An edit that must go through."""
        return self.context("PreToolUse", **self.tool(path, line))

    def stopped_edit(self, path, line):
        reply = self.send("PreToolUse", **self.tool(path, line))
        reason = reply["hookSpecificOutput"].pop("permissionDecisionReason")
        assert reply == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}
        return reason

    def end(self, is_repeat=False):
        reply = self.send("Stop", stop_hook_active=is_repeat, last_assistant_message="Done.")
        assert reply is None or reply == {"decision": "block", "reason": reply["reason"]}
        return reply["reason"] if reply else ""


class Codex(Claude):
    name = "codex"

    def common(self):
        return super().common() | {"transcript_path": None, "model": "a-model", "turn_id": "turn-1"}

    def tool(self, path, line):
        header = f"Update File: {path}\n@@" if (self.repo.root / path).exists() else f"Add File: {path}"
        patch = f"*** Begin Patch\n*** {header}\n+{line}\n*** End Patch\n"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_use_id": "call-1"}


class Gemini(Claude):
    name = "gemini"

    def common(self):
        stamp = "2026-03-01T10:00:00Z"
        return {"session_id": self.id, "transcript_path": "log", "cwd": str(self.repo.root), "timestamp": stamp}

    def compact(self):
        assert self.send("PreCompress", trigger="manual") is None
        return self.prompt("Go on")

    def prompt(self, text):
        return self.context("BeforeAgent", prompt=text)

    def tool(self, path, line):
        return {"tool_name": "write_file", "tool_input": {"file_path": path, "content": f"{line}\n"}}

    def edit(self, path, line="limit = 1"):
        assert self.send("BeforeTool", **self.tool(path, line)) is None
        response = {"llmContent": "Written.", "returnDisplay": "Written."}
        return self.context("AfterTool", **self.tool(path, line), tool_response=response)

    def denial(self, event, **fields):
        reply = self.send(event, **fields)
        assert reply is None or reply == {"decision": "deny", "reason": reply["reason"]}
        return reply["reason"] if reply else ""

    def stopped_edit(self, path, line):
        return self.denial("BeforeTool", **self.tool(path, line))

    def end(self, is_repeat=False):
        return self.denial("AfterAgent", prompt="Go on", prompt_response="Done.", stop_hook_active=is_repeat)


class Cursor(Claude):
    name = "cursor"

    def common(self):
        ids = {"conversation_id": self.id, "generation_id": "turn-1", "model": "a-model", "cursor_version": "2.4.0"}
        return ids | {"workspace_roots": [str(self.repo.root)], "user_email": None, "transcript_path": None}

    def context(self, event, key="additional_context", **fields):
        reply = self.send(event, **fields)
        assert reply is None or list(reply) == [key]
        return reply[key] if reply else ""

    def start(self):
        return self.context("sessionStart", session_id=self.id, is_background_agent=False, composer_mode="agent")

    def compact(self):
        assert self.send("preCompact", trigger="auto", context_usage_percent=90, is_first_compaction=True) is None
        return self.edit("notes.txt")

    def tool(self, path, line):
        return super().tool(path, line) | {"cwd": str(self.repo.root)}

    def edit(self, path, line="limit = 1"):
        assert self.send("preToolUse", **self.tool(path, line)) is None
        return self.context("postToolUse", **self.tool(path, line), tool_output="{}", duration=12)

    def stopped_edit(self, path, line):
        reply = self.send("preToolUse", **self.tool(path, line))
        assert (reply.pop("permission"), reply.keys()) == ("deny", {"agent_message", "user_message"})
        return reply["agent_message"]

    def end(self, status="completed"):
        return self.context("stop", "followup_message", status=status, loop_count=0)


@pytest.fixture(scope="module")
def decided(tmp_path_factory, prepared):
    repo = prepared.copy(tmp_path_factory.mktemp("decided") / "repo")
    repo.commit("Add the bus", {CODE: "import nats\n", "requirements.txt": "nats-py\n"})
    repo.workspace.new_session("Cost alerts")
    repo.workspace.decide(RULE, "Offices span three zones", governs=["**"])
    repo.workspace.decide(BUS, "Consumers replay", chose="NATS", over=["Kafka: too heavy to run"], governs=["src/**"])
    return repo


@pytest.fixture
def repo(tmp_path, decided):
    return decided.copy(tmp_path / "repo")


@pytest.fixture
def chat(request, repo, monkeypatch):
    monkeypatch.setattr(events, "SECONDS", 120)  # so that a busy machine does not silence a reply
    clients = {client.name: client for client in (Claude, Codex, Cursor, Gemini)}
    return clients[getattr(request, "param", "claude")](repo)


@each_client
def test_a_whole_conversation_uses_every_event_and_leaves_no_commit_or_prompt(chat, repo):
    before = repo.snapshot()
    opening = chat.start()
    assert RULE in opening and "Cost alerts" in opening and BUS not in opening
    if chat.name != "cursor":
        assert BUS in chat.prompt(f"{PROMPT} before the quokka launch")
    assert chat.stopped_edit(CODE, "import kafka")
    chat.edit(CODE)
    assert chat.compact() == opening
    assert BUS in chat.edit(CODE)
    assert chat.end() == ""

    assert chat.sent == set(CODING_AGENTS[chat.name].events)
    assert repo.snapshot() == before
    assert [file for file in (repo.root / ".git").rglob("*") if file.is_file() and b"quokka" in file.read_bytes()] == []


def test_a_resumed_conversation_is_not_told_again_but_a_cleared_or_new_one_is(chat, repo):
    opening = chat.start()
    assert RULE in opening
    assert [chat.start("resume"), chat.start("clear"), Claude(repo, "second").start()] == ["", opening, opening]


@pytest.mark.parametrize("chat", ["gemini"], indirect=True)
def test_geminis_automatic_compression_event_repeats_nothing(chat):
    chat.start()
    assert chat.send("PreCompress", trigger="auto") is None
    assert chat.prompt("Go on") == ""


@pytest.mark.parametrize("chat", ["claude", "codex", "gemini"], indirect=True)
def test_a_prompt_gets_the_decision_that_bears_on_it_once(chat):
    assert [chat.prompt(text) for text in ("Fix the typo on the login page", "yes", "")] == ["", "", ""]
    said = chat.prompt(PROMPT)
    assert BUS in said and "Rejected: Kafka" in said
    assert chat.prompt(PROMPT) == ""
    assert BUS not in chat.edit(CODE)


@each_client
def test_a_file_gets_its_decisions_on_the_first_touch_only(chat):
    chat.start()
    assert chat.edit("docs/notes.txt") == chat.edit("../elsewhere/src/a.py", "import kafka") == ""
    said = chat.edit(CODE)
    assert BUS in said and CODE in said and "Consumers replay" in said
    assert chat.edit(CODE) == chat.edit("src/events/new.py") == ""


@each_client
def test_an_edit_that_brings_back_a_rejected_option_is_stopped_once(chat):
    reason = chat.stopped_edit(CODE, "from kafka import KafkaProducer")
    assert all(part in reason for part in (BUS, "too heavy to run", "supersedes"))
    assert "stopped" not in chat.edit(CODE, "from kafka import KafkaProducer")


@pytest.mark.parametrize(
    ("chat", "event", "tool"),
    [("claude", "PreToolUse", "Edit"), ("gemini", "BeforeTool", "replace")],
    indirect=["chat"],
)
def test_a_replacement_is_judged_by_what_it_adds(chat, repo, event, tool):
    def is_stopped(old, new):
        given = {"file_path": str(repo.root / CODE), "old_string": old, "new_string": new}
        return '"deny"' in json.dumps(chat.send(event, tool_name=tool, tool_input=given))

    repo.write(CODE, '"""The bus.\nExamples\n"""\nimport nats\n')
    assert not is_stopped("Examples", "import kafka")
    assert not is_stopped("import nats", "import nats  # not kafka")
    assert is_stopped("nats", "kafka")


@pytest.mark.parametrize("chat", ["codex"], indirect=True)
def test_each_file_of_a_patch_is_judged_under_its_new_name(chat):
    patch = (
        "*** Begin Patch\n*** Delete File: README.md\n*** Add File: tools/probe.py\n+import kafka\n"
        "*** Update File: draft.py\n*** Move to: src/feed.py\n@@\n-import nats\n+import kafka\n*** End Patch\n"
    )
    reply = json.dumps(chat.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch}))
    assert '"deny"' in reply and "src/feed.py" in reply and "probe" not in reply


@each_client
def test_a_team_can_choose_warnings_only(chat, repo):
    repo.write("forge.toml", "[hooks]\nblock = false\n")
    assert "too heavy to run" in chat.edit(CODE, "import kafka")
    assert chat.edit(CODE, "import kafka") == ""


@each_client
def test_shell_edits_and_new_dependencies_are_asked_about_once_at_the_end(chat, repo):
    repo.write("requirements.txt", "nats-py\nflask\n")
    chat.start()
    repo.write(CODE, "import json\nimport kafka\n")
    repo.write("requirements.txt", "nats-py\nflask\nhttpx\n")
    asked = chat.end()
    assert all(part in asked for part in (CODE, "too heavy to run", "httpx", "`decide`", "supersedes"))
    assert "flask" not in asked and "json" not in asked
    assert chat.end() == ""


def test_work_that_the_agent_committed_is_asked_about_too(chat, repo):
    chat.start()
    repo.commit("Add a client", {"requirements.txt": "nats-py\nhttpx\n"})
    assert "httpx" in chat.end()


def test_the_command_that_the_end_suggests_puts_a_proposal_in_the_inbox(chat, repo):
    chat.start()
    repo.write("requirements.txt", "nats-py\nhttpx\n")
    (command,) = (part for part in chat.end().split("`") if part.startswith("forge "))
    proposed = repo.json(*shlex.split(command)[1:])
    assert proposed["decision"] in json.dumps(repo.json("inbox"))


def test_nothing_is_asked_if_a_proposal_was_recorded(chat, repo):
    chat.start()
    repo.write("requirements.txt", "nats-py\nhttpx\n")
    repo.json("decide", "Call the billing service directly", "--because", "Fewer parts", "--on-accept", "--agent")
    assert chat.end() == ""
    repo.write("requirements.txt", "nats-py\nhttpx\nflask\n")
    assert "dependency flask." in chat.end()


def test_an_aborted_or_already_continued_turn_is_left_to_end(chat, repo):
    repo.write(CODE, "import kafka\n")
    assert chat.end(is_repeat=True) == Gemini(repo).end(is_repeat=True) == Cursor(repo).end("aborted") == ""
    assert BUS in chat.end()


def test_claudes_hooks_are_silent_under_cursor_and_in_forges_own_runs(chat, monkeypatch):
    assert chat.send("SessionStart", source="startup", cursor_version="2.4.0") is None
    with monkeypatch.context() as patch:
        patch.setenv("FORGE_ROLE", "developer")
        assert chat.start() == ""
    assert RULE in chat.start()


def through_the_command(repo, stdin, agent="claude", **options):
    outcome = repo.forge("hook", agent, stdin=stdin if isinstance(stdin, str) else json.dumps(stdin), **options)
    assert (outcome.code, outcome.err) == (0, "")
    return outcome.out


def test_the_command_finds_the_repository_from_the_event(chat, repo):
    reply = through_the_command(repo, Cursor(repo).event("sessionStart"), "cursor", folder="..")
    assert RULE in json.loads(reply)["additional_context"]


def test_bad_input_gets_no_reply(chat, repo, monkeypatch):
    monkeypatch.delenv("FORGE_DEBUG")
    edits = (None, 7, {"file_path": 7}, {"file_path": "a\0b"}, {"file_path": CODE, "edits": [7]})
    inputs = ["", "{", "[]", "null", "[" * 100_000, {}, chat.event("Unknown"), chat.event("Stop", cwd=7)]
    inputs += [chat.event("PreToolUse", tool_input=given) for given in edits]
    inputs += [chat.event("SessionStart", cwd=str(repo.root.parent))]
    assert {through_the_command(repo, given) for given in inputs} == {""}
    assert through_the_command(repo, chat.event("SessionStart"), "unknown") == ""


def test_a_broken_settings_file_gets_no_reply(chat, repo):
    repo.write("forge.toml", "[hooks\n")
    outcome = repo.process("hook", "claude", stdin=json.dumps(chat.event("SessionStart")).encode())
    assert (outcome.code, outcome.out, outcome.err) == (0, "", "")


def test_a_writer_does_not_hold_up_a_hook(chat, repo):
    with write_lock(Repo(repo.root), "forge say", Listener()):
        assert RULE in through_the_command(repo, chat.event("SessionStart"))


def test_at_the_time_limit_it_says_nothing_and_builds_the_index_for_the_next_call(chat, repo, monkeypatch):
    assert chat.prompt("Fix the typo on the login page") == ""
    (lock,) = Repo(repo.root).cache_dir.rglob("*.lock")
    started, threads = [], set(threading.enumerate())
    monkeypatch.setattr("forge.store.processes.start_detached", lambda command, _: started.append(command))
    with FileLock(lock), monkeypatch.context() as patch:
        patch.setattr(events, "SECONDS", 0.01)
        assert through_the_command(repo, chat.event("UserPromptSubmit", prompt=PROMPT)) == ""
    for thread in set(threading.enumerate()) - threads:
        thread.join()
    assert chat.prompt(PROMPT) == ""
    (command,) = started
    subprocess.run(command, cwd=repo.root, check=True)
    assert BUS in chat.prompt(PROMPT)


@pytest.mark.parametrize("chat", ["gemini"], indirect=True)
def test_a_prompt_that_names_a_rejected_option_for_any_purpose_gets_its_decision(chat):
    assert chat.prompt("<hook_context>Kafka and the event bus</hook_context>Fix the login page") == ""
    assert BUS in chat.prompt("Add Kafka to read the sales file in src/load.py")


def test_other_peoples_changes_are_not_the_agents(chat, repo):
    chat.start()
    repo.write("requirements.txt", "nats-py\nhttpx\n")
    chat.prompt("What time is it?")
    repo.write("other/requirements.txt", "celery\n")
    repo.git("add", "other")
    repo.git("commit", "-qm", "Add a worker", "--author", "Teammate <teammate@example.com>")
    assert chat.end() == ""


def test_a_rejected_option_needs_a_proposal_against_its_own_decision(chat, repo):
    chat.start()
    repo.write(CODE, "import kafka\n")
    repo.workspace.decide("Buttons are blue", "brand", on_accept=True)
    assert BUS in chat.end()
    repo.workspace.decide("Move on", "scale", supersedes=[BUS], on_accept=True)
    later = Claude(repo, "second")
    later.start()
    repo.write("src/events/more.py", "import kafka\n")
    assert later.end() == ""


def test_a_proposal_covers_only_its_own_turn(chat, repo):
    chat.start()
    repo.workspace.decide("Buttons are blue", "brand", on_accept=True)
    assert chat.end(is_repeat=True) == ""
    repo.write("requirements.txt", "nats-py\nhttpx\n")
    assert "httpx" in chat.end()


def test_ignored_files_and_other_repositories_are_not_stopped_and_later_files_are_warned(chat, repo):
    repo.write(".gitignore", "probe.py\n")
    repo.git("init", "-q", "src/vendor")
    assert "too heavy" not in chat.edit("src/probe.py", "import kafka") + chat.edit("src/vendor/a.py", "import kafka")
    assert chat.stopped_edit(CODE, "\ufeffimport kafka")
    assert "too heavy" in chat.edit("src/other.py", "import kafka")


def test_a_utf16_manifest_is_read(chat, repo):
    chat.start()
    (repo.root / "requirements.txt").write_bytes("nats-py\r\nhttpx\r\n".encode("utf-16"))
    assert "httpx" in chat.end()


@pytest.mark.parametrize("chat", ["codex"], indirect=True)
def test_a_patch_is_judged_in_its_whole_file(chat, repo):
    def is_stopped(hunk):
        patch = f"*** Begin Patch\n*** Update File: {CODE}\n@@\n{hunk}\n*** End Patch\n"
        return '"deny"' in json.dumps(chat.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch}))

    repo.write(CODE, '"""The bus.\nOne\nTwo\n"""\nimport os\n')
    assert not is_stopped(" One\n+import kafka\n Two")
    assert is_stopped(' Two\n """\n import os\n+import kafka')


def test_an_edit_in_a_linked_worktree_is_judged_there(chat, repo):
    repo.workspace.connect("claude")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Connect")
    repo.git("worktree", "add", "-q", "trees/one")
    assert '"deny"' in through_the_command(
        repo, chat.event("PreToolUse", **chat.tool(f"trees/one/{CODE}", "import kafka"))
    )
