"""Calling an agent for a step, so that nothing paid for is asked for twice."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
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
from forge.relay.driver import GO_ON, Attempt, Stop
from forge.relay.prompting import PromptKind, prompt_for
from forge.relay.protected_files import is_dropping
from forge.relay.workflows.catalog import load_workflow
from forge.relay.workflows.model import ERROR, Step
from forge.store.repo import Repo
from forge.store.state import load_state, save_state
from forge.store.worktrees import Scratch
from forge.text.redaction import redact_values

T = TypeVar("T")
Receipt = dict[str, Any]  # `reply`, `usage`, and whatever else the step needs in order to record it

_LIMIT_FIELDS = {"timeout": "timeout", "token-limit": "max_tokens"}


def once(attempt: Attempt, role: str, call: Callable[[Agent], Receipt]) -> Receipt:
    """The call's result waits outside the tree until its turn lands, in case a kill or a hook comes between."""
    repo = attempt.client.repo
    key = {**attempt.keys, "role": role}
    kept = load_state(repo, "receipt")
    if kept.get("for") == key and isinstance(kept.get("receipt"), dict):
        return dict(kept["receipt"])
    agent = agent_for(role, personal_settings())
    attempt.begin(f"{role} agent ({agent.model or agent.flavor})")
    receipt: Receipt = redact_values(call(agent))
    save_state(repo, "receipt", {"for": key, "receipt": receipt})
    return receipt


def forget_receipt(repo: Repo) -> None:
    if load_state(repo, "receipt"):
        save_state(repo, "receipt", {})


def task_for(attempt: Attempt, kind: PromptKind, agent: Agent, scratch: Scratch) -> AgentTask:
    step, usual = attempt.client.read(lambda project: _as_now_written(project, attempt)), Limits()
    prompt = attempt.client.read(lambda project: prompt_for(project, kind, briefing(project, attempt), agent.role))
    limits = replace(usual, seconds=step.timeout or usual.seconds, tokens=step.max_tokens or usual.tokens)
    return AgentTask(prompt, scratch.folder, attempt.run.session.id, limits)


def usage_data(agent: Agent, usage: AgentUsage) -> CallData:
    return CallData(role=agent.role, model=agent.model, flavor=agent.flavor, seconds=usage.seconds, **usage.turn_data())


def failure_receipt(agent: Agent, failure: AgentFailure) -> Receipt:
    why = {"kind": failure.kind, "detail": failure.detail, "hint": failure.hint}
    return {"failure": why, "usage": usage_data(agent, failure.usage)}


def consult(
    attempt: Attempt, kind: PromptKind, role: str, read: Callable[[str], T], check: Callable[[T], None] | None = None
) -> tuple[T | None, Receipt]:
    """Ask a role that only replies. It works in a scratch worktree, and whatever it changes there is thrown away."""

    def call(agent: Agent) -> Receipt:
        with pending_code.checkout(attempt.client.repo, attempt.run) as (scratch, is_whole):
            if not is_whole:
                raise pending_code.lost(attempt.run)
            before = scratch_state(scratch)
            try:
                answer = ask(agent, task_for(attempt, kind, agent, scratch), read, check)
            except AgentFailure as failure:
                return failure_receipt(agent, failure)
            exchange = answer.exchange
            return {
                "reply": to_json(answer.value),
                "usage": usage_data(agent, answer.usage),
                "strayed": strayed(scratch, before),
                "proof": {
                    "request_sha256": _sha256(exchange.request),
                    "reply_sha256": _sha256(exchange.reply),
                    "requested_at": exchange.requested_at,
                    "replied_at": exchange.replied_at,
                },
            }

    receipt = once(attempt, role, call)
    return (read(json.dumps(receipt["reply"])) if "reply" in receipt else None), receipt


def scratch_state(scratch: Scratch) -> set[tuple[str, int]]:
    """Each changed file, with when it was changed."""
    files = {path: scratch.folder / path for path in scratch.changed() if not is_dropping(path)}
    return {(path, file.stat().st_mtime_ns if file.exists() else 0) for path, file in files.items()}


def strayed(scratch: Scratch, before: set[tuple[str, int]]) -> list[str]:
    return sorted({path for path, _ in before ^ scratch_state(scratch)})


def note_straying(recording: Recording, attempt: Attempt, receipt: Receipt) -> None:
    if paths := receipt.get("strayed"):
        text = f"The {receipt['usage']['role']} agent changed files that it may only read. Discarded: {listed(paths)}"
        attempt.note(
            recording, text, "read-only-violation", "security", "warning", NoteData(flavor=receipt["usage"]["flavor"])
        )
        recording.project.listener.notice(text)


def note_failure(recording: Recording, attempt: Attempt, receipt: Receipt, *, with_usage: bool = False) -> None:
    failure, usage = receipt["failure"], receipt["usage"]
    kind = "timeout" if failure["kind"] == "timeout" else f"agent-{failure['kind']}"
    text = f"The {usage['role']} agent failed ({failure['kind']}): {failure['detail']}"
    attempt.note(recording, text, kind, "harness", more=usage if with_usage else NoteData(flavor=usage["flavor"]))


def give_up(attempt: Attempt, receipt: Receipt, data: StepData | None = None) -> None:
    """Record a call that gave nothing usable. Unless the workflow has a way on, the run halts at this step."""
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
        hint = f"{failure['hint']} {GO_ON}"
        raise Stop("failed", reason, hint, field=field, detail=failure["detail"], resumable=True)


def listed(paths: list[str]) -> str:
    return ", ".join(paths[:8]) + f" and {len(paths) - 8} more" * (len(paths) > 8)


def _as_now_written(project: Project, attempt: Attempt) -> Step:
    """A run keeps its rules, but a limit that stopped it must be raisable."""
    try:
        return load_workflow(project, attempt.run.workflow).steps.get(attempt.step.id, attempt.step)
    except ForgeError:
        return attempt.step


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
