"""Find the decisions that apply to a file or a folder, and say how each link is known.

A link is stated if somebody wrote it down. Otherwise it is inferred, and only informs: it never makes a node stale.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from forge.index.discovery import is_excluded, package_of
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, Node
from forge.queries.decisions import decisions_at, stated_links
from forge.queries.why.results import INFERRED, MIN_WEIGHT, STATED, Sign, without_translations
from forge.store import log
from forge.text.display import one_line
from forge.text.globs import covers_everything, governs
from forge.text.names import file_of, is_markdown

WordSigns = Callable[[str, list[str], dict[str, str]], list[Iterable[Sign]]]
_MAX_SEARCHED = 50
_QUICK_NODES = 1000
_MAX_FILES = 100  # read in a folder
_MAX_FILE_BYTES = 300_000
_MAX_LINE = 1000
_MAX_COMMITS = 200
_SMALL_COMMIT = 5  # files; a larger commit often mixes unrelated changes
_MAX_INFERRED = 3
_REFERENCE = r"(?i)\badrs?[-_ #:/]{0,2}(\d{1,5})\b|\bdecisions/(\d{1,5})-"
_COMMENT = r"#|//|/\*|<!--|^\s*(?:\*|--|;|%)|\"\"\"|'" "''"


class CodeLink(NamedTuple):
    decision: Node
    link: str  # stated or inferred
    evidence: str


def links_by_path(project: Project, paths: Sequence[str], *, quickly: bool = False) -> dict[str, list[CodeLink]]:
    """Each path's links, strongest first. To save time, later paths get only what `governs` and Sessions state.

    With `quickly`, a large workspace is not searched by words.
    """
    if not paths or not project.nodes.has_decisions():
        return {path: [] for path in paths}

    def find(by_words: WordSigns) -> dict[str, list[CodeLink]]:
        linker = _Linker(project, by_words)
        return {path: linker.links(path, search=position < _MAX_SEARCHED) for position, path in enumerate(paths)}

    if quickly and project.nodes.count() > _QUICK_NODES:
        return find(lambda *_: [])
    from forge.queries.why.word_links import WordLinks
    from forge.search.text_index import with_text_index

    return with_text_index(project, lambda index: find(WordLinks(project, index).signs))


def links_to(project: Project, paths: Sequence[str]) -> list[CodeLink]:
    return [link for links in links_by_path(project, paths).values() for link in links]


class _Linker:
    def __init__(self, project: Project, by_words: WordSigns) -> None:
        self._project, self._by_words = project, by_words

    def links(self, path: str, *, search: bool) -> list[CodeLink]:
        project = self._project
        # A rule for the whole repository says less about this path than any other stated link.
        groups: list[Iterable[Sign]] = [
            (
                Sign(found.decision.path, STATED, found.evidence, 0.9 if found.is_repository_wide else 100 - n / 1000)
                for n, found in enumerate(stated_links(project, path))
            )
        ]
        if search and path and not project.nodes.in_file(file_of(path)):
            files = self._files(path)
            texts = self._texts(files)
            groups += [*self._by_words(path, files, texts), self._references(texts)]
            groups += [self._by_commits(path, files), self._by_package(path), self._by_cards(path)]
        signs: dict[str, list[Sign]] = {}
        for group in groups:  # the strongest sign of each sort counts
            for sign in {sign.decision: sign for sign in sorted(group, key=lambda sign: sign.weight)}.values():
                signs.setdefault(sign.decision, []).append(sign)
        weighed = []
        for node in decisions_at(project, signs):
            best = max(signs[node.path], key=lambda sign: (sign.link == STATED, sign.weight))
            weight = sum(sign.weight for sign in signs[node.path])
            if best.link == STATED or (weight >= MIN_WEIGHT and node.status != "rejected"):
                is_current = node.status == "proposed" or project.nodes.is_in_force(node)
                weighed.append(((not is_current, -weight, node.path), CodeLink(node, best.link, best.evidence)))
        found = without_translations((link for _, link in sorted(weighed)), lambda link: link.decision.path)
        surplus = [link for link in found if link.link == INFERRED][_MAX_INFERRED:]
        return [link for link in found if link not in surplus]

    def _files(self, path: str) -> list[str]:
        """The file itself, or a folder's tracked files with the shallowest first."""
        tracked = self._project.files.tracked() if self._project.repo.file(path).is_dir() else []
        inside = tracked[bisect_left(tracked, f"{path}/") : bisect_left(tracked, f"{path}0")]
        return sorted(inside, key=lambda file: file.count("/"))[:_MAX_FILES] or [path]

    def _texts(self, files: list[str]) -> dict[str, str]:
        project, texts = self._project, {}
        for file in files if project.shows_sources else ():
            try:
                if not is_excluded(file, project.settings.sources.exclude) and not project.is_node(file):
                    texts[file] = (project.files.read(file, _MAX_FILE_BYTES) or b"").decode(errors="replace")
            except ForgeError:
                continue
        return {file: text for file, text in texts.items() if "\0" not in text}

    def _references(self, texts: dict[str, str]) -> Iterator[Sign]:
        """ADR numbers in comments."""
        for file, text in texts.items():
            places: dict[str, tuple[str, int]] = {}  # the best reference to each number
            in_docstring = False
            for number, line in enumerate(text.split("\n") if re.search("(?i)adr|decisions/", text) else (), 1):
                for found in re.finditer(_REFERENCE, line[:_MAX_LINE]):
                    is_prose = in_docstring or is_markdown(file) or re.search(_COMMENT, line[: found.start()])
                    if places.get(name := found[1] or found[2], ("",))[0] != STATED:
                        places[name] = (STATED if is_prose else INFERRED, number)
                in_docstring ^= line.count('"""') % 2 == 1
            for name, (link, number) in places.items():
                for decision in self._numbered(name, file):
                    yield Sign(decision, link, f"a reference to it at {file}:{number}", 2.0 if link == STATED else 0.8)

    def _numbered(self, number: str, near: str) -> list[str]:
        """The decisions with this number. If several ADR folders have one, those of the package nearest to `near`."""
        found = self._project.nodes.named(f"ADR-{number}")
        depths = {path: len(package) for path in found if f"{near}/".startswith(package := package_of(path))}
        return [path for path, depth in depths.items() if depth == max(depths.values())] if found[1:] else found

    def _by_commits(self, path: str, files: list[str]) -> Iterator[Sign]:
        """Small commits that changed the path and a record together, or whose message cites a record."""
        project, history = self._project, self._project.history
        if not project.shows_sources or not project.settings.sources.commits:
            return
        commits = list(dict.fromkeys(change.commit.hash for file in files for change in history.changes_to(file)))
        small = {
            name: paths
            for name in commits[:_MAX_COMMITS]
            if len(paths := history.paths_changed_by([name])) <= 2 * _SMALL_COMMIT
        }
        for name, message in log.messages(project.repo, list(small)).items():
            weight = 0.6 if len(small[name]) <= _SMALL_COMMIT else 0.25
            for changed in small[name]:
                if (node := project.nodes.get(changed)) and node.type == DECISION and name not in history.boundary:
                    yield Sign(changed, INFERRED, f"commit {name[:8]} changed both", weight)
            for found in re.finditer(_REFERENCE, message[: 5 * _MAX_LINE]):
                for decision in self._numbered(found[1] or found[2], path):
                    yield Sign(decision, INFERRED, f"commit {name[:8]} changed this and cites it", weight)

    def _by_cards(self, path: str) -> Iterator[Sign]:
        for decision, glob in self._project.nodes.suggested_globs():
            if not covers_everything(glob) and (governs(glob, path) or governs(glob, f"{path}/")):
                yield Sign(decision, INFERRED, f"its card suggests `{one_line(glob, 100)}`", 0.6)

    def _by_package(self, path: str) -> Iterator[Sign]:
        """A package's own ADRs apply to it."""
        for folder in (*self._project.settings.adr_folders, *self._project.found.adr_folders):
            if (package := package_of(f"{folder}/")) and f"{path}/".startswith(package):
                inside = (key for key in self._project.nodes.paths() if key.startswith(f"{folder}/"))
                yield from (Sign(key, INFERRED, f"its ADR folder is in {package[:-1]}", 0.5) for key in inside)
