"""Add an entry to the journal."""

from collections.abc import Sequence

from forge.actions.recording.turns import Recorded, Recording
from forge.model import journal
from forge.model.errors import ForgeError
from forge.model.turn_data import TurnKind
from forge.queries.arguments import one_of
from forge.queries.session_lookup import find_turn


def note(
    recording: Recording,
    category: str,
    text: str,
    area: str | None = None,
    severity: str | None = None,
    evidence: Sequence[str] = (),
    related: Sequence[str] = (),
) -> Recorded:
    """`related` names turns of any Session, each by its id or a unique part of it."""
    category = one_of("category", category, journal.CATEGORIES)
    data = journal.note_data(
        category,
        journal.default_area(category) if area is None else one_of("area", area, journal.AREAS),
        journal.default_severity(category) if severity is None else one_of("severity", severity, journal.SEVERITIES),
        _checked_evidence(recording, category, evidence),
        list(dict.fromkeys(find_turn(recording.project, name).id for name in related)),
    )
    recording.use_session(any_status=True)
    turn = recording.add(TurnKind.NOTE, recording.clean_nonempty(text, "summary"), data)
    return recording.commit(f"note {category}: {turn.text[:200]}")


def _checked_evidence(recording: Recording, category: str, given: Sequence[str]) -> list[str]:
    evidence = list(dict.fromkeys(recording.clean_nonempty(item, "piece of evidence").strip() for item in given))
    if any(journal.class_of(item) == "" for item in evidence):
        raise ForgeError("bad-value", "The evidence `class:` names no class.", "Add a name, such as class:flaky-test.")
    if category in journal.NEEDS_EVIDENCE and not evidence:
        hint = "Add --evidence with a turn, commit, file, URL or class:NAME."
        raise ForgeError("needs-evidence", f"A {category} needs evidence.", hint)
    return evidence
