"""The files that a code agent may not change, especially those that define the gates that test its work."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from forge.text.globs import governs

_TOOL_OUTPUT_GLOBS = (
    *("__pycache__", "*.py[co]", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"),
    *("*.egg-info", ".tox", ".nox", ".venv", "node_modules", ".DS_Store", ".aider*"),
)
# Config files that tell these programs what to run, although the command does not name them.
_CONFIG_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "pytest": ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    "pre-commit": (".pre-commit-config.yaml",),
}
# The file arguments of these programs are the code being checked, so they are not part of the gate.
_FILE_CHECKERS = (
    *("grep", "test", "[", "cat", "ls", "ruff", "mypy", "flake8", "pylint", "black", "py_compile", "doctest"),
    *("eslint", "prettier", "tsc", "shellcheck", "cc", "gcc", "clang"),
)
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
PACKAGE_FILE = "package.json"


def is_tool_output(path: str) -> bool:
    return any(governs(glob, path) for glob in _TOOL_OUTPUT_GLOBS)


def gate_globs(command: Sequence[str], tracked: Collection[str]) -> list[str]:
    """The files that make up a gate: those its command names, and the config files of the programs it runs."""
    lines = _simple_commands(command)
    # A name also counts in any folder that the command may have entered first.
    entered = [after for words in lines for word, after in pairwise(words) if word in ("cd", "-C")]
    return [f"/{path}" for folder in ["", *entered] for words in lines for path in _gate_files(words, folder, tracked)]


def runs_package_scripts(command: Sequence[str]) -> bool:
    return any(posixpath.basename(word) in _PACKAGE_MANAGERS for words in _simple_commands(command) for word in words)


def _simple_commands(command: Sequence[str]) -> list[list[str]]:
    """Arguments may be shell lines, as after `sh -c`. An argument with spaces may be a path, so keep it whole too."""
    line = " ".join(command).replace("\\", "/")
    split = [re.findall(r"""[^\s"'=<>(),]+""", part) for part in re.split(r"[;&|\n`]", line)]
    return [*split, [part for part in command if " " in part]]


def _gate_files(words: list[str], folder: str, tracked: Collection[str]) -> Iterator[str]:
    def resolve(name: str) -> str:
        return posixpath.normpath(posixpath.join(folder, name))

    for before, word in pairwise(["", *words]):
        name = posixpath.basename(word)
        if name in _FILE_CHECKERS and resolve(word) not in tracked and before in ("", "-c", "-m", "npx", "!"):
            return
        yield from map(resolve, _CONFIG_FILES.get(name, ()))
        if (path := resolve(word.partition("::")[0])) in tracked:
            yield path
        if before == "-m":
            module = resolve(word.replace(".", "/"))
            own = [file for file in (f"{module}.py", f"{module}/__main__.py") if file in tracked]
            # A new `pytest.py` would be run in place of the installed module.
            yield from own or (f"{module}.py", module)
