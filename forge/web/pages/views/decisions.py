"""The timeline of decisions, newest first. The address's name is a filter: a status, a year, or `status/year`."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from forge.index.project import Project
from forge.model.node import DECISION_STATUSES
from forge.model.ordering import instant
from forge.queries.decisions import deciding_turn
from forge.queries.filters import date_of_node
from forge.queries.nodes import node_at
from forge.text.names import file_of
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import Page, Reader, no_such_page
from forge.web.pages.tree import natural

_DECISIONS_PER_PAGE = 50


class Dated(NamedTuple):
    path: str
    status: str
    day: str  # empty if unknown

    @property
    def filters(self) -> set[str]:
        return {"", self.status, self.day[:4], _filter(self.status, self.day[:4])}


def decisions_page(reader: Reader, address: Address) -> Page:
    everything = _by_day(reader.project)
    matching = [one for one in everything if address.name in one.filters]
    first, _, year = address.name.partition("/")
    status, year = ("", first) if first.isdecimal() else (first, year)
    if not matching and (status not in ("", *DECISION_STATUSES) or not re.fullmatch(r"(\d{4})?", year)):
        raise no_such_page()
    statuses = Counter(one.status for one in everything if one.day.startswith(year))
    years = Counter(one.day[:4] for one in everything if status in ("", one.status))
    decisions = paged(matching, address.page, _DECISIONS_PER_PAGE)
    shown = _in_order(reader.project, matching, decisions.start, _DECISIONS_PER_PAGE)
    values = {
        "decisions": decisions,
        "months": [(month, [one.path for one in group]) for month, group in groupby(shown, lambda one: one.day[:7])],
        "statuses": [
            ("", year, statuses.total()),
            *((s, _filter(s, year), n) for s, n in sorted(statuses.items()) if s),
        ],
        "years": [("", status, years.total()), *((y, _filter(status, y), n) for y, n in years.items() if y)],
    }
    return Page("decisions", address, values, decisions.pages)


def every_filter(reader: Reader) -> list[str]:
    return sorted({""}.union(*(one.filters for one in _by_day(reader.project))))


def latest_decisions(reader: Reader, count: int) -> list[str]:
    return [one.path for one in _in_order(reader.project, _by_day(reader.project), 0, count)]


def _filter(status: str, year: str) -> str:
    return f"{status}/{year}".strip("/")


def _by_day(project: Project) -> list[Dated]:
    superseded = project.nodes.all_superseded()
    found = (
        Dated(
            path,
            "superseded" if path in superseded else status or "",
            date or date_of_node(project, node_at(project, path)) or "",
        )
        for path, status, date in project.nodes.decision_outline()
    )
    return sorted(found, key=lambda one: one.day, reverse=True)


def _in_order(project: Project, by_day: Sequence[Dated], start: int, count: int) -> list[Dated]:
    """A slice of the list. The time of day is slow to find, so only the days in the slice are put in order."""
    days = {one.day for one in by_day[start : start + count]}
    places = [place for place, one in enumerate(by_day) if one.day in days]
    ordered = sorted(
        (by_day[place] for place in places), key=lambda one: (one.day, _time(project, one.path)), reverse=True
    )
    return ordered[start - min(places, default=0) :][:count]


def _time(project: Project, path: str) -> tuple[float, int, int, int, str]:
    """The time of the deciding turn, or else of the first commit, and then the number."""
    turn, revisions = deciding_turn(project, path), project.history.lineage(file_of(path), {}).revisions
    commit = revisions[-1].commit if revisions else None
    at = instant(turn.at) if turn else instant(commit.at) if commit else float("inf")
    number = node_at(project, path).number or 0
    return at, commit.generation if commit else 0, turn.position if turn else 0, number, natural(path)
