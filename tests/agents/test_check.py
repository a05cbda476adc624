import json
import sys
from types import SimpleNamespace

import pytest
import typer

from forge.agents.check import check_agents
from forge.cli.relay import agents
from tests.relay.model_server import Say, Status, Use

OK = Say({"ok": True})


@pytest.fixture
def checked(repo, personal_config):
    def run(config):
        personal_config.write_text(config)
        return check_agents(repo.root)

    return run


def command(*arguments, role="default"):
    return f"[agents.{role}]\ncommand = {json.dumps([sys.executable, *arguments])}\n"


def test_each_role_is_called_and_a_default_model_is_tried_with_tools(checked, model_server):
    model_server.script(OK, OK, Use("list_files"), Say("OK"))
    result = checked(model_server.config() + model_server.config("anthropic", "scribe", model="small"))
    assert result.ok
    assert [(check.role, check.model, check.input_tokens) for check in result.agents] == [
        ("default", "scripted", 100),
        ("scribe", "small", 100),
        ("code", "scripted", 200),
    ]
    assert model_server.requests[-1].texts[-1] == "No files."


@pytest.mark.parametrize(
    ("settings", "step", "code", "hint"),
    [
        ({"api_key_env": "UNSET_KEY"}, OK, "missing-key", "Set UNSET_KEY"),
        ({}, Status(401), "agent-unauthorised", "api_key_env"),
        ({}, Status(404, "model 'scripted' not found"), "agent-refused", "Set `model`"),
        ({"model": "deepseek:m"}, Status(400, "Model Not Exist"), "agent-refused", 'provider = "deepseek"'),
        ({}, Status(404, "Not Found"), "agent-refused", "often ends in /v1"),
        ({}, Status(400, "scripted does not support tools"), "agent-refused", "needs tool calls"),
        ({}, Say("OK"), "agent-malformed", "needs tool calls"),
    ],
)
def test_a_models_failure_has_a_next_step(checked, model_server, settings, step, code, hint):
    model_server.script(step)
    result = checked(model_server.config(role="code", **settings))
    [check] = result.agents
    assert (result.ok, check.ok, check.code) == (False, False, code)
    assert hint in check.hint


def test_one_failure_does_not_stop_the_other_checks(checked, model_server, monkeypatch):
    monkeypatch.setattr("forge.agents.settings.find_spec", lambda name: None)
    config = '[agents.qa]\nmodel = 3\n[agents.pm]\ncommand = ["no-such-program"]\n' + model_server.config(role="scribe")
    config += command("-c", "print('Please log in')", role="architect") + command("-c", "", role="code")
    checks = checked(config).agents
    assert [check.code for check in checks] == ["bad-config", "no-agent", "missing-extra", "agent-malformed", None]
    assert checks[1].command == "no-such-program"
    assert "Please log in" in checks[3].cause


def test_a_command_runs_in_a_clone_that_does_not_lead_back(checked, repo):
    script = """
import os, subprocess
open("README.md", "w").write("Changed")
open(os.environ["PWD"] + "/made", "w")
for line in ("config test.changed yes", "branch stray", "push origin stray"):
    subprocess.run(["git", *line.split()])
print('{"ok": true}')
"""
    repo.write("agent.py", script)
    repo.git("add", "agent.py")
    repo.git("commit", "-m", "Add an agent")

    def state():
        return [repo.git(*line.split()) for line in ("status --short", "for-each-ref", "config --local --list")]

    before = state()
    assert checked(command("agent.py")).ok
    assert state() == before


def test_with_no_agent_the_command_prints_an_example_and_exits_1(checked, monkeypatch, capsys):
    monkeypatch.setattr(agents, "workspace", lambda: SimpleNamespace(check_agents=lambda: checked("")))
    monkeypatch.setattr("forge.cli.invocation.options.json", False)
    with pytest.raises(typer.Exit) as caught:
        agents.check()
    assert caught.value.exit_code == 1
    assert "[agents.default]" in capsys.readouterr().out
