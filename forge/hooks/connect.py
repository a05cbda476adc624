"""Add Forge's MCP server, hooks and instruction lines to a coding agent's files in this repository, or remove them."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forge.hooks.clients import CODING_AGENTS, CodingAgent, Moment
from forge.hooks.json_editing import edit_json
from forge.model.errors import ForgeError
from forge.store.disk import read_if_present, remove, write_atomically
from forge.store.repo import Repo
from forge.text.diffs import make_diff
from forge.text.file import TextFile
from forge.text.redaction import redact

Edit = Callable[[str], str]
_TIMEOUT_SECONDS = 15
_BEGIN, _END = "<!-- forge:begin -->", "<!-- forge:end -->"
_BLOCK = rf"(?s)\n?{_BEGIN}.*?{_END}\n?"
_INSTRUCTIONS = """## Decisions

This repository's decisions and rejected options are kept in Forge. If you have its MCP tools or its command:

- Call `guard` with your plan before you add a dependency or change a design.
- Ask `why` before you undo something that looks odd.
- Record each design choice with `decide`, with the options you rejected. A person accepts it."""


@dataclass(frozen=True)
class Connected:
    changed: list[str]
    diffs: dict[str, str]  # by path
    next: str | None


def connect(repo: Repo, agent: CodingAgent, dry_run: bool, is_removal: bool) -> Connected:
    """Every file is parsed before any is written. Nothing is committed."""
    if repo.root == Path.home().resolve():
        message = "This repository is your home folder, where these files would apply to every project."
        raise ForgeError("outside-workspace", message, "Run this in a project's own repository.")
    old: dict[str, TextFile] = {}
    new: dict[str, str] = {}
    linked = set()  # deleting one of these would leave a broken link
    for name, edit in _edits(repo, agent, is_removal):
        path = _real_path(repo, name)
        linked |= {path} if (repo.root / name).is_symlink() else set()
        old.setdefault(path, TextFile.named(path, read_if_present(repo.root / path) or b""))
        try:
            new[path] = edit(new.get(path, old[path].text))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            hint = "Nothing was changed. Fix that file (JSON cannot have comments), and run this again."
            raise ForgeError(
                "unreadable", f"{path} cannot be parsed as that agent's settings: {error}.", hint
            ) from None
    changed = {path: text for path, text in new.items() if text != old[path].text}
    for path, text in {} if dry_run else changed.items():
        if text.strip() or path in linked:
            file = old[path]
            write_atomically(
                repo.file(path), TextFile(text.replace("\n", file.newline), file.encoding, file.bom).encode()
            )
        else:
            remove(repo, path)
    diffs = {path: redact(make_diff(old[path].lines, TextFile(text).lines)) for path, text in changed.items()}
    return Connected(list(changed), diffs, None if is_removal or dry_run or not changed else agent.next)


def _edits(repo: Repo, agent: CodingAgent, is_removal: bool) -> Iterator[tuple[str, Edit]]:
    yield agent.hooks_file, lambda text: edit_json(text, lambda values: _set_hooks(values, agent, is_removal))
    if agent.mcp_file.endswith(".toml"):
        yield agent.mcp_file, lambda text: _edit_toml(text, is_removal)
    else:
        yield (
            agent.mcp_file,
            lambda text: edit_json(text, lambda values: _set_server(values, "mcpServers", agent.name, is_removal)),
        )
    own = _real_path(repo, agent.instructions_file)
    sharing = (other for other in CODING_AGENTS.values() if other != agent and _is_connected(repo, other))
    if not is_removal or all(_real_path(repo, other.instructions_file) != own for other in sharing):
        # Claude Code stops reading AGENTS.md once there is a CLAUDE.md, unless that imports it.
        imports = own == "CLAUDE.md" and bool(re.sub(_BLOCK, "", _text(repo, "AGENTS.md")).strip())
        yield own, _without_instructions if is_removal else lambda text: _with_instructions(text, imports)


def _command(agent: CodingAgent) -> str:
    """Exit code 2 blocks the agent, and an older Forge, or another program named `forge`, would give it."""
    return f"forge hook {agent.name} 2>/dev/null || true"


def _is_ours(entry: Any, agent: CodingAgent) -> bool:
    return isinstance(entry, dict) and entry.get("command") == _command(agent)


def _set_hooks(values: dict[str, Any], agent: CodingAgent, is_removal: bool) -> None:
    if is_removal and f"forge hook {agent.name}" not in json.dumps(values):
        return
    is_flat = agent.name == "cursor"
    if is_flat and not is_removal:
        values.setdefault("version", 1)
    hooks = values.setdefault("hooks", {})
    for event, moment in agent.events.items():
        entries = hooks.setdefault(event, [])
        handlers = entries if is_flat else [handler for group in entries for handler in group.get("hooks", [])]
        if is_removal:
            hooks[event] = [kept for entry in entries if (kept := _without_ours(entry, agent)) is not None]
        elif not any(f"forge hook {agent.name}" in str(handler) for handler in handlers):
            timeout = _TIMEOUT_SECONDS * (1000 if agent.name == "gemini" else 1)
            handler = {"command": _command(agent), "timeout": timeout}
            matcher = {"matcher": agent.edit_tools} if moment in (Moment.BEFORE_EDIT, Moment.AFTER_EDIT) else {}
            entries.append(handler | matcher if is_flat else matcher | {"hooks": [{"type": "command", **handler}]})
        if not hooks[event]:
            del hooks[event]
    if not hooks:
        del values["hooks"]
    if is_flat and values.keys() == {"version"}:
        values.clear()


def _without_ours(entry: Any, agent: CodingAgent) -> Any:
    """A handler or a group of them, or None if nothing else is left of it."""
    if "hooks" not in entry or not any(_is_ours(handler, agent) for handler in entry["hooks"]):
        return None if _is_ours(entry, agent) else entry
    others = [handler for handler in entry["hooks"] if not _is_ours(handler, agent)]
    return entry | {"hooks": others} if others else None


def _set_server(values: MutableMapping[str, Any], key: str, client: str, is_removal: bool) -> None:
    """A `forge` server that the team set up in its own way is left alone."""
    # Cursor does not start a server in the project's folder.
    ours = {"command": "forge", "args": ["-C", "${workspaceFolder}", "mcp"] if client == "cursor" else ["mcp"]}
    if not is_removal and values.get(key, {}).get("forge") is None:
        if key in values:
            values[key]["forge"] = ours
        else:
            values[key] = {"forge": ours}
    elif is_removal and values.get(key, {}).get("forge") == ours:
        del values[key]["forge"]
        if not values[key]:
            del values[key]


def _edit_toml(text: str, is_removal: bool) -> str:
    import tomlkit

    wanted = tomllib.loads(text)
    _set_server(wanted, "mcp_servers", "codex", is_removal)
    document = tomlkit.parse(text)
    _set_server(document, "mcp_servers", "codex", is_removal)
    edited = tomlkit.dumps(document)
    if (
        tomllib.loads(edited) != wanted
    ):  # after dotted keys, tomlkit puts the table above settings that it then takes in
        edited = f"{text.rstrip()}\n\n{tomlkit.dumps({'mcp_servers': {'forge': wanted['mcp_servers']['forge']}})}"
    return edited.rstrip("\n") + text[len(text.rstrip("\n")) :] if text else edited


def _with_instructions(text: str, imports_agents_file: bool) -> str:
    lead = "@AGENTS.md\n\n" * (not _without_instructions(text).strip() and imports_agents_file)
    block = f"{_BEGIN}\n{lead}{_INSTRUCTIONS}\n{_END}\n"
    if _BEGIN in text:
        return text if lead in text else text.replace(f"{_BEGIN}\n", f"{_BEGIN}\n{lead}", 1)
    return f"{text}\n{block}" if text else block


def _without_instructions(text: str) -> str:
    if text.count(_BEGIN) != text.count(_END):
        raise ValueError(f"it has only one of {_BEGIN} and {_END}")
    kept, *rest = re.split(_BLOCK, text)
    for part in rest:
        kept += f"\n{part}" if kept and part and not kept.endswith("\n") else part
    return kept


def _is_connected(repo: Repo, agent: CodingAgent) -> bool:
    return f"forge hook {agent.name}" in _text(repo, agent.hooks_file)


def _text(repo: Repo, path: str) -> str:
    return (read_if_present(repo.root / path) or b"").decode(errors="replace")


def _real_path(repo: Repo, path: str) -> str:
    """CLAUDE.md is often a link to AGENTS.md. A link that leaves the repository is refused."""
    real = Path(os.path.realpath(repo.root / path))
    resolved = real.relative_to(repo.root).as_posix() if real.is_relative_to(repo.root) else path
    repo.file(resolved)
    return resolved
