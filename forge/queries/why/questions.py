"""Rank decisions, nodes, docs and commits for a question in words."""

from collections.abc import Iterator
from typing import NamedTuple

from forge.formats.commit_reasons import CommitMessage
from forge.formats.markdown.frontmatter import read_header
from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.model.turn_data import TurnKind
from forge.queries.ask.search import Hit, corpora_for, hits, ranked, require_query
from forge.queries.decisions import decisions_at, decisions_on
from forge.queries.filters import Filters, date_of_key, day_of_change, kind_of
from forge.queries.why import confidence
from forge.queries.why.results import EXCERPT_LENGTH, Result, commit_result, node_result, without_translations
from forge.search.corpora import COMMIT, DOC, TURN, changed_path_words
from forge.search.passages import Passage, best_passage
from forge.search.ranking import Ranking
from forge.search.terms import terms
from forge.search.text_index import TextIndex, with_text_index
from forge.text.names import stem

_CANDIDATES = 10  # of each kind
_INDIRECT_HITS = 6  # how many matching nodes and turns are followed to their decisions
_INDIRECT_WEIGHT = 0.75
_SECOND_HIT_WEIGHT = 0.15  # the weight of a second hit that leads to the same decision
_RETIRED_WEIGHT = 0.9
_KIND_WEIGHTS = {"decision": 1.0, "node": 0.7, DOC: 0.9, COMMIT: 0.9}
_NO_REASON_WEIGHT = 0.85
_SUBJECT_WEIGHT = 0.5
_TALK = (TurnKind.START, TurnKind.MESSAGE, TurnKind.NOTE, TurnKind.AGENT, TurnKind.COMMENT)


class Reply(NamedTuple):
    answered: bool
    results: list[Result]
    confident: bool
    decisions: list[tuple[Node, str]]  # best first, each with an excerpt
    see_also: list[Hit]


class _Evidence(NamedTuple):
    score: float
    passage: Passage
    subject: str  # the source's title and options


class _Candidate(NamedTuple):
    score: float
    kind: str
    ref: str
    evidence: list[_Evidence]


def ask(project: Project, question: str, limit: int, filters: Filters) -> Reply:
    require_query(question)
    corpora = corpora_for(filters)
    return with_text_index(project, lambda index: _Question(project, index, question, filters).reply(limit), corpora)


def nodes_about(project: Project, subject: str, limit: int) -> list[str]:
    """The nodes of any type that best match `subject`, each followed by the decisions behind it."""

    def find(index: TextIndex) -> list[str]:
        scores = Ranking(index, subject, project.settings.glossary, is_question=True).scores
        return [key for key, _ in ranked(index, scores, scores.keys() - index.having("type", TURN), limit)]

    found = with_text_index(project, find)
    return [path for key in found for path in (key, *(node.path for node in decisions_on(project, key)))]


class _Question:
    def __init__(self, project: Project, index: TextIndex, text: str, filters: Filters) -> None:
        self._project, self._index, self._filters = project, index, filters
        self._ranking = Ranking(index, text, project.settings.glossary, is_question=True)
        self._evidence: dict[tuple[str, str], list[_Evidence]] = {}  # by kind and ref
        self._mentions: list[str] = []  # nodes and turns that are on the subject

    def reply(self, limit: int) -> Reply:
        self._gather(max(limit, _CANDIDATES))
        candidates = [self._candidate(*key, found) for key, found in self._evidence.items()]
        candidates = [c for c in candidates if c.kind in self._filters.kinds and self._in_range(c.ref)]
        candidates.sort(key=lambda candidate: (-candidate.score, candidate.ref))
        distinct = without_translations(candidates, lambda candidate: candidate.ref)
        answered = self._first_answers(distinct)
        decisions = [candidate for candidate in candidates if candidate.kind == "decision"]
        is_outranked = answered and distinct[0].kind != "decision"
        confident = not is_outranked and (answered or self._first_answers([c for c in distinct if c in decisions]))
        return Reply(
            answered,
            [self._result(candidate) for candidate in distinct[:limit]],
            confident,
            [(node, _excerpt(c)) for c in decisions if (node := self._project.nodes.get(c.ref))],
            [] if confident else hits(self._project, self._ranking, self._mentions[:3]),
        )

    def _gather(self, count: int) -> None:
        index, scores = self._index, self._ranking.scores
        by_type = {name: scores.keys() & index.having("type", name) for name in (DECISION, DOC, COMMIT)}
        others = scores.keys() - set[int]().union(*by_type.values())
        for documents, most in ((by_type[DECISION], count), (others, _INDIRECT_HITS)):
            for key, document in ranked(index, scores, documents, most, self._in_range):
                for kind, ref, evidence in self._record_evidence(key, scores[document]):
                    self._evidence.setdefault((kind, ref), []).append(evidence)
        for kind in self._filters.kinds & {DOC, COMMIT}:
            for key, document in ranked(index, scores, by_type[kind], 2 * count, self._in_range):
                if entry := self._project.background.get(key):
                    evidence = self._background_evidence(key, scores[document])
                    self._evidence.setdefault((kind, entry.source), []).append(evidence)

    def _record_evidence(self, key: str, score: float) -> Iterator[tuple[str, str, _Evidence]]:
        """A node counts for itself and for the decisions behind it; a turn counts for the next decision."""
        project = self._project
        if node := project.nodes.get(key):
            lines = project.readable_text(key).lines
            start = read_header(lines, with_fields=False).end
            names = [node.title, *node.aliases, "" if node.type == DECISION else stem(key)]
            passage = best_passage(self._ranking, "\n".join(lines[start:]), "\n".join(names))
            subject = "\n".join([*names, node.chose or "", *(rejected.option for rejected in node.over)])
            evidence = self._scored(score, passage._replace(line=start + passage.line + 1), subject)
            yield kind_of(node), key, evidence
            if node.type == DECISION:
                return
            behind = decisions_on(project, key)
            if behind and passage.coverage >= confidence.MIN_COVERAGE and (commit := self._hand_edit(key, evidence)):
                if COMMIT in self._filters.kinds and project.background.get(commit):
                    own = self._background_evidence(commit, 0).passage
                    merged = own._replace(coverage=passage.coverage, terms=passage.terms, all_terms=passage.all_terms)
                    yield COMMIT, commit, evidence._replace(passage=merged)
                return
        elif (turn := project.sessions.turn(key)) and turn.kind in _TALK:
            evidence = self._scored(score, best_passage(self._ranking, turn.text), "")
            made = [path for at, path in project.sessions.refs_of(turn.session_path, "decision") if at >= turn.position]
            behind = decisions_at(project, made if turn.kind == TurnKind.START else made[:1])
        else:
            return
        self._mentions += [key] * (evidence.passage.coverage >= confidence.MIN_COVERAGE)
        indirect = evidence._replace(score=evidence.score * _INDIRECT_WEIGHT, passage=evidence.passage._replace(line=0))
        yield from (("decision", decision.path, indirect) for decision in behind)

    def _hand_edit(self, path: str, evidence: _Evidence) -> str | None:
        """The plain commit that last changed the matching line of a node. No earlier decision explains that line."""
        from forge.index.provenance.attribution import attribute

        provenance = self._project.provenance(path)
        if not provenance.writes or not provenance.hand_revisions:
            return None
        lines = evidence.passage.text.split("\n")
        offset = max(range(len(lines)), key=lambda n: self._ranking.coverage_by(terms(lines[n])))
        credit = attribute(provenance, self._project.readable_text(path))[evidence.passage.line - 1 + offset]
        commit = self._project.history.commit(credit.commit) if credit.commit and not credit.turn else None
        decided = [provenance.commit_of(w.turn) for w in provenance.in_order if "decision" in w.turn.data]
        is_later = commit and decided and all(other and other.rank < commit.rank for other in decided)
        return credit.commit if is_later else None

    def _background_evidence(self, key: str, score: float) -> _Evidence:
        entry = self._project.background.get(key)
        assert entry
        if entry.line is not None:
            passage = best_passage(self._ranking, entry.text, entry.title, EXCERPT_LENGTH)
            return self._scored(score, passage._replace(line=entry.line + passage.line), entry.title)
        title = f"{entry.title}\n{changed_path_words(self._project, key)}"
        passage = best_passage(self._ranking, entry.text, title, EXCERPT_LENGTH)
        if len(entry.text) <= 2 * EXCERPT_LENGTH:  # a short message is about one thing
            passage = passage._replace(coverage=self._ranking.coverage_by(passage.all_terms), terms=passage.all_terms)
        is_quoted_whole = len(entry.text) <= EXCERPT_LENGTH
        text = f"{entry.title}\n{entry.text}"
        return self._scored(
            score, passage._replace(text=text, excerpt="" if is_quoted_whole else passage.excerpt), entry.title
        )

    def _scored(self, score: float, passage: Passage, subject: str) -> _Evidence:
        on_subject = self._ranking.coverage_by(set(terms(subject)))
        return _Evidence(score * (1 + passage.coverage + _SUBJECT_WEIGHT * on_subject), passage, subject)

    def _candidate(self, kind: str, ref: str, evidence: list[_Evidence]) -> _Candidate:
        evidence.sort(key=lambda found: -found.score)
        score = evidence[0].score * _KIND_WEIGHTS[kind]
        if kind == "decision" and (node := self._project.nodes.get(ref)):
            score += _SECOND_HIT_WEIGHT * sum(found.score for found in evidence[1:2])
            is_current = node.status == "proposed" or self._project.nodes.is_in_force(node)
        else:
            score *= 1 if confidence.gives_reason(evidence[0].passage.text) else _NO_REASON_WEIGHT
            is_current = kind != COMMIT or not self._project.background.revert_of(ref)
        return _Candidate(score * (1 if is_current else _RETIRED_WEIGHT), kind, ref, evidence)

    def _first_answers(self, candidates: list[_Candidate]) -> bool:
        if not candidates:
            return False
        first, *rest = candidates
        is_decision = first.kind == "decision"
        passage = first.evidence[0].passage
        is_bare = first.kind == "node" or (first.kind == COMMIT and "\n" not in passage.text.strip())
        if is_bare and not confidence.gives_reason(passage.text):
            return False  # it names the subject, but explains nothing
        # A node is not a rival: it states what a decision or a commit explains.
        scores = [first.score, *(other.score for other in rest if other.kind != "node")]
        return any(
            confidence.is_answer(
                self._ranking, found.passage, found.subject, scores, is_decision, self._project.nodes.card(first.ref)
            )
            for found in first.evidence[: 2 if is_decision else 1]
        )

    def _in_range(self, key: str) -> bool:
        """`key` is a document's key or a candidate's ref. A turn passes; the decision it leads to is checked."""
        project = self._project
        if not self._filters.has_dates or project.sessions.turn(key):
            return True
        return self._filters.in_range(date_of_key(project, key))

    def _result(self, candidate: _Candidate) -> Result:
        project, ref, passage = self._project, candidate.ref, candidate.evidence[0].passage
        if node := project.nodes.get(ref):
            excerpt = _excerpt(candidate) if node.type == DECISION else passage.excerpt
            return node_result(project, node, excerpt, passage.line or None)
        if (commit := project.history.commit(ref)) and (entry := project.background.get(ref)):
            return commit_result(project, commit, CommitMessage(entry.title, entry.text, None), passage.excerpt)
        title = project.background.title_at(ref, passage.line)
        return Result(DOC, ref, title, passage.excerpt, date=day_of_change(project, ref), line=passage.line)


def _excerpt(candidate: _Candidate) -> str:
    """Empty if only the title matched, because the record's own reason is then the better quote."""
    passage = candidate.evidence[0].passage
    return passage.excerpt if passage.adds_to_title else ""
