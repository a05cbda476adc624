"""The stages of a Session's runs, and the audit of their reviews."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from forge.model.session import Turn
from forge.model.turn_data import ReplyProof, ReviewQuorum, TurnKind
from forge.text.redaction import redact


@dataclass(frozen=True)
class Stage:
    id: str
    run: str | None
    kind: str | None
    status: str  # passed, degraded, failed, waiting or cancelled
    attempts: int
    duration_seconds: float


@dataclass(frozen=True)
class Approval:
    turn: str
    actor: str
    at: str


@dataclass(frozen=True)
class ReviewAudit:
    """One attempt at a review step. Only named keys are copied, so it has no request, reply or finding text."""

    stage: str
    run: str | None
    attempt: int | None
    turn: str
    minimum: int | None
    effective_minimum: int | None
    eligible: list[str]
    verified: list[dict[str, str | None]]
    degraded: bool
    degradation_approvals: list[Approval]


def stages_of(turns: Sequence[Turn]) -> list[Stage]:
    """One stage for each step of each run, in the order they were reached."""
    by_stage: dict[tuple[str | None, str], list[Turn]] = {}
    for turn in turns:
        if turn.kind in (TurnKind.STEP, TurnKind.RUN_STATE) and (step := turn.data.get("step")):
            by_stage.setdefault((turn.data.get("run"), step), []).append(turn)
    stages = (_stage(run, step, own) for (run, step), own in by_stage.items())
    return [stage for stage in stages if stage]


def review_audits(turns: Sequence[Turn]) -> list[ReviewAudit]:
    approvals = [turn for turn in turns if turn.kind == TurnKind.APPROVAL and turn.data.get("verdict") == "degraded"]
    return [
        ReviewAudit(
            stage=turn.data.get("step") or "",
            run=turn.data.get("run"),
            attempt=turn.data.get("attempt"),
            turn=turn.id,
            minimum=review.get("minimum"),
            effective_minimum=review.get("effective_minimum"),
            eligible=review.get("eligible", []),
            verified=_replies(review),
            degraded=review.get("degraded") is True,
            degradation_approvals=[
                Approval(approval.id, redact(approval.actor), approval.at)
                for approval in approvals
                if all(approval.data.get(key) == turn.data.get(key) for key in ("run", "step", "attempt"))
            ],
        )
        for turn in turns
        if turn.kind == TurnKind.STEP and (review := turn.data.get("review"))
    ]


def _stage(run: str | None, step: str, turns: list[Turn]) -> Stage | None:
    attempts = [turn for turn in turns if turn.kind == TurnKind.STEP]
    state = turns[-1].data.get("state") if turns[-1].kind == TurnKind.RUN_STATE else None
    has_passed = bool(attempts) and attempts[-1].data.get("ok") is True
    if state in ("waiting", "cancelled") or (state == "failed" and not has_passed):
        status = state
    elif has_passed:
        status = "degraded" if attempts[-1].data.get("review", {}).get("degraded") is True else "passed"
    elif attempts:
        status = "failed"
    else:
        return None
    kind = attempts[-1].data.get("step_kind") if attempts else None
    seconds = sum(turn.data.get("seconds", 0) for turn in attempts)
    return Stage(step, run, kind, status, len(attempts), round(seconds, 3))


def _replies(review: ReviewQuorum) -> list[dict[str, str | None]]:
    replies = cast("list[dict[str, str]]", review.get("verified", []))
    return [{key: reply.get(key) for key in ReplyProof.__annotations__} for reply in replies]
