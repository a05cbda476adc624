"""Every operation is in Python, the CLI, HTTP and MCP, unless the policy forbids it there or it is listed here."""

import ast
import inspect
from pathlib import Path

import pytest

import forge
from forge import Caller, ForgeError, Workspace
from forge.cli.app import command_function
from forge.cli.commands import COMMANDS

_NOT_OPERATIONS = {"create", "as_caller", "in_session"}
OPERATIONS = {name for name, _ in inspect.getmembers(Workspace, callable) if name[0] != "_"} - _NOT_OPERATIONS
FRONTS = {"cli": "local", "web/api": "owner", "mcp": "mcp"}
LEFT_OUT = [
    ("cli web/api mcp", "create_node", "It serves the new-node form. Elsewhere, `node write` creates a node."),
    ("cli", "card_request", "`enrich` sends these prompts itself."),
    ("cli", "latest_run", "`forge status` shows the run."),
    ("web/api mcp", "retro_markdown", "Programs take the JSON."),
    ("mcp", "diff nodes sessions replay tasks", "Every tool takes room in the prompt, and others cover these."),
    ("mcp", "export", "The whole graph is too large for a prompt."),
    ("mcp", "workflows suggest_workflow latest_run", "An agent cannot start or steer a run."),
    ("mcp", "retro_session retro_window retro_patterns digest session_env", "These report on agents' work to people."),
]
COMMANDS_WITHOUT_AN_OPERATION = {"serve", "site", "mcp", "demo"}  # each starts another front


def called_in(source):
    return {
        node.func.attr
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if "workspace" in ast.unparse(node.func.value).lower()
    }


def is_forbidden(workspace, name):
    method = getattr(workspace, name)
    required = [p for p in inspect.signature(method).parameters.values() if p.default is p.empty]
    try:
        method(*["x"] * len(required))
    except ForgeError as error:
        return error.code == "forbidden"
    except AttributeError:  # "x" is no mapping of fields
        pass
    return False


@pytest.mark.parametrize("front", FRONTS)
def test_the_front_has_every_operation(repo, front):
    files = (Path(forge.__file__).parent / front).rglob("*.py")
    missing = OPERATIONS - set().union(*(called_in(file.read_text("utf-8")) for file in files))
    workspace = repo.workspace.as_caller(Caller(access=FRONTS[front]))
    listed = {name for fronts, names, _ in LEFT_OUT if front in fronts.split() for name in names.split()}
    assert listed <= missing
    assert {name for name in missing - listed if not is_forbidden(workspace, name)} == set()


def test_every_command_calls_an_operation():
    without = {name for name in COMMANDS if not called_in(inspect.getsource(command_function(name))) & OPERATIONS}
    assert without == COMMANDS_WITHOUT_AN_OPERATION


def test_a_guest_can_change_nothing(talking):
    guest = talking.workspace.as_caller(Caller(access="guest"))
    before = talking.git("rev-parse", "HEAD"), talking.git("status", "--porcelain")
    allowed = {name for name in OPERATIONS if not is_forbidden(guest, name)}
    assert {"why", "digest"} < allowed
    assert allowed.isdisjoint({"say", "sync", "start_run", "tokens", "use_session", "import_workplans"})
    assert (talking.git("rev-parse", "HEAD"), talking.git("status", "--porcelain")) == before
