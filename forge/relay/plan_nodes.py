"""The nodes of a run's plan: list them, withdraw a draft, and accept or reject the proposed decisions."""

import posixpath
from collections.abc import Collection

from forge.actions.nodes.edits import NodeEdit, edited_text, node_changes
from forge.actions.recording.turns import Recording
from forge.formats.markdown.frontmatter import read_header, set_field
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name
from forge.model.errors import naming_file
from forge.model.node import DECISION, Node
from forge.model.session import Actor, Change, Write
from forge.model.turn_data import StepKeys, TurnKind
from forge.queries.decisions import decisions_at
from forge.queries.provenance.replay import Versions
from forge.relay.driver import RELAY, Attempt
from forge.relay.run_state import Run
from forge.text.escaping import href
from forge.text.fingerprints import fingerprint


def plan_nodes(project: Project, run: Run) -> list[Node]:
    """The current state of the nodes that agents and people have written since the run began."""
    written = dict.fromkeys(w.path for turn in run.since for w in turn.writes if w.diff is not None)
    paths = dict.fromkeys(path if project.files.exists(path) else current_name(project, path) for path in written)
    nodes = (project.nodes.get(path) for path in paths if path)
    return [node for node in nodes if node and node.status != "superseded"]


def set_proposal_status(recording: Recording, run: Run, status: str) -> list[Change]:
    """Accept or reject the run's proposed decisions. The person's own edits to the plan are recorded first."""
    project = recording.project
    recording.save_hand_edits([*run.nodes, *(node.path for node in plan_nodes(project, run))])
    decisions = decisions_at(project, (turn.data.get("decision", "") for turn in run.turns(TurnKind.DECISION)))
    edit = NodeEdit(fields={"status": status})
    changes = (c for node in decisions if node.status == "proposed" for c in node_changes(recording, node.path, edit))
    return list({change.path: change for change in changes}.values())


def draft_writes(run: Run, step: str | None) -> dict[str, list[tuple[str, Write]]]:
    """By path, the turns and writes of a step, or of all steps, that no person has approved and no code builds on."""
    draft: dict[str, list[tuple[str, Write]]] = {}
    for turn in run.turns(TurnKind.AGENT, TurnKind.DECISION, TurnKind.APPROVAL, TurnKind.CODE):
        if turn.data.get("verdict") == "approved" or turn.kind == TurnKind.CODE:
            draft = {}
        elif turn.kind != TurnKind.APPROVAL and step in (None, turn.data.get("step")):
            for write in turn.writes:
                draft.setdefault(write.path, []).append((turn.id, write))
    return draft


def withdraw_draft(recording: Recording, attempt: Attempt, rewritten: Collection[str] = ()) -> None:
    """Revert what earlier attempts wrote, so that drafts do not accumulate. A person's edits are kept."""
    if changes := _withdrawing(recording, attempt.run, attempt.step.id, rewritten):
        actor = Actor(attempt.step.role, agent=True)
        recording.add(TurnKind.AGENT, "Withdrew the earlier draft", attempt.keys, changes, actor=actor)


def withdraw_plan(recording: Recording, run: Run) -> None:
    """For a run that ends with its plan unapproved. The decisions stay on record, and lose their links to the rest."""
    project = recording.project
    changes = _withdrawing(recording, run, None, ())
    decisions = [change.path for change in changes if project.folders.type_of(change.path) == DECISION]
    kept = {change.path: change for change in changes if change.path not in decisions}
    removed = {project.folders.node_name(path) for path, change in kept.items() if change.content is None}
    for path in decisions:
        file = edited_text(recording, path, NodeEdit(fields={"status": "rejected"}))
        for relation in ("affects", "implements"):
            if removed.intersection(names := read_header(file.lines).texts(relation)):
                with naming_file(path):
                    file = set_field(file, relation, [name for name in names if name not in removed])
        kept |= {path: Change(path, file.encode())} if file.encode() != recording.files.read(path) else {}
    if kept:
        recording.add(
            TurnKind.AGENT, "Withdrew the unapproved plan", StepKeys(run=run.id), [*kept.values()], actor=RELAY
        )


def _withdrawing(recording: Recording, run: Run, step: str | None, rewritten: Collection[str]) -> list[Change]:
    project, files = recording.project, recording.files
    draft = {path: writes for path, writes in draft_writes(run, step).items() if path not in rewritten}
    recording.save_hand_edits(list(draft))
    nodes = [node for path in draft if (node := project.nodes.get(path))]
    dropped = [node.path for node in nodes if node.type == DECISION and node.status in ("proposed", "rejected")]
    changes = [Change(path, None) for path in dropped]
    versions = Versions(project, run.session)
    removed = [path for path, writes in draft.items() if writes[-1][1].after is None and files.read(path) is None]
    for path in [*(node.path for node in nodes if node.type != DECISION), *removed]:
        (first_turn, first), (_, last) = draft[path][0], draft[path][-1]
        original = versions.before(first_turn, first)
        is_restorable = fingerprint(files.read(path)) == last.after and (original is not None or not first.before)
        content = original if is_restorable else _without_entries(recording, path, dropped)
        changes += [Change(path, content)] if content != files.read(path) else []
    return changes


def _without_entries(recording: Recording, path: str, decisions: list[str]) -> bytes | None:
    """The node without the list items that link to these decisions."""
    file = recording.files.text(path)
    endings = tuple(f"{href(posixpath.basename(decision))})" for decision in decisions)
    if file is None:
        return None
    for number, line in reversed(list(enumerate(file.lines))):
        if line.startswith(("- [", "* [")) and line.endswith(endings):
            file = file.splice(number, number + 1, [])
    return file.encode()
