"""One entry in the ranked list that `why` gives, for each kind of source."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from forge.formats.commit_reasons import CommitMessage
from forge.index.catalog.commits import Commit
from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.queries.decisions import deciding_turn
from forge.queries.filters import date_of_node, kind_of
from forge.text.display import one_line
from forge.text.names import fold, without_suffix
from forge.text.redaction import redact

T = TypeVar("T")
STATED, INFERRED = "stated", "inferred"
COMMENT = "comment"
MIN_WEIGHT = 0.3  # of a decision's signs together, for an inferred link
EXCERPT_LENGTH = 400
_LANGUAGE = r"(?:en|zh|ja|ko|de|fr|es|pt|ru|it|cn|jp)(?:[-_][a-z]{2,4})?"
_LANGUAGE_MARK = rf"\.{_LANGUAGE}$|(?<=readme)[-_]{_LANGUAGE}$|(?:(?<=docs/)|(?<=doc/)|(?<=adr/)){_LANGUAGE}/"
_DOCUSAURUS = r".*i18n/[^/]+/docusaurus-plugin-content-docs/current/"


@dataclass(frozen=True)
class Result:
    kind: str  # decision, node, doc or commit; for a line, also a review comment
    ref: str  # a path, a commit's full id, or a comment's turn
    title: str
    excerpt: str
    author: str | None = None
    date: str | None = None
    line: int | None = None  # where the excerpt starts in the file
    link: str | None = None  # for a path or a line: stated or inferred
    evidence: str | None = None  # how the link is known
    status: str | None = None
    session: str | None = None
    reverted_by: str | None = None


class Sign(NamedTuple):
    """One sign that a decision applies. The weights of a decision's signs are added up."""

    decision: str
    link: str
    evidence: str
    weight: float


def node_result(project: Project, node: Node, excerpt: str = "", line: int | None = None) -> Result:
    """With no `excerpt`, a decision's reason is quoted."""
    turn = deciding_turn(project, node.path) if node.type == DECISION else None
    return Result(
        kind_of(node),
        node.path,
        redact(node.title),
        excerpt or reason_of(project, node),
        author=turn.actor if turn else None,
        date=date_of_node(project, node),
        line=line if excerpt else node.span and node.span[0] + 1,
        status="superseded" if project.nodes.superseded_by(node.path) else node.status,
        session=turn.session if turn else None,
    )


def commit_result(project: Project, commit: Commit, message: CommitMessage, excerpt: str = "") -> Result:
    shown = excerpt or one_line(message.body or message.subject, EXCERPT_LENGTH)
    about = (one_line(message.subject, 200), shown, commit.author, commit.at[:10])
    return Result("commit", commit.hash, *about, reverted_by=project.background.revert_of(commit.hash))


def reason_of(project: Project, node: Node) -> str:
    return one_line(redact(node.because or _statement(project, node) or node.title), 280)


def _statement(project: Project, node: Node) -> str | None:
    from forge.formats import adr
    from forge.formats.markdown.document import Document

    return adr.decision_statement(Document(project.readable_text(node.path))) or node.chose


def without_translations(items: Iterable[T], path_of: Callable[[T], str]) -> list[T]:
    """Keep the first of the files that are one document in several languages."""
    kept: dict[str, T] = {}
    for item in items:
        path = re.sub(_DOCUSAURUS, "docs/", without_suffix(fold(path_of(item))))
        kept.setdefault(re.sub(_LANGUAGE_MARK, "", path), item)
    return list(kept.values())
