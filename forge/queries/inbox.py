"""Everything that waits for a person."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from forge.formats.markdown.sections import replace_body, replace_section
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.errors import Unreadable
from forge.model.node import DECISION, RejectedOption
from forge.model.turn_data import HeldEdit
from forge.queries.checks.conflicts import contradictions
from forge.queries.checks.staleness import Staleness
from forge.queries.decisions import replaced_by
from forge.queries.guard.findings import GuardConflict
from forge.queries.proposals import (
    Pending,
    Quote,
    held_edits,
    never_applied,
    other_writes,
    pending_proposals,
    quotes_of,
    section_text,
)
from forge.store.changes import unmerged
from forge.text.alignment import merge_change
from forge.text.diffs import make_diff
from forge.text.file import TextFile
from forge.text.fingerprints import fingerprint

_QUICK_NODES = 300  # up to this size, looking for stale nodes is quick enough for `status`


@dataclass(frozen=True)
class ProposedChange:
    path: str
    section: str | None
    text: str | None  # None if it is written already, or if the node will only list the decision
    diff: str
    written: bool  # true if the proposal has changed the node already; rejecting it undoes that
    revision: str | None = None  # the node's; give it as `base` with an edited text
    overlaps: bool = False  # true if someone has since changed the same lines, so that accepting needs a text


@dataclass(frozen=True)
class InboxItem:
    kind: str  # proposal, run, stale, contradiction, conflict, or on a server a branch with proposals
    ref: str  # a path, a run's id, or a branch
    title: str
    session: str | None
    next: str
    detail: str | None = None  # for a proposed decision, its reason
    # Only proposals have the fields below.
    type: str | None = None
    chose: str | None = None
    over: list[RejectedOption] = field(default_factory=list)
    supersedes: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    changes: list[ProposedChange] = field(default_factory=list)
    conflicts: list[GuardConflict] = field(default_factory=list)


@dataclass(frozen=True)
class Inbox:
    items: list[InboxItem]


def inbox(project: Project, runs: Sequence[InboxItem]) -> Inbox:
    proposals = [_proposal_item(project, found) for found in _proposals(project, runs)]
    return Inbox([*_conflicts(project), *runs, *proposals, *_upkeep(project)])


def inbox_count(project: Project, runs: Sequence[InboxItem]) -> int:
    """In a large workspace this leaves out stale nodes and contradictions, which are slow to find."""
    upkeep = _upkeep(project) if project.nodes.count() <= _QUICK_NODES else ()
    return len([*_conflicts(project), *runs, *_proposals(project, runs), *upkeep])


def _proposals(project: Project, runs: Sequence[InboxItem]) -> list[Pending]:
    """The proposals of a waiting run are settled by approving the run."""
    waiting = {run.ref for run in runs}
    found = [*pending_proposals(project), *never_applied(project)]
    return [one for one in found if not one.turn or one.turn.data.get("run") not in waiting]


def _proposal_item(project: Project, found: Pending) -> InboxItem:
    from forge.queries.guard.decisions import review_recorded

    node, turn = found
    return InboxItem(
        kind="proposal",
        ref=node.path,
        title=node.title,
        session=turn.session if turn else None,
        next=f"forge proposal accept {shlex.quote(project.folders.node_name(node.path))}",
        detail=node.because,
        type=node.type,
        chose=node.chose,
        over=list(node.over),
        supersedes=replaced_by(project, node.path),
        quotes=quotes_of(project, turn) if turn else [],
        changes=list(_changes(project, turn)) if turn else [],
        conflicts=review_recorded(project, node, turn).conflicts if node.type == DECISION else [],
    )


def _changes(project: Project, turn: TurnEntry) -> Iterator[ProposedChange]:
    yield from (_preview(project, edit) for edit in held_edits(project, turn))
    yield from (ProposedChange(path, None, None, diff, written=True) for path, diff in other_writes(project, turn))


def _preview(project: Project, edit: HeldEdit) -> ProposedChange:
    """The held text, merged with later edits as accepting would merge it."""
    from forge.queries.provenance.replay import text_with_hash

    path, section, text, base = edit["path"], edit.get("section"), edit.get("text"), edit.get("base")
    file, revision = project.readable_text(path), fingerprint(project.read(path))
    shown = ProposedChange(path, section, text, "", written=False, revision=revision)
    if text is None:
        return shown
    then = text_with_hash(project, path, base) if base and base != revision else file
    try:
        changed = _with_text(file, section, text)
        if then is None or section_text(then, section) != section_text(file, section):
            merged = then and merge_change(then.lines, _with_text(then, section, text).lines, file)
            changed = merged or changed
            shown = replace(shown, text=section_text(changed, section), overlaps=merged is None)
    except Unreadable:
        return shown
    return replace(shown, diff=make_diff(file.lines, changed.lines))


def _with_text(file: TextFile, section: str | None, text: str) -> TextFile:
    return replace_section(file, section, text) if section else replace_body(file, text)


def _conflicts(project: Project) -> Iterator[InboxItem]:
    for path in unmerged(project.repo):
        yield InboxItem("conflict", path, path, None, "Edit the file to keep the right text, then run `forge sync`.")


def _upkeep(project: Project) -> Iterator[InboxItem]:
    for decision, conflict in contradictions(project):
        step = "Supersede one of the two with `forge decide --supersedes`."
        yield InboxItem("contradiction", decision.path, decision.title, None, step, conflict.describe())
    staleness = Staleness(project)
    for node in project.listener.track("Checking nodes", project.nodes.all()):
        if reasons := staleness.reasons(node):
            step = f"Update it, or run `forge node confirm {shlex.quote(project.folders.node_name(node.path))}`."
            yield InboxItem("stale", node.path, node.title, None, step, " ".join(dep.message for dep in reasons))
