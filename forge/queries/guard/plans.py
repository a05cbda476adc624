"""Check a plan in words."""

import re
from collections.abc import Iterator
from heapq import nlargest

from forge.formats.markdown.frontmatter import body_of
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, Node
from forge.queries.ask.search import ranked
from forge.queries.checks.option_matching import option_name, product_names, with_first_synonyms, without_remarks
from forge.queries.decisions import decisions_at
from forge.queries.guard.findings import GuardConflict, Guarded, guard_conflict, guarded
from forge.queries.guard.intent import (
    ADOPTING,
    Clause,
    clauses,
    is_negative,
    names_ruled_out,
    takes_up,
    without_negation,
)
from forge.search.passages import best_passage
from forge.search.query import subject_terms
from forge.search.ranking import Ranking
from forge.search.terms import is_unspaced, terms
from forge.search.text_index import TextIndex, with_text_index
from forge.text.display import one_line
from forge.text.names import is_chinese
from forge.text.quotes import bare

_MAX_PLAN = 100_000
_CANDIDATES = 10
_MAX_WITH_OPTION = 200
# Words with which people announce any plan.
_ANNOUNCING = (
    r"(?i)\b(?:let['’]?s|i['’]ll|we['’]ll|plan(?:ning)? to|propose|add(?:ing)?|switch(?:ing)?|bring(?:ing)?|start)\b"
    r"|我来|打算|计划|准备|建议|一下|一个"
)


def guard_plan(project: Project, plan: str) -> Guarded:
    if not plan.strip():
        raise ForgeError("empty-text", "The plan is empty.", "Say what you mean to do, or give --base or --staged.")
    if len(plan) > _MAX_PLAN:
        raise ForgeError("too-large", f"The plan is over {_MAX_PLAN:,} characters.", "Check it in parts.")
    if not project.nodes.has_decisions():
        return Guarded([], [])

    def check(index: TextIndex) -> Guarded:
        conflicts = conflicts_in(project, index, plan, list(clauses(plan)))
        return guarded(project, conflicts, related_decisions(project, index, plan))

    return with_text_index(project, check)


def conflicts_in(project: Project, index: TextIndex, plan: str, parts: list[Clause]) -> Iterator[GuardConflict]:
    """The decisions in force whose rejected options these parts of `plan` bring back."""
    said = [(clause, set(terms(_in_glossary_terms(project, clause.text)))) for clause in parts]
    ranking = Ranking(index, plan, project.settings.glossary, is_question=True)
    words = {term for variant in ranking.variants for term in variant.terms} | subject_terms(plan)
    holders = {
        document for term in words for field in ("options", "title") for document in index.containing(field, term)
    }
    scores = {document: ranking.scores.get(document, 0) for document in holders & index.having("type", DECISION)}
    for key, _ in ranked(index, scores, scores, _MAX_WITH_OPTION):
        if (node := project.nodes.get(key)) and project.nodes.is_in_force(node):
            # Of several options that share a name, report the one that the plan has the most words of.
            yield from nlargest(
                1, _conflicts(project, node, said), lambda found: len(words & subject_terms(found.option))
            )


def related_decisions(project: Project, index: TextIndex, text: str, min_coverage: float = 0) -> list[tuple[Node, str]]:
    """The current decisions that bear on `text`, best first, each with an excerpt.

    `min_coverage` is the share of the text that a decision must match.
    """
    ranking = Ranking(index, re.sub(_ANNOUNCING, " ", text), project.settings.glossary, is_question=True)
    found = []
    for key, document in ranked(
        index, ranking.scores, ranking.scores.keys() & index.having("type", DECISION), _CANDIDATES
    ):
        node = project.nodes.get(key)
        if node is None:
            continue
        passage = best_passage(ranking, body_of(project.readable_text(key)), node.title)
        on_subject = ranking.coverage_by(set(terms(_subject(node))))
        if max(passage.coverage, on_subject) >= min_coverage and (
            on_subject or ranking.words_in(passage.all_terms) >= 2
        ):
            score = ranking.scores[document] * (1 + passage.coverage + on_subject / 2)
            found.append((-score, key, node, passage.excerpt if passage.adds_to_title else ""))
    # A superseded decision leads to its successor, which is the one to read.
    current = []
    for _, key, node, excerpt in sorted(found):
        successors = decisions_at(project, project.nodes.superseded_by(key))
        current += [(new, "") for new in successors] or [(node, excerpt)]
    return [(node, excerpt) for node, excerpt in current if node.status not in ("deprecated", "superseded")]


def is_clearly_about(node: Node, words: set[str]) -> bool:
    """Whether `words` name one of the decision's rejected options, or have two in common with its title and choice."""
    if any((own := subject_terms(rejected.option)) and own <= words for rejected in node.over):
        return True
    return _size(words & subject_terms(f"{node.title}\n{one_line(node.chose or '', 80)}")) >= 2


def _conflicts(project: Project, node: Node, said: list[tuple[Clause, set[str]]]) -> Iterator[GuardConflict]:
    choice = node.chose or node.title
    chosen = set() if is_negative(choice) else subject_terms(_in_glossary_terms(project, choice))
    for rejected, names in names_ruled_out(project, node):
        options = (_in_glossary_terms(project, without_remarks(option_name(name))) for name in names)
        matching = (clause for option in options for clause in _bringing_back(project, node, option, chosen, said))
        if clause := next(matching, None):
            yield guard_conflict(node, rejected, clause.sentence)


def _bringing_back(
    project: Project, node: Node, option: str, chosen: set[str], said: list[tuple[Clause, set[str]]]
) -> Iterator[Clause]:
    is_absence = is_negative(option)
    own = subject_terms(without_negation(option) if is_absence else option) or set(terms(option))
    for clause, words in said:
        if clause.is_against != is_absence or not words & (own - chosen):
            continue
        record = project.readable_text(node.path).text
        products = (
            set(terms(name))
            for name in product_names(option, record)
            if bare(name) in bare(_in_glossary_terms(project, clause.text))
        )
        product = next((found for found in products if found <= words and not found <= chosen), None)
        if not product and not _has_most_words(own, own - chosen, words):
            continue
        # A phrase of several words describes the plan by itself. A name must be what the plan takes up.
        is_wanted = (
            is_absence or (not product and _size(own) > 2) or takes_up(_in_glossary_terms(project, clause.text), own)
        )
        if is_wanted and _is_on_topic(project, node, record, clause, own, bool(product)):
            yield clause


def _has_most_words(own: set[str], distinct: set[str], words: set[str]) -> bool:
    """`distinct` are the option's terms that the chosen option lacks. A short option needs them all."""
    share = 1 if _size(own) <= 2 else 0.6
    return bool(distinct) and len(distinct & words) >= share * len(distinct) and len(own & words) >= 0.6 * len(own)


def _is_on_topic(project: Project, node: Node, record: str, clause: Clause, own: set[str], is_product: bool) -> bool:
    """An option is rejected for one purpose, so a plan that states another purpose does not bring it back."""
    purpose = subject_terms(re.sub(ADOPTING, " ", re.sub(_ANNOUNCING, " ", clause.sentence))) - own
    if not purpose or purpose & subject_terms(_subject(node)) or (_size(own) > 2 and not is_product):
        return True
    if is_product and is_chinese(clause.sentence) != is_chinese(record):  # the words cannot be compared
        return True
    card = project.nodes.card(node.path)
    known = terms("\n".join([record, *(card.gist + card.asks if card else ())]))
    return len(purpose.intersection(known)) >= len(purpose) * (0.3 if is_product else 0.6)


def _size(found: set[str]) -> float:
    """In words. A word of Chinese gives about two terms."""
    return sum(0.5 if is_unspaced(term) else 1 for term in found)


def _subject(node: Node) -> str:
    return "\n".join([node.title, *node.aliases, node.chose or "", *(rejected.option for rejected in node.over)])


def _in_glossary_terms(project: Project, text: str) -> str:
    return with_first_synonyms(text, project.settings.glossary)
