"""Render markdown as safe HTML. The document's raw HTML, script URLs and images are never passed through."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from forge.formats.markdown.document import Document, without_comments
from forge.index.catalog.link_names import linked_path
from forge.text.file import TextFile
from forge.web.pages.addresses import Address, is_safe_url, quoted
from forge.web.pages.reader import Reader

_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]{1,500})(?:#([^\[\]|\n]{0,500}))?(?:\|([^\[\]\n]{1,500}))?\]\]")
_BARE_URL = re.compile(r"(https?://[!#-'*-;=?-Z_a-z~]*[\w/=#-])", re.ASCII)
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_TASK = re.compile(r"\[([ xX])\] ")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_EXTERNAL = Markup('<a href="{}" rel="noreferrer nofollow">')
_MARKABLE = ("paragraph_open", "heading_open", "list_item_open", "tr_open", "fence", "code_block")


@dataclass
class _Context:
    """The document being rendered."""

    reader: Reader
    url: Callable[[Address], str]
    path: str
    closers: list[str] = field(default_factory=list)  # the closing tags of the open links

    def open_link(self, target: str, fragment: str, *, is_href: bool) -> str:
        reader = self.reader
        address = reader.address_of_file(linked_path(self.path, target)) if is_href else None
        if address is None and (paths := reader.project.nodes.named(target, self.path, is_href)):
            address = Address("nodes", paths[0])
        if address is None:
            return self.open_broken_link(target)
        if address.view == "sessions" and (turn := reader.address_of_turn(fragment)):
            return self.open(Markup('<a href="{}#{}">').format(self.url(turn), fragment))
        return self.open(Markup('<a href="{}{}">').format(self.url(address), _to_heading(fragment)))

    def open_broken_link(self, target: str) -> str:
        return self.open(Markup('<span class="broken-link" title="{}">').format(target), "</span>")

    def open(self, tag: str, closer: str = "</a>") -> str:
        self.closers.append(closer)
        return str(tag)

    def open_href(self, href: str) -> str:
        if is_safe_url(href):
            return self.open(_EXTERNAL.format(href))
        if _SCHEME.match(href):
            return self.open_broken_link("")
        target, _, fragment = href.partition("#")
        if not target:
            return self.open(Markup('<a href="{}">').format(_to_heading(unquote(fragment)) or "#"))
        return self.open_link(unquote(target.partition("?")[0]), unquote(fragment), is_href=True)


def prose(
    reader: Reader,
    url: Callable[[Address], str],
    path: str,
    text: str,
    *,
    title: str | None = None,
    added: Collection[int] | None = None,
) -> Markup:
    """Omits an H1 that repeats `title`. For a snapshot, `added` has the 0-based lines whose blocks are highlighted."""
    document = Document(TextFile(text))
    parser = _parser()
    env = {"context": _Context(reader, url, path)}
    tokens = parser.parse("\n" * document.header.end + document.body + "\n", env)
    first = next((n for n, token in enumerate(tokens) if token.tag == "h1"), None)
    if title and first is not None and title in (document.heading or ""):
        del tokens[first : first + 3]
    if added is None:
        _name_headings(tokens)
    for n, token in enumerate(tokens):
        if token.tag == "h1":
            token.tag = "h2"
        if style := token.attrs.pop("style", None):  # the content security policy allows no inline style
            token.attrSet("class", str(style).rpartition(":")[2])
        if added and token.type in _MARKABLE and token.map and token.map[0] in added:
            token.attrJoin("class", "added")
        _join_unspaced(token.children or [])
        if token.type == "list_item_open" and (words := tokens[min(n + 2, len(tokens) - 1)].children):
            words[0].content = _TASK.sub(_checkbox, words[0].content[:4]) + words[0].content[4:]
    return Markup(parser.renderer.render(tokens, parser.options, env))


def linked(text: str) -> Markup:
    """Plain text, with its URLs turned into links."""
    parts = _BARE_URL.split(text)
    return Markup().join(
        _EXTERNAL.format(part) + part + Markup("</a>") if n % 2 else part for n, part in enumerate(parts)
    )


def _join_unspaced(words: Sequence[Token]) -> None:
    """Remove line breaks within Chinese text, which a browser would show as spaces."""
    for before, gap, after in zip(words, words[1:], words[2:], strict=False):
        if gap.type == "softbreak" and _UNSPACED.fullmatch(before.content[-1:] + after.content[:1]):
            gap.type = "text"


def _checkbox(task: re.Match[str]) -> str:
    return "☐ " if task[1] == " " else "☑ "


def _anchor(heading: str) -> str:
    """GitHub's anchor for a heading, with a prefix so that it cannot collide with the page's own ids."""
    return "h-" + re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")


def _to_heading(fragment: str) -> str:
    return f"#{quoted(_anchor(fragment))}" if fragment else ""


def _name_headings(tokens: Sequence[Token]) -> None:
    seen: Counter[str] = Counter()
    for n, token in enumerate(tokens):
        if token.type == "heading_open":
            name = _anchor("".join(part.content for part in tokens[n + 1].children or () if part.type != "html_inline"))
            token.attrSet("id", f"{name}-{seen[name]}" if seen[name] else name)
            seen[name] += 1


def _read_wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.content = (found[3] or found[1]).strip()
        token.meta = {"target": found[1].strip(), "fragment": found[2] or ""}
    state.pos = found.end()
    return True


def _wikilink(token: Token, context: _Context) -> str:
    opening = context.open_link(token.meta["target"], token.meta["fragment"], is_href=False)
    return f"{opening}{escape(token.content)}{context.closers.pop()}"


def _image(token: Token, context: _Context) -> str:
    """Images are never loaded. An image on the web becomes a link."""
    source = str(token.attrs["src"])
    label = Markup('<span class="image">{}</span>').format(token.content or unquote(source.rpartition("/")[2])[:80])
    return _EXTERNAL.format(source) + label + Markup("</a>") if is_safe_url(source) and not context.closers else label


def _html_block(token: Token, context: _Context) -> str:
    text = without_comments(token.content).strip()
    return Markup('<p class="markup">{}</p>\n').format(text) if text else ""


def _html_inline(token: Token, context: _Context) -> str:
    is_break = re.fullmatch(r"<br\s*/?>", token.content, re.IGNORECASE)
    return "<br>" if is_break else escape(without_comments(token.content))


_RULES: dict[str, Callable[[Token, _Context], str]] = {
    "text": lambda token, context: escape(token.content) if context.closers else linked(token.content),
    "link_open": lambda token, context: context.open_href(str(token.attrs["href"])),
    "link_close": lambda token, context: context.closers.pop(),
    "wikilink": _wikilink,
    "image": _image,
    "html_block": _html_block,
    "html_inline": _html_inline,
}


def _render_token(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    return str(_RULES[tokens[index].type](tokens[index], env["context"]))


@cache
def _parser() -> MarkdownIt:
    # HTML is parsed only so that comments can be dropped: the rules above show the rest as text.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _read_wikilink)
    for name in _RULES:
        parser.add_render_rule(name, _render_token)
    return parser
