"""Fit sanitized HTML into a page: resolve every address, prefix every id, and link bare URLs."""

from html.parser import HTMLParser

from markupsafe import Markup, escape

from forge.text.translation import translate
from forge.web.pages.addresses import is_safe_url
from forge.web.pages.prose.anchors import anchor
from forge.web.pages.prose.autolinks import EXTERNAL_REL, linked
from forge.web.pages.prose.images import first_source, target_of
from forge.web.pages.prose.markdown import WIKILINK_CLASS
from forge.web.pages.prose.resolver import Resolver, can_open

_VOID = ("br", "hr", "wbr")
_LITERAL = ("a", "code", "kbd", "pre")  # a URL inside these stays text


def rewritten(html: str, resolver: Resolver, language: str) -> Markup:
    rewriter = _Rewriter(resolver, language)
    rewriter.feed(html)
    rewriter.close()
    return Markup("".join(rewriter.parts))


class _Rewriter(HTMLParser):
    """Relies on the sanitizer, whose output closes every element in order."""

    def __init__(self, resolver: Resolver, language: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._resolver = resolver
        self._checkbox = {"type": "checkbox", "disabled": "", "aria-label": translate(language, "task")}
        self._closers: list[str] = []
        self._depth = dict.fromkeys((*_LITERAL, "picture"), 0)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        given |= {name: anchor(given[name]) for name in ("id", "name") if name in given}
        if tag == "img":
            self.parts.append(self._image(given))
        elif tag == "source":
            if url := self._resolver.image(first_source(given.get("srcset", ""))):
                self.parts.append(_start(tag, given | {"srcset": url}))
        elif tag == "input":
            if "class" in given:  # only a task list's checkbox has one
                self.parts.append(_start(tag, given | self._checkbox))
        elif tag in _VOID:
            self.parts.append(_start(tag, given))
        else:
            shown, given = self._link(given) if tag == "a" else ("h2" if tag == "h1" else tag, given)
            scrolls = {"tabindex": "0"} if tag in ("pre", "table") else {}  # so that a keyboard can scroll it
            self.parts.append(_start(shown, given | scrolls))
            self._closers.append(f"</{shown}>")
            self._depth[tag] = self._depth.get(tag, 0) + 1

    def handle_endtag(self, tag: str) -> None:
        self._depth[tag] -= 1
        self.parts.append(self._closers.pop())

    def handle_data(self, data: str) -> None:
        self.parts.append(escape(data) if any(self._depth[tag] for tag in _LITERAL) else linked(data))

    def _link(self, given: dict[str, str]) -> tuple[str, dict[str, str]]:
        if "href" not in given:
            return ("a", given) if given.keys() & {"id", "name"} else ("span", {"class": "broken-link"})
        href = given["href"].strip().replace(" ", "%20")
        url = self._resolver.link(href, given.get("class") == WIKILINK_CLASS)
        if url is None:
            return "span", {"class": "broken-link", "title": target_of(href)}
        return "a", given | {"href": url} | ({"rel": EXTERNAL_REL} if is_safe_url(url) else {})

    def _image(self, given: dict[str, str]) -> str:
        """An image links to its full size. One that cannot be shown becomes its description."""
        source = given.get("src", "").strip()
        if url := self._resolver.image(source):
            html = _start("img", given | {"src": url})
            link = {"href": url} if can_open(url) and not self._depth["picture"] else None
        else:
            description = given.get("alt") or target_of(source).rpartition("/")[2][:80]
            html = f'<span class="image">{escape(description)}</span>'
            link = {"href": source, "rel": EXTERNAL_REL} if is_safe_url(source) else None
        return f"{_start('a', link)}{html}</a>" if link and not self._depth["a"] else html


def _start(tag: str, attributes: dict[str, str]) -> str:
    return f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items()) + ">"
