"""Find conflicts between a choice and the decisions in force."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from forge.index.project import Project
from forge.model.node import DECISION, Node, RejectedOption
from forge.queries.checks.option_matching import stance
from forge.queries.decisions import decisions_at, decisions_on, globs_of, nodes_affected_by
from forge.text.display import one_line
from forge.text.globs import overlap


class Conflict(NamedTuple):
    decision: Node
    rejected: RejectedOption | None  # None when the two choices are opposites
    place: str | None = None  # a node or glob that both are about

    def describe(self) -> str:
        decision = self.decision
        name = f"“{decision.title}” ({decision.path})"
        reason = f"because: {one_line(decision.because, 300)}" if decision.because else "with no reason on record"
        if self.rejected is None:
            return f"{name} decided the opposite, “{one_line(decision.chose or decision.title, 100)}”, {reason}"
        why_not = f": {one_line(self.rejected.reason, 300)}" if self.rejected.reason else ""
        chose = f"It chose {one_line(decision.chose, 100)}" if decision.chose else "It was decided"
        return f"{name} rejected {one_line(self.rejected.option, 100)}{why_not.rstrip('.。')}. {chose} {reason}"


def shared_places(project: Project, nodes: Sequence[str], globs: Collection[str]) -> dict[str, str]:
    """The records that bear on these nodes or globs, each with the node or glob that it shares."""
    places = {decision.path: path for path in nodes for decision in decisions_on(project, path)}
    scopes = project.nodes.scopes() if globs else []
    return places | {scope.source: scope.glob for scope in scopes if any(overlap(scope.glob, glob) for glob in globs)}


def conflicts_with(project: Project, choice: str, nodes: Sequence[str], globs: Collection[str]) -> list[Conflict]:
    """The decisions in force that conflict with `choice`: first those on these nodes and globs, then the rest."""
    places = shared_places(project, nodes, globs)
    # Comparing every decision is slow, so the rest are first filtered by the start of the subject.
    elsewhere = project.nodes.decisions_containing(stance(choice, ()).subject[: 3 if choice.isascii() else 2])
    decisions = dict.fromkeys([*decisions_at(project, places), *elsewhere])
    found = (conflict_with(project, choice, decision) for decision in decisions)
    return [
        conflict._replace(place=places.get(conflict.decision.path))
        for conflict in found
        if conflict and project.nodes.is_in_force(conflict.decision)
    ]


def near_conflicts(project: Project, choice: str, nodes: Sequence[str]) -> Iterator[Conflict]:
    """Rejected options on these nodes that may mean the same as `choice`, such as `Kafka` and `Apache Kafka`."""
    glossary = project.settings.glossary
    wanted = stance(choice, glossary)
    for path in nodes:
        for decision in filter(project.nodes.is_in_force, decisions_on(project, path)):
            for rejected in decision.over:
                other = stance(rejected.option, glossary)
                shorter, longer = sorted((wanted.subject, other.subject), key=len)
                is_word = len(shorter.encode()) > 2
                if is_word and shorter != longer and shorter in longer and wanted.is_against == other.is_against:
                    yield Conflict(decision, rejected, path)


def contradictions(project: Project) -> Iterator[tuple[Node, Conflict]]:
    """Pairs of decisions in force on one node where one chose what the other rejected, as (chooser, conflict)."""
    by_node: dict[str, list[Node]] = {}
    by_glob: dict[str, list[Node]] = {}
    for decision in sorted(project.nodes.all(DECISION), key=lambda node: node.date or ""):
        if project.nodes.is_in_force(decision):
            for path in nodes_affected_by(project, decision.path):
                by_node.setdefault(path, []).append(decision)
            for glob in globs_of(project, decision.path):
                by_glob.setdefault(glob, []).append(decision)
    candidates: list[tuple[str, Iterable[tuple[Node, Node]]]] = [
        (place, combinations(decisions, 2)) for place, decisions in [*by_node.items(), *by_glob.items()]
    ]
    candidates += [(a, product(by_glob[a], by_glob[b])) for a, b in combinations(by_glob, 2) if overlap(a, b)]
    seen = set()
    for place, pairs in candidates:
        for older, newer in pairs:
            for one, other in ((newer, older), (older, newer)):
                if (older, newer) not in seen and (conflict := conflict_with(project, one.chose or one.title, other)):
                    seen.add((older, newer))
                    yield one, conflict._replace(place=place)


def conflict_with(project: Project, choice: str, decision: Node) -> Conflict | None:
    glossary = project.settings.glossary
    wanted, existing = stance(choice, glossary), stance(decision.chose or decision.title, glossary)
    for rejected in decision.over if wanted != existing else ():
        if (other := stance(rejected.option, glossary)).is_about(wanted) and other.is_against == wanted.is_against:
            return Conflict(decision, rejected)
    return Conflict(decision, None) if existing.is_about(wanted) and existing.is_against != wanted.is_against else None
