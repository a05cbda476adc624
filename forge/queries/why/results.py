"""One entry in the ranked list that `why` gives, for each kind of source."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from forge.formats.commit_reasons import CommitMessage
from forge.index.catalog.commits import Commit
from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.queries.decisions import deciding_turn
from forge.queries.filters import date_of_node, kind_of
from forge.text.display import one_line
from forge.text.names import fold, stem, without_suffix
from forge.text.redaction import redact

T = TypeVar("T")
STATED, INFERRED = "stated", "inferred"
EXCERPT_LENGTH = 400
_LANGUAGE = r"(?:en|zh|ja|ko|de|fr|es|pt|ru|it|cn|jp)(?:[-_][a-z]{2,4})?"


@dataclass(frozen=True)
class Result:
    kind: str  # decision, node, doc or commit
    ref: str  # a path, or a commit's full id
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


def commit_result(commit: Commit, message: CommitMessage, excerpt: str = "") -> Result:
    """`message` has been masked already."""
    shown = excerpt or one_line(message.body or message.subject, EXCERPT_LENGTH)
    return Result("commit", commit.hash, one_line(message.subject, 200), shown, commit.author, commit.at[:10])


def reason_of(project: Project, node: Node) -> str:
    return one_line(redact(node.because or _statement(project, node) or node.title), 280)


def _statement(project: Project, node: Node) -> str | None:
    from forge.formats import adr
    from forge.formats.markdown.document import Document

    return adr.decision_statement(Document(project.readable_text(node.path))) or node.chose


def without_translations(items: Iterable[T], path_of: Callable[[T], str]) -> list[T]:
    """Keep the first of the files that are one document in several languages."""
    seen: dict[str, bool] = {}  # each name without its language, and whether the path had one
    kept = []
    for item in items:
        path = fold(path_of(item))
        key = re.sub(rf"[._-]{_LANGUAGE}$", "", without_suffix(path))
        is_marked = key != without_suffix(path) or bool(re.search(rf"(?:^|/)(?:i18n|{_LANGUAGE})/", path))
        key = posixpath.basename(key) if stem(key) not in ("readme", "index") else re.sub(rf"\b{_LANGUAGE}/", "", key)
        if key not in seen or not (is_marked or seen[key]):
            kept.append(item)
        seen.setdefault(key, is_marked)
    return kept
