"""Check a decision against the others, before it is recorded or accepted."""

from collections.abc import Iterator, Sequence

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.node import Node, RejectedOption
from forge.queries.checks.conflicts import conflict_with, conflicts_with, shared_places
from forge.queries.decisions import decisions_at, globs_of, nodes_affected_by, replaced_by
from forge.queries.guard.findings import GuardConflict, Guarded, guard_conflict, guarded
from forge.queries.guard.intent import clauses
from forge.queries.guard.plans import conflicts_in, related_decisions
from forge.queries.proposals import held_edits
from forge.search.text_index import TextIndex, with_text_index
from forge.text.display import one_line
from forge.text.names import is_chinese

_CLOSELY_RELATED = 0.4  # the share of a new decision's words that another must match to be worth a question


def review_choice(
    project: Project,
    title: str,
    chose: str | None,
    nodes: Sequence[str],
    globs: Sequence[str],
    leave_out: Sequence[str],
    over: Sequence[RejectedOption],
) -> Guarded:
    title, choice = one_line(title, 500), one_line(chose or title, 500)
    if not title or not project.nodes.has_decisions():
        return Guarded([], [])
    plan = f"{title}: {choice}" if chose else title
    same_place = [found for found in conflicts_with(project, choice, nodes, globs) if found.place]
    # With a chosen option, the title only says what it is for: it may well name the rejected options too.
    parts = [clause._replace(sentence=plan) for clause in clauses(choice)]

    def check(index: TextIndex) -> Guarded:
        conflicts = [*_overturned(project, choice, over, nodes, globs, plan)]
        conflicts += [
            guard_conflict(found.decision, found.rejected or RejectedOption(choice), plan) for found in same_place
        ]
        conflicts += conflicts_in(project, index, plan, parts)
        return guarded(project, conflicts, related_decisions(project, index, plan, _CLOSELY_RELATED), leave_out)

    return with_text_index(project, check)


def _overturned(
    project: Project, choice: str, over: Sequence[RejectedOption], nodes: Sequence[str], globs: Sequence[str], plan: str
) -> Iterator[GuardConflict]:
    """The decisions on the same nodes or code whose chosen option is now rejected."""
    sharing = decisions_at(project, shared_places(project, nodes, globs)) if over else []
    for decision in filter(project.nodes.is_in_force, sharing):
        if conflict_with(project, f"Do not use {choice}", decision):
            continue  # its option is chosen again, in another form
        for rejected in over:
            found = conflict_with(project, f"Do not use {rejected.option}", decision)
            if found and found.rejected is None:
                dropping = f"放弃 {rejected.option}" if is_chinese(plan) else f"dropping {rejected.option}"
                yield guard_conflict(decision, RejectedOption(dropping, decision.because), plan)


def review_recorded(project: Project, node: Node, turn: TurnEntry | None) -> Guarded:
    """For a proposal. What it would supersede is no conflict."""
    nodes = [*nodes_affected_by(project, node.path), *(edit["path"] for edit in held_edits(project, turn))]
    replaced = replaced_by(project, node.path)
    globs = globs_of(project, node.path)
    return review_choice(project, node.title, node.chose, nodes, globs, [node.path, *replaced], node.over)
