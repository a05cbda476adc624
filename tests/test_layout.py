"""The rules that keep the code in shape."""

import ast
import subprocess
import sys
from pathlib import Path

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
    "hosts",
    "relay",
    "workspace",
    "web",
    "mcp",
    "cli",
]


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def layer_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_each_package_imports_only_earlier_ones():
    upward = [
        f"{file.name}: {name}"
        for file in PACKAGE.rglob("*.py")
        if layer_of(file) in LAYERS
        for name in imports(file)
        if name.startswith("forge.") and name.split(".")[1] in LAYERS[LAYERS.index(layer_of(file)) + 1 :]
    ]
    assert upward == []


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


def test_every_export_resolves():
    assert [name for name in forge.__all__ if getattr(forge, name).__name__ != name] == []


def test_who_wrote_loads_no_heavy_library(talking):
    talking.json("decide", "Use NATS", "--because", "replay", "--node", "Risk/a")
    talking.json("who-wrote", "Risk/a")
    command = [sys.executable, "-X", "importtime", "-m", "forge", "who-wrote", "Risk/a"]
    loaded = subprocess.run(command, cwd=talking.root, capture_output=True, text=True, check=True).stderr.split()
    assert {"git", "networkx", "whoosh", "markdown_it", "yaml", "jinja2", "pydantic", "filelock"}.isdisjoint(loaded)
