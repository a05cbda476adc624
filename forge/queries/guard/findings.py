"""The guard's two tiers: conflicts, which must be precise, and related decisions, which a reader judges."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from forge.index.project import Project
from forge.model.node import Node, RejectedOption
from forge.queries.why.results import reason_of, without_translations
from forge.text.display import one_line
from forge.text.redaction import redact

_RELATED = 3


@dataclass(frozen=True)
class GuardConflict:
    """A rejected option that is clearly being brought back."""

    decision: str
    title: str
    option: str
    reason: str | None
    quote: str  # the part of the plan, or the added line, that brings it back
    path: str | None = None  # the added line's file and number
    line: int | None = None


@dataclass(frozen=True)
class RelatedDecision:
    decision: str
    title: str
    excerpt: str
    status: str | None = None  # `rejected` means that the team turned this proposal down


@dataclass(frozen=True)
class Guarded:
    conflicts: list[GuardConflict]
    related: list[RelatedDecision]


def guard_conflict(
    node: Node, rejected: RejectedOption, quote: str, path: str | None = None, line: int | None = None
) -> GuardConflict:
    """If the record gives no reason against the option, the reason for its own choice is used."""
    reason = rejected.reason or (node.because and f"It chose {node.chose or node.title}: {node.because}")
    shown = one_line(redact(reason), 600) if reason else None
    return GuardConflict(node.path, node.title, rejected.option, shown, one_line(redact(quote), 300), path, line)


def guarded(
    project: Project,
    conflicts: Iterable[GuardConflict],
    related: Iterable[tuple[Node, str]],
    leave_out: Collection[str] = (),
) -> Guarded:
    """`related` is best first, each with an excerpt or an empty one. A decision appears in one tier only."""
    found = list({(c.decision, c.path, c.line): c for c in conflicts if c.decision not in leave_out}.values())
    excerpts = {node.path: (node, excerpt) for node, excerpt in related if node.path not in leave_out}
    conflicting = dict.fromkeys(c.decision for c in found)
    kept = without_translations(conflicting | dict.fromkeys(excerpts), str)
    others = [excerpts[path] for path in kept if path not in conflicting][:_RELATED]
    return Guarded(
        [c for c in found if c.path or c.decision in kept],
        [
            RelatedDecision(node.path, node.title, _shown(project, node, excerpt), node.status)
            for node, excerpt in others
        ],
    )


def _shown(project: Project, node: Node, excerpt: str) -> str:
    """The reason says more than an excerpt that only lists the options or names the Session."""
    return (
        excerpt
        if excerpt and not (node.because and excerpt.startswith(("* ", "Session: ")))
        else reason_of(project, node)
    )
