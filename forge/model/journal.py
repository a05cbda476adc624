"""Journal entries (turns of kind `note` and `decision`), and reviews of the proposals in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from forge.model.turn_data import NoteData

CATEGORIES = (
    *("plan", "decision", "contradiction", "error", "lesson"),
    *("observation", "hypothesis", "experiment", "state-change", "skill-candidate"),
)
AREAS = ("harness", "gates", "implementation", "workflow", "documentation", "security", "other")
SEVERITIES = ("info", "warning", "error")
NEEDS_EVIDENCE = ("lesson", "skill-candidate")
IMPROVABLE = ("error", "lesson")
REVIEWABLE = ("hypothesis", "experiment", "skill-candidate")
PROPOSED, ACCEPTED, REJECTED = "proposed", "accepted", "rejected"

_AREA_OF = {"error": "implementation", "plan": "workflow", "state-change": "workflow", "skill-candidate": "harness"}
_SEVERITY_OF = {"error": "error", "contradiction": "warning"}


@dataclass(frozen=True, slots=True)
class JournalEntry:
    id: str  # the turn's id
    session: str
    at: str
    actor: str
    category: str
    area: str
    severity: str
    summary: str
    classes: list[str]
    evidence: list[str]
    related: list[str]
    decision: str | None
    workflow: str | None
    step: str | None
    attempt: int | None
    flavor: str | None
    status: str | None  # only for categories that can be accepted or rejected


@dataclass(frozen=True, slots=True)
class Review:
    """A turn of kind `review`: a verdict on an improvement, or on an entry that can be accepted or rejected."""

    id: str  # the id of the reviewed improvement or entry
    verdict: str
    summary: str
    message: str
    key: str | None  # an improvement's signal
    sessions: list[str]  # the Sessions that contained the reviewed item at the time
    session: str
    turn: str
    actor: str
    at: str


def default_area(category: str) -> str:
    return _AREA_OF.get(category, "other")


def default_severity(category: str) -> str:
    return _SEVERITY_OF.get(category, "info")


def class_of(evidence: str) -> str | None:
    """The NAME in `class:NAME`, which may be empty. None for other evidence."""
    text = evidence.strip()
    return " ".join(text[6:].split()) if text[:6].lower() in ("class:", "class：") else None


def note_data(
    category: str, area: str, severity: str, evidence: Sequence[str] = (), related: Sequence[str] = ()
) -> NoteData:
    """A note's `data`. The evidence `class:NAME` sets the entry's class; `related` is a list of turn ids."""
    data = NoteData(category=category, area=area, severity=severity)
    if evidence:
        data["evidence"] = list(evidence)
    if related:
        data["related"] = list(related)
    return data
