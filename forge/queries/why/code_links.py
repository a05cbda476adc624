"""Find the decisions that apply to a file or a folder, and say how each link is known.

A link is stated if somebody wrote it down. Otherwise it is inferred, and only informs: it never makes a node stale.
"""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from forge.index.discovery import ADR_FOLDER, is_excluded
from forge.index.project import Project
from forge.model.errors import ForgeError, Unreadable
from forge.model.node import DECISION, Node
from forge.queries.ask.search import ranked
from forge.queries.decisions import decisions_at, stated_links
from forge.queries.why.results import INFERRED, STATED, without_translations
from forge.search.corpora import path_words
from forge.search.query import subject_terms
from forge.search.ranking import Ranking
from forge.search.terms import terms
from forge.search.text_index import TextIndex, with_text_index
from forge.store import log
from forge.text.display import one_line
from forge.text.globs import covers_everything, governs
from forge.text.names import file_of, fold, is_markdown

_MAX_SEARCHED = 50
_CANDIDATES = 12
_MAX_FILES = 100  # read in a folder
_MAX_FILE_BYTES = 300_000
_MAX_LINE = 1000
_MAX_COMMITS = 200
_SMALL_COMMIT = 5  # files; a larger commit often mixes unrelated changes
_CODE_WORDS = 25
_MAX_INFERRED = 3
_MIN_WEIGHT = 0.3
_GENERIC = {
    *("src", "source", "lib", "main", "index", "init", "mod", "app", "apps", "pkg", "packages", "internal", "common"),
    *("core", "base", "util", "utils", "helpers", "java", "com", "org"),
}
_REFERENCE = r"(?i)\badrs?[-_ #:/]{0,2}(\d{1,5})\b|\bdecisions/(\d{1,5})-"
_COMMENT = r"#|//|/\*|<!--|^\s*(?:\*|--|;|%)|\"\"\"|'" "''"


class CodeLink(NamedTuple):
    decision: Node
    link: str  # stated or inferred
    evidence: str


class _Sign(NamedTuple):
    """One sign that a decision applies. The weights of a decision's signs are added up."""

    decision: str
    link: str
    evidence: str
    weight: float


def links_by_path(project: Project, paths: Sequence[str]) -> dict[str, list[CodeLink]]:
    """Each path's links, strongest first. To save time, later paths get only what `governs` and Sessions state."""
    if not paths or not project.nodes.newest(DECISION, 1):
        return {path: [] for path in paths}

    def find(index: TextIndex) -> dict[str, list[CodeLink]]:
        linker = _Linker(project, index)
        return {path: linker.links(path, search=position < _MAX_SEARCHED) for position, path in enumerate(paths)}

    return with_text_index(project, find)


def links_to(project: Project, paths: Sequence[str]) -> list[CodeLink]:
    return [link for links in links_by_path(project, paths).values() for link in links]


class _Linker:
    def __init__(self, project: Project, index: TextIndex) -> None:
        self._project, self._index = project, index
        self._decisions = index.having("type", DECISION)

    def links(self, path: str, *, search: bool) -> list[CodeLink]:
        project = self._project
        # A rule for the whole repository says less about this path than any other stated link.
        groups: list[Iterable[_Sign]] = [
            (
                _Sign(found.decision.path, STATED, found.evidence, 0.9 if found.is_repository_wide else 100 - n / 1000)
                for n, found in enumerate(stated_links(project, path))
            )
        ]
        if search and path and not project.nodes.in_file(file_of(path)):
            files = self._files(path)
            texts = self._texts(files)
            candidates = self._sharing_words(path, files, texts)
            groups += [candidates, self._naming(path, files, candidates), self._references(texts)]
            groups += [self._by_commits(path, files), self._by_package(path), self._by_cards(path)]
        signs: dict[str, list[_Sign]] = {}
        for group in groups:  # the strongest sign of each sort counts
            for sign in {sign.decision: sign for sign in sorted(group, key=lambda sign: sign.weight)}.values():
                signs.setdefault(sign.decision, []).append(sign)
        weighed = []
        for node in decisions_at(project, signs):
            best = max(signs[node.path], key=lambda sign: (sign.link == STATED, sign.weight))
            weight = sum(sign.weight for sign in signs[node.path])
            if best.link == STATED or (weight >= _MIN_WEIGHT and node.status != "rejected"):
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
            except (Unreadable, ForgeError):
                continue
        return {file: text for file, text in texts.items() if "\0" not in text}

    def _references(self, texts: dict[str, str]) -> Iterator[_Sign]:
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
                    yield _Sign(decision, link, f"a reference to it at {file}:{number}", 2.0 if link == STATED else 0.8)

    def _numbered(self, number: str, near: str) -> list[str]:
        """The decisions with this number. If several ADR folders have one, those of the package nearest to `near`."""
        found = self._project.nodes.named(f"ADR-{number}")
        depths = {path: len(package) for path in found if f"{near}/".startswith(package := package_of(path))}
        return [path for path, depth in depths.items() if depth == max(depths.values())] if found[1:] else found

    def _sharing_words(self, path: str, files: list[str], texts: dict[str, str]) -> list[_Sign]:
        """The records that best match the words of the path, and the most frequent words of its code."""
        *folders, name = (_telling_words(part) for part in _without_extension(path, files).split("/"))
        counts = Counter(re.findall(r"[a-z]{3,}", _split_words(" ".join(text[:20_000] for text in texts.values()))))
        queries = (
            (name, 1.0),
            (" ".join(folders[-1:]), 0.6 if name else 1.0),
            (" ".join(folders[-3:-1]), 0.15),
            (" ".join(word for word, _ in counts.most_common(_CODE_WORDS)), 0.15),
        )
        scores: dict[int, float] = defaultdict(float)
        for words, weight in queries:
            found = Ranking(self._index, words, self._project.settings.glossary, is_question=True).scores
            for document in found.keys() & self._decisions:
                scores[document] += weight * found[document]
        own = {word: subject_terms(word) for word in " ".join([*folders[-1:], name]).split()}
        prefixes = tuple(term[:2] for found_terms in own.values() for term in found_terms)
        signs = []
        for key, document in ranked(self._index, scores, scores, _CANDIDATES):
            node, in_text = self._project.nodes.get(key), set(terms(self._project.readable_text(key).text, prefixes))
            in_title = set(terms(f"{node.title} {node.chose or ''}")) if node else set()
            shared = [word for word, word_terms in own.items() if word_terms & in_text]
            strength = scores[document] / (max(scores.values()) + 1)
            if any(word_terms & in_title for word_terms in own.values()):
                strength = max(strength, _MIN_WEIGHT)
            else:
                strength *= 0.7 if shared else 0.35
            what = f"the path's words ({', '.join(shared[:4])})" if shared else "words of the code"
            signs.append(_Sign(key, INFERRED, f"the record uses {what}", strength))
        return signs

    def _naming(self, path: str, files: list[str], candidates: list[_Sign]) -> Iterator[_Sign]:
        """Records that name this path and no other: by its end, or by a compound name such as that of a class."""
        parts = path.split("/")
        spellings = ["/".join(parts[start:]) for start in range(len(parts))]
        spellings = [f"{name}/" if name.isalpha() and not _is_compound(name) else name for name in spellings]
        spellings += filter(_is_compound, [posixpath.basename(_without_extension(path, files))])
        for key in dict.fromkeys([*(sign.decision for sign in candidates), *self._containing_words(parts[-2:])]):
            text = self._project.readable_text(key).text
            for spelling in (spelling for spelling in spellings if spelling in text):
                # `docs/` in `docs/api.md` names a file in the folder, and `a/docs/` another folder.
                pattern = rf"(?:(?<![\w/-])|(?<=\./)){re.escape(spelling)}(?![\w-]|/[\w.])"
                if re.search(pattern, text, re.ASCII) and (spelling.startswith(path) or self._is_unique(spelling)):
                    yield _Sign(key, STATED, f"the record names `{one_line(spelling, 100)}`", 1.5)
                    break

    def _containing_words(self, parts: list[str]) -> list[str]:
        ranking = Ranking(self._index, " ".join(parts), (), is_question=False)
        return [
            key for key, _ in ranked(self._index, ranking.scores, ranking.complete() & self._decisions, _CANDIDATES)
        ]

    def _is_unique(self, spelling: str) -> bool:
        pattern = re.compile(rf"(?:^|.*/){re.escape(spelling.rstrip('/'))}(?=$|/|\.\w+$)")
        places = (pattern.match(file) for file in self._project.files.tracked() if spelling in file)
        return len({place[0] for place in places if place}) <= 1

    def _by_commits(self, path: str, files: list[str]) -> Iterator[_Sign]:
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
                    yield _Sign(changed, INFERRED, f"commit {name[:8]} changed both", weight)
            for found in re.finditer(_REFERENCE, message[: 5 * _MAX_LINE]):
                for decision in self._numbered(found[1] or found[2], path):
                    yield _Sign(decision, INFERRED, f"commit {name[:8]} changed this and cites it", weight)

    def _by_cards(self, path: str) -> Iterator[_Sign]:
        for decision, glob in self._project.nodes.suggested_globs():
            if not covers_everything(glob) and (governs(glob, path) or governs(glob, f"{path}/")):
                yield _Sign(decision, INFERRED, f"its card suggests `{one_line(glob, 100)}`", 0.6)

    def _by_package(self, path: str) -> Iterator[_Sign]:
        """A package's own ADRs apply to it."""
        for folder in (*self._project.settings.adr_folders, *self._project.found.adr_folders):
            if (package := package_of(f"{folder}/")) and f"{path}/".startswith(package):
                inside = (key for key in self._project.nodes.paths() if key.startswith(f"{folder}/"))
                yield from (_Sign(key, INFERRED, f"its ADR folder is in {package[:-1]}", 0.5) for key in inside)


def package_of(record: str) -> str:
    """The folder whose docs hold this record, with a final slash. Empty for the repository's root."""
    folder = posixpath.dirname(file_of(record))
    found = re.match(ADR_FOLDER, folder)
    holder = posixpath.dirname(found[0]) if found else folder
    return re.sub(r"(?i)(?:^|(?<=/))(?:\.?(?:docs?|documentation|architecture|design|github)/.*|/)$", "", f"{holder}/")


def _without_extension(path: str, files: list[str]) -> str:
    return posixpath.splitext(path)[0] if files == [path] else path


def _telling_words(name: str) -> str:
    return " ".join(word for word in path_words(name).lower().split() if word not in _GENERIC)


def _is_compound(name: str) -> bool:
    return bool(re.search(r"[a-z][A-Z]|[^\W_][-_][^\W_]", name))


def _split_words(code: str) -> str:
    return fold(re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", code))
