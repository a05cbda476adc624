"""Translate text that Forge has already written in English: turns, stops and errors.

Sessions store this text, including those from earlier releases, so each sentence is recognised by its wording.
In a phrase, `{n}` and `{n2}` match a number, `{path}` a markdown file, and `{term}` another of Forge's phrases, which
is translated too. Any other placeholder matches the user's words, which are kept.
"""

import re
from functools import cache, lru_cache

from forge.text.translation import PLACEHOLDER, chinese, phrases_in

FILES = ("turns.toml", "stops.toml", "messages.toml")
_MATCHES = {"n": r"\d+(?:,\d{3})*", "path": r".+?\.(?i:md|markdown)\b.*?"}
_SENTENCE_END = r"(?<=[.?。]) +"
_LONGEST_LINE = 2000
_MOST_BREAKS = 6  # how many sentence ends the user's words inside one phrase may have


def translate_sentences(language: str, text: str) -> str:
    """A sentence that is not known stays as it is."""
    if language != "zh":
        return text
    return "".join(part if len(part) > _LONGEST_LINE else _line(part) for part in re.split("(\n| · )", text))


@lru_cache(maxsize=2000)
def _line(text: str) -> str:
    sentences, done = re.split(_SENTENCE_END, text), []
    while sentences:
        spans = range(1, min(len(sentences), _MOST_BREAKS) + 1)
        known = ((n, found) for n in spans if (found := _sentence(" ".join(sentences[:n]))))
        count, translated = next(known, (1, sentences[0]))
        done.append(translated + " " * (count < len(sentences) and translated[-1:] not in "。？"))
        del sentences[:count]
    return "".join(done)


def _sentence(text: str) -> str | None:
    if text in chinese():
        return chinese()[text]
    for pattern, translated in _patterns():
        if found := pattern.fullmatch(text):
            values = {name: _line(v) if name.startswith("term") else v for name, v in found.groupdict().items()}
            return translated.format(**values)
    return None


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The phrases with the most fixed text come first, since they are the most specific."""
    phrases = [
        (form, translated)
        for name in FILES
        for english, translated in phrases_in(name).items()
        for form in english.split("|")
        if "{" in form
    ]
    phrases.sort(key=lambda pair: -len(re.sub(PLACEHOLDER, "", pair[0])))
    return [(_pattern(form), translated) for form, translated in phrases]


def _pattern(form: str) -> re.Pattern[str]:
    parts = re.split(PLACEHOLDER, form)
    groups = (
        f"(?P<{part}>{_MATCHES.get(part.rstrip('0123456789'), '.+?')})" if n % 2 else re.escape(part)
        for n, part in enumerate(parts)
    )
    return re.compile("".join(groups))
