"""Accept or reject proposals. Accepting writes the held text; rejecting takes back whatever the proposal wrote."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from forge.actions import policy
from forge.actions.decisions.guard import note_contradiction
from forge.actions.decisions.held_text import Amendment, amended, applied
from forge.actions.nodes.edits import NodeEdit, node_changes
from forge.actions.nodes.text import current_text
from forge.actions.recording.turns import Recorded, Recording
from forge.actions.undo import reverse
from forge.formats.markdown.frontmatter import add_to_field, read_header, set_field
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.errors import ForgeError, naming_file
from forge.model.node import DECISION, Node, RejectedOption
from forge.model.session import Change
from forge.model.turn_data import HeldEdit, TurnKind, VerdictData
from forge.queries.checks.conflicts import conflict_with
from forge.queries.decisions import deciding_turn, replaced_by
from forge.queries.guard.findings import guard_conflict
from forge.queries.node_lookup import find_node, whole_file
from forge.queries.nodes import node_at
from forge.queries.proposals import (
    Pending,
    applying_turns,
    held_edits,
    never_applied,
    never_taken_back,
    pending,
    pending_proposals,
    verdicts_on,
)
from forge.queries.provenance.replay import Versions
from forge.queries.session_lookup import named_session
from forge.text.display import listed
from forge.text.file import TextFile
from forge.text.names import field_name, fold

ACCEPTED, REJECTED = "accepted", "rejected"
_COMMANDS = "`forge proposal accept` or `forge proposal reject`"


def accept(
    recording: Recording, names: Sequence[str], message: str | None, amendment: Amendment, anyway: bool
) -> Recorded:
    proposals = _open(recording, names, ACCEPTED)
    if amendment != Amendment() and (len(proposals) > 1 or proposals[0].node.type != DECISION):
        hint = "Accept that decision by itself. To change a story or a risk, edit its node."
        raise ForgeError("bad-value", "New text or a supersession needs exactly one proposed decision.", hint)
    replaced = [find_node(recording.project, name) for name in amendment.supersedes]
    for number, found in enumerate(proposals):
        node = found.node
        held = amended(recording, held_edits(recording.project, found.turn), amendment)
        _guard(recording, found, replaced, anyway, [other.node for other in proposals[:number]])
        status = ACCEPTED if node.type == DECISION else "final"
        edit = NodeEdit(fields={"status": status}, links=[("supersedes", path) for path in replaced])
        data, changes = _accepting(recording, node, node_changes(recording, node.path, edit), held)
        recording.add(TurnKind.VERDICT, message or f"Accepted “{node.title}”", data, changes)
    return _commit(recording, "accept", proposals)


def reject(recording: Recording, names: Sequence[str], message: str | None) -> Recorded:
    proposals = _open(recording, names, REJECTED)
    # Newest first, since a later proposal may have rewritten the text of an earlier one.
    for node, _ in sorted(proposals, key=Pending.order, reverse=True):
        if node.type == DECISION:
            own = node_changes(recording, node.path, NodeEdit(fields={"status": REJECTED}))
            data, changes = _rejecting(recording, node, own)
        else:
            recording.save_hand_edits([node.path])
            data, changes = VerdictData(verdict=REJECTED, settles=node.path), [Change(node.path, None)]
        recording.add(TurnKind.VERDICT, message or f"Rejected “{node.title}”", data, changes)
    _take_back_uncovered(recording)
    return _commit(recording, "reject", proposals)


def _take_back_uncovered(recording: Recording) -> None:
    """Taking back one proposal's text can bring back that of an earlier one, which was rejected before."""
    written = {write.path for turn in recording.turns for write in turn.writes}
    done = {turn.data.get("settles") for turn in recording.turns}
    while left := [
        node
        for node, path in never_taken_back(recording.project, recording.files.text)
        if path in written and node.path not in done
    ]:
        done.add(left[0].path)
        recording.add(TurnKind.VERDICT, f"Took back the text of “{left[0].title}”", *_rejecting(recording, left[0], []))


def status_effects(
    recording: Recording, path: str, edit: NodeEdit, changes: list[Change]
) -> tuple[VerdictData | None, list[Change]]:
    """An edit that sets a proposal's status settles it too. `changes` are the edit's own."""
    project = recording.project
    status = next((fold(str(value)) for key, value in edit.fields.items() if field_name(key) == "status"), None)
    node = project.nodes.get(path) if status in (ACCEPTED, REJECTED) else None
    if node is None or node.type != DECISION or node.status == status:
        return None, changes
    if node.status != "proposed" and not verdicts_on(project, path):
        return None, changes
    turn = deciding_turn(project, path)
    # For compatibility, only held and distilled proposals need a person here.
    if turn and ("held" in turn.data or "quotes" in turn.data):
        policy.require_person(recording.caller, _COMMANDS)
    if status == REJECTED:
        return _rejecting(recording, node, changes)
    replaced = [find_node(project, name) for relation, name in edit.links if field_name(relation) == "supersedes"]
    _guard(recording, Pending(node, turn), replaced, anyway=True)
    return _accepting(recording, node, changes, held_edits(project, turn))


def _open(recording: Recording, names: Sequence[str], verdict: str) -> list[Pending]:
    """Find the proposals. The verdict goes to the caller's Session if it names one, else to the first proposal's."""
    policy.require_person(recording.caller, _COMMANDS)
    project = recording.project
    if not names:
        raise ForgeError("usage", "No proposal is named.", "`forge inbox` lists them.")
    proposals = [_find(project, path, verdict) for path in dict.fromkeys(whole_file(_named(project, n)) for n in names)]
    if not recording.caller.session and (turn := proposals[0].turn):
        recording.redirect(turn.session)
    recording.use_session(any_status=True, or_start="Review proposals")
    return proposals


def _named(project: Project, name: str) -> str:
    """A proposal can also be named by a part of its title that no other proposal has."""
    try:
        return find_node(project, name)
    except ForgeError as error:
        if error.code != "no-such-node":
            raise
        paths = [node.path for node, _ in pending_proposals(project) if name.strip() and fold(name) in fold(node.title)]
        if len(paths) != 1:
            raise ForgeError(error.code, error.message, "`forge inbox` lists the proposals.") from None
        return paths[0]


def _find(project: Project, path: str, verdict: str) -> Pending:
    node = node_at(project, path)
    found = pending(project, node) or next((one for one in never_applied(project) if one.node == node), None)
    if verdict == REJECTED and node in dict(never_taken_back(project, project.readable_text)):
        found = Pending(node, deciding_turn(project, path))
    if found is None:
        hint = "`forge inbox` lists the proposals. `forge undo TURN` takes a verdict back."
        raise ForgeError(
            "not-a-proposal", f"{path} cannot be {verdict}: it is {node.status or 'not a proposal'}.", hint
        )
    return found


def _guard(
    recording: Recording, found: Pending, replaced: list[str], anyway: bool, before: Sequence[Node] = ()
) -> None:
    """`before` are the proposals that the same command has just accepted."""
    from forge.queries.guard.decisions import review_recorded

    project, node = recording.project, found.node
    if node.type != DECISION:
        return
    for old in () if anyway else replaced_by(project, node.path):
        rivals = [other.path for other in before if old in replaced_by(project, other.path)]
        if successors := {*project.nodes.superseded_by(old), *rivals} - {node.path, *replaced}:
            message = f"“{node.title}” supersedes {old}, which {min(successors)} has superseded already."
            raise ForgeError("already-superseded", message, "Name that one with --supersedes, or add --anyway.")
    choice = node.chose or node.title
    conflicts = review_recorded(project, *found).conflicts + [
        guard_conflict(other, clash.rejected or RejectedOption(choice), choice)
        for other in before
        if other.path not in replaced_by(project, node.path) and (clash := conflict_with(project, choice, other))
    ]
    for conflict in (conflict for conflict in conflicts if conflict.decision not in replaced):
        reason = f": {conflict.reason.rstrip('.。')}" if conflict.reason else ""
        said = f"“{conflict.title}” ({conflict.decision}) rejected {conflict.option}{reason}."
        if not anyway:
            name = project.folders.node_name(conflict.decision)
            hint = f"If that no longer applies, add `--supersedes {name}`; to keep both, add `--anyway`."
            raise ForgeError("contradiction", f"“{node.title}” cannot be accepted: {said}", hint)
        note_contradiction(recording, conflict.decision, f"“{node.title}” is accepted although {said}")


def _accepting(
    recording: Recording, node: Node, changes: list[Change], held: list[HeldEdit]
) -> tuple[VerdictData, list[Change]]:
    """`changes` set the status, and retire what the decision supersedes."""
    data = VerdictData(verdict=ACCEPTED, settles=node.path)
    if node.type != DECISION:
        return data, changes
    data["decision"] = node.path
    if retired := [change.path for change in changes if change.path != node.path]:
        data["supersedes"] = retired
    # A node that has been deleted is not created again only to list the decision.
    held = [e for e in held if e.get("text") is not None or not e.get("base") or recording.files.read(e["path"])]
    paths = [edit["path"] for edit in held]
    for last in verdicts_on(recording.project, node.path)[-1:] if node.status == REJECTED else ():
        changes = changes + _reversed(recording, last, {*paths, *(change.path for change in changes)})
    recording.save_hand_edits([*paths, *(change.path for change in changes)])
    files = {change.path: TextFile.named(change.path, change.content or b"") for change in changes}
    for edit in held:
        path = edit["path"]
        files[path] = applied(recording, node, edit, files.get(path))
        with naming_file(node.path):
            own = files.get(node.path) or current_text(recording, node.path)
            files[node.path] = add_to_field(own, "affects", recording.project.folders.node_name(path))
    return data, [
        Change(path, file.encode()) for path, file in files.items() if file.encode() != recording.files.read(path)
    ]


def _rejecting(recording: Recording, node: Node, own: list[Change]) -> tuple[VerdictData, list[Change]]:
    """Undo what the proposal wrote to other files, and what accepting it did. `own` sets its status."""
    changes = {change.path: change for change in own}
    for turn in applying_turns(recording.project, node.path):
        changes |= {change.path: change for change in _reversed(recording, turn, {node.path, *changes})}
    if others := [path for path in changes if path != node.path]:
        recording.project.listener.notice(f"What “{node.title}” wrote to {listed(others, 5)} is taken back.")
    recording.save_hand_edits(list(changes))
    if removed := {
        recording.project.folders.node_name(path) for path, change in changes.items() if change.content is None
    }:
        file = TextFile.named(node.path, own[0].content or b"") if own else current_text(recording, node.path)
        kept = [name for name in read_header(file.lines).texts("affects") if name not in removed]
        with naming_file(node.path):
            changes[node.path] = Change(node.path, set_field(file, "affects", kept).encode())
    return VerdictData(verdict=REJECTED, settles=node.path), list(changes.values())


def _reversed(recording: Recording, entry: TurnEntry, leave: Collection[str]) -> list[Change]:
    """The changes that undo a turn's writes, as far as later edits allow."""
    project, changes = recording.project, []
    session = named_session(project, entry.session).session
    turn = next(turn for turn in session.turns if turn.id == entry.id)
    for write in (write for write in turn.writes if write.path not in (turn.data.get("decision"), *leave)):
        try:
            changes.append(reverse(recording, Versions(project, session), turn, write))
        except ForgeError:
            project.listener.notice(f"{write.path} was edited after this proposal changed it. Correct it by hand.")
    return [change for change in changes if change and change.path not in leave]


def _commit(recording: Recording, verb: str, proposals: list[Pending]) -> Recorded:
    what = proposals[0].node.title if len(proposals) == 1 else f"{len(proposals)} proposals"
    verdicts = [turn for turn in recording.turns if turn.kind == TurnKind.VERDICT]
    written = list(dict.fromkeys(write.path for turn in verdicts for write in turn.writes))
    return replace(recording.commit(f"{verb} {what}"), writes=written)
