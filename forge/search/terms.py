"""Turn text into search terms: English stems, and character pairs for Chinese and Japanese, which have no spaces."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from operator import add

from forge.text.names import fold

_UNSPACED = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_FIRST_UNSPACED = "\u3005"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|(v?\d+(?:\.\d+)+(?![^\W_{_UNSPACED}])|[^\W_{_UNSPACED}]+(?:\+\+|(?<=[cf])#)?)")
_LONGEST_WORD = 64


def tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Each word or unspaced run, folded, and whether it is such a run."""
    for run, word in _TOKEN.findall(fold(text)):
        yield (run, True) if run else (word, False)


def terms(text: str, starts: tuple[str, ...] = ("",)) -> list[str]:
    """The terms to index. A run's last character is also a term, so that every character starts some term.

    Stemming is slow, so a caller that needs only a few terms passes their prefixes in `starts`.
    """
    found: list[str] = []
    for run, word in _TOKEN.findall(fold(text)):
        if run:
            found += [*map(add, run, run[1:]), run[-1]]
        elif word.startswith(starts) or not (word.isascii() and word.isalpha()):
            found.append(stem(word))
    return found


def pairs(run: str) -> list[str]:
    return [run[index : index + 2] for index in range(len(run) - 1)] or [run]


def is_unspaced(term: str) -> bool:
    return term >= _FIRST_UNSPACED and not term[0].islower()


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    from whoosh.lang.porter2 import stem as porter_stem

    word = word[:_LONGEST_WORD]
    if not word.isascii():
        word = "".join(char for char in unicodedata.normalize("NFD", word) if not "\u0300" <= char <= "\u036f")
    if word[0] == "v" and "." in word:
        return word[1:]
    return str(porter_stem(word)) if word.isalpha() and word.isascii() else word
