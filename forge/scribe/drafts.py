"""Decisions, stories and risks that an agent has found or suggested: read them from its reply, and record them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from forge.actions.decisions.decide import held_edit, record_decision, validated
from forge.actions.decisions.guard import NewDecision
from forge.actions.nodes.edits import NodeEdit
from forge.actions.recording.turns import Recording
from forge.formats.cards import read_card
from forge.formats.markdown.agent_text import prose, story_text
from forge.model.card import Card
from forge.model.errors import ForgeError
from forge.model.node import DECISION, PLAIN_TYPES, RejectedOption
from forge.model.session import Change
from forge.model.turn_data import DecisionData, HeldEdit, ProposalData, TurnKind
from forge.queries.node_lookup import decision_named, free_path, node_to_write
from forge.scribe.json_replies import ReplyFields
from forge.text.display import one_line
from forge.text.escaping import escape_line
from forge.text.names import fold

KINDS = {"decisions": DECISION, "stories": "UserStory", "risks": "Risk"}
_TITLE_LENGTH = 200


@dataclass(frozen=True)
class Proposed:
    path: str
    type: str
    title: str
    turns: list[str]  # the turns that it came from


@dataclass(frozen=True)
class Finding:
    type: str
    title: str
    text: str  # a decision's reason, or the text of a story or a risk
    quotes: Sequence[str] = ()
    turns: Sequence[str] = ()
    details: Sequence[str] = ()  # a decision's consequences, or a story's acceptance criteria
    chose: str | None = None
    over: Sequence[RejectedOption] = ()
    context: str | None = None
    supersedes: Sequence[str] = ()
    governs: Sequence[str] = ()
    changes: Sequence[tuple[str, NodeEdit]] = ()  # each with its node's name
    card: Card | None = None


def findings_in(root: ReplyFields) -> list[Finding]:
    return [_finding(item, node_type) for key, node_type in KINDS.items() for item in root.objects(key)]


def usable_card(values: Mapping[str, Any] | None) -> Card | None:
    """A card that cannot be read is left out; `forge enrich` can write it later."""
    try:
        return read_card(values) if values else None
    except ValueError:
        return None


def _finding(item: ReplyFields, node_type: str) -> Finding:
    title, quotes = one_line(item.line("title"), _TITLE_LENGTH), item.texts("quotes")
    if node_type != DECISION:
        return Finding(node_type, title, item.text("text"), quotes, details=item.texts("acceptance"))
    chose = item.optional_line("chose")
    over = (RejectedOption(other.line("option"), other.optional_line("reason")) for other in item.objects("over"))
    return Finding(
        type=DECISION,
        title=title,
        text=item.optional_line("because") or "",
        quotes=quotes,
        details=item.texts("consequences"),
        chose=chose and one_line(chose, _TITLE_LENGTH),
        over=[
            RejectedOption(one_line(r.option, _TITLE_LENGTH), r.reason)
            for r in over
            if fold(r.option) != fold(chose or "")
        ],
        context=item.optional_line("context"),
        supersedes=item.texts("supersedes"),
        governs=item.texts("governs"),
        changes=[(c.line("path"), NodeEdit(c.line("section"), c.text("text"))) for c in item.objects("changes")],
        card=usable_card(item.optional_object("card")),
    )


def propose_all(recording: Recording, findings: Sequence[Finding]) -> list[Proposed]:
    """Add a turn for each. It creates its own node and changes no other. The guard runs when it is accepted."""
    proposals = []
    for found in findings:
        try:
            path = (_propose_decision if found.type == DECISION else _propose_node)(recording, found)
            proposals.append(Proposed(path, found.type, recording.files.nodes[path].title, list(found.turns)))
        except ForgeError as error:
            recording.project.listener.notice(f"“{one_line(found.title, 80)}” is not proposed. {error.message}")
    return proposals


def _propose_decision(recording: Recording, finding: Finding) -> str:
    held = [edit for name, change in finding.changes if (edit := _held(recording, finding, name, change))]
    proposal = NewDecision(
        *(finding.title, finding.text, finding.chose, finding.over),
        supersedes=[path for name in finding.supersedes if (path := _in_force(recording, name))],
        governs=finding.governs,
        context=finding.context,
        consequences=finding.details,
        sources=finding.turns,
        on_accept=True,
        card=finding.card,
    )
    proposal = replace(
        validated(recording, proposal, needs_reason=False), nodes=list(dict.fromkeys(e["path"] for e in held))
    )
    data = (
        DecisionData(quotes=[recording.clean(quote) for quote in finding.quotes]) if finding.quotes else DecisionData()
    )
    return record_decision(recording, proposal, [], data, held).data["decision"]


def _held(recording: Recording, finding: Finding, name: str, change: NodeEdit) -> HeldEdit | None:
    """One unusable change does not cost the whole proposal."""
    try:
        path = node_to_write(recording.project, name)
        if recording.project.folders.type_of(path) in PLAIN_TYPES:
            return held_edit(recording, path, change)
        cause = "Only design nodes, stories and risks can be changed."
    except ForgeError as error:
        cause = error.message
    recording.project.listener.notice(
        f"“{finding.title}” is proposed without its change to {one_line(name, 80)}. {cause}"
    )
    return None


def _in_force(recording: Recording, name: str) -> str | None:
    catalog = recording.project.nodes
    node = catalog.get(decision_named(recording.project, name) or "")
    return node.path if node and catalog.is_in_force(node) else None


def _propose_node(recording: Recording, finding: Finding) -> str:
    project, title, text = recording.project, recording.line(finding.title, "title"), recording.clean(finding.text)
    path = free_path(project, finding.type, title, set(map(fold, [*project.nodes.paths(), *recording.files.nodes])))
    criteria = [recording.clean(criterion) for criterion in finding.details]
    body = (
        story_text(title, text, criteria)
        if finding.type == "UserStory"
        else f"# {escape_line(title)}\n\n{prose(text)}\n"
    )
    data = ProposalData(proposal=path, sources=list(finding.turns), quotes=list(finding.quotes))
    recording.add(TurnKind.PROPOSAL, title, data, [Change(path, f"---\nstatus: draft\n---\n\n{body}".encode())])
    return path
