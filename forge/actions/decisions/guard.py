"""Refuse a decision that contradicts one in force, and track the contradictions that the user allows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from forge.actions.recording.turns import Recording
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.journal import note_data
from forge.model.node import DECISION, RejectedOption
from forge.model.turn_data import TurnKind
from forge.queries.checks.conflicts import Conflict, conflicts_with, near_conflicts
from forge.queries.decisions import deciding_turn
from forge.queries.guard.findings import Guarded, guard_conflict, guarded
from forge.queries.guard.intent import clauses
from forge.queries.guard.plans import conflicts_in, related_decisions
from forge.queries.node_lookup import find_node
from forge.search.text_index import TextIndex, with_text_index
from forge.text.display import one_line

_CLOSELY_RELATED = 0.4  # the share of a new decision's words that another must match to be worth a question


@dataclass(frozen=True)
class NewDecision:
    title: str
    because: str
    chose: str | None = None
    over: Sequence[RejectedOption] = ()
    supersedes: Sequence[str] = ()
    governs: Sequence[str] = ()
    status: str | None = None
    nodes: Sequence[str] = ()
    section: str | None = None
    text: str | None = None
    replace: bool = False
    anyway: bool = False
    implements: Sequence[str] = ()  # the paths of stories


def review(project: Project, proposal: NewDecision) -> Guarded:
    """The conflicts and related decisions to show before writing. The write itself refuses invalid arguments."""
    title, choice = one_line(proposal.title, 500), one_line(proposal.chose or "", 500)
    if proposal.status not in (None, "accepted", "proposed") or not title or not project.nodes.newest(DECISION, 1):
        return Guarded([], [])
    plan = f"{title}: {choice}" if choice else title
    replaced, nodes = (_paths(project, names) for names in (proposal.supersedes, proposal.nodes))
    same_place = [found for found in conflicts_with(project, choice or title, nodes, proposal.governs) if found.place]
    # With a chosen option, the title only says what it is for: it may well name the rejected options too.
    parts = [clause._replace(sentence=plan) for clause in clauses(choice or title)]

    def check(index: TextIndex) -> Guarded:
        conflicts = [
            guard_conflict(found.decision, found.rejected or RejectedOption(choice or title), plan)
            for found in same_place
        ]
        conflicts += conflicts_in(project, index, plan, parts)
        return guarded(project, conflicts, related_decisions(project, index, plan, _CLOSELY_RELATED), replaced)

    return with_text_index(project, check)


def _paths(project: Project, names: Sequence[str]) -> list[str]:
    found = []
    for name in names:
        with suppress(ForgeError):
            found.append(find_node(project, name))
    return found


def guard(project: Project, proposal: NewDecision) -> list[Conflict]:
    """Return the conflicts that `anyway` allows. A conflict about unrelated nodes or code only produces a notice."""
    if proposal.status not in ("accepted", "proposed"):
        return []
    found = conflicts_with(project, proposal.chose or proposal.title, proposal.nodes, proposal.governs)
    conflicts = [conflict for conflict in found if conflict.decision.path not in proposal.supersedes]
    for conflict in [conflict for conflict in conflicts if not conflict.place][:3]:
        project.listener.notice(f"Elsewhere, {conflict.describe()}")
    for near in near_conflicts(project, proposal.chose, proposal.nodes) if proposal.chose else ():
        if near.decision.path not in proposal.supersedes:
            project.listener.notice(f"Is this the same option? On {near.place}, {near.describe()}")
    blocking = [conflict for conflict in conflicts if conflict.place]
    if blocking and not proposal.anyway:
        first = blocking[0]
        raise ForgeError(
            "contradiction",
            f"On {first.place}, {first.describe()}",
            f"If that decision no longer applies, add `--supersedes {project.folders.node_name(first.decision.path)}`; "
            "to keep both and record the contradiction, add `--anyway`.",
        )
    return blocking


def note_contradiction(recording: Recording, proposal: NewDecision, conflict: Conflict) -> None:
    earlier = deciding_turn(recording.project, conflict.decision.path)
    evidence = [f"decision:{conflict.decision.path}"]
    data = note_data("contradiction", "other", "warning", evidence, [earlier.id] if earlier else [])
    recording.add(
        TurnKind.NOTE, f"“{proposal.title}” is decided although, on {conflict.place}, {conflict.describe()}", data
    )
    recording.project.listener.notice(f"This contradicts {conflict.decision.path}. The contradiction is recorded.")


def resolved_contradictions(project: Project, retired: list[str]) -> list[str]:
    """Ids of the contradiction notes that superseding these decisions resolves: those against or made with them."""
    if not retired:
        return []
    evidence = {f"decision:{path}" for path in retired}
    resolved = [
        n.id for n in project.sessions.turns_of_kind(TurnKind.NOTE) if evidence & set(n.data.get("evidence", ()))
    ]
    for turn in filter(None, (deciding_turn(project, path) for path in retired)):
        before = project.sessions.turns_before(turn, 1)
        resolved += [note.id for note in before if note.data.get("category") == "contradiction" and note.at == turn.at]
    return resolved
