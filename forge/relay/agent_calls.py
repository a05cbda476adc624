"""Call an agent for a step, and cache the result so that the same call is never paid for twice."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, TypeVar

from forge.actions.recording.turns import Recording
from forge.agents import Agent, AgentFailure, AgentTask, AgentUsage, Limits, agent_for, ask
from forge.config import personal_settings
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.json_form import to_json
from forge.model.turn_data import CallData, NoteData, StepData
from forge.relay import pending_code
from forge.relay.briefing import briefing
from forge.relay.driver import RETRY_HINT, Attempt, Stop
from forge.relay.prompting import PromptKind, prompt_for
from forge.relay.protected_files import is_tool_output
from forge.relay.workflows.catalog import load_workflow
from forge.relay.workflows.model import ERROR, Step
from forge.store.repo import Repo
from forge.store.state import load_state, save_state
from forge.store.worktrees import Scratch
from forge.text.display import listed
from forge.text.redaction import redact_values

T = TypeVar("T")
Receipt = dict[str, Any]  # `reply`, `usage`, and whatever else the step needs in order to record it

_LIMIT_FIELDS = {"timeout": "timeout", "token-limit": "max_tokens"}


def call_once(attempt: Attempt, role: str, call: Callable[[Agent], Receipt]) -> Receipt:
    """Cache the result outside the tree until its turn is committed, in case the process is killed or a hook fails."""
    repo = attempt.client.repo
    key = {**attempt.keys, "role": role}
    cached = load_state(repo, "receipt")
    if cached.get("for") == key and isinstance(cached.get("receipt"), dict):
        return dict(cached["receipt"])
    agent = agent_for(role, personal_settings())
    attempt.begin(f"{role} agent ({agent.model or agent.flavor})", _limits(attempt).seconds)
    receipt: Receipt = redact_values(call(agent))
    save_state(repo, "receipt", {"for": key, "receipt": receipt})
    return receipt


def forget_receipt(repo: Repo) -> None:
    if load_state(repo, "receipt"):
        save_state(repo, "receipt", {})


def task_for(attempt: Attempt, kind: PromptKind, agent: Agent, scratch: Scratch) -> AgentTask:
    prompt = attempt.client.read(lambda project: prompt_for(project, kind, briefing(project, attempt), agent.role))
    return AgentTask(prompt, scratch.folder, attempt.run.session.id, _limits(attempt))


def _limits(attempt: Attempt) -> Limits:
    step, defaults = attempt.client.read(lambda project: _current_step_definition(project, attempt)), Limits()
    return Limits(seconds=step.timeout or defaults.seconds, tokens=step.max_tokens or defaults.tokens)


def usage_data(agent: Agent, usage: AgentUsage) -> CallData:
    return CallData(role=agent.role, model=agent.model, flavor=agent.flavor, seconds=usage.seconds, **usage.turn_data())


def failure_receipt(agent: Agent, failure: AgentFailure) -> Receipt:
    why = {"kind": failure.kind, "detail": failure.detail, "hint": failure.hint}
    return {"failure": why, "usage": usage_data(agent, failure.usage)}


def consult(
    attempt: Attempt, kind: PromptKind, role: str, read: Callable[[str], T], check: Callable[[T], None] | None = None
) -> tuple[T | None, Receipt]:
    """Ask an agent that should only reply. It runs in a scratch worktree, and any changes there are discarded."""

    def call(agent: Agent) -> Receipt:
        with pending_code.checkout(attempt.client.repo, attempt.run) as (scratch, is_applied):
            if not is_applied:
                raise pending_code.cannot_apply(attempt.run)
            before = scratch_state(scratch)
            try:
                answer = ask(agent, task_for(attempt, kind, agent, scratch), read, check)
            except AgentFailure as failure:
                return failure_receipt(agent, failure)
            exchange = answer.exchange
            return {
                "reply": to_json(answer.value),
                "usage": usage_data(agent, answer.usage),
                "strayed": changed_paths(scratch, before),
                "proof": {
                    "request_sha256": _sha256(exchange.request),
                    "reply_sha256": _sha256(exchange.reply),
                    "requested_at": exchange.requested_at,
                    "replied_at": exchange.replied_at,
                },
            }

    receipt = call_once(attempt, role, call)
    return (read(json.dumps(receipt["reply"])) if "reply" in receipt else None), receipt


def scratch_state(scratch: Scratch) -> set[tuple[str, int]]:
    """Each changed file, with its modification time."""
    files = {path: scratch.folder / path for path in scratch.changed() if not is_tool_output(path)}
    return {(path, file.stat().st_mtime_ns if file.exists() else 0) for path, file in files.items()}


def changed_paths(scratch: Scratch, before: set[tuple[str, int]]) -> list[str]:
    return sorted({path for path, _ in before ^ scratch_state(scratch)})


def note_read_only_violation(recording: Recording, attempt: Attempt, receipt: Receipt) -> None:
    if paths := receipt.get("strayed"):
        text = (
            f"The {receipt['usage']['role']} agent changed files that it may only read. Discarded: {listed(paths, 8)}"
        )
        attempt.note(
            recording, text, "read-only-violation", "security", "warning", NoteData(flavor=receipt["usage"]["flavor"])
        )
        recording.project.listener.notice(text)


def note_failure(recording: Recording, attempt: Attempt, receipt: Receipt, *, with_usage: bool = False) -> None:
    failure, usage = receipt["failure"], receipt["usage"]
    kind = "timeout" if failure["kind"] == "timeout" else f"agent-{failure['kind']}"
    text = f"The {usage['role']} agent failed ({failure['kind']}): {failure['detail']}"
    attempt.note(recording, text, kind, "harness", more=usage if with_usage else NoteData(flavor=usage["flavor"]))


def record_failure(attempt: Attempt, receipt: Receipt, data: StepData | None = None) -> None:
    """Record a call that produced no usable reply. The run halts at this step unless the workflow handles the error."""
    step, failure = attempt.step, receipt["failure"]
    halts = step.on[ERROR].to == "failed"
    reason = f"The {step.role} agent failed ({failure['kind']})"
    attempt.finish(
        ERROR,
        f"{reason}: {failure['detail']}",
        receipt["usage"] | (data or {}),
        lambda recording: note_failure(recording, attempt, receipt),
        again=halts,
    )
    if halts:
        forget_receipt(attempt.client.repo)
        limit = _LIMIT_FIELDS.get(failure["kind"])
        field = f"steps.{step.id}.{limit}" if limit else f"agents.{step.role}"
        hint = f"{failure['hint']} {RETRY_HINT}"
        raise Stop("failed", reason, hint, field=field, detail=failure["detail"], resumable=True)


def _current_step_definition(project: Project, attempt: Attempt) -> Step:
    """A run keeps its original workflow, but limits come from the current file so that the user can raise them."""
    try:
        return load_workflow(project, attempt.run.workflow).steps.get(attempt.step.id, attempt.step)
    except ForgeError:
        return attempt.step


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
