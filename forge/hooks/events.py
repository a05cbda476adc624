"""Answer one hook event. A hook never breaks the agent: after any error, or at the time limit, it says nothing."""

import os
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from forge.actions.client import Client
from forge.hooks import advice
from forge.hooks.clients import Advice, CodingAgent, Moment, reply_for
from forge.hooks.memory import Memory
from forge.hooks.tool_edits import edits_in, named_file
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.store.repo import Repo

SECONDS = 5.0
_WARMING_FILE = "warming"
_WARMING_SECONDS = 600  # after this, a build that left its mark is taken to have died


def answer(client: Client, agent: CodingAgent, event: Mapping[str, Any]) -> dict[str, Any] | None:
    name = str(event.get("hook_event_name"))
    # Cursor also runs Claude Code's hooks. A command agent in one of Forge's own runs has been briefed already.
    is_repeat = agent.name != "cursor" and "cursor_version" in event
    if name not in agent.events or is_repeat or os.environ.get("FORGE_ROLE") or _is_warming(client.repo):
        return None
    # A sub-agent has a context of its own.
    conversation = f"{event.get('conversation_id') or event.get('session_id')} {event.get('agent_id') or ''}"
    results: list[tuple[Memory, Advice]] = []

    def attempt(project: Project) -> tuple[Memory, Advice]:
        memory = Memory(client.repo, conversation)
        return memory, _advise(project, memory, agent, agent.events[name], event)

    def work() -> None:
        with suppress(ForgeError if os.environ.get("FORGE_DEBUG") else Exception):
            results.append(client.read(attempt))

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(SECONDS)
    if worker.is_alive():
        _start_warming(client.repo)
    if not results:
        return None
    memory, said = results[0]
    memory.save()
    return reply_for(agent, name, said) if said.text else None


def _advise(project: Project, memory: Memory, agent: CodingAgent, moment: Moment, event: Mapping[str, Any]) -> Advice:
    if moment == Moment.STOP:
        from forge.hooks import turn_end

        is_done = event.get("status", "completed") == "completed" and not event.get("stop_hook_active")
        return Advice(turn_end.at_end(project, memory, is_done), stops=True)
    if moment == Moment.COMPACT:
        # Gemini CLI sends an `auto` event before every request, whether or not it then compresses anything.
        if agent.name != "gemini" or event.get("trigger") == "manual":
            memory.forget_context()
            memory.add("waiting", advice.at_start(project, memory))
        return Advice("")
    if moment == Moment.PROMPT or (moment == Moment.START and not memory.all("began")):
        from forge.hooks import turn_end

        turn_end.note_start(project, memory)
    if moment == Moment.START:
        if event.get("source") in ("compact", "clear"):
            memory.forget_context()
        return Advice(advice.at_start(project, memory) if memory.add("said", "start") else "")
    if not project.nodes.has_decisions():
        said = Advice("")
    elif moment == Moment.PROMPT:
        said = Advice(advice.on_prompt(project, memory, str(event.get("prompt") or "")))
    else:
        files = list(edits_in(project, event.get("tool_input"), folder_of(event) or project.repo.start))
        is_before = moment == Moment.BEFORE_EDIT
        said = (
            advice.before_edit(project, memory, files)
            if is_before
            else Advice(advice.for_files(project, memory, files))
        )
    if said.stops:
        return said
    if moment == Moment.BEFORE_EDIT and not agent.takes_context_before_edits:
        memory.add("waiting", said.text)
        return Advice("")
    return Advice("\n\n".join(filter(None, [*memory.take("waiting"), said.text])))


def folder_of(event: Mapping[str, Any]) -> Path | None:
    """Where the agent is working."""
    roots = event.get("workspace_roots")
    named = event.get("cwd") or (roots[0] if isinstance(roots, list) and roots else None)
    return Path(named) if isinstance(named, str) and os.path.isdir(named) else None


def repository_for(agent: CodingAgent, event: Mapping[str, Any]) -> Path:
    """The connected checkout that holds the edited file, such as a linked worktree, or else the agent's folder."""
    folder = folder_of(event) or Path().absolute()
    for start in (Path(os.path.realpath(folder / (named_file(event.get("tool_input")) or ""))), folder):
        for place in (start, *start.parents):
            if os.path.exists(place / ".git") and os.path.exists(place / agent.hooks_file) and place != Path.home():
                return place
    return folder


def _is_warming(repo: Repo) -> bool:
    try:
        return time.time() - (repo.cache_dir / _WARMING_FILE).stat().st_mtime < _WARMING_SECONDS
    except OSError:
        return False


def _start_warming(repo: Repo) -> None:
    """Build the index in a process that outlives this one, for the next call."""
    from forge.store.processes import start_detached

    repo.cache_dir.mkdir(parents=True, exist_ok=True)
    (repo.cache_dir / _WARMING_FILE).touch()
    start_detached([sys.executable, "-P", "-m", __name__, str(repo.root)], repo.root)


def _warm(root: Path) -> None:
    from forge.index.project import with_project
    from forge.model.listener import Listener
    from forge.search.text_index import with_text_index

    repo = Repo(root)
    try:
        with_project(repo, Listener(), lambda project: (project.history, with_text_index(project, id)))
    finally:
        (repo.cache_dir / _WARMING_FILE).unlink(missing_ok=True)


if __name__ == "__main__":
    _warm(Path(sys.argv[1]))
