"""A node's lines grouped by who wrote them, with the discussion that led to each group."""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from forge.formats.markdown.frontmatter import read_header
from forge.index.catalog.commits import Commit
from forge.index.catalog.sessions import TurnEntry
from forge.model.turn_data import TurnKind
from forge.queries.provenance.blame import BlameLine, blame_of
from forge.text.redaction import redact
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import Page, Reader
from forge.web.pages.views.nodes import commit_bodies, history_pages
from forge.web.pages.views.turns import discussion_around

_LINES_PER_PAGE = 1000
_PREVIEWS = 60


class Line(NamedTuple):
    number: int
    text: str
    look: str  # header, title, body or blank


class LineGroup(NamedTuple):
    credit: BlameLine
    turn: TurnEntry | None
    commit: Commit | None
    lines: list[Line]

    @property
    def key(self) -> str:
        """Names the panel that explains these lines."""
        return self.turn.id if self.turn else self.commit.hash if self.commit else "none"


def blame_page(reader: Reader, address: Address) -> Page:
    project, node = reader.project, reader.node(address.name)
    blamed = blame_of(project, node.path).lines
    header_end = read_header([line.text for line in blamed]).end
    lines = paged(list(enumerate(blamed, 1))[slice(*node.span or [None])], address.page, _LINES_PER_PAGE)
    runs = []
    for _, group in groupby(lines.items, lambda item: (item[1].turn, item[1].commit)):
        numbered = list(group)
        credit = numbered[0][1]
        turn = project.sessions.turn(credit.turn) if credit.turn else None
        commit = project.history.commit(credit.commit) if credit.commit else None
        commit = commit and commit._replace(subject=redact(commit.subject))
        runs.append(LineGroup(credit, turn, commit, [_line(n, line.text, header_end) for n, line in numbered]))
    turns = {run.turn.id: run.turn for run in runs if run.turn}
    weights = Counter(line.turn for number, line in lines.items if number > header_end)
    # The page first shows the decision that wrote the most lines, if any decision wrote some.
    ranked = sorted(turns.values(), key=lambda turn: (turn.kind != TurnKind.DECISION, -weights[turn.id]))
    discussions = [discussion_around(project, turn) for turn in ranked[:_PREVIEWS]]
    by_hand = {run.key: run for run in runs if not run.turn}
    commits = [run.commit.hash for run in by_hand.values() if run.commit]
    values = {
        "node": node,
        "lines": lines,
        "runs": runs,
        "discussions": discussions,
        "by_hand": by_hand.values(),
        "bodies": commit_bodies(project, commits),
        "history_pages": history_pages(project, node.path) if commits else {},
        "shown": ranked[0].id if ranked else next(iter(by_hand), None),
    }
    return Page("blame", address._replace(name=node.path), values, lines.pages)


def _line(number: int, text: str, header_end: int) -> Line:
    if not text.strip():
        return Line(number, "", "blank")
    return Line(number, text, "header" if number <= header_end else "title" if text.startswith("#") else "body")
