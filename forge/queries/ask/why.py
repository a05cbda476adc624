"""The decisions that explain a question or a path, quoted from the record."""

from dataclasses import dataclass

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.node import Node, RejectedOption
from forge.model.turn_data import TurnKind
from forge.queries.arguments import at_least_one
from forge.queries.ask.search import Hit
from forge.queries.decisions import deciding_turn, decisions_at, decisions_governing
from forge.queries.node_lookup import file_or_code_path, is_path
from forge.text.display import one_line
from forge.text.globs import governs, literal_prefix

_DISCUSSION_TURNS = 3


@dataclass(frozen=True)
class Remark:
    turn: str
    actor: str
    at: str
    text: str


@dataclass(frozen=True)
class Answer:
    path: str
    title: str
    status: str | None
    chose: str | None
    because: str | None
    over: list[RejectedOption]
    session: str | None
    superseded_by: list[str]
    excerpt: str
    date: str | None
    session_title: str | None
    turn: str | None
    actor: str | None
    discussion: list[Remark]  # the messages just before the decision


@dataclass(frozen=True)
class Why:
    confident: bool
    answers: list[Answer]
    see_also: list[Hit]  # related nodes and turns, if no decision clearly answers the question


def why(project: Project, question: str, limit: int) -> Why:
    at_least_one("limit", limit)
    by_path = None
    if question.strip() and is_path(project, question):
        path = file_or_code_path(project, question)
        found = [(node, "") for node in decisions_governing(project, path)]
        if found or not question.strip().isalnum():  # a single word such as Makefile can also be a question
            by_path = Why(bool(found), _answers(project, found, limit), [])
            if _is_known_path(project, path):
                return by_path
    from forge.queries.ask.decision_ranking import ask

    reply = ask(project, question, limit)
    if by_path and not reply.confident:
        return by_path
    return Why(reply.confident, _answers(project, reply.decisions, limit), reply.see_also)


def _is_known_path(project: Project, path: str) -> bool:
    """False for text that only looks like a path, such as `React/Next.js`."""
    if not path or project.files.exists(path) or project.history.changes_to(path):
        return True
    return any(literal_prefix(scope.glob) and governs(scope.glob, f"{path}/") for scope in project.nodes.scopes())


def _answers(project: Project, found: list[tuple[Node, str]], limit: int) -> list[Answer]:
    """Each superseded decision is followed directly by the decision that replaced it."""
    excerpts = {node.path: excerpt for node, excerpt in found}
    ordered: dict[str, Node] = {}
    waiting = [node for node, _ in reversed(found)]
    while waiting and len(ordered) < limit:
        node = waiting.pop()
        if node.path not in ordered:
            ordered[node.path] = node
            waiting += decisions_at(project, project.nodes.superseded_by(node.path))
    return [_answer(project, node, excerpts.get(node.path, "")) for node in ordered.values()]


def _answer(project: Project, node: Node, excerpt: str) -> Answer:
    turn = deciding_turn(project, node.path)
    return Answer(
        path=node.path,
        title=node.title,
        status=node.status,
        chose=node.chose,
        because=node.because,
        over=list(node.over),
        session=turn.session if turn else None,
        superseded_by=project.nodes.superseded_by(node.path),
        excerpt=excerpt or one_line(node.because or _statement(project, node) or node.title, 280),
        date=node.date,
        session_title=turn.session_title if turn else None,
        turn=turn.id if turn else None,
        actor=turn.actor if turn else None,
        discussion=_discussion(project, turn) if turn else [],
    )


def _statement(project: Project, node: Node) -> str | None:
    from forge.formats import adr
    from forge.formats.markdown.document import Document

    return adr.decision_statement(Document(project.readable_text(node.path))) or node.chose


def _discussion(project: Project, decision: TurnEntry) -> list[Remark]:
    remarks = []
    for turn in project.sessions.turns_before(decision, 4 * _DISCUSSION_TURNS):
        if turn.undone:
            continue
        if turn.kind == TurnKind.MESSAGE:
            remarks.append(Remark(turn.id, turn.actor, turn.at, one_line(turn.text, 400)))
        elif "decision" in turn.data:
            remarks = []
    return remarks[-_DISCUSSION_TURNS:]
