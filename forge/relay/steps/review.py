"""A review step, and its quorum."""

import re
from typing import cast

from forge.actions.recording.turns import Recording
from forge.model.errors import ForgeError
from forge.model.session import Actor, Turn
from forge.model.turn_data import AgentData, ReplyProof, ReviewQuorum, StepData, TurnKind, in_step
from forge.relay import agent_calls
from forge.relay.driver import RETRY_HINT, Attempt, Stop
from forge.relay.replies import read_review
from forge.relay.run_state import Run
from forge.relay.workflows.model import Step


def verified_replies(run: Run, step: Step, attempt: int) -> dict[str, Turn]:
    """Each eligible reviewer's first reply to this attempt, if its hashes and times are recorded."""
    replies: dict[str, Turn] = {}
    for turn in run.turns(TurnKind.AGENT, step=step.id):
        reviewer = turn.data.get("reviewer", "")
        data = turn.data
        hashes = (data.get("request_sha256", ""), data.get("reply_sha256", ""))
        has_hashes = all(re.fullmatch("[0-9a-f]{64}", digest) for digest in hashes)
        is_complete = data.get("verdict") in ("pass", "fail") and data.get("requested_at") and data.get("replied_at")
        if reviewer in step.reviewers and turn.data.get("attempt") == attempt and has_hashes and is_complete:
            replies.setdefault(reviewer, turn)
    return replies


def review(attempt: Attempt) -> None:
    step, run = attempt.step, attempt.run
    replies = verified_replies(run, step, attempt.number)
    lowered = _lowered_minimum(attempt)
    absent = {}
    for reviewer in () if lowered else [name for name in step.reviewers if name not in replies]:
        outcome = _ask(attempt, reviewer)
        if isinstance(outcome, Turn):
            replies[reviewer] = outcome
        else:
            absent[reviewer] = outcome
    objecting = [name for name, turn in replies.items() if turn.data["verdict"] == "fail"]
    if not objecting and len(replies) < (lowered or step.minimum):
        raise _no_quorum(step, len(replies), absent)
    findings = [f"{name}: {text}" for name, turn in replies.items() for text in turn.data.get("findings", [])]
    summary = f"Failed by {', '.join(objecting)}" if objecting else f"Passed by {', '.join(replies)}"
    summary += f" (degraded: {len(replies)} of the {step.minimum} reviews needed)" if lowered else ""
    record = ReviewQuorum(
        minimum=step.minimum,
        effective_minimum=lowered or step.minimum,
        eligible=list(step.reviewers),
        degraded=bool(lowered),
        verified=[cast(ReplyProof, {k: t.data.get(k) for k in ReplyProof.__annotations__}) for t in replies.values()],
    )

    def add_turns(recording: Recording) -> None:
        if lowered:
            attempt.note(recording, summary, "review-degraded", "workflow", "warning")
        if objecting:
            attempt.note(recording, f"The review: {summary}", "review-failure", "implementation")

    data = StepData(review=record, findings=findings)
    attempt.finish("fail" if objecting else "pass", "\n\n".join([summary, *findings]), data, add_turns)


def _lowered_minimum(attempt: Attempt) -> int | None:
    """The degraded minimum, if the workflow declares one and a person approved it for this attempt with a reason."""
    approvals = attempt.run.turns(TurnKind.APPROVAL, step=attempt.step.id)
    is_approved = any(
        turn.data.get("verdict") == "degraded" and turn.data.get("attempt") == attempt.number
        for turn in approvals
        if not turn.agent and turn.text.strip()
    )
    return attempt.step.degraded_minimum if is_approved else None


def _ask(attempt: Attempt, reviewer: str) -> Turn | str:
    """Return the reply's turn, or the reason there is no reply. Commit at once, to avoid asking again."""
    try:
        reply, receipt = agent_calls.consult(attempt, "reviewer", reviewer, read_review)
    except ForgeError as error:
        if error.code not in ("no-agent", "missing-key"):
            raise
        return error.message

    def record(recording: Recording) -> Turn | str:
        agent_calls.note_read_only_violation(recording, attempt, receipt)
        if reply is None:
            agent_calls.note_failure(recording, attempt, receipt, with_usage=True)
            recording.commit(f"{attempt.step.id}: no reply from {reviewer}")
            return str(receipt["failure"]["detail"])
        facts = in_step(
            attempt.keys, AgentData(reviewer=reviewer, verdict=reply.verdict, findings=list(reply.findings))
        )
        data = facts | receipt["proof"] | receipt["usage"]
        text = "\n\n".join([f"Verdict: {reply.verdict}", *reply.findings])
        turn = recording.add(TurnKind.AGENT, text, data, actor=Actor(reviewer, agent=True))
        recording.commit(f"{attempt.step.id}: {reply.verdict} from {reviewer}")
        return turn

    outcome = attempt.driver.write(record)
    agent_calls.forget_receipt(attempt.client.repo)
    return outcome


def _no_quorum(step: Step, count: int, absent: dict[str, str]) -> Stop:
    reason = f"The review has {count} of the {step.minimum} replies it needs"
    field = f"steps.{step.id}.minimum"
    detail = " ".join(f"{name}: {why}" for name, why in absent.items())
    if step.degraded_minimum and count >= step.degraded_minimum:
        hint = "`forge run` asks the others again. To continue without them: `forge approve --degrade -m REASON`."
        return Stop("waiting", reason, hint, field=field, detail=detail, waits_for="quorum")
    return Stop("failed", reason, f"Fix the other reviewers. {RETRY_HINT}", field=field, detail=detail, resumable=True)
