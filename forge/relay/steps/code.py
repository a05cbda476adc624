"""The code agent's step. The agent works in a scratch worktree, and its changes are kept on a side branch."""

from forge.actions.recording.turns import Recording
from forge.agents import Agent, AgentFailure, write_code
from forge.model.errors import ForgeError
from forge.model.session import Actor
from forge.model.turn_data import AgentData, NoteData, TurnKind, in_step
from forge.relay import agent_calls, gates, pending_code
from forge.relay.agent_calls import Receipt
from forge.relay.briefing import design_step
from forge.relay.driver import Attempt
from forge.relay.feedback.code_report import read_code_reply
from forge.relay.gates import Command
from forge.relay.workflows.model import Step
from forge.store import worktrees
from forge.store.worktrees import Scratch
from forge.text.display import listed
from forge.text.redaction import redact

_REPLY_CHARACTERS = 60_000


def implement(attempt: Attempt) -> None:
    # Check gate approval before the paid agent call, because a model runs the gates from its tool loop.
    gate_commands = gates.ready_gates(attempt.driver, attempt.driver.workflow.gates) if attempt.step.writes else []
    receipt = agent_calls.call_once(attempt, "code", lambda agent: _call(attempt, agent, gate_commands))
    snapshot = pending_code.CodeSnapshot(*receipt["snapshot"]) if "snapshot" in receipt else None
    data = pending_code.work_data(attempt.client.repo, snapshot) if snapshot else {}
    if snapshot:
        worktrees.keep_on_branch(attempt.client.repo, attempt.run.work_branch, snapshot.commit)
    if "failure" in receipt:
        agent_calls.record_failure(attempt, receipt, data)
        return

    run = attempt.run
    reply = attempt.client.read(lambda project: read_code_reply(project, receipt["reply"], run.open_comments))
    if snapshot and reply.changes_design and (design := design_step(attempt)):
        text = f"A comment changes the design, so it goes to the Architect\n\n{reply.summary}".strip()
        attempt.finish("done", text, receipt["usage"] | {"next": design.id, "restart": True})
        return
    if snapshot and reply.report:
        data["report"] = reply.report

    def add_turns(recording: Recording) -> None:
        if snapshot:
            _note_refusals(recording, attempt, snapshot)
        else:
            agent_calls.note_read_only_violation(recording, attempt, receipt)
            keys = in_step(attempt.keys, AgentData(read_only=True))
            recording.add(TurnKind.AGENT, reply.summary, keys, actor=Actor("code", agent=True))

    text = "Read the code, and changed nothing"
    if snapshot:
        text = f"Changed {listed(snapshot.files, 8) or 'no files'}\n\n{reply.summary}".strip()
    attempt.finish("done", text, receipt["usage"] | data, add_turns)


def _call(attempt: Attempt, agent: Agent, gate_commands: list[tuple[Step, Command]]) -> Receipt:
    client, run, writes = attempt.client, attempt.run, attempt.step.writes

    def snapshot(scratch: Scratch) -> pending_code.CodeSnapshot:
        message = f"Attempt {attempt.number} at {attempt.step.id}, in {run.id}"
        return client.read(lambda project: pending_code.snapshot(project, scratch, gate_commands, message))

    with pending_code.checkout(client.repo, run) as (scratch, is_applied):
        if not is_applied:
            client.listener.notice(
                "The earlier attempt's code does not apply to this branch, so this attempt starts over."
            )
        before = agent_calls.scratch_state(scratch)
        task = agent_calls.task_for(attempt, "code", agent, scratch)
        try:
            answer = write_code(
                agent, task, (lambda: _run_gates(attempt, snapshot(scratch), gate_commands)) if gate_commands else None
            )
            receipt = {"reply": answer.value, "usage": agent_calls.usage_data(agent, answer.usage)}
        except AgentFailure as failure:
            receipt = agent_calls.failure_receipt(agent, failure)
        if not writes:
            return receipt | {"strayed": agent_calls.changed_paths(scratch, before)}
        final_snapshot = snapshot(scratch)
    if "reply" in receipt:
        receipt["reply"] = redact(str(receipt["reply"]))[-_REPLY_CHARACTERS:]
    return receipt | ({"snapshot": list(final_snapshot)} if final_snapshot.files or "reply" in receipt else {})


def _run_gates(
    attempt: Attempt, snapshot: pending_code.CodeSnapshot, gate_commands: list[tuple[Step, Command]]
) -> tuple[bool, str]:
    """Run the gates on a copy, exactly as the gate steps will run them."""
    repo = attempt.client.repo
    output = [f"Your changes to {listed(snapshot.refused, 8)} are not allowed, and are left out."] * bool(
        snapshot.refused
    )
    for step, command in gate_commands:
        with worktrees.scratch_worktree(repo, attempt.run.id) as copy:
            copy.apply(worktrees.patch_of(repo, snapshot.commit) or b"")
            try:
                verdict = gates.run_gate(repo, step, command, copy.folder)
            except ForgeError as error:
                verdict = gates.Verdict(None, error.message)
        output.append(verdict.output)
        if verdict.exit_code != 0:
            return False, "\n".join(output)
    return True, "\n".join(output)


def _note_refusals(recording: Recording, attempt: Attempt, snapshot: pending_code.CodeSnapshot) -> None:
    refusals = (
        ("protected-path", snapshot.refused, "Discarded changes to files that are not the code agent's to change"),
        ("secret-in-code", snapshot.masked, "Masked what looks like a secret, and must come from the environment, in"),
    )
    for kind, paths, description in refusals:
        if paths:
            text = f"{description}: {listed(paths, 8)}"
            attempt.note(recording, text, kind, "security", "warning", NoteData(for_agent=True))
            recording.project.listener.notice(text)
