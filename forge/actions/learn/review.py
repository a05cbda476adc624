"""Accept or reject a proposed improvement, hypothesis, experiment or skill-candidate."""

from typing import NamedTuple

from forge.actions.recording.turns import Recorded, Recording
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.journal import ACCEPTED, REJECTED, REVIEWABLE, JournalEntry
from forge.model.turn_data import ReviewData, TurnKind
from forge.queries.learn.journal import Journal, journal_turns, unmerged_branches
from forge.queries.learn.signals import key_name, ranked_signals
from forge.queries.session_lookup import current_session
from forge.text.display import one_line

_WHERE_LISTED = "`forge retro session` and `forge retro window` list what can be reviewed, with the ids."


class _Proposal(NamedTuple):
    id: str
    summary: str
    sessions: list[str]
    key: str | None = None


def review(recording: Recording, id: str, accept: bool, message: str) -> Recorded:
    """`id` may be a unique part of an id. A later review overrides an earlier one."""
    reason = recording.clean_nonempty(message, "reason").strip()
    project = recording.project
    proposal = _find(project, id)
    if not recording.caller.session and not current_session(project):
        proposal_session = next(filter(project.sessions.get, reversed(proposal.sessions)), None)
        recording.redirect(proposal_session)
    recording.use_session(any_status=True)
    verdict = ACCEPTED if accept else REJECTED
    data = ReviewData(reviewed=proposal.id, verdict=verdict, sessions=proposal.sessions)
    if proposal.key:
        data["key"] = proposal.key
    text = f"{verdict.capitalize()} {proposal.id}: {proposal.summary}\n\n{reason}"
    recording.add(TurnKind.REVIEW, text, data)
    return recording.commit(f"{'accept' if accept else 'reject'} {proposal.summary}")


def _find(project: Project, name: str) -> _Proposal:
    """Search all branches, because the weekly retro may have read them."""
    branch_turns = [turn for branch in unmerged_branches(project) for turn in journal_turns(branch)]
    entries = Journal([*branch_turns, *journal_turns(project)]).entries()
    proposals = [_Proposal(s.id, s.summary, s.sessions, s.key) for s in ranked_signals(entries)]
    proposals += [_Proposal(e.id, one_line(e.summary, 300), [e.session]) for e in entries if e.category in REVIEWABLE]
    query = name.strip().lower()
    key = ":".join(map(key_name, name.split(":", 2)))  # a class may be typed as it appears in the journal
    found = [proposal for proposal in proposals if query and (query in proposal.id or key == proposal.key)]
    if len(found) > 1:
        raise ForgeError("ambiguous-id", f"“{one_line(name, 80)}” is part of {len(found)} ids.", _WHERE_LISTED)
    if not found:
        raise _not_reviewable(name, [entry for entry in entries if query and query in entry.id])
    return found[0]


def _not_reviewable(name: str, entries: list[JournalEntry]) -> ForgeError:
    if len(entries) != 1:
        message = f"There is no improvement, hypothesis, experiment or skill-candidate “{one_line(name, 80)}”."
        return ForgeError("no-such-proposal", message, _WHERE_LISTED)
    (entry,) = entries
    hint = _WHERE_LISTED
    if signals := ranked_signals(entries):
        hint = f"Review the improvement that it proposes: {signals[0].id}."
    elif entry.category == "contradiction":
        hint = f"Close it with `forge note decision TEXT --related {entry.id}`."
    return ForgeError(
        "not-reviewable", f"{entry.id} is in the category {entry.category}, which cannot be reviewed.", hint
    )
