"""Make a decision in one turn: write its Decision node, rewrite the affected nodes, and supersede old decisions."""

import re
from dataclasses import dataclass, field, replace

from forge.actions import policy
from forge.actions.decisions.guard import NewDecision, guard, note_contradiction, resolved_contradictions
from forge.actions.nodes.text import current_text, mark_superseded, with_text
from forge.actions.recording.turns import Recorded, Recording
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.sections import DECISIONS_HEADINGS, add_list_item
from forge.index.project import Project
from forge.model.errors import ForgeError, editing
from forge.model.node import DECISION, DECISION_STATUSES, Node, RejectedOption
from forge.model.session import Change, Turn
from forge.model.turn_data import DecisionData, StepKeys, TurnKind, in_step
from forge.queries.arguments import one_of
from forge.queries.checks.option_matching import OPTION_LABEL
from forge.queries.decisions import nodes_affected_by
from forge.queries.guard.findings import GuardConflict, Guarded, RelatedDecision
from forge.queries.node_lookup import find_node, node_to_write
from forge.queries.nodes import node_at
from forge.text.display import one_line
from forge.text.escaping import link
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
    project = recording.project
    proposal = _validated(recording, proposal)
    replaced = [_decision_to_supersede(project, path) for path in proposal.supersedes]
    # A proposal supersedes nothing until a person accepts it.
    retired = [old.path for old in replaced if proposal.status == "accepted"]
    contradicted = guard(project, proposal)
    includes_hand_edits = proposal.text is None and not recording.actor.agent and policy.owns_worktree(recording.caller)
    recording.save_hand_edits([*map(file_of, retired), *(() if includes_hand_edits else proposal.nodes)])
    for conflict in contradicted:
        note_contradiction(recording, proposal, conflict)
    turn_id = new_id("turn")
    record = _decision_file(recording, proposal, replaced, turn_id)
    changes = [record, *(_node_change(recording, proposal, path, record.path) for path in proposal.nodes)]
    changes += mark_superseded(recording, retired, record.path, proposal.title)
    data = in_step(step or {}, DecisionData(decision=record.path))
    if retired:
        data["supersedes"] = retired
    if related := resolved_contradictions(project, retired):
        data["related"] = related
    return recording.add(TurnKind.DECISION, _turn_text(proposal), data, changes, turn_id=turn_id)


def _validated(recording: Recording, given: NewDecision) -> NewDecision:
    """Validate the decision, mask secrets, resolve names to paths, and fill in the default status."""
    project = recording.project
    default_status = "proposed" if recording.actor.agent else "accepted"
    proposal = replace(
        given,
        title=recording.line(given.title, "title"),
        because=recording.clean_nonempty(given.because, "reason"),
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


def _decision_file(recording: Recording, proposal: NewDecision, replaced: list[Node], turn_id: str) -> Change:
    project, session = recording.project, recording.session
    folder = project.settings.adopted_folder or f"{project.folders.ontology}/{DECISION}"
    source = link(session.title, relative(session.path, f"{folder}/record.md"), turn_id)
    draft = adr.Draft(
        title=proposal.title,
        status=proposal.status or "",
        date=recording.now[:10],
        because=proposal.because,
        chose=proposal.chose,
        over=tuple(proposal.over),
        decider=recording.actor.name,
        context=f"Session: {source}",
        affects=tuple(map(project.folders.node_name, proposal.nodes)),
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
    file = current_text(recording, path)
    if proposal.text is not None:
        return Change(path, with_text(recording, path, file, proposal.section, proposal.text).encode())
    if edits := recording.files.hand_edits([path]):
        return edits[0]
    with editing(path):
        return Change(
            path,
            add_list_item(file, DECISIONS_HEADINGS, link(proposal.title, relative(decision, path))).encode(),
        )


def _turn_text(proposal: NewDecision) -> str:
    parts = [
        proposal.title,
        f"Chose: {proposal.chose}" if proposal.chose else "",
        f"Because: {proposal.because.strip()}",
    ]
    parts += [f"Rejected: {r.option}" + (f": {one_line(r.reason)}" if r.reason else "") for r in proposal.over]
    return "\n\n".join(filter(None, parts))
