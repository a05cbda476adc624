"""Refuse a decision that contradicts one in force, and track the contradictions that the user allows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from forge.actions.recording.turns import Recording
from forge.index.project import Project
from forge.model.card import Card
from forge.model.errors import ForgeError
from forge.model.journal import note_data
from forge.model.node import RejectedOption
from forge.model.turn_data import TurnKind
from forge.queries.checks.conflicts import Conflict, conflicts_with, near_conflicts
from forge.queries.decisions import deciding_turn
from forge.queries.guard.decisions import review_choice
from forge.queries.guard.findings import Guarded
from forge.queries.node_lookup import find_node
from forge.text.names import file_of
from forge.text.quotes import is_quoted_from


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
    context: str | None = None
    consequences: Sequence[str] = ()
    sources: Sequence[str] = ()  # the turns that led to it
    base: str | None = None  # the revision of the node that `text` was written on
    on_accept: bool = False  # hold the changes to nodes until the decision is accepted
    card: Card | None = None


def review(project: Project, proposal: NewDecision) -> Guarded:
    """The conflicts and related decisions to show before writing. The write itself refuses invalid arguments."""
    if proposal.status not in (None, "accepted", "proposed"):
        return Guarded([], [])
    replaced, nodes = (_paths(project, names) for names in (proposal.supersedes, proposal.nodes))
    return review_choice(project, proposal.title, proposal.chose, nodes, proposal.governs, replaced, proposal.over)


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
    blocking = [found for found in conflicts if found.place and _is_binding(project, found)]
    if blocking and not proposal.anyway:
        first = blocking[0]
        raise ForgeError(
            "contradiction",
            f"On {first.place}, {first.describe()}",
            f"If that decision no longer applies, add `--supersedes {project.folders.node_name(first.decision.path)}`; "
            "to keep both and record the contradiction, add `--anyway`.",
        )
    return blocking


def _is_binding(project: Project, conflict: Conflict) -> bool:
    """A record that Forge only found cannot refuse a decision. Nor can an option that only a card names."""
    path, rejected = conflict.decision.path, conflict.rejected
    if rejected and project.nodes.card(path) and not is_quoted_from(rejected.option, project.readable_text(path).text):
        return False
    return project.is_registered(file_of(path))


def note_contradiction(recording: Recording, contradicted: str, text: str) -> None:
    earlier = deciding_turn(recording.project, contradicted)
    data = note_data("contradiction", "other", "warning", [f"decision:{contradicted}"], [earlier.id] if earlier else [])
    recording.add(TurnKind.NOTE, text, data)
    recording.project.listener.notice(f"This contradicts {contradicted}. The contradiction is recorded.")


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
