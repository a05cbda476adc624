"""The tools for a model in the code role: read and edit one worktree, and run the gate."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from inspect import getdoc, signature
from pathlib import Path, PureWindowsPath
from typing import Any

from forge.agents.prompt_text import well_formed
from forge.model.errors import ForgeError, Unreadable
from forge.store.disk import write_atomically
from forge.store.files import unignored_files
from forge.store.repo import Repo
from forge.text.file import TextFile, split_lines
from forge.text.globs import governs
from forge.text.names import is_portable
from forge.text.redaction import MASK, redact

GateRunner = Callable[[], tuple[bool, str]]  # whether the gate passed, and its output

_RESULT_CHARACTERS = 24_000
_LINE_CHARACTERS = 2000
_FILE_BYTES = 2_000_000
_JSON_TYPES = {str: "string", int: "integer"}


class _ToolError(Exception):
    """An error that is reported to the model, so that it can try something else."""


@dataclass(frozen=True)
class Tool:
    """A method, described to the model by its docstring and signature."""

    run: Callable[..., str]

    @property
    def description(self) -> str:
        return getdoc(self.run) or ""

    @property
    def schema(self) -> dict[str, Any]:
        parameters = signature(self.run).parameters
        return {
            "type": "object",
            "properties": {name: {"type": _JSON_TYPES[p.annotation]} for name, p in parameters.items()},
            "required": [name for name, p in parameters.items() if p.default is p.empty],
        }

    def arguments(self, raw: str) -> dict[str, Any]:
        parameters = signature(self.run).parameters
        with suppress(ValueError, RecursionError, AttributeError):
            given = {name: value for name, value in json.loads(raw).items() if value is not None}
            fits = all(name in parameters and type(given[name]) is parameters[name].annotation for name in given)
            if fits and given.keys() >= set(self.schema["required"]):
                return given
        raise _ToolError(f"The arguments must be JSON that fits {json.dumps(self.schema)}.")


class Tools:
    def __init__(self, folder: Path, run_gate: GateRunner | None) -> None:
        self._folder = folder
        self._gate = run_gate
        methods: list[Callable[..., str]] = [self.list_files, self.read_file, self.search]
        methods += [self.write_file, self.edit_file, self.delete_file, *([self.run_gate] if run_gate else [])]
        self.offered = {method.__name__: Tool(method) for method in methods}

    def use(self, name: str, arguments: str) -> str:
        """Run a tool, and return its result or error message with secrets redacted."""
        try:
            if name not in self.offered:
                raise _ToolError(f"There is no such tool. There are {', '.join(self.offered)}.")
            tool = self.offered[name]
            result = tool.run(**tool.arguments(arguments))
        except _ToolError as error:
            result = f"Error: {error}"
        except Unreadable as error:
            result = f"Error: the file {error.message}"
        except (OSError, UnicodeError) as error:
            result = f"Error: {getattr(error, 'strerror', None) or 'that is not valid text'}."
        return redact(well_formed(result))

    def list_files(self, path: str = "") -> str:
        """List the files that Git does not ignore. `path` narrows it to a folder or a glob, such as src/**/*.py."""
        return _truncated(iter(self._paths(path)), "Narrow it with `path`.") or "No files."

    def read_file(self, path: str, first_line: int = 1) -> str:
        """Read a text file. A long one comes in parts: ask again with `first_line`."""
        lines = split_lines(redact(self._text(path).text))
        start = max(first_line, 1) - 1
        return (
            _truncated(iter(lines[start:]), "Continue with first_line={next}.", start) or f"It has {len(lines)} lines."
        )

    def search(self, text: str, path: str = "") -> str:
        """Find the lines that hold `text`, taken literally in any letter case. `path` is a folder or a glob."""
        return _truncated(self._matches(text.casefold(), path), "Narrow it with `path`.") or "No matches."

    def write_file(self, path: str, content: str) -> str:
        """Create a file with its folders, or replace all of one. To change part of a file, use edit_file."""
        old = self._text(path) if self._resolve(path).exists() else TextFile()
        return self._save(path, old, content)

    def edit_file(self, path: str, old_text: str, new_text: str) -> str:
        """Replace `old_text`, which must occur exactly once in the file, white space included, with `new_text`."""
        file = self._text(path)
        old_text = TextFile(old_text).text
        count = file.text.count(old_text) if old_text else 0
        if count > 1:
            raise _ToolError(f"old_text occurs {count} times. Add the lines around it.")
        if count == 0:
            raise _ToolError(f"old_text is not in the file. Read it again and copy exactly, leaving out any {MASK}.")
        return self._save(path, file, file.text.replace(old_text, new_text))

    def delete_file(self, path: str) -> str:
        """Delete one file."""
        self._resolve(path).unlink()
        return f"Deleted {path}."

    def run_gate(self) -> str:
        """Run the tests that will judge your work, on the files as they are now."""
        assert self._gate
        passed, output = self._gate()
        return f"The gate {'passed' if passed else 'failed'}.\n{redact(output)[-_RESULT_CHARACTERS:]}"

    @cached_property
    def _repo(self) -> Repo:
        return Repo(self._folder)

    def _resolve(self, path: str) -> Path:
        plain = path.replace("\\", "/").removeprefix("./")
        start = self._repo.start.relative_to(self._repo.root).parts
        # `is_portable` also rejects the other spellings of `.git` that Windows accepts, such as `.git.`.
        if not PureWindowsPath(plain).anchor and is_portable(plain) and "git~1" not in plain.lower().split("/"):
            with suppress(ForgeError):
                return self._repo.file("/".join([*start, plain]))
        raise _ToolError("Give a path from the repository's root, with no `..`, `.git` or symbolic link in it.")

    def _text(self, path: str) -> TextFile:
        file = self._resolve(path)
        if not file.is_file():
            raise _ToolError(f"{path} is not a file. list_files shows what there is.")
        if file.stat().st_size > _FILE_BYTES:
            raise _ToolError(f"{path} is larger than {_FILE_BYTES} bytes.")
        return TextFile.decode(file.read_bytes())

    def _save(self, path: str, old: TextFile, text: str) -> str:
        """The file keeps its encoding, line endings and permissions."""
        if text.count(MASK) > old.raw.count(MASK) and redact(old.raw) != old.raw:
            raise _ToolError(f"{MASK} stands for a secret in this file. Use edit_file on the text around it.")
        raw = TextFile(text).text.replace("\n", old.newline)
        write_atomically(self._resolve(path), TextFile(raw, old.encoding, old.bom).encode())
        return f"Wrote {path}."

    def _paths(self, under: str) -> list[str]:
        glob = under.replace("\\", "/").removeprefix("./").rstrip("/")
        matching = (path for path in unignored_files(self._folder) if glob in ("", ".") or governs(glob, path))
        return [path for path in matching if (self._folder / path).exists()]

    def _matches(self, folded: str, under: str) -> Iterator[str]:
        for path in self._paths(under):
            with suppress(_ToolError, Unreadable, OSError):
                text = self._text(path).text
                # Redact the whole file, because one line of a private key does not look like a secret.
                lines = split_lines(redact(text)) if folded in text.casefold() else []
                yield from (f"{path}:{n}: {line[:300]}" for n, line in enumerate(lines, 1) if folded in line.casefold())


def _truncated(lines: Iterator[str], advice: str, skipped: int = 0) -> str:
    """Join as many lines as fit in a result, then add advice on how to get the rest."""
    kept: list[str] = []
    size = 0
    for line in lines:
        if size > _RESULT_CHARACTERS:
            kept.append(f"[There is more. {advice.format(next=skipped + len(kept) + 1)}]")
            break
        kept.append(line if len(line) <= _LINE_CHARACTERS else f"{line[:_LINE_CHARACTERS]}[the line continues]")
        size += len(kept[-1]) + 1
    return "\n".join(kept)
