"""Find the commits that explain a line, looking past those that only reformatted, renamed or moved it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from forge.formats.commit_reasons import CommitMessage, may_give_reason, read_message
from forge.index.catalog.commits import Commit
from forge.index.discovery import is_excluded
from forge.index.project import Project
from forge.queries.why.results import INFERRED, STATED, Result, commit_result
from forge.store import log
from forge.store.changes import changed_between, staged_tree
from forge.store.log import LineOrigin

_MAX_STEPS = 8  # earlier versions of one line that are looked at
_MAX_LINES = 5  # lines of a range, each from another commit, that are followed back
_SAME_LINE = 0.5  # how similar a removed line must be to count as the earlier version
_MOVED_LINE = 0.8  # the same, for a line in another file
_MANY_FILES = 30
_MECHANICAL = (
    r"(?i)^(?:style|refactor)\b|\b(?:re-?format\w*|formatting|fmt|lint\w*|prettier|rubocop|black|ruff|whitespace"
    r"|indent\w*|renam\w+|move[sd]?|moving|extract\w*|split|refactor\w*|tidy\w*|clean ?up|typos?|syntax|reorgani[sz]\w+"
    r"|restructur\w+|re-?order\w*|sort)\b|格式|重命名|改名|移动|重构|整理|拆分"
)


class _Step(NamedTuple):
    origin: LineOrigin
    before: LineOrigin | None  # the line's earlier version, if the commit changed one


def commits_behind(project: Project, path: str, numbers: list[int]) -> list[Result]:
    """`numbers` are lines of `path` in HEAD. The commit that most likely gives their reason comes first."""
    history = project.history
    origins = log.origins(project.repo, history.head or "HEAD", path, min(numbers), max(numbers))
    # In a range, the longest line of each commit represents that commit.
    starts = {origin.commit: origin for origin in sorted(origins, key=lambda origin: len(_words(origin.text)))}
    chosen = sorted(starts.values(), key=lambda start: -sum(origin.commit == start.commit for origin in origins))
    steps = [(depth, step) for start in chosen[:_MAX_LINES] for depth, step in enumerate(_history(project, start))]
    messages = log.messages(project.repo, list({step.origin.commit for _, step in steps}))
    ranked: list[tuple[tuple[bool, bool, int], Result]] = []
    for depth, step in steps:
        commit, message = history.commit(step.origin.commit), read_message(messages[step.origin.commit])
        if commit is None or commit.author is None:
            project.listener.notice("This clone is shallow. `git fetch --unshallow` gets the line's older history.")
            continue
        is_reworded = step.before is not None and _words(step.before.text) == _words(step.origin.text)
        is_silent = not may_give_reason(message, commit.author, commit.is_merge)
        if is_reworded or is_excluded(step.origin.path, project.settings.sources.exclude):
            continue
        result = replace(
            commit_result(project, commit, message), link=INFERRED if depth else STATED, evidence=_evidence(step, depth)
        )
        ranked.append(((is_silent, _is_mechanical(project, commit, message), depth), result))
    return list({result.ref: result for _, result in sorted(ranked, key=lambda pair: pair[0])}.values())


def git_lines(data: bytes) -> list[str]:
    """Lines as Git and editors count them, in any encoding."""
    return data.decode(errors="replace").removesuffix("\n").split("\n") if data else []


def place_in_head(project: Project, path: str, lines: list[str], numbers: range) -> tuple[str, list[int]]:
    """The file's name in HEAD, and the numbers there of these lines. Lines that are not committed are left out."""
    repo = project.repo
    if (committed := repo.blob("HEAD", path)) is None and project.history.head:
        path = changed_between(repo, "HEAD", staged_tree(repo)).get(path) or path
        committed = repo.blob("HEAD", path)
    old, new = ([line.strip() for line in version] for version in (git_lines(committed or b""), lines))
    blocks = [(0, 0, len(new))] if old == new else SequenceMatcher(None, old, new).get_matching_blocks()
    return path, [n - there + here for here, there, size in blocks for n in numbers if there < n <= there + size]


def _history(project: Project, origin: LineOrigin) -> Iterator[_Step]:
    """The line's versions, newest first."""
    for _ in range(_MAX_STEPS):
        before = _earlier_version(project, origin)
        yield _Step(origin, before)
        if before is None:
            return
        origin = log.origins(project.repo, before.commit, before.path, before.number, before.number)[0]


def _earlier_version(project: Project, origin: LineOrigin) -> LineOrigin | None:
    """The removed line that is most like this one: near it in the same file, or else in another file."""
    words = _words(origin.text)
    former = [
        change.old_path for change in project.history.changes_to(origin.path) if change.commit.hash == origin.commit
    ]
    own_names = [origin.path, *filter(None, former)]
    for paths, least in ((own_names, _SAME_LINE), ([], _MOVED_LINE)):
        if not paths and (len(words) < 3 or len(project.history.paths_changed_by([origin.commit])) > 10 * _MANY_FILES):
            break
        matcher = SequenceMatcher(None, b=words, autojunk=False)
        similar = []
        for path, number, text in log.removed_lines(project.repo, origin.commit, paths):
            matcher.set_seq1(_words(text))
            if words and matcher.quick_ratio() >= least and (ratio := matcher.ratio()) >= least:
                similar.append(
                    (ratio, -abs(number - origin.number), LineOrigin(f"{origin.commit}^", path, number, text))
                )
        if similar:
            return max(similar)[2]
    return None


def _words(line: str) -> list[str]:
    """Without quotes, brackets and separators, which formatters change. Operators are kept."""
    return re.findall(r"[^\W_]+|[<>!=]=|&&|\|\||[<>!*/+%-]", line.lower())


def _is_mechanical(project: Project, commit: Commit, message: CommitMessage) -> bool:
    is_large = len(project.history.paths_changed_by([commit.hash])) > _MANY_FILES
    return is_large or bool(re.search(_MECHANICAL, message.subject))


def _evidence(step: _Step, depth: int) -> str:
    place = f"an earlier version of it, at {step.origin.path}:{step.origin.number}" if depth else "this line"
    return f"it {'changed' if step.before else 'added'} {place}"
