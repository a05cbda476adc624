"""What a turn's card shows beyond its text. Turn data comes from files that people edit, so none is trusted."""

import re
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from forge.formats.loose import amount_in, count_in, text_in, texts_in
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project

_TALK_BEFORE = 3
_SPEECH = ("message", "run", "agent", "approval")
_TONES = {
    **dict.fromkeys(("approved", "completed"), "good"),
    **dict.fromkeys(("waiting", "degraded", "warning"), "warn"),
    **dict.fromkeys(("rejected", "failed", "error"), "bad"),
}
_LABELLED = re.compile(r"\n\n(Chose|Because|Rejected): ")


class Facts(NamedTuple):
    outcome: str | None
    tone: str  # good, warn, bad or plain
    step: str | None
    attempt: int | None
    labels: list[str]  # a note's category and area, or a model
    command: str | None
    exit_code: int | None
    seconds: float | None
    tokens: int
    tools: dict[str, int]
    verdicts: list[tuple[str, str]]  # each reviewer's


class Talk(NamedTuple):
    before: list[TurnEntry]
    turn: TurnEntry
    after: list[TurnEntry]


def facts(data: Mapping[str, Any]) -> Facts:
    outcome = next(filter(None, (text_in(data, key) for key in ("outcome", "verdict", "state", "severity"))), None)
    by_result = "good" if data.get("ok") is True else "bad" if data.get("ok") is False else "plain"
    tools, verified = _table(data.get("tools")), _table(data.get("review")).get("verified")
    replies = [_table(reply) for reply in verified] if isinstance(verified, list) else []
    return Facts(
        outcome=None if outcome == "info" else outcome,
        tone=_TONES.get(outcome or "", by_result),
        step=text_in(data, "step"),
        attempt=count_in(data, "attempt"),
        labels=[label for key in ("category", "area", "model") if (label := text_in(data, key))],
        command=shlex.join(texts_in(data, "command")) or text_in(data, "command"),
        exit_code=count_in(data, "exit_code"),
        seconds=amount_in(data, "seconds"),
        tokens=sum(count_in(_table(data.get("tokens")), side) or 0 for side in ("input", "output")),
        tools={name: count for name in tools if (count := count_in(tools, name))},
        verdicts=[(name, text_in(r, "verdict") or "") for r in replies if (name := text_in(r, "reviewer"))],
    )


def decision_parts(text: str) -> tuple[str, list[tuple[str, str]]]:
    """A decision turn's title, and each labelled part as it was said then."""
    title, *rest = _LABELLED.split(text)
    return title, list(zip(rest[::2], rest[1::2], strict=True))


def talk_around(project: Project, turn: TurnEntry) -> Talk:
    before = [other for other in project.sessions.turns_before(turn, 4 * _TALK_BEFORE) if other.kind in _SPEECH]
    after = [other for other in project.sessions.turns_after(turn, _TALK_BEFORE) if other.kind in _SPEECH]
    return Talk(before[-_TALK_BEFORE:], turn, after[:1])


def _table(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}
