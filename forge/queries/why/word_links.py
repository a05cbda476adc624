"""Link code to the records that name it or share its words. This needs the text index."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from forge.index.project import Project
from forge.model.node import DECISION
from forge.queries.ask.search import ranked
from forge.queries.why.results import INFERRED, MIN_WEIGHT, STATED, Sign
from forge.search.corpora import path_words
from forge.search.query import subject_terms
from forge.search.ranking import Ranking
from forge.search.terms import terms
from forge.search.text_index import TextIndex
from forge.text.display import one_line
from forge.text.names import fold

_CANDIDATES = 12
_CODE_WORDS = 25
_GENERIC = {
    *("src", "source", "lib", "main", "index", "init", "mod", "app", "apps", "pkg", "packages", "internal", "common"),
    *("core", "base", "util", "utils", "helpers", "java", "com", "org"),
}


class WordLinks:
    def __init__(self, project: Project, index: TextIndex) -> None:
        self._project, self._index = project, index
        self._decisions = index.having("type", DECISION)

    def signs(self, path: str, files: list[str], texts: dict[str, str]) -> list[Iterable[Sign]]:
        candidates = self._sharing_words(path, files, texts)
        return [candidates, self._naming(path, files, candidates)]

    def _sharing_words(self, path: str, files: list[str], texts: dict[str, str]) -> list[Sign]:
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
                strength = max(strength, MIN_WEIGHT)
            else:
                strength *= 0.7 if shared else 0.35
            what = f"the path's words ({', '.join(shared[:4])})" if shared else "words of the code"
            signs.append(Sign(key, INFERRED, f"the record uses {what}", strength))
        return signs

    def _naming(self, path: str, files: list[str], candidates: list[Sign]) -> Iterator[Sign]:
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
                    yield Sign(key, STATED, f"the record names `{one_line(spelling, 100)}`", 1.5)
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


def _without_extension(path: str, files: list[str]) -> str:
    return posixpath.splitext(path)[0] if files == [path] else path


def _telling_words(name: str) -> str:
    return " ".join(word for word in path_words(name).lower().split() if word not in _GENERIC)


def _is_compound(name: str) -> bool:
    return bool(re.search(r"[a-z][A-Z]|[^\W_][-_][^\W_]", name))


def _split_words(code: str) -> str:
    return fold(re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", code))
