"""What explains a question, a path or a line, quoted from its source."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.node import Node, RejectedOption
from forge.model.turn_data import TurnKind
from forge.queries.arguments import at_least_one
from forge.queries.ask.search import Hit
from forge.queries.decisions import deciding_turn, decisions_at
from forge.queries.filters import Filters
from forge.queries.node_lookup import file_or_code_path, is_path
from forge.queries.proposals import quotes_of, verdicts_on
from forge.queries.why.results import Result, reason_of
from forge.search.query import subject_terms
from forge.text.display import one_line
from forge.text.globs import governs, literal_prefix
from forge.text.names import file_of

if TYPE_CHECKING:
    from forge.queries.why.paths import Explanation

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
    answered: bool = False  # whether the first result clearly answers
    results: list[Result] = field(default_factory=list)


def why(project: Project, question: str, limit: int, filters: Filters) -> Why:
    at_least_one("limit", limit)
    by_path, is_word = None, question.strip().isalnum()  # a single word such as Makefile can also be a question
    if lines := _lines_named(project, question):
        from forge.queries.why.paths import explain_lines

        return _explained(project, explain_lines(project, *lines, limit, filters), limit)
    if question.strip() and (is_path(project, question) or _is_folder(project, question.strip())):
        from forge.queries.why.paths import explain_path

        path = file_or_code_path(project, question)
        by_path = _explained(project, explain_path(project, path, limit, filters), limit)
        if (by_path.answers or not is_word) and _is_known_path(project, path):
            return by_path
    from forge.queries.why.questions import ask

    reply = ask(project, question, limit, filters)
    if by_path and not (reply.confident or (reply.decisions and not by_path.results if is_word else reply.answered)):
        return by_path
    answers = _answers(project, reply.decisions, limit)
    return Why(reply.confident, answers, reply.see_also, reply.answered, reply.results)


def _is_folder(project: Project, name: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]{1,200}", name)) and name != ".git" and (project.repo.start / name).is_dir()


def _lines_named(project: Project, question: str) -> tuple[str, int, int] | None:
    """Parse `PATH:LINE` and `PATH:FIRST-LAST`, also as editors (`:LINE:COLUMN`) and GitHub (`#L1-L2`) write them."""
    found = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9})|:\d*:?)?", question.strip())
    if not found or not is_path(project, found[1]) or project.files.exists(question.strip()):
        return None
    return file_of(file_or_code_path(project, found[1])), int(found[2]), int(found[3] or found[2])


def _explained(project: Project, found: "Explanation", limit: int) -> Why:
    answers = _answers(project, [(node, "") for node in found.stated], limit)
    return Why(bool(answers), answers, [], found.answered, found.results)


def _is_known_path(project: Project, path: str) -> bool:
    """False for text that only looks like a path, such as `React/Next.js`."""
    if not path or project.files.exists(file_of(path)) or project.history.changes_to(path):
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
    return [answer_of(project, node, excerpts.get(node.path, "")) for node in ordered.values()]


def answer_of(project: Project, node: Node, excerpt: str = "") -> Answer:
    turn = deciding_turn(project, node.path)
    # Whoever distilled a decision did not make it: the person who accepted it did.
    decider = [turn, *verdicts_on(project, node.path)][-1] if turn and "quotes" in turn.data else turn
    return Answer(
        path=node.path,
        title=node.title,
        status=node.status,
        chose=node.chose,
        because=node.because,
        over=list(node.over),
        session=turn.session if turn else None,
        superseded_by=project.nodes.superseded_by(node.path),
        excerpt=excerpt or reason_of(project, node),
        date=node.date,
        session_title=turn.session_title if turn else None,
        turn=turn.id if turn else None,
        actor=decider.actor if decider else None,
        discussion=_discussion(project, node, turn) if turn else [],
    )


def _discussion(project: Project, node: Node, decision: TurnEntry) -> list[Remark]:
    """The turns that it names. Otherwise, the last messages since the previous decision that share a word with it."""
    if "sources" in decision.data:
        quoted = ((quote, project.sessions.turn(quote.turn)) for quote in quotes_of(project, decision))
        return [Remark(turn.id, turn.actor, turn.at, quote.text) for quote, turn in quoted if turn]
    turns: list[TurnEntry] = []
    for turn in project.sessions.turns_before(decision, 4 * _DISCUSSION_TURNS):
        if not turn.undone and turn.kind == TurnKind.MESSAGE:
            turns.append(turn)
        elif not turn.undone and "decision" in turn.data:
            turns = []
    said = [node.title, node.chose, node.because, *(text for r in node.over for text in (r.option, r.reason))]
    own = subject_terms(" ".join(filter(None, said))) if turns else set()
    bearing = [turn for turn in turns if own & subject_terms(turn.text[:4000])]
    return [Remark(turn.id, turn.actor, turn.at, one_line(turn.text, 400)) for turn in bearing[-_DISCUSSION_TURNS:]]
