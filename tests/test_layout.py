"""The rules that keep the code in shape."""

import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import networkx as nx

import forge

PACKAGE = Path(forge.__file__).parent
LAYERS = [
    "model",
    "text",
    "formats",
    "config",
    "store",
    "index",
    "search",
    "queries",
    "actions",
    "reports",
    "agents",
    "scribe",
    "hooks",
    "hosts",
    "relay",
    "workspace",
    "web",
    "mcp",
    "cli",
]


FRONTS = ("cli", "web", "mcp")
# Pages, the static site, completion, the editor and MCP's resources show a Project without running an operation.
VIEWS = ("forge.web.pages.", "forge.cli.serve.site", "forge.cli.arguments", "forge.cli.editor", "forge.mcp.server")
TREES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_bytes()
    )
    for file in PACKAGE.rglob("*.py")
}


def imports(module):
    """Every name that it imports, including inside functions and for type checking."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def layer_of(name):
    return (*name.split("."), "")[1] if name.startswith("forge") else ""


def importers(prefix):
    return {module for module in TREES for name in imports(module) if f"{name}.".startswith(f"{prefix}.")}


def test_each_package_imports_only_earlier_ones():
    assert {layer_of(module) for module in TREES} == {*LAYERS, "", "__main__"}
    upward = [
        f"{module}: {name}"
        for module in TREES
        if layer_of(module) in LAYERS
        for name in imports(module)
        if layer_of(name) in LAYERS[LAYERS.index(layer_of(module)) + 1 :]
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_cycle():
    edges = {
        (module, name if name in TREES else name.rpartition(".")[0]) for module in TREES for name in imports(module)
    }
    assert list(nx.simple_cycles(nx.DiGraph(edges))) == []


def test_fronts_run_operations_only_through_workspace():
    assert [module for module in importers("forge.actions") if layer_of(module) in FRONTS] == []
    readers = importers("forge.workspace.base.read_project") | importers("forge.index.project.with_project")
    assert [module for module in readers if layer_of(module) in FRONTS and not module.startswith(VIEWS)] == []
    private = {name for name in dir(forge.Workspace) if not name.startswith("__") and name[0] == "_"} | {"_client"}
    assert [
        module
        for module in TREES
        if layer_of(module) in FRONTS
        if any(
            isinstance(node, ast.Attribute) and node.attr in private and ast.unparse(node.value) != "self"
            for node in ast.walk(TREES[module])
        )
    ] == []


def test_only_store_runs_git():
    calls = r"\bgit\.run\(|\brepo\.read\(|\bsupervised_git\.run\(|\bgitpython\.|[\[(]'git',"
    running = importers("git") | {module for module, tree in TREES.items() if re.search(calls, ast.unparse(tree))}
    assert {layer_of(module) for module in running} == {"store"}


def test_no_class_name_is_defined_twice():
    classes = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in classes.items() if count > 1] == []


def test_no_folder_is_crowded():
    files = Counter(file.parent for root in (PACKAGE, Path(__file__).parent) for file in root.rglob("*.py"))
    assert [folder for folder, count in files.items() if count > 16] == []


def test_what_is_posix_only_stands_in_one_module():
    marks = (
        "import fcntl",
        "import pwd",
        "import resource\n",
        "os.killpg",
        "os.fork",
        "os.getuid",
        "SIGKILL",
        "start_new_session",
    )
    holding = {file.name for file in PACKAGE.rglob("*.py") if any(mark in file.read_text("utf-8") for mark in marks)}
    assert holding <= {"processes.py"}


def test_every_export_resolves_and_is_known_to_type_checkers():
    imported = (node for module in TREES if layer_of(module) == "workspace" for node in ast.walk(TREES[module]))
    assert {node.name for node in imported if isinstance(node, ast.alias) and node.asname} == {*forge.__all__} - {
        "Workspace"
    }
    assert [name for name in forge.__all__ if getattr(forge, name).__name__ != name] == []


def test_who_wrote_loads_no_heavy_library(talking):
    talking.json("decide", "Use NATS", "--because", "replay", "--node", "Risk/a")
    talking.json("who-wrote", "Risk/a")
    command = [sys.executable, "-X", "importtime", "-m", "forge", "who-wrote", "Risk/a"]
    loaded = subprocess.run(command, cwd=talking.root, capture_output=True, text=True, check=True).stderr.split()
    assert {"git", "networkx", "whoosh", "markdown_it", "yaml", "jinja2", "pydantic", "filelock"}.isdisjoint(loaded)


def test_whoosh_loads_without_network_modules_and_leaves_them_usable():
    script = """import sys, forge.search.text_index
assert not {"asyncio", "urllib.request"} & sys.modules.keys()
from urllib.request import urlopen"""
    subprocess.run([sys.executable, "-c", script], check=True)
