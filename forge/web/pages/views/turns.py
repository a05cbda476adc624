"""The details that a turn's card shows in addition to its text."""

import re
import shlex
from typing import NamedTuple

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.session import Turn
from forge.model.turn_data import TurnData, TurnKind
from forge.queries.learn.digest import TokenUsage
from forge.text.redaction import redact_values
from forge.text.translation.sentences import translate_sentences

_TURNS_BEFORE = 3
_MESSAGE_KINDS = (TurnKind.MESSAGE, TurnKind.COMMENT, TurnKind.RUN, TurnKind.AGENT, TurnKind.APPROVAL)
_TONES = {
    **dict.fromkeys(("approved", "accepted", "completed"), "good"),
    **dict.fromkeys(("waiting", "degraded", "warning"), "warn"),
    **dict.fromkeys(("rejected", "failed", "error"), "bad"),
}
_WORDED_BY_FORGE = (
    *(TurnKind.WRITE, TurnKind.SAVE, TurnKind.MOVE, TurnKind.REMOVE, TurnKind.LINK, TurnKind.CONFIRM, TurnKind.UNDO),
    *(TurnKind.STATUS, TurnKind.ARTIFACT, TurnKind.VERDICT, TurnKind.DISTILL, TurnKind.REVIEW, TurnKind.APPROVAL),
    *(TurnKind.WORKPLAN, TurnKind.TRANSCRIPT, TurnKind.STEP, TurnKind.RUN_STATE),
)
# These kinds have the person's message if one was given, and otherwise text of this form.
_MAY_HAVE_MESSAGE = (TurnKind.WRITE, TurnKind.SAVE, TurnKind.CONFIRM, TurnKind.VERDICT)
_DEFAULT_TEXT = re.compile(
    r"(?:Wrote|Edited) .*\.(?i:md|markdown)\b|.*\.(?i:md|markdown) still holds$"
    r"|(?:Accepted|Rejected|Took back the text of) (?:“|imp_|turn_)"
)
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
    verdicts: list[tuple[str, str]]  # (reviewer, verdict)
    place: str | None  # the file and line that a review comment is about
    url: str | None


class Discussion(NamedTuple):
    before: list[TurnEntry]
    turn: TurnEntry
    after: list[TurnEntry]


def facts(stored: TurnData) -> Facts:
    data = redact_values(stored | {"patch": ""})
    outcome = data.get("outcome") or data.get("verdict") or data.get("state") or data.get("severity")
    by_result = "good" if data.get("ok") is True else "bad" if data.get("ok") is False else "plain"
    usage, replies = TokenUsage.read(data), data.get("review", {}).get("verified", [])
    path, line = data.get("path"), data.get("line")
    return Facts(
        outcome=None if outcome == "info" else outcome,
        tone=_TONES.get(outcome or "", by_result),
        step=data.get("step"),
        attempt=data.get("attempt"),
        labels=list(filter(None, (data.get("category"), data.get("area"), data.get("model")))),
        command=shlex.join(data.get("command", [])) or None,
        exit_code=data.get("exit_code"),
        seconds=data.get("seconds"),
        tokens=usage.tokens.total(),
        tools=dict(usage.tools),
        verdicts=[(name, reply.get("verdict", "")) for reply in replies if (name := reply.get("reviewer"))],
        place=f"{path}:{line}" if path and line else path,
        url=data.get("url"),
    )


def turn_text(language: str, turn: Turn | TurnEntry) -> str:
    """The turn's text. Its first line is translated if Forge wrote it."""
    data = turn.data
    first, newline, rest = turn.text.partition("\n")
    if turn.kind == TurnKind.NOTE:
        is_forges = "run" in data or any(item.startswith("decision:") for item in data.get("evidence", ()))
    elif turn.kind == TurnKind.AGENT:
        is_forges = "run" in data and not data.get("read_only")
    elif turn.kind in _MAY_HAVE_MESSAGE and "run" not in data:
        is_forges = bool(_DEFAULT_TEXT.match(first))
    else:
        is_forges = turn.kind in _WORDED_BY_FORGE and not data.get("worded")
    return translate_sentences(language, first) + newline + rest if is_forges else turn.text


def decision_parts(text: str) -> tuple[str, list[tuple[str, str]]]:
    """A decision turn's title, and each labelled part as it was originally recorded."""
    title, *rest = _LABELLED.split(text)
    return title, list(zip(rest[::2], rest[1::2], strict=True))


def discussion_around(project: Project, turn: TurnEntry) -> Discussion:
    before = [other for other in project.sessions.turns_before(turn, 4 * _TURNS_BEFORE) if other.kind in _MESSAGE_KINDS]
    after = [other for other in project.sessions.turns_after(turn, _TURNS_BEFORE) if other.kind in _MESSAGE_KINDS]
    return Discussion(before[-_TURNS_BEFORE:], turn, after[:1])
