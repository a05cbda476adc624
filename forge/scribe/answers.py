"""Put a question to an agent inside a Session. Its reply cites the record, and may carry proposals."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, cast

from forge.actions.client import Client
from forge.actions.recording.turns import Recording
from forge.actions.sessions import say
from forge.agents import Agent, agent_for
from forge.agents.interface import BadReply
from forge.config import personal_settings
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.session import Actor
from forge.model.turn_data import AgentData, TurnKind
from forge.queries.filters import RECORD_KINDS, filters_from
from forge.queries.session_lookup import named_session
from forge.queries.why.why import why
from forge.scribe.calls import Spending, call, record_for, scribe_prompt
from forge.scribe.distill import is_talk
from forge.scribe.drafts import Finding, Proposed, findings_in, propose_all
from forge.scribe.json_replies import last_object
from forge.text.display import one_line
from forge.text.names import field_name
from forge.text.quotes import bare
from forge.text.redaction import redact

_SEARCH_ROUNDS = 2
_RESULTS = 5


@dataclass(frozen=True)
class Asked:
    session: str
    turn: str  # the agent's
    reply: str
    cites: list[str]  # paths of nodes, and ids of turns
    proposals: list[Proposed]


class _Reply(NamedTuple):
    text: str
    cites: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    searches: tuple[str, ...] = ()


def ask_agent(client: Client, question: str, role: str) -> Asked:
    if not re.fullmatch(r"\w{1,40}", role := field_name(role)):
        raise ForgeError("bad-value", f"“{one_line(role, 40)}” is not a role.", "Ask `pm` or `architect`.")
    agent = agent_for(role, personal_settings())
    asked = client.write("ask", lambda recording: say(recording, question), question)
    client = client.in_session(asked.session)
    spending = Spending()
    searches: list[str] = []
    try:
        for rounds_left in range(_SEARCH_ROUNDS, -1, -1):
            prompt, shown = client.read(partial(_prompt, role, asked.session, asked.turn, searches, bool(rounds_left)))
            answer = call(agent, prompt, partial(_read_reply, bool(rounds_left)), asked.session)
            spending.add(answer.usage)
            searches += answer.value.searches
            if not answer.value.searches:
                break
    except ForgeError as error:
        raise ForgeError(
            error.code, error.message, f"{error.hint} Your question is recorded as {asked.turn}."
        ) from None
    record = partial(_record, agent, answer.value, shown, asked.turn, spending)
    return client.write("ask", record, answer.value.text)


def _prompt(
    role: str, session_id: str, asked: str, searches: list[str], may_search: bool, project: Project
) -> tuple[str, set[str]]:
    """The prompt, and the paths and turn ids that it shows."""
    session = named_session(project, session_id).session
    question = next(turn.text for turn in session.turns if turn.id == asked)
    kinds = (TurnKind.AGENT, TurnKind.DECISION, TurnKind.PROPOSAL)
    turns = [turn for turn in session.effective_turns if turn.id != asked and (is_talk(turn) or turn.kind in kinds)]
    talk = "\n\n".join(f"[{turn.id} {turn.actor}] {turn.text}" for turn in turns)
    # The question counts several times, so that its words lead the search for related nodes.
    record = record_for(project, "\n".join([*[question] * 5, session.title, *(turn.text for turn in turns[-20:])]))
    shown, results = {*record.paths, *(turn.id for turn in turns)}, {}
    for query in searches:
        try:
            found = why(project, query, _RESULTS, filters_from(project, RECORD_KINDS)).results
        except ForgeError:
            found = []
        shown.update(result.ref for result in found)
        results[query] = "\n\n".join(
            f"{r.ref} ({r.status or r.kind})\n{redact(project.readable_text(r.ref).text)[:1500]}" for r in found
        )
    values = {"record": record, "talk": talk, "searches": results, "may_search": may_search}
    return scribe_prompt(project, "ask", role=role, title=session.title, question=question, **values), shown


def _read_reply(may_search: bool, reply: str) -> _Reply:
    if reply.strip() and not re.search(r"""\{\s*["']""", reply):  # an answer in plain words, with no citations
        return _Reply(reply.strip())
    root = last_object(reply, "reply", "search")
    if "reply" not in root.values:
        if not may_search or not root.texts("search"):
            raise BadReply("Give `reply` now, from what you have.")
        return _Reply("", searches=root.texts("search")[:3])
    read = _Reply(root.text("reply"), root.texts("cites"), tuple(findings_in(root)))
    root.finish()
    return read


def _record(
    agent: Agent, reply: _Reply, shown: set[str], question: str, spending: Spending, recording: Recording
) -> Asked:
    project, session = recording.project, recording.use_session(any_status=True)
    by_name = {name: ref for ref in shown for name in (ref, project.folders.node_name(ref))}
    cites = list(dict.fromkeys(by_name[name] for name in reply.cites if name in by_name))
    for name in (name for name in reply.cites if name not in by_name):
        project.listener.notice(f"The agent cited “{one_line(name, 80)}”, which it was not shown. That is left out.")
    recording.actor = Actor(agent.role, agent=True)
    turn = recording.add(TurnKind.AGENT, reply.text, cast(AgentData, {**spending.turn_data(agent), "cites": cites}))
    known = {(node.type, bare(node.title)) for node in project.nodes.all()}
    earlier = {bare(turn.text) for turn in session.turns if turn.kind == TurnKind.PROPOSAL}  # also the rejected ones
    new = {key: found for found in reply.findings if (key := (found.type, bare(found.title))) not in known}
    kept = [replace(found, quotes=(), turns=[question]) for (_, title), found in new.items() if title not in earlier]
    proposals = propose_all(recording, kept)
    recording.commit(f"answer as {agent.role}")
    return Asked(session.id, turn.id, turn.text, cites, proposals)
