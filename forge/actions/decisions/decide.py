"""Make a decision in one turn: write its Decision node, rewrite the affected nodes, and supersede old decisions."""

import re
from dataclasses import dataclass, field, replace

from forge.actions import policy
from forge.actions.cards import card_file
from forge.actions.decisions.guard import NewDecision, guard, note_contradiction, resolved_contradictions
from forge.actions.nodes.edits import NodeEdit, edited_text
from forge.actions.nodes.text import current_text, edited, listing_decision, mark_superseded
from forge.actions.recording.turns import Recorded, Recording
from forge.formats import adr
from forge.formats.cards import card_path
from forge.formats.markdown.agent_text import prose
from forge.formats.markdown.document import Document
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, DECISION_STATUSES, Node, RejectedOption
from forge.model.session import Change, Turn
from forge.model.turn_data import DecisionData, HeldEdit, StepKeys, TurnKind, in_step
from forge.queries.arguments import one_of
from forge.queries.checks.conflicts import Conflict
from forge.queries.checks.option_matching import OPTION_LABEL
from forge.queries.decisions import nodes_affected_by
from forge.queries.guard.findings import GuardConflict, Guarded, RelatedDecision
from forge.queries.node_lookup import find_node, node_to_write
from forge.queries.nodes import node_at
from forge.queries.session_lookup import find_turn
from forge.text.display import one_line
from forge.text.escaping import escape_line, link
from forge.text.fingerprints import fingerprint
from forge.text.names import file_of, new_id, random_code, relative, slug


@dataclass(frozen=True)
class Decided(Recorded):
    decision: str
    superseded: list[str]
    to_review: list[str]  # nodes that the superseded decisions affected and this decision did not rewrite
    conflicts: list[GuardConflict] = field(default_factory=list)
    related: list[RelatedDecision] = field(default_factory=list)


def rejected_option(written: str) -> RejectedOption:
    """Parse `OPTION: REASON`, splitting at the first `: ` or `：` that does not end a label such as `Option 1`."""
    label = (
        found[0] if (found := re.match(OPTION_LABEL, written)) and re.search(": |：", written[found.end() :]) else ""
    )
    option, *reason = re.split(": |：", written[len(label) :], maxsplit=1)
    return RejectedOption((label + option).strip(), "".join(reason).strip() or None)


def decide(recording: Recording, proposal: NewDecision, found: Guarded) -> Decided:
    project = recording.project
    sets_status = proposal.status not in (None, "proposed")
    policy.require_node_edit(recording.caller, project, proposal.nodes, proposal.text, sets_status)
    recording.use_session(or_start=proposal.title)
    turn = add_decision(recording, proposal)
    superseded = list(turn.data.get("supersedes", ()))
    written = {write.path for write in turn.writes} if proposal.text is not None else set()
    affected = dict.fromkeys(
        path for old in superseded for path in nodes_affected_by(project, old) if path not in written
    )
    for glob in proposal.governs:
        if not glob.startswith("!") and not project.governed(glob):
            project.listener.notice(f"`{glob}` matches no tracked file yet. Globs start from the repository's root.")
    recorded = recording.commit(f"decide {turn.text.splitlines()[0]}")
    if recording.turns[0].kind == TurnKind.START:
        project.listener.notice("No Session was active, so this decision has started one.")
    return Decided(
        **vars(recorded), **vars(found), decision=turn.data["decision"], superseded=superseded, to_review=list(affected)
    )


def add_decision(recording: Recording, proposal: NewDecision, step: StepKeys | None = None) -> Turn:
    """Add the decision's turn, if the guard allows it. `step` is given when a run's agent decides."""
    proposal = validated(recording, proposal)
    held = [held_edit(recording, path, proposal) for path in proposal.nodes] if proposal.on_accept else []
    return record_decision(
        recording, proposal, guard(recording.project, proposal), in_step(step or {}, DecisionData()), held
    )


def held_edit(recording: Recording, path: str, edit: NewDecision | NodeEdit) -> HeldEdit:
    """The edit is tried now, so that one that cannot work is refused when it is proposed."""
    text = None if edit.text is None else recording.clean_nonempty(edit.text)
    if text is not None:
        edited(recording, path, current_text(recording, path), edit.section, text)
    return HeldEdit(
        path=path, section=edit.section, text=text, base=edit.base or fingerprint(recording.files.recorded(path))
    )


def record_decision(
    recording: Recording, proposal: NewDecision, contradicted: list[Conflict], data: DecisionData, held: list[HeldEdit]
) -> Turn:
    """`proposal` has been validated."""
    project = recording.project
    replaced = [_decision_to_supersede(project, path) for path in proposal.supersedes]
    # A proposal supersedes nothing until a person accepts it.
    retired = [old.path for old in replaced if proposal.status == "accepted"]
    written = () if proposal.on_accept else proposal.nodes
    includes_hand_edits = proposal.text is None and not recording.actor.agent and policy.owns_worktree(recording.caller)
    recording.save_hand_edits([*map(file_of, retired), *(() if includes_hand_edits else written)])
    for conflict in contradicted:
        text = f"“{proposal.title}” is decided although, on {conflict.place}, {conflict.describe()}"
        note_contradiction(recording, conflict.decision.path, text)
    turn_id = new_id("turn")
    record = _decision_file(recording, proposal, replaced, turn_id, data.get("quotes", []))
    changes = [record, *(_node_change(recording, proposal, path, record.path) for path in written)]
    changes += mark_superseded(recording, retired, record.path, proposal.title)
    data = data | {"decision": record.path}
    if proposal.sources:
        data["sources"] = list(proposal.sources)
    if held:
        data["held"] = held
    if retired:
        data["supersedes"] = retired
    if related := resolved_contradictions(project, retired):
        data["related"] = related
    turn = recording.add(TurnKind.DECISION, _turn_text(proposal), data, changes, turn_id=turn_id)
    if proposal.card and record.content:
        # A card is not one of the turn's writes, so that it never stands in the way of an undo.
        card = card_file(project, recording.files.nodes[record.path], record.content.decode(), proposal.card)
        recording.files.contents[card_path(record.path)] = card
    return turn


def validated(recording: Recording, given: NewDecision, *, needs_reason: bool = True) -> NewDecision:
    """Validate the decision, mask secrets, resolve names to paths, and fill in the default status."""
    project = recording.project
    default_status = "proposed" if recording.actor.agent or given.on_accept else "accepted"
    proposal = replace(
        given,
        title=recording.line(given.title, "title"),
        because=(recording.clean_nonempty if needs_reason else recording.clean)(given.because, "reason"),
        context=recording.clean(given.context or "", "context"),
        consequences=[recording.clean_nonempty(text, "consequence") for text in given.consequences],
        sources=list(dict.fromkeys(find_turn(project, name).id for name in given.sources)),
        chose=recording.line(given.chose, "chosen option") if given.chose else None,
        over=[_clean_option(recording, rejected) for rejected in given.over],
        supersedes=list(dict.fromkeys(find_node(project, name) for name in given.supersedes)),
        governs=[recording.line(glob, "glob") for glob in given.governs],
        status=one_of("status", given.status or default_status, DECISION_STATUSES),
        nodes=list(
            dict.fromkeys(
                n if n in recording.files.nodes else node_to_write(project, recording.clean(n)) for n in given.nodes
            )
        ),
    )
    for path in proposal.nodes:
        if recording.files.read(path) is None and recording.files.recorded(path) is not None:
            hint = "Restore it with `git restore`, or record the deletion with `forge save`."
            raise ForgeError("no-such-node", f"{path} has been deleted by hand.", hint)
    if proposal.text is not None and len(proposal.nodes) != 1:
        hint = "Give exactly one --node; or edit several in your editor and leave out --text."
        raise ForgeError("missing-option", f"--text rewrites one node, and {len(proposal.nodes)} are named.", hint)
    if proposal.section is not None and proposal.text is None:
        raise ForgeError("missing-option", "A section is named, but no text for it.", "Add --text TEXT or --edit.")
    replaces_body = proposal.text is not None and proposal.section is None
    if replaces_body and not proposal.replace and recording.files.read(proposal.nodes[0]) is not None:
        hint = "Name a section with --section H, or add --replace."
        raise ForgeError("needs-replace", f"That would replace the whole body of {proposal.nodes[0]}.", hint)
    if proposal.on_accept and proposal.status != "proposed":
        raise ForgeError("bad-value", "--on-accept makes a proposal, so the status must be proposed.", "Drop --status.")
    if proposal.base and proposal.text is None:
        raise ForgeError("missing-option", "A base revision is named, but no text.", "Add --text TEXT, or drop --base.")
    if both := set(proposal.nodes) & set(proposal.supersedes):
        raise ForgeError(
            "bad-value", f"{min(both)} is both a --node and superseded.", "Name it under --supersedes only."
        )
    if proposal.chose and any(r.option.casefold() == proposal.chose.casefold() for r in proposal.over):
        raise ForgeError("bad-value", f"“{proposal.chose}” is both chosen and rejected.", "Drop it from --over.")
    return proposal


def _clean_option(recording: Recording, rejected: RejectedOption) -> RejectedOption:
    option = recording.line(rejected.option, "rejected option")
    return RejectedOption(option, rejected.reason and recording.clean_after(f"{option}: ", rejected.reason))


def _decision_to_supersede(project: Project, path: str) -> Node:
    node = node_at(project, path)
    if node.type != DECISION:
        raise ForgeError(
            "not-a-decision", f"{path} is not a Decision.", "Only a Decision can be superseded; use --node."
        )
    if successors := project.nodes.superseded_by(path):
        message = f"{path} is already superseded by {', '.join(successors)}."
        raise ForgeError("already-superseded", message, "Supersede that one instead.")
    return node


def _decision_file(
    recording: Recording, proposal: NewDecision, replaced: list[Node], turn_id: str, quotes: list[str]
) -> Change:
    project, session = recording.project, recording.session
    folder = project.settings.adopted_folder or f"{project.folders.ontology}/{DECISION}"
    source = link(session.title, relative(session.path, f"{folder}/record.md"), turn_id)
    quoted = (f"> {escape_line(quote)}" for quote in quotes)
    # A node that waits to be created is linked when the proposal is accepted.
    affected = [path for path in proposal.nodes if not proposal.on_accept or recording.files.read(path) is not None]
    draft = adr.Draft(
        title=proposal.title,
        status=proposal.status or "",
        date=recording.now[:10],
        because=proposal.because,
        chose=proposal.chose,
        over=tuple(proposal.over),
        decider=None if quotes else recording.actor.name,  # whoever distilled it did not decide it
        context="\n\n".join(filter(None, (prose(proposal.context or ""), *quoted, f"Session: {source}"))),
        consequences=tuple(proposal.consequences),
        affects=tuple(map(project.folders.node_name, affected)),
        governs=tuple(proposal.governs),
        implements=tuple(map(project.folders.node_name, proposal.implements)),
        supersedes=tuple((old.path, old.title) for old in replaced),
    )
    if project.settings.adopted_folder:
        paths = [path for path in [*project.nodes.paths(), *recording.files.nodes] if path.startswith(f"{folder}/")]
        files = {
            path: recording.files.text(path) if path in recording.files.nodes else project.readable_text(path)
            for path in paths
        }
        path, text = adr.render_in_folder(draft, folder, {path: Document(file) for path, file in files.items() if file})
    else:
        path = f"{folder}/{slug(proposal.title)}-{random_code(4)}.md"
        text = adr.render_decision(draft, path)
    if recording.files.read(path) is not None:
        raise ForgeError("already-exists", f"{path} already exists.", "Move it away, then try again.")
    return Change(path, text.encode())


def _node_change(recording: Recording, proposal: NewDecision, path: str, decision: str) -> Change:
    if proposal.text is not None:
        return Change(
            path, edited_text(recording, path, NodeEdit(proposal.section, proposal.text, base=proposal.base)).encode()
        )
    if edits := recording.files.hand_edits([path]):
        return edits[0]
    return Change(path, listing_decision(path, current_text(recording, path), decision, proposal.title).encode())


def _turn_text(proposal: NewDecision) -> str:
    parts = [
        proposal.title,
        f"Chose: {proposal.chose}" if proposal.chose else "",
        f"Because: {proposal.because.strip()}" if proposal.because.strip() else "",
    ]
    parts += [f"Rejected: {r.option}" + (f": {one_line(r.reason)}" if r.reason else "") for r in proposal.over]
    return "\n\n".join(filter(None, parts))
