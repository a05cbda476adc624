"""Accept or reject proposals. Accepting writes the held text; rejecting takes back whatever the proposal wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from forge.actions import policy
from forge.actions.decisions.guard import note_contradiction
from forge.actions.nodes.edits import NodeEdit, edited_text, node_changes
from forge.actions.nodes.text import current_text, listing_decision
from forge.actions.recording.turns import Recorded, Recording
from forge.actions.undo import reverse
from forge.formats.markdown.frontmatter import add_to_field, read_header, set_field
from forge.index.project import Project
from forge.model.errors import ForgeError, editing
from forge.model.node import DECISION, Node
from forge.model.session import Change
from forge.model.turn_data import HeldEdit, TurnKind, VerdictData
from forge.queries.decisions import deciding_turn
from forge.queries.guard.findings import GuardConflict
from forge.queries.node_lookup import find_node, node_to_write, whole_file
from forge.queries.nodes import node_at
from forge.queries.proposals import Pending, held_edits, never_applied, pending, section_text, verdicts_on
from forge.queries.provenance.replay import Versions, text_with_hash
from forge.queries.session_lookup import named_session
from forge.text.file import TextFile
from forge.text.fingerprints import fingerprint
from forge.text.names import field_name, fold

ACCEPTED, REJECTED = "accepted", "rejected"


@dataclass(frozen=True)
class Amendment:
    """What a person changes while accepting one proposal. `text` replaces the held text."""

    node: str | None = None
    section: str | None = None
    text: str | None = None
    supersedes: Sequence[str] = ()


def accept(
    recording: Recording, names: Sequence[str], message: str | None, amendment: Amendment, anyway: bool
) -> Recorded:
    proposals = _open(recording, names, ACCEPTED)
    if amendment != Amendment() and (len(proposals) > 1 or proposals[0].node.type != DECISION):
        hint = "Accept that decision by itself. To change a story or a risk, edit its node."
        raise ForgeError("bad-value", "New text or a supersession needs exactly one proposed decision.", hint)
    replaced = [find_node(recording.project, name) for name in amendment.supersedes]
    for found in proposals:
        node = found.node
        held = _amended(recording, held_edits(recording.project, found.turn), amendment)
        _guard(recording, found, replaced, anyway)
        status = ACCEPTED if node.type == DECISION else "final"
        edit = NodeEdit(fields={"status": status}, links=[("supersedes", path) for path in replaced])
        data, changes = _accepting(recording, node, node_changes(recording, node.path, edit), held)
        recording.add(TurnKind.VERDICT, message or f"Accepted “{node.title}”", data, changes)
    return _commit(recording, "accept", proposals)


def reject(recording: Recording, names: Sequence[str], message: str | None) -> Recorded:
    proposals = _open(recording, names, REJECTED)
    for node, _ in proposals:
        if node.type == DECISION:
            own = node_changes(recording, node.path, NodeEdit(fields={"status": REJECTED}))
            data, changes = _rejecting(recording, node, own)
        else:
            recording.save_hand_edits([node.path])
            data, changes = VerdictData(verdict=REJECTED, settles=node.path), [Change(node.path, None)]
        recording.add(TurnKind.VERDICT, message or f"Rejected “{node.title}”", data, changes)
    return _commit(recording, "reject", proposals)


def status_effects(
    recording: Recording, path: str, edit: NodeEdit, changes: list[Change]
) -> tuple[VerdictData | None, list[Change]]:
    """An edit that sets a proposal's status settles it too. `changes` are the edit's own."""
    project = recording.project
    status = next((fold(str(value)) for key, value in edit.fields.items() if field_name(key) == "status"), None)
    node = project.nodes.get(path) if status in (ACCEPTED, REJECTED) else None
    if node is None or node.type != DECISION or node.status == status:
        return None, changes
    if status == REJECTED and (node.status == "proposed" or verdicts_on(project, path)):
        return _rejecting(recording, node, changes)
    if status == ACCEPTED and (node.status == "proposed" or verdicts_on(project, path)):
        found = Pending(node, deciding_turn(project, path))
        replaced = [find_node(project, name) for relation, name in edit.links if field_name(relation) == "supersedes"]
        _guard(recording, found, replaced, anyway=True)  # the first release never refused this edit
        return _accepting(recording, node, changes, held_edits(project, found.turn))
    return None, changes


def _open(recording: Recording, names: Sequence[str], verdict: str) -> list[Pending]:
    """Find the proposals. The verdict goes to the caller's Session if it names one, else to the first proposal's."""
    policy.require_person(recording.caller, "`forge proposal accept` or `forge proposal reject`")
    project = recording.project
    if not names:
        raise ForgeError("usage", "No proposal is named.", "`forge inbox` lists them.")
    proposals = [
        _find(project, path, verdict) for path in dict.fromkeys(whole_file(find_node(project, n)) for n in names)
    ]
    if not recording.caller.session and (turn := proposals[0].turn):
        recording.redirect(turn.session)
    recording.use_session(any_status=True, or_start="Review proposals")
    return proposals


def _find(project: Project, path: str, verdict: str) -> Pending:
    node = node_at(project, path)
    found = pending(project, node) or next((one for one in never_applied(project) if one.node == node), None)
    if found is None:
        hint = "`forge inbox` lists the proposals. `forge undo` takes a verdict back."
        raise ForgeError(
            "not-a-proposal", f"{path} cannot be {verdict}: it is {node.status or 'not a proposal'}.", hint
        )
    return found


def _guard(recording: Recording, found: Pending, replaced: list[str], anyway: bool) -> None:
    from forge.queries.guard.decisions import review_recorded

    project, node = recording.project, found.node
    conflicts: list[GuardConflict] = review_recorded(project, *found).conflicts if node.type == DECISION else []
    for conflict in (conflict for conflict in conflicts if conflict.decision not in replaced):
        reason = f": {conflict.reason.rstrip('.。')}" if conflict.reason else ""
        said = f"“{conflict.title}” ({conflict.decision}) rejected {conflict.option}{reason}."
        if not anyway:
            name = project.folders.node_name(conflict.decision)
            hint = f"If that no longer applies, add `--supersedes {name}`; to keep both, add `--anyway`."
            raise ForgeError("contradiction", f"“{node.title}” cannot be accepted: {said}", hint)
        note_contradiction(recording, conflict.decision, f"“{node.title}” is accepted although {said}")


def _amended(recording: Recording, held: list[HeldEdit], amendment: Amendment) -> list[HeldEdit]:
    if amendment.node is None and amendment.section is None and amendment.text is None:
        return held
    paths = (
        [node_to_write(recording.project, amendment.node)] if amendment.node else list({edit["path"] for edit in held})
    )
    if len(paths) != 1 or (amendment.text is None and amendment.section):
        raise ForgeError(
            "missing-option", "It is not clear which text to write where.", "Give --node, --section and --text."
        )
    own = [edit for edit in held if edit["path"] == paths[0] and amendment.section in (None, edit.get("section"))][:1]
    section = amendment.section or (own[0].get("section") if own else None)
    is_whole_body = section is None and not (own and own[0].get("text") is not None)
    if amendment.text is not None and is_whole_body and recording.files.read(paths[0]) is not None:
        raise ForgeError(
            "needs-replace", f"That would replace the whole body of {paths[0]}.", "Name a section with --section H."
        )
    if amendment.text is None and own:
        return held
    current = fingerprint(recording.files.read(paths[0]))
    return [
        *(edit for edit in held if edit not in own),
        HeldEdit(path=paths[0], section=section, text=amendment.text, base=current),
    ]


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
    recording.save_hand_edits([edit["path"] for edit in held])
    files = {change.path: TextFile.named(change.path, change.content or b"") for change in changes}
    for edit in held:
        path = edit["path"]
        files[path] = _applied(recording, node, edit, files.get(path))
        with editing(node.path):
            own = files.get(node.path) or current_text(recording, node.path)
            files[node.path] = add_to_field(own, "affects", recording.project.folders.node_name(path))
    return data, [
        Change(path, file.encode()) for path, file in files.items() if file.encode() != recording.files.read(path)
    ]


def _applied(recording: Recording, node: Node, edit: HeldEdit, staged: TextFile | None) -> TextFile:
    """Later changes to the same section are merged, never overwritten."""
    path, section, text, base = edit["path"], edit.get("section"), edit.get("text"), edit.get("base")
    project, file = recording.project, staged or current_text(recording, path)
    if not project.is_node(path) or project.folders.type_of(path) == DECISION:  # anyone can edit a Session file
        raise ForgeError("bad-value", f"A proposal cannot rewrite {path}.", "Reject it, and decide again.")
    if text is None:
        return listing_decision(path, file, node.path, node.title)
    now = section_text(file, section) if recording.files.read(path) else None
    then = text_with_hash(project, path, base) if base and base != fingerprint(recording.files.read(path)) else file
    is_unchanged = now == (section_text(then, section) if base and then else None)
    try:
        return edited_text(
            recording, path, NodeEdit(section, text, base=None if is_unchanged else base or "none"), file
        )
    except ForgeError as error:
        if error.code != "stale-edit":
            raise
        message = f"{path} has changed in the same place since “{node.title}” was proposed."
        raise ForgeError(error.code, message, "Edit it in `forge inbox`, or give the right text with --text.") from None


def _rejecting(recording: Recording, node: Node, own: list[Change]) -> tuple[VerdictData, list[Change]]:
    """Undo what the proposal wrote to other files, or what accepting it did. `own` sets its status."""
    project = recording.project
    last = verdicts_on(project, node.path)[-1:]
    turns = [turn for turn in last if turn.data.get("verdict") == ACCEPTED]
    turns += [turn for turn in [deciding_turn(project, node.path)] if turn and (turns or not last)]
    changes = {change.path: change for change in own}
    for entry in turns:
        session = named_session(project, entry.session).session
        turn = next(turn for turn in session.turns if turn.id == entry.id)
        for write in (write for write in turn.writes if write.path != turn.data.get("decision")):
            try:
                if change := reverse(recording, Versions(project, session), turn, write):
                    changes.setdefault(change.path, change)
            except ForgeError:
                project.listener.notice(f"{write.path} was edited after this proposal changed it. Correct it by hand.")
    recording.save_hand_edits(list(changes))
    if removed := {project.folders.node_name(path) for path, change in changes.items() if change.content is None}:
        file = TextFile.named(node.path, changes[node.path].content or b"")
        kept = [name for name in read_header(file.lines).texts("affects") if name not in removed]
        with editing(node.path):
            changes[node.path] = Change(node.path, set_field(file, "affects", kept).encode())
    return VerdictData(verdict=REJECTED, settles=node.path), list(changes.values())


def _commit(recording: Recording, verb: str, proposals: list[Pending]) -> Recorded:
    what = proposals[0].node.title if len(proposals) == 1 else f"{len(proposals)} proposals"
    verdicts = [turn for turn in recording.turns if turn.kind == TurnKind.VERDICT]
    written = list(dict.fromkeys(write.path for turn in verdicts for write in turn.writes))
    return replace(recording.commit(f"{verb} {what}"), writes=written)
