"""Find bare URLs and email addresses. Chinese has no spaces to show where one ends, so this adds rules for that."""

import re
from functools import cache

from linkify_it import LinkifyIt
from linkify_it.main import Match
from markupsafe import Markup

from forge.web.pages.addresses import is_safe_url

EXTERNAL_REL = "noreferrer nofollow"
_LETTERS = "\u3005\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
_CHINESE = re.compile(f"([{_LETTERS}]+)")
_PUNCTUATION = re.compile("[\u2014\u2018-\u201f\u2026\u3000-\u3004\u3008-\u303f\uff00-\uff65]")
_CANDIDATE = re.compile(r"://|www\.|@")
# Chinese belongs to a URL that ends in one of these: a value, a fragment, an article's title, or a Chinese name.
_OPEN_END = re.compile(rf"(?:[=#]|/wiki/|//(?:zh|ja|baike)\.[^/]+/(?:wiki|item)/[\w+-]*|[{_LETTERS}][\w(+-]*)$")
_MORE_PATH = re.compile(r"[\w-]*/(?!/)|[\d_-]*\.[a-z]{2}|\?\w+=")
_LONGEST_URL = 2000


class Linkifier(LinkifyIt):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__({"ftp:": None, "//": None}, {"fuzzy_link": True})

    def match(self, text: str) -> list[Match]:
        found = super().match(_without_chinese_prose(text)) or []
        return [link for link in found if (link.schema or link.raw.startswith("www.")) and is_safe_url(link.url)]

    def match_at_start(self, text: str) -> Match | None:
        """For markdown, where a URL must be found before its `_` and `*` are read as emphasis."""
        word = text[:_LONGEST_URL].split(maxsplit=1)[0]
        link = super().match_at_start(_PUNCTUATION.split(word, 1)[0])
        if link is None or not _CHINESE.search(link.raw):
            return link if len(word) < _LONGEST_URL else None
        # Whether Chinese is part of a URL can depend on the text before it, which only `linked` sees.
        return next((link for link in self.match(link.raw) if link.index == 0 and link.raw.isascii()), None)


@cache
def linkifier() -> Linkifier:
    return Linkifier()


def linked(text: str) -> Markup:
    """Plain text, with its URLs turned into links."""
    parts, end = [], 0
    for link in linkifier().match(text) if _CANDIDATE.search(text) else ():
        parts += [
            text[end : link.index],
            Markup('<a href="{}" rel="{}">{}</a>').format(link.url, EXTERNAL_REL, link.raw),
        ]
        end = link.last_index
    return Markup().join([*parts, text[end:]])


def _without_chinese_prose(text: str) -> str:
    """The same length as `text`, with spaces in place of the Chinese that is not part of a URL."""
    return re.sub(r"\S+", lambda word: _blank_prose(word[0]), _PUNCTUATION.sub(" ", text))


def _blank_prose(word: str) -> str:
    parts = _CHINESE.split(word)
    url, in_sentence = "", False
    for n in range(1, len(parts), 2):
        url += parts[n - 1]
        if len(url) < _LONGEST_URL and _continues(url, parts[n + 1], in_sentence):
            url += parts[n]
        else:
            url, in_sentence, parts[n] = "", True, " " * len(parts[n])
    return "".join(parts)


def _continues(url: str, after: str, in_sentence: bool) -> bool:
    """Whether the Chinese between `url` and `after` is part of the URL. `in_sentence`: it directly follows Chinese."""
    if not re.search(r"://(?:$|[^/]*[/?#])", url) or after.startswith(("http://", "https://")):
        return False
    starts_name = url.endswith(("/", "_", "-", "_(")) and not in_sentence
    return bool(starts_name or _OPEN_END.search(url[-200:]) or _MORE_PATH.match(after))
