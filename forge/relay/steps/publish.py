"""The last step: write the ADRs and the PRD, then open the pull request. Repeating it creates no duplicates."""

import shlex
from collections.abc import Callable
from dataclasses import replace

from forge.actions.client import Client
from forge.actions.recording.turns import Recording
from forge.actions.sessions import set_status
from forge.formats.markdown.agent_text import prose
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION
from forge.model.session import Turn
from forge.model.turn_data import TurnKind
from forge.queries.session_lookup import named_session
from forge.relay.driver import RELAY, Attempt, Driver
from forge.relay.pull_requests import push_and_propose
from forge.relay.run_state import Run
from forge.reports.adr import write_adrs
from forge.reports.prd import write_prd
from forge.reports.rendering import Markdown, render_from
from forge.reports.session_facts import node_facts, session_nodes
from forge.store.remote import remotes
from forge.text.display import one_line, visible
from forge.text.escaping import fence_for
from forge.text.file import split_lines
from forge.text.names import is_chinese
from forge.text.redaction import redact

_OUTPUT_LINES = 15
_PRIORITIES = ("high", "medium", "low")


def publish(attempt: Attempt) -> None:
    relay = replace(attempt.client.caller, name=RELAY.name, agent=RELAY.agent)
    run, client = attempt.run, attempt.client._replace(caller=relay)
    driver = replace(attempt.driver, client=client)
    pushes = driver.opens_pr and bool(remotes.names(client.repo))
    attempt.begin("documents, then the push" if pushes else "documents")
    types = client.read(lambda project: {node.type for node, _ in session_nodes(project, run.session)})
    if DECISION in types:
        _write_document(driver, write_adrs)
    if types:
        _write_document(driver, write_prd)
    driver.write(lambda recording: set_status(recording, "shipped", on_merge=True))
    if not pushes:
        attempt.finish("done", f"Ready on {driver.branch}")
    elif url := _propose(client, run):
        attempt.finish("done", f"Opened {url}", {"pushed": True, "pull_request": url})
    else:
        attempt.finish("done", f"Pushed {driver.branch}", {"pushed": True})


def _propose(client: Client, run: Run) -> str | None:
    body = client.read(lambda project: pull_request_body(project, run))
    try:
        return push_and_propose(client, run.session.title, body)
    except ForgeError as error:
        raise ForgeError(error.code, error.message, f"{error.hint} Or end here with `forge run --no-pr`.") from None


def _write_document(driver: Driver, write: Callable[[Recording], object]) -> None:
    try:
        driver.write(write)
    except ForgeError as error:
        if error.code != "changed-by-hand":
            raise
        driver.client.listener.notice(error.message)


def pull_request_body(project: Project, run: Run) -> str:
    session = named_session(project, run.session.id).session
    nodes = [node_facts(project, session, node, turn, "README.md") for node, turn in session_nodes(project, session)]
    stories = [node for node in nodes if node.type == "UserStory"]
    steps = run.turns(TurnKind.STEP)
    latest = {turn.data.get("step"): turn for turn in steps}
    values = {
        "chinese": is_chinese(run.requirement),
        "requirement": run.requirement,
        "changes": [{"summary": t.text, "files": [write.path for write in t.writes]} for t in run.turns(TurnKind.CODE)],
        "stories": sorted(stories, key=lambda node: [*_PRIORITIES, node.priority].index(node.priority)),
        "decisions": [node for node in nodes if node.type == DECISION and node.status != "rejected"],
        "risks": [node for node in nodes if node.type == "Risk"],
        "gates": [_gate(turn, steps) for turn in latest.values() if turn.data.get("step_kind") == "gate"],
        "reviews": [turn.text for turn in latest.values() if turn.data.get("step_kind") == "review"],
        "approvals": [
            t for t in run.turns(TurnKind.APPROVAL) if t.data.get("verdict") != "rejected" and "gates" not in t.data
        ],
        "warnings": [
            turn.text
            for turn in run.turns(TurnKind.NOTE)
            if turn.data.get("area") == "security" or _is_conflict_note(turn)
        ],
        "documents": [artifact for artifact in session.artifacts if artifact.kind in ("prd", "adr")],
        "session": session,
        "code": _code_span,
        "prose": lambda text: Markdown(prose(text)),
    }
    return redact(render_from(project, "templates", "forge.relay", "pull-request.md.j2", values, escaping=True))


def _is_conflict_note(note: Turn) -> bool:
    return "class:rejected-elsewhere" in note.data.get("evidence", [])


def _gate(turn: Turn, steps: list[Turn]) -> dict[str, object]:
    output = "\n".join(visible(line)[:300] for line in split_lines(turn.text)[2:][-_OUTPUT_LINES:])
    fence = fence_for(output)
    return {
        "command": shlex.join(turn.data.get("command", [])),
        "passed": bool(turn.data.get("ok")),
        "seconds": round(turn.data.get("seconds", 0), 1),
        "failures": sum(t.data.get("step") == turn.data.get("step") and not t.data.get("ok") for t in steps),
        "output": Markdown(f"{fence}text\n{output}\n{fence}" if output else ""),
    }


def _code_span(text: str) -> Markdown:
    line = one_line(text)
    return Markdown(f"{fence_for(line)} {line} {fence_for(line)}" if "`" in line else f"`{line}`")
