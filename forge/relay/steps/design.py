"""The Architect's step: design nodes, risks and proposed decisions, recorded completely or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from forge.actions.decisions.decide import add_decision
from forge.actions.decisions.guard import NewDecision
from forge.actions.nodes.text import current_text, with_text
from forge.actions.recording.turns import Recording
from forge.agents.interface import BadReply
from forge.formats.markdown.frontmatter import read_header, set_field
from forge.model.errors import ForgeError, naming_file
from forge.model.listener import Listener
from forge.model.node import DECISION
from forge.model.session import Actor, Change
from forge.model.turn_data import AgentData, TurnKind, in_step
from forge.queries.checks.conflicts import conflicts_with
from forge.queries.node_lookup import find_node, free_path, new_node_path
from forge.relay.agent_calls import consult, note_read_only_violation, record_failure
from forge.relay.driver import Attempt
from forge.relay.plan_nodes import plan_nodes, withdraw_draft
from forge.relay.replies import Plan, PlannedDecision, read_plan
from forge.relay.steps.stories import story_node
from forge.scribe.drafts import usable_card
from forge.text.display import counted, one_line
from forge.text.escaping import escape_line
from forge.text.file import TextFile, split_lines
from forge.text.names import fold, stem, without_suffix

# Errors that a different reply can fix. Any other error is a problem with the workspace.
_REPLY_ERRORS = (
    *("no-such-node", "ambiguous-node", "not-a-decision", "already-superseded", "ambiguous-section"),
    *("bad-value", "bad-name", "outside-workspace", "too-large", "empty-text", "conflict-markers"),
)
_ADVICE = "Choose otherwise; or, if that decision no longer holds, name its path in `supersedes`."


def write_design(attempt: Attempt) -> None:
    reported: set[str] = set()

    def dry_run(plan: Plan) -> None:
        quiet = attempt.client._replace(listener=Listener())
        architect = replace(quiet.caller, name="architect", agent=True)
        try:
            conflicts = quiet.read(lambda project: _try_plan(Recording(project, architect), attempt, plan))
        except ForgeError:
            return  # the real recording will report the workspace problem and keep the reply
        # A new node has no decisions yet, so the guard alone would allow any rejected option on it.
        if unreported := [message for message in conflicts if message not in reported]:
            reported.update(unreported)
            raise BadReply(f"{' '.join(unreported)} {_ADVICE} If it is about something else, say so in `because`.")

    plan, receipt = consult(attempt, "architect", "architect", read_plan, dry_run)
    if plan is None:
        record_failure(attempt, receipt)
        return

    def add_turns(recording: Recording) -> None:
        note_read_only_violation(recording, attempt, receipt)
        recording.actor = Actor("architect", agent=True)
        if attempt.step.writes:
            for message in _try_plan(recording, attempt, plan):
                attempt.note(recording, message, "rejected-elsewhere", "workflow", "warning")
        else:
            recording.add(TurnKind.AGENT, _plan_text(plan), in_step(attempt.keys, AgentData(read_only=True)))

    counts = {"decision": len(plan.decisions), "node": len({n.path for n in plan.nodes}), "risk": len(plan.risks)}
    summary = ", ".join(counted(count, noun) for noun, count in counts.items())
    attempt.finish("done", summary, receipt["usage"], add_turns)


def _try_plan(recording: Recording, attempt: Attempt, plan: Plan) -> list[str]:
    try:
        return _add_plan(recording, attempt, plan)
    except ForgeError as error:
        if error.code == "contradiction":
            raise BadReply(f"{error.message.rstrip('.。')}. {_ADVICE}") from None
        if error.code in _REPLY_ERRORS:
            raise BadReply(error.message) from None
        raise


def _add_plan(recording: Recording, attempt: Attempt, plan: Plan) -> list[str]:
    """Add the plan's turns. Return a message for each chosen option that a decision about other nodes rejected."""
    project = recording.project
    withdraw_draft(recording, attempt)
    stories = [node.path for node in plan_nodes(project, attempt.run) if node.type == "UserStory"]
    design = _design_files(recording, attempt, plan, stories)
    deleted = {path for path, content in recording.files.contents.items() if content is None}
    taken = {fold(path) for path in [*project.nodes.paths(), *design] if path not in deleted or path in design}
    # After a review, the plan is given again: what keeps its title is the same node.
    own = {(node.type, fold(node.title)): node for node in plan_nodes(project, attempt.run) if node.path not in deleted}
    risks = {}
    for risk in plan.risks:
        title = recording.clean(risk.title)
        same = own.get(("Risk", fold(title)))
        path = same.path if same else free_path(project, "Risk", title, taken)
        file = with_text(recording, path, TextFile(f"# {escape_line(title)}\n"), None, _body(risk.text))
        risks[path] = _linked(recording, attempt, path, file, "affects", [*design, *stories])
    revised = {
        found.path: TextFile(story_node(recording, story))
        for story in plan.stories
        if attempt.run.open_comments and (found := own.get(("UserStory", fold(story.title))))
    }
    earlier = (node.path for node in own.values() if node.type == "Risk" and node.path in attempt.run.nodes)
    dropped = [path for path in earlier if attempt.run.open_comments and path not in design | risks]
    if (written := revised | design | risks) or dropped:
        recording.save_hand_edits([*written, *dropped])
        changes = [Change(path, file.encode()) for path, file in written.items()]
        changes = [change for change in changes if change.content != recording.files.read(change.path)]
        changes += [Change(path, None) for path in dropped]
        recording.add(
            TurnKind.AGENT,
            "\n".join(f"- {project.folders.node_name(path)}" for path in [*written, *dropped]),
            attempt.keys,
            changes,
        )
    affected = [path for path in design if project.folders.type_of(path) != "Risk"]
    conflicts = []
    for decision in plan.decisions:
        kept = own.get((DECISION, fold(decision.title)))
        if kept and kept.status == "accepted" and kept.chose == decision.chose:
            continue
        proposal = NewDecision(
            *(decision.title, decision.because, decision.chose, decision.over, decision.supersedes),
            status="proposed",
            nodes=affected or stories,
            implements=stories,
            governs=decision.governs,
            context=decision.context,
            consequences=decision.consequences,
            card=usable_card(decision.card),
        )
        add_decision(recording, proposal, attempt.keys)
        replaced = [find_node(project, name) for name in decision.supersedes]
        conflicts += [
            f"“{decision.title}” chooses {decision.chose}, though {conflict.describe()}"
            for conflict in conflicts_with(project, decision.chose, (), ())
            if conflict.decision.path not in replaced
        ]
    return conflicts


def _design_files(recording: Recording, attempt: Attempt, plan: Plan, stories: list[str]) -> dict[str, TextFile]:
    files: dict[str, TextFile] = {}
    for node in sorted(plan.nodes, key=lambda node: node.section is not None):
        path = _path(recording, node.path)
        file = with_text(
            recording, path, files.get(path) or current_text(recording, path), node.section, _body(node.text)
        )
        implemented = [_story(recording, name, stories) for name in node.implements] or stories
        files[path] = _linked(recording, attempt, path, file, "implements", implemented)
    return files


def _path(recording: Recording, written: str) -> str:
    project = recording.project
    path = new_node_path(project, str(project.repo.root / project.folders.ontology / written))
    path = next((known for known in project.nodes.paths() if fold(known) == fold(path)), path)
    if not project.folders.in_ontology(path) or project.folders.type_of(path) in (DECISION, "UserStory"):
        raise BadReply(f"“{one_line(written, 80)}” is not among the design nodes of the Ontology.")
    return path


def _body(text: str) -> str:
    """Front matter could set a status or a relation that nobody approved."""
    header = read_header(split_lines(text))
    if header.fields or header.error:
        raise BadReply("A node's `text` must not begin with front matter.")
    return text


def _story(recording: Recording, name: str, stories: list[str]) -> str:
    """Find a story by path or title. Prefer this run's stories to older ones."""
    catalog, node_name = recording.project.nodes, recording.project.folders.node_name
    query = fold(without_suffix(node_name(name.strip())))
    for node in sorted(catalog.all("UserStory"), key=lambda node: node.path not in stories):
        if query in map(fold, (without_suffix(node_name(node.path)), stem(node.path), node.title)):
            return node.path
    if not stories:  # a read-only PM's stories have no nodes
        return ""
    raise BadReply(f"`implements` names “{one_line(name, 80)}”, which is none of the stories: {', '.join(stories)}.")


def _linked(
    recording: Recording, attempt: Attempt, path: str, file: TextFile, relation: str, targets: Sequence[str]
) -> TextFile:
    """Add `targets` to the file's relation, and remove from it any node that this run has withdrawn."""
    run, node_name = attempt.run, recording.project.folders.node_name
    withdrawn = {
        node_name(w.path) for turn in run.turns(TurnKind.AGENT) for w in turn.writes if w.path not in run.nodes
    }
    kept = [name for name in read_header(file.lines).texts(relation) if name not in withdrawn]
    names = list(dict.fromkeys([*kept, *(node_name(target) for target in targets if target)]))
    with naming_file(path):
        return set_field(file, relation, names) if names else file


def _plan_text(plan: Plan) -> str:
    parts = [*map(_decision_text, plan.decisions)]
    parts += [f"{' › '.join(filter(None, (node.path, node.section)))}\n{node.text}" for node in plan.nodes]
    return "\n\n".join([*parts, *(f"Risk: {risk.title}\n{risk.text}" for risk in plan.risks)])


def _decision_text(decision: PlannedDecision) -> str:
    lines = [f"Decision: {decision.title}", f"Chose: {decision.chose}", f"Because: {decision.because}"]
    lines += [f"Rejected: {other.with_reason()}" for other in decision.over]
    return "\n".join([*lines, *(f"Supersedes: {name}" for name in decision.supersedes)])
