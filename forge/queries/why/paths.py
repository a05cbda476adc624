"""Explain a file, a folder or some lines: the decisions that apply there, and the commits that say why."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from forge.formats.commit_reasons import is_forges_own, may_give_reason, read_message
from forge.index.discovery import is_excluded
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import Node
from forge.queries.decisions import decisions_at
from forge.queries.filters import Filters, day_of_change
from forge.queries.why.code_links import CodeLink, links_to
from forge.queries.why.confidence import gives_reason
from forge.queries.why.lines import commits_behind, git_lines, place_in_head
from forge.queries.why.recorded_lines import from_turns
from forge.queries.why.results import COMMENT, INFERRED, STATED, Result, commit_result, node_result
from forge.store import log
from forge.text.display import one_line
from forge.text.names import file_of
from forge.text.redaction import redact

_MAX_COMMITS = 200
_FEW_FILES = 10


class Explanation(NamedTuple):
    answered: bool
    results: list[Result]
    stated: list[Node]  # the decisions with a stated link


def explain_path(project: Project, path: str, limit: int, filters: Filters) -> Explanation:
    links = _links(project, path, filters)
    results = _within(filters, [_linked(project, link) for link in links])
    if len(results) < limit and path:
        results += _within(filters, [*_readme(project, path), *_commits_to(project, path, filters)])
    stated = [link.decision for link in links if link.link == STATED and link.decision.path in {r.ref for r in results}]
    answered = bool(results) and results[0].kind == "decision" and results[0].link == STATED
    return Explanation(answered, results[:limit], stated)


def explain_lines(project: Project, path: str, first: int, last: int, limit: int, filters: Filters) -> Explanation:
    """First what a Session wrote the lines for, then their commits, then the decisions that apply to the file."""
    lines = _lines_of(project, path, first, last) if project.shows_sources or project.is_node(path) else []
    numbers = range(first, min(last, len(lines)) + 1)
    recorded = list(from_turns(project, path, numbers)) if numbers else []
    commits = []
    if numbers and "commit" in filters.kinds and not is_excluded(path, project.settings.sources.exclude):
        name, committed = place_in_head(project, path, lines, numbers)
        commits = commits_behind(project, name, committed) if committed else []
        if not committed:
            project.listener.notice("That is not committed yet, so no commit explains it.")
    # Forge's own commit says nothing that its turn does not.
    commits = [found for found in commits if not (recorded and is_forges_own(found.title))]
    applying = [
        _linked(project, link)
        for link in _links(project, path, filters)
        if file_of(link.decision.path) != path or not link.decision.span or first - 1 in range(*link.decision.span)
    ]
    results = _within(filters, [*recorded, *commits, *applying])
    stated = decisions_at(project, (result.ref for result in results if result.link == STATED))
    best = results[0] if results else None
    explains = best in recorded or (
        best in commits and best is not None and (best.excerpt != best.title or gives_reason(best.title))
    )
    return Explanation(explains, results[:limit], stated)


def _lines_of(project: Project, path: str, first: int, last: int) -> list[str]:
    data = project.read(path)
    if data is None:
        raise ForgeError("no-such-file", f"There is no file “{one_line(path, 200)}”.", "Name a file that exists.")
    lines = git_lines(data)
    if not 1 <= first <= min(last, len(lines)):
        asked = f"line {first}" if first == last else f"lines {first}-{last}"
        message = f"{path} has {len(lines)} lines, and no {asked}."
        raise ForgeError("bad-value", message, "Give PATH:LINE or PATH:FIRST-LAST, counting from 1.")
    return lines


def _links(project: Project, path: str, filters: Filters) -> list[CodeLink]:
    return links_to(project, [path]) if "decision" in filters.kinds else []


def _linked(project: Project, link: CodeLink) -> Result:
    return replace(node_result(project, link.decision), link=link.link, evidence=link.evidence)


def _readme(project: Project, path: str) -> Iterator[Result]:
    """The opening of a folder's README."""
    from forge.formats.markdown.doc_parts import doc_parts

    names = project.files.names_in(path) if project.shows_sources else []
    for readme in (f"{path}/{name}" for name in names if re.fullmatch(r"(?i)readme\.md", name)):
        parts = doc_parts(redact(project.readable_text(readme).text).split("\n"), "README")
        if readme in project.found.docs() and (part := next(parts, None)):
            date, evidence = day_of_change(project, readme), "it is this folder's README"
            yield Result("doc", readme, part.title, one_line(part.text, 280), None, date, part.line, STATED, evidence)


def _commits_to(project: Project, path: str, filters: Filters) -> list[Result]:
    """The commit that created the path, then the newest focused commits that give a reason."""
    if "commit" not in filters.kinds or is_excluded(path, project.settings.sources.exclude):
        return []
    history = project.history
    changes = history.changes_below(path) or history.lineage(path, {}).revisions
    commits = [commit for commit in dict.fromkeys(change.commit for change in changes) if commit.author]
    oldest = commits[-1] if commits and history.is_complete else None
    commits = [commit for commit in commits if filters.in_range(commit.at)]
    commits = list(dict.fromkeys([*commits[:_MAX_COMMITS], *commits[-1:]]))
    messages = log.messages(project.repo, [commit.hash for commit in commits])
    ranked = []
    for position, commit in enumerate(commits):
        message = read_message(messages[commit.hash])
        if may_give_reason(message, commit.author or "", commit.is_merge):
            is_broad = len(history.paths_changed_by([commit.hash])) > _FEW_FILES
            ranked.append((not message.body, commit != oldest, is_broad, not gives_reason(message.body), position))
    chosen = [commits[key[-1]] for key in sorted(ranked)[:20]]
    return [
        replace(
            commit_result(project, commit, read_message(messages[commit.hash])),
            link=INFERRED,
            evidence=f"it {'created' if commit == oldest else 'changed'} this path",
        )
        for commit in chosen
    ]


def _within(filters: Filters, results: list[Result]) -> list[Result]:
    """The first result for each source that the filters allow."""
    kept: dict[str, Result] = {}
    for result in results:
        if ("decision" if result.kind == COMMENT else result.kind) in filters.kinds and filters.in_range(result.date):
            kept.setdefault(result.ref, result)
    return list(kept.values())
