"""Rank decisions for a free-text question, and judge whether the best one really answers it."""

from typing import NamedTuple

from forge.formats.markdown.frontmatter import body_of
from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.model.turn_data import TurnKind
from forge.queries.ask.search import Hit, best, hits, require_query
from forge.queries.decisions import decisions_at, decisions_on
from forge.search.passages import Passage, best_passage
from forge.search.ranking import Ranking
from forge.search.terms import terms
from forge.search.text_index import TURN, TextIndex, with_text_index
from forge.text.names import stem

_CANDIDATES = 10
_INDIRECT_HITS = 6  # how many matching nodes and turns are followed to their decisions
_INDIRECT_WEIGHT = 0.75
_SECOND_HIT_WEIGHT = 0.15  # the weight of a second hit that leads to the same decision
_RETIRED_WEIGHT = 0.9
# The share of the question that one passage must match for its record to count as an answer,
# and the smaller share that is enough when the title or an option also matches.
_MIN_COVERAGE = 0.6
_MIN_COVERAGE_ON_SUBJECT = 0.4
_ON_SUBJECT = 0.2
# An even smaller share is enough for a record far ahead of the next. Both lower limits need two or more matching words.
_MIN_COVERAGE_FAR_AHEAD = 1 / 3
_FAR_AHEAD = 1.4
_MIN_COVERAGE_NAME_MISSING = 0.7


class RankedDecisions(NamedTuple):
    confident: bool
    decisions: list[tuple[Node, str]]  # best first, each with an excerpt
    see_also: list[Hit]


class _Evidence(NamedTuple):
    score: float
    passage: Passage
    document: int


def ask(project: Project, question: str, limit: int) -> RankedDecisions:
    require_query(question)

    def reply(index: TextIndex) -> RankedDecisions:
        ranking = Ranking(index, question, project.settings.glossary, is_question=True)
        decisions = ranking.scores.keys() & index.having("type", DECISION)
        direct = best(index, ranking.scores, decisions, max(limit, _CANDIDATES))
        indirect = best(index, ranking.scores, ranking.scores.keys() - decisions, _INDIRECT_HITS)
        evidence: dict[Node, list[_Evidence]] = {}
        on_subject = []
        for key, document in [*direct, *indirect]:
            passage, reached = _follow(project, ranking, key)
            if document not in decisions and passage.coverage >= _MIN_COVERAGE:
                on_subject.append(key)
            weight = 1 if document in decisions else _INDIRECT_WEIGHT
            score = ranking.scores[document] * (1 + passage.coverage) * weight
            for node in reached:
                evidence.setdefault(node, []).append(_Evidence(score, passage, document))
        scores = {node: _score(project, node, found) for node, found in evidence.items()}
        ranked = sorted(scores, key=lambda node: (-scores[node], node.path))
        is_far_ahead = len(ranked) < 2 or scores[ranked[0]] >= _FAR_AHEAD * scores[ranked[1]]
        confident = bool(ranked) and _answers(ranking, ranked[0], evidence[ranked[0]], is_far_ahead)
        see_also = [] if confident else hits(project, ranking, on_subject[:3])
        return RankedDecisions(confident, [(node, _excerpt(max(evidence[node]).passage)) for node in ranked], see_also)

    return with_text_index(project, reply)


def nodes_about(project: Project, subject: str, limit: int) -> list[str]:
    """The nodes of any type that best match `subject`, each followed by the decisions behind it."""

    def find(index: TextIndex) -> list[str]:
        ranking = Ranking(index, subject, project.settings.glossary, is_question=True)
        return [
            key for key, _ in best(index, ranking.scores, ranking.scores.keys() - index.having("type", TURN), limit)
        ]

    found = with_text_index(project, find)
    return [path for key in found for path in (key, *(node.path for node in decisions_on(project, key)))]


def _follow(project: Project, ranking: Ranking, key: str) -> tuple[Passage, list[Node]]:
    """A hit's best passage and its decisions: the hit itself, a node's decisions, or the next one after a turn."""
    if node := project.nodes.get(key):
        name = "" if node.type == DECISION else stem(key)
        passage = best_passage(
            ranking, body_of(project.readable_text(key)), "\n".join([node.title, *node.aliases, name])
        )
        return passage, [node] if node.type == DECISION else decisions_on(project, key)
    turn = project.sessions.turn(key)
    if turn is None or turn.kind not in (TurnKind.START, TurnKind.MESSAGE, TurnKind.NOTE, TurnKind.AGENT):
        return Passage("", 0), []
    made = project.sessions.refs_of(turn.session_path, "decision")
    following = [path for position, path in made if position >= turn.position]
    return best_passage(ranking, turn.text), decisions_at(
        project, following if turn.kind == TurnKind.START else following[:1]
    )


def _excerpt(passage: Passage) -> str:
    """Empty if only the title matched, because the record's own reason is then the better quote."""
    return passage.excerpt if passage.adds_to_title else ""


def _score(project: Project, node: Node, evidence: list[_Evidence]) -> float:
    first, second = sorted([0.0, *(found.score for found in evidence)], reverse=True)[:2]
    is_current = node.status == "proposed" or project.nodes.is_in_force(node)
    return (first + _SECOND_HIT_WEIGHT * second) * (1 if is_current else _RETIRED_WEIGHT)


def _answers(ranking: Ranking, node: Node, evidence: list[_Evidence], is_far_ahead: bool) -> bool:
    subject = [node.title, *node.aliases, node.chose or "", *(rejected.option for rejected in node.over)]
    on_subject = ranking.coverage_by(set(terms("\n".join(subject))))
    coverage = max(on_subject, *(found.passage.coverage for found in evidence))
    document = max(evidence).document
    if not ranking.has_every_name(document):  # a record without the name asked about is probably unrelated
        return coverage >= _MIN_COVERAGE_NAME_MISSING
    if ranking.words_in(document) < 2:
        return coverage >= _MIN_COVERAGE
    if is_far_ahead and ranking.coverage(document) >= _MIN_COVERAGE_FAR_AHEAD:
        return True
    return coverage >= (_MIN_COVERAGE_ON_SUBJECT if on_subject >= _ON_SUBJECT else _MIN_COVERAGE)
