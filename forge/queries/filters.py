"""Limit `why` and `search` to some kinds of source, and to a range of dates."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from forge.config import TEAM_FILE
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, Node
from forge.queries.arguments import one_of
from forge.text.display import one_line
from forge.text.names import file_of

RECORD_KINDS = ("decision", "node")
KINDS = (*RECORD_KINDS, "doc", "commit")


class Filters(NamedTuple):
    kinds: frozenset[str]
    since: str | None = None  # a year, a month or a day in ISO form; both ends are included
    until: str | None = None

    @property
    def has_dates(self) -> bool:
        return bool(self.since or self.until)

    def in_range(self, at: str | None) -> bool:
        """Anything undated is outside every range."""
        if at is None:
            return not self.has_dates
        return at >= (self.since or "") and (self.until is None or at[: len(self.until)] <= self.until)


def filters_from(project: Project, kinds: Sequence[str], since: str | None = None, until: str | None = None) -> Filters:
    """`all` means every kind that is available. Naming a kind that is not available is an error."""
    sources = project.settings.sources
    named = {one_of("kind", part.strip().removesuffix("s"), (*KINDS, "all")) for k in kinds for part in k.split(",")}
    switched_off = {kind for kind, is_on in (("doc", sources.docs), ("commit", sources.commits)) if not is_on}
    hidden = set() if project.shows_sources else {"doc", "commit"}
    if named & hidden:
        hint = "Ask the owner to start the server with `--all-sources`, or ask in your own clone."
        raise ForgeError("forbidden", "This server shows docs and commit messages only to its owner.", hint)
    if off := named & switched_off:
        message = f"`sources.{min(off)}s` is switched off in {TEAM_FILE}."
        raise ForgeError("bad-value", message, "Switch it on there, or ask for another kind.")
    found = Filters(frozenset(KINDS if "all" in named else named) - hidden - switched_off, _date(since), _date(until))
    if found.since and found.until and found.since[: len(found.until)] > found.until:
        raise ForgeError("bad-value", f"The range from {since} to {until} is empty.", "Swap the two dates.")
    return found


def kind_of(node: Node) -> str:
    return "decision" if node.type == DECISION else "node"


def date_of_node(project: Project, node: Node) -> str | None:
    """The date that it states. Otherwise the day a decision was first committed, or another node last changed."""
    if node.date or node.span:
        return node.date
    return day_of_change(project, file_of(node.path), -1 if node.type == DECISION else 0)


def date_of_key(project: Project, key: str) -> str | None:
    """The date of a node, a turn, a commit, a doc, or a part of a doc (`PATH:LINE`)."""
    if node := project.nodes.get(key):
        return date_of_node(project, node)
    dated = project.sessions.turn(key) or project.history.commit(key)
    return dated.at[:10] if dated else day_of_change(project, re.sub(r":\d+$", "", key))


def day_of_change(project: Project, path: str, position: int = 0) -> str | None:
    """`position` counts from the newest change. Unknown if a shallow clone hides it."""
    changes = project.history.changes_to(path)
    return changes[position].commit.at[:10] if changes and changes[position].commit.author else None


def _date(written: str | None) -> str | None:
    if written is None:
        return None
    found = re.fullmatch(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?))?)?[年月日]?(?:[T ]\d\d:.*)?", written.strip())
    numbers = [int(part) for part in found.groups() if part] if found else [0]
    try:
        return date(*[*numbers, 1, 1][:3]).isoformat()[: 1 + 3 * len(numbers)]
    except ValueError:
        message = f"“{one_line(written, 40)}” is not a date."
        raise ForgeError("bad-value", message, "Give a day, a month or a year, such as 2026-03-01 or 2026.") from None
