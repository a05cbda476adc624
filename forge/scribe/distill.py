"""Turn a Session's talk into proposals. Each one quotes the turns it came from, and only a person can accept it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import NamedTuple

from forge.actions.client import Client
from forge.actions.imports.minutes import minutes_of
from forge.actions.nodes.edits import NodeEdit
from forge.actions.recording.turns import Recording
from forge.agents import Agent, AgentFailure, agent_for
from forge.agents.settings import table_name
from forge.config import personal_settings
from forge.index.project import Project
from forge.model.node import DECISION
from forge.model.session import Actor, Session, Turn
from forge.model.turn_data import DistillData, TurnKind
from forge.queries.session_lookup import find_session
from forge.scribe.calls import SCRIBE, Spending, call, in_budget, name_of, record_for, scribe_prompt
from forge.scribe.drafts import KINDS, Finding, Proposed, findings_in, propose_all
from forge.scribe.json_replies import last_object
from forge.scribe.marked import marked_decisions
from forge.search.query import subject_terms
from forge.text.display import counted, tokens
from forge.text.names import stem
from forge.text.quotes import bare, is_quoted_from

_PART_TOKENS = 9000
_PIECE_LENGTH = 6000  # a longer turn is read in pieces
_OVERLAP = 4  # pieces of the part before, shown again as context
_MAX_PARTS = 25  # in one run; the rest waits for the next
_SHORTEST_QUOTE = 10  # letters, or bytes of other scripts, in a proposal's longest quote


@dataclass(frozen=True)
class Distilled:
    session: str
    proposals: list[Proposed]
    tokens: int = 0
    unread: int = 0  # turns that the agent has not read yet
    failure: str | None = None  # why the agent stopped early


class _Piece(NamedTuple):
    turn: Turn
    text: str


@dataclass
class _Reading:
    findings: list[Finding]
    read: list[str] = field(default_factory=list)
    spending: Spending = field(default_factory=Spending)
    failure: str | None = None


def distill(client: Client, use_model: bool) -> Distilled:
    session = client.read(lambda project: find_session(project, client.session).session)
    client = client.in_session(session.id)
    talk = [turn for turn in session.effective_turns if is_talk(turn)]
    read = {name for turn in session.effective_turns for name in turn.data.get("read", ())}
    unread = [turn for turn in talk if turn.id not in read]
    settings = personal_settings()
    has_agent = table_name(SCRIBE, settings.table("agents"))
    agent = agent_for(SCRIBE, settings) if use_model and has_agent and unread else None
    if use_model and not has_agent:
        client.listener.notice("No agent is configured, so only decisions that are marked as such are found.")
    reading = _Reading(
        [found for found in marked_decisions(talk) if found.turns[0] not in read and _is_new(session, found)]
    )
    if agent:
        _read_with(agent, client, session, unread, reading)
    proposals = client.write("distill", partial(_record, reading, agent)) if reading.findings or reading.read else []
    left = len(unread) - len(reading.read) if agent else 0
    return Distilled(session.id, proposals, reading.spending.tokens, left, reading.failure)


def is_talk(turn: Turn) -> bool:
    """What people said, and imported notes."""
    return turn.kind == TurnKind.MESSAGE or bool(minutes_of(turn))


def _read_with(agent: Agent, client: Client, session: Session, turns: list[Turn], reading: _Reading) -> None:
    parts = list(_parts(turns))
    limit = max(_MAX_PARTS, sum(part[0].turn.id == turns[0].id for part in parts))  # at least one whole turn
    size = sum(tokens(piece.text) for part in parts[:limit] for piece in part)
    client.listener.notice(f"Sending the talk (about {size:,} tokens) and related nodes to {name_of(agent)}.")
    earlier: list[_Piece] = []
    for number, part in enumerate(client.listener.track("Reading the talk", parts[:limit])):
        seen = {turn.id for turn, _ in part}.union(reading.read)
        so_far = [found for found in reading.findings if found.turns[0] in seen]
        prompt = client.read(partial(_prompt, session=session, earlier=earlier, part=part, so_far=so_far))
        try:
            answer = call(agent, prompt, _read_reply, session.id)
        except AgentFailure as failure:
            if not number:
                raise
            reading.spending.add(failure.usage)
            reading.failure = f"{failure.message} {failure.hint}"
            return
        reading.spending.add(answer.usage)
        findings, withdrawn = answer.value
        kept = [
            found for found in reading.findings if found not in (so_far[n - 1] for n in withdrawn if n <= len(so_far))
        ]
        for found in findings:
            if cited := _cited(found, [*part, *earlier]):
                kept = [*(other for other in kept if not _is_same(other, cited, by_marking=other in so_far)), cited]
            else:
                client.listener.notice(f"“{found.title}” is dropped, because its quote is not in the talk.")
        reading.findings = kept
        continuing = {piece.turn.id for later in parts[number + 1 : number + 2] for piece in later}
        reading.read += [name for name in dict.fromkeys(turn.id for turn, _ in part) if name not in continuing]
        earlier = part[-_OVERLAP:]


def _parts(turns: list[Turn]) -> Iterator[list[_Piece]]:
    pieces = (_Piece(turn, text) for turn in turns for text in _pieces(turn.text))
    return in_budget(pieces, lambda piece: tokens(piece.text) + 5, _PART_TOKENS)


def _pieces(text: str) -> Iterator[str]:
    while len(text) > _PIECE_LENGTH:
        end = max(text.rfind("\n", 0, _PIECE_LENGTH), _PIECE_LENGTH // 2)
        yield text[:end]
        text = text[end:]
    yield text


def _prompt(
    project: Project, session: Session, earlier: list[_Piece], part: list[_Piece], so_far: list[Finding]
) -> str:
    def script(pieces: list[_Piece]) -> str:
        return "\n\n".join(f"[{'notes' if turn.kind == TurnKind.NOTE else turn.actor}] {text}" for turn, text in pieces)

    known = [
        turn.text.partition("\n")[0] for turn in session.turns if turn.kind in (TurnKind.DECISION, TurnKind.PROPOSAL)
    ]
    record = record_for(project, f"{session.title}\n" + "\n".join(text for _, text in part))
    values = {"earlier": script(earlier), "talk": script(part), "so_far": so_far, "known": known}
    return scribe_prompt(project, "distill", title=session.title, record=record, **values)


def _read_reply(reply: str) -> tuple[list[Finding], list[int]]:
    root = last_object(reply, *KINDS)
    findings = findings_in(root)
    withdrawn = [number for number in root.items("withdrawn") if type(number) is int and number > 0]
    root.finish()
    return findings, withdrawn


def _cited(found: Finding, pieces: list[_Piece]) -> Finding | None:
    """The finding with the turns that hold its quotes. None unless it has a quote, and every one is really there."""
    turns = [next((turn.id for turn, _ in pieces if is_quoted_from(quote, turn.text)), "") for quote in found.quotes]
    is_enough = any(len(bare(quote).encode()) >= _SHORTEST_QUOTE for quote in found.quotes)
    return replace(found, turns=list(dict.fromkeys(turns))) if is_enough and all(turns) else None


def _is_same(one: Finding, other: Finding, by_marking: bool) -> bool:
    """One remark can hold two decisions, so a shared quote is enough only against an earlier reading."""
    return one.type == other.type and (
        bare(one.title) == bare(other.title) or (by_marking and _shares_quote(one, other.turns, other.quotes))
    )


def _shares_quote(found: Finding, turns: Sequence[str], quotes: Sequence[str]) -> bool:
    pairs = product(found.quotes, quotes) if set(found.turns) & set(turns) else ()
    return any(bare(a) in bare(b) or bare(b) in bare(a) for a, b in pairs if bare(a) and bare(b))


def _is_new(session: Session, found: Finding) -> bool:
    """Whether this Session has not yet proposed or decided it. Rejected and undone proposals count too."""
    for turn in session.turns:
        if turn.kind == (TurnKind.DECISION if found.type == DECISION else TurnKind.PROPOSAL):
            is_typed = turn.kind == TurnKind.DECISION and "quotes" not in turn.data
            has_choice = bool(found.chose) and f"\nchose: {found.chose}\n".lower() in f"{turn.text}\n".lower()
            if bare(turn.text.partition("\n")[0]) == bare(found.title) or _shares_quote(
                found, turn.data.get("sources", ()), turn.data.get("quotes", ())
            ):
                return False
            if is_typed and (has_choice or set(found.turns) & set(turn.data.get("sources", ()))):
                return False
    return True


def _record(reading: _Reading, agent: Agent | None, recording: Recording) -> list[Proposed]:
    session = recording.use_session(any_status=True)
    recording.actor = Actor(SCRIBE, agent=True)
    # Check again under the lock, since someone else may have distilled the same talk meanwhile.
    new = [_with_named_nodes(recording.project, found) for found in reading.findings if _is_new(session, found)]
    proposals = propose_all(recording, new)
    count = counted(len(proposals), "proposal")
    if agent and reading.read:
        data = DistillData(read=reading.read, **reading.spending.turn_data(agent))
        recording.add(TurnKind.DISTILL, f"Read {len(reading.read)} turns, and made {count}", data)
    if recording.turns:
        recording.commit(f"distill {count}")
    return proposals


def _with_named_nodes(project: Project, found: Finding) -> Finding:
    """A decision with no drafted change affects the design nodes that it names."""
    if found.type != DECISION or found.changes:
        return found
    words = subject_terms(found.title)
    designs = (node for name in ("Architecture", "TechStack", "DesignSpec") for node in project.nodes.all(name))
    named = [
        n.path
        for n in designs
        if any((own := subject_terms(name)) and own <= words for name in (n.title, stem(n.path)))
    ]
    return replace(found, changes=[(path, NodeEdit()) for path in named[:3]])
