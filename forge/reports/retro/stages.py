"""The stages of a Session's runs, and the audit of their reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from forge.formats.loose import amount_in, count_in, text_in, texts_in
from forge.model.session import Turn
from forge.text.redaction import redact

_REPLY_KEYS = ("reviewer", "verdict", "request_sha256", "reply_sha256", "requested_at", "replied_at")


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
    """One attempt at a review step. Only named keys are copied, so no request, reply or finding can get in."""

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
    """One for each step of each run, in the order they were reached."""
    by_stage: dict[tuple[str | None, str], list[Turn]] = {}
    for turn in turns:
        if turn.kind in ("step", "run-state") and (step := text_in(turn.data, "step")):
            by_stage.setdefault((text_in(turn.data, "run"), step), []).append(turn)
    stages = (_stage(run, step, own) for (run, step), own in by_stage.items())
    return [stage for stage in stages if stage]


def review_audits(turns: Sequence[Turn]) -> list[ReviewAudit]:
    approvals = [turn for turn in turns if turn.kind == "approval" and turn.data.get("verdict") == "degraded"]
    return [
        ReviewAudit(
            stage=text_in(turn.data, "step") or "",
            run=text_in(turn.data, "run"),
            attempt=count_in(turn.data, "attempt"),
            turn=turn.id,
            minimum=count_in(review, "minimum"),
            effective_minimum=count_in(review, "effective_minimum"),
            eligible=texts_in(review, "eligible"),
            verified=_replies(review),
            degraded=review.get("degraded") is True,
            degradation_approvals=[
                Approval(approval.id, redact(approval.actor), approval.at)
                for approval in approvals
                if all(approval.data.get(key) == turn.data.get(key) for key in ("run", "step", "attempt"))
            ],
        )
        for turn in turns
        if turn.kind == "step" and (review := _review(turn))
    ]


def _stage(run: str | None, step: str, turns: list[Turn]) -> Stage | None:
    attempts = [turn for turn in turns if turn.kind == "step"]
    state = text_in(turns[-1].data, "state") if turns[-1].kind == "run-state" else None
    has_passed = bool(attempts) and attempts[-1].data.get("ok") is True
    if state in ("waiting", "cancelled") or (state == "failed" and not has_passed):
        status = state
    elif has_passed:
        status = "degraded" if _review(attempts[-1]).get("degraded") is True else "passed"
    elif attempts:
        status = "failed"
    else:
        return None
    kind = text_in(attempts[-1].data, "step_kind") if attempts else None
    seconds = sum(amount_in(turn.data, "seconds") or 0 for turn in attempts)
    return Stage(step, run, kind, status, len(attempts), round(seconds, 3))


def _review(turn: Turn) -> Mapping[str, Any]:
    review = turn.data.get("review")
    return review if isinstance(review, dict) else {}


def _replies(review: Mapping[str, Any]) -> list[dict[str, str | None]]:
    listed = review.get("verified")
    replies = [reply for reply in listed if isinstance(reply, dict)] if isinstance(listed, list) else []
    return [{key: text_in(reply, key) for key in _REPLY_KEYS} for reply in replies]
