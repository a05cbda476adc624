import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from forge.hooks.clients import CODING_AGENTS

FILES = {
    "claude": [".claude/settings.json", ".mcp.json", "CLAUDE.md"],
    "codex": [".codex/hooks.json", ".codex/config.toml", "AGENTS.md"],
    "cursor": [".cursor/hooks.json", ".cursor/mcp.json", "AGENTS.md"],
    "gemini": [".gemini/settings.json", "GEMINI.md"],
}
SERVERS = '{"mcpServers": {"docs": {"command": "docs", "args": ["--port", "1"]}}}'
HOOKS = """{
    "note": "caf\\u00e9 告警",
    "permissions": { "allow": ["Bash(ls)", "Read"] },
    "hooks": {
        "Stop": [{ "hooks": [{ "type": "command", "command": "make lint" }] }],
        "Notification": []
    }
}
"""
THEIRS = {
    ".claude/settings.json": HOOKS,
    ".mcp.json": SERVERS,
    ".codex/hooks.json": HOOKS.replace("\n", "\r\n"),
    ".codex/config.toml": '# Ours\nmodel = "small"\n\n[mcp_servers.docs]\ncommand = "docs"\n\n[tui]\nwide = true\n',
    ".cursor/hooks.json": '{\n\t"version": 1,\n\t"hooks": {\n\t\t"stop": [{"command": "make lint"}]\n\t}\n}\n',
    ".cursor/mcp.json": SERVERS,
    ".gemini/settings.json": HOOKS.replace("Stop", "AfterAgent"),
    "CLAUDE.md": "# Rules\n\nRun the tests.\n",
    "AGENTS.md": "\ufeff# Rules\r\n\r\nRun the tests.\r\n",
    "GEMINI.md": "Run the tests.",
}
each_client = pytest.mark.parametrize("client", FILES)


def settings(repo, path):
    return (tomllib if path.endswith(".toml") else json).loads(repo.read(path))


def holds(new, old):
    """Whether every setting in `old` is still in `new`."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new[: len(old)] == old if isinstance(old, list) else new == old


@each_client
def test_it_writes_each_clients_own_format_and_commits_nothing(repo, client, own_home):
    head, home = repo.head, set(own_home.rglob("*"))
    assert repo.json("connect", client)["changed"] == FILES[client]
    assert (repo.head, set(own_home.rglob("*"))) == (head, home)

    handler = {"command": f"forge hook {client} 2>/dev/null || true", "timeout": 15_000 if client == "gemini" else 15}
    group = {"hooks": [{"type": "command", **handler}]}
    event, entry = {
        "claude": ("PreToolUse", group | {"matcher": "Edit|Write|MultiEdit|NotebookEdit"}),
        "codex": ("PreToolUse", group | {"matcher": "apply_patch"}),
        "cursor": ("preToolUse", handler | {"matcher": "Write"}),
        "gemini": ("BeforeTool", group | {"matcher": "^(write_file|replace)$"}),
    }[client]
    written = settings(repo, FILES[client][0])
    assert written["hooks"].keys() == CODING_AGENTS[client].events.keys()
    assert written["hooks"][event] == [entry]
    assert written.get("version") == (1 if client == "cursor" else None)
    server = settings(repo, FILES[client][-2])["mcp_servers" if client == "codex" else "mcpServers"]["forge"]
    assert (server["command"], server["args"][-1]) == ("forge", "mcp")
    assert "`guard`" in repo.read(FILES[client][-1])


@each_client
@pytest.mark.parametrize("files", [{}, THEIRS], ids=["new", "existing"])
def test_it_keeps_other_settings_can_be_repeated_and_is_removed_without_a_trace(repo, client, files):
    for path, text in files.items():
        repo.write(path, text)
    before = repo.snapshot()
    old = {path: settings(repo, path) for path in files if not path.endswith(".md")}
    assert repo.workspace.connect(client).changed == FILES[client]
    assert [path for path in old if not holds(settings(repo, path), old[path])] == []
    assert repo.workspace.connect(client).changed == []
    assert repo.workspace.connect(client, remove=True).changed == FILES[client]
    assert repo.snapshot() == before
    assert (repo.root / f".{client}").exists() == bool(files)


@pytest.mark.parametrize("text", ['model = "small"', '[mcp_servers.docs]\ncommand = "docs"\n', "[tui]\na = 1\n\n"])
def test_codexs_settings_come_back_as_they_were(repo, text):
    repo.write(".codex/config.toml", text)
    repo.workspace.connect("codex")
    assert holds(settings(repo, ".codex/config.toml"), tomllib.loads(text) | {"mcp_servers": {"forge": {}}})
    repo.workspace.connect("codex", remove=True)
    assert repo.read(".codex/config.toml") == text


def test_removing_what_was_never_added_changes_nothing(repo):
    repo.write(".cursor/hooks.json", '{"version": 1, "hooks": {"stop": []}}')
    assert repo.forge("connect", "cursor", "--remove").out == "Nothing to change.\n"


def test_removal_keeps_what_the_team_added_since(repo):
    repo.write("CLAUDE.md", "Before")
    server = repo.write(".mcp.json", '{"mcpServers": {"forge": {"command": "uvx"}}}').read_text()
    repo.workspace.connect("claude")
    repo.write("CLAUDE.md", repo.read("CLAUDE.md") + "After\n")
    values, theirs = settings(repo, ".claude/settings.json"), {"type": "command", "command": "make lint"}
    values["hooks"]["Stop"][0]["hooks"].append(theirs)
    repo.write(".claude/settings.json", json.dumps(values))
    repo.workspace.connect("claude", remove=True)
    assert settings(repo, ".claude/settings.json") == {"hooks": {"Stop": [{"hooks": [theirs]}]}}
    assert (repo.read("CLAUDE.md"), repo.read(".mcp.json")) == ("Before\nAfter\n", server)


def test_a_dry_run_shows_the_changes_and_makes_none(repo):
    before = repo.snapshot()
    shown = repo.forge("connect", "claude", "--dry-run").out
    assert all(f"Would change {path}" in shown for path in FILES["claude"]) and "forge hook claude" in shown
    assert repo.snapshot() == before


@pytest.mark.parametrize(
    ("client", "path", "content"),
    [
        ("claude", ".mcp.json", "{ // ours\n}"),
        ("claude", ".mcp.json", '{"a": 1, "a": 2}'),
        ("claude", ".mcp.json", "[]"),
        ("claude", "CLAUDE.md", "告警".encode("gbk")),
        ("cursor", ".cursor/hooks.json", '{"hooks": {"stop": "make lint"}}'),
        ("codex", ".codex/config.toml", "[mcp_servers\n"),
        ("codex", ".codex/config.toml", "[tui]\na = 1\n[tui.a]\n"),
        ("gemini", "GEMINI.md", "<!-- forge:end -->\n"),
    ],
)
def test_a_file_that_cannot_be_parsed_leaves_every_file_untouched(repo, client, path, content):
    repo.write(path, content)
    error = repo.refused("connect", client)
    assert error["code"] == "unreadable" and path in error["message"]


def test_a_link_out_of_the_repository_is_refused(repo, tmp_path):
    (tmp_path / "personal").mkdir()
    (repo.root / ".claude").symlink_to(tmp_path / "personal")
    assert repo.refused("connect", "claude")["code"] == "outside-workspace"
    assert list((tmp_path / "personal").iterdir()) == []


def test_a_repository_that_is_the_home_folder_is_refused(repo, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: repo.root)
    assert repo.refused("connect", "claude")["code"] == "outside-workspace"


@pytest.mark.parametrize("rules", ["Run the tests.\n", "Run the tests.\n<!-- forge:begin -->\n"])
def test_a_new_claude_file_imports_the_agents_file(repo, rules):
    repo.write("AGENTS.md", rules)
    repo.workspace.connect("claude")
    assert "\n@AGENTS.md\n" in repo.read("CLAUDE.md")
    repo.workspace.connect("claude", remove=True)
    assert not (repo.root / "CLAUDE.md").exists()


@pytest.mark.parametrize("first", ["claude", "cursor"])
def test_shared_instructions_are_written_once_and_stay_until_the_last_client_is_removed(repo, first):
    repo.write("AGENTS.md", "Run the tests.\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "AGENTS.md" in repo.workspace.connect(first).changed
    shared = repo.read("AGENTS.md")
    assert "`guard`" in shared and "@AGENTS.md" not in shared
    repo.workspace.connect("codex")
    repo.workspace.connect(first, remove=True)
    assert repo.read("AGENTS.md") == shared
    repo.workspace.connect("codex", remove=True)
    assert repo.read("AGENTS.md") == "Run the tests.\n"
    assert (repo.root / "CLAUDE.md").is_symlink()


def test_the_committed_command_answers_with_forge_and_is_silent_without_it(talking, tmp_path):
    talking.workspace.connect("claude")
    command = settings(talking, ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    event = json.dumps({"session_id": "first", "hook_event_name": "SessionStart", "source": "startup"})

    def run(path):
        shell, env = [shutil.which("sh"), "-c", command], os.environ | {"PATH": path}
        done = subprocess.run(shell, cwd=talking.root, env=env, input=event, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert run(str(tmp_path)) == ""
    assert "Cost alerts" in run(f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def test_a_setting_after_a_dotted_key_stays_where_it_is(repo):
    text = 'mcp_servers.own.command = "x"\nmodel = "m"\n'
    repo.write(".codex/config.toml", text)
    repo.workspace.connect("codex")
    values = tomllib.loads(repo.read(".codex/config.toml"))
    assert (values["model"], set(values["mcp_servers"])) == ("m", {"own", "forge"})
    repo.workspace.connect("codex", remove=True)
    assert tomllib.loads(repo.read(".codex/config.toml")) == tomllib.loads(text)


def test_a_teams_own_command_around_the_hook_is_kept(repo):
    own = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint && forge hook claude"}]}]}}
    repo.write(".claude/settings.json", json.dumps(own))
    repo.workspace.connect("claude")
    repo.workspace.connect("claude", remove=True)
    assert json.loads(repo.read(".claude/settings.json")) == own


def test_an_agents_file_that_is_added_later_is_imported(repo):
    repo.workspace.connect("claude")
    repo.write("AGENTS.md", "# Team rules\n")
    assert repo.workspace.connect("claude").changed == ["CLAUDE.md"]
    assert "@AGENTS.md" in repo.read("CLAUDE.md")
