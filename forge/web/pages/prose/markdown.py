"""GitHub's markdown, with wikilinks, as sanitized HTML. Links and images keep the addresses that the record gave."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from forge.formats.markdown.document import Document, heading_text
from forge.text.file import TextFile
from forge.text.fingerprints import digest
from forge.text.names import heading_slug, unique_slugs
from forge.text.translation import translate
from forge.web.pages.addresses import quoted
from forge.web.pages.prose.autolinks import linkifier
from forge.web.pages.prose.diagrams import DIAGRAM_CLASS
from forge.web.pages.prose.highlighting import highlighted
from forge.web.pages.prose.sanitizer import from_record, sanitized

WIKILINK_CLASS = "wikilink"
_WIKILINK = re.compile(
    r"\[\[(?!(?!0\d)[\d.]+\]\])([^\[\]|#\n]{1,500})(?:#([^\[\]|\n]{0,500}))?(?:\|([^\[\]\n]{1,500}))?\]\]"
    r"(?!\(|\[(?![\[^]))"  # else it is the text of an ordinary link
)
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_HEADING_WORDS = ("text", "code_inline")
_MARKABLE = ("paragraph_open", "heading_open", "list_item_open", "tr_open", "fence", "code_block")


def to_html(text: str, title: str | None = None, added: Collection[int] | None = None, language: str = "en") -> str:
    """Only an alert's title depends on the language, so most records are parsed once for both."""
    return _html(text, title, None if added is None else frozenset(added), language if "[!" in text else "en")


@lru_cache(maxsize=128)
def _html(text: str, title: str | None, added: frozenset[int] | None, language: str) -> str:
    document = Document(TextFile(text))
    parser = _parser()
    # Snapshots share a page, so each needs its own names for footnotes.
    env = {} if added is None else {"docId": digest(text.encode(errors="replace"))}
    tokens = parser.parse("\n" * document.header.end + document.body + "\n", env)
    first = next((n for n, token in enumerate(tokens) if token.tag == "h1" or (token.tag == "h2" and not n)), None)
    if title and first is not None and _is_title(heading_text(tokens[first + 1].content), title):
        del tokens[first : first + 3]
    if added is None:
        _name_headings(tokens)
    for n, token in enumerate(tokens):
        if style := token.attrs.pop("style", None):  # the content security policy allows no inline style
            token.attrSet("align", str(style).rpartition(":")[2])
        if added and token.type in _MARKABLE and token.map and token.map[0] in added:
            token.attrJoin("class", "added")
        if token.type == "alert_title_open":
            tokens[n + 1].children = [Token("text", "", 0, content=_alert_title(tokens[n + 1].content, language))]
        _join_unspaced(token.children or [])
    return sanitized(parser.renderer.render(tokens, parser.options, env).encode(errors="replace").decode())


def _is_title(heading: str, title: str) -> bool:
    """A number or a label, such as `ADR-7:`, may come before the title."""
    before = heading.removesuffix(title)
    return heading.endswith(title) and (not before or bool(re.search(r"\d|[:：]\s*$", before)))


def _alert_title(kind: str, language: str) -> str:
    """The phrase has a prefix, because the pages use "Note" in another sense too."""
    return translate(language, f"Alert: {kind}").removeprefix("Alert: ")


def _join_unspaced(words: Sequence[Token]) -> None:
    """Remove line breaks within Chinese text, which a browser would show as spaces."""
    for before, gap, after in zip(words, words[1:], words[2:], strict=False):
        if gap.type == "softbreak" and _UNSPACED.fullmatch(before.content[-1:] + after.content[:1]):
            gap.type = "text"


def _name_headings(tokens: Sequence[Token]) -> None:
    headings = [(token, inline.children or []) for token, inline in pairwise(tokens) if token.type == "heading_open"]
    texts = ("".join(part.content for part in parts if part.type in _HEADING_WORDS) for _, parts in headings)
    for (token, _), name in zip(headings, unique_slugs(map(heading_slug, texts)), strict=True):
        token.attrSet("id", name)


def _read_wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if found is None:
        return False
    if not silent:
        href = f"{quoted(found[1].strip())}#{heading_slug(found[2] or '')}"
        state.push("link_open", "a", 1).attrs = {"class": WIKILINK_CLASS, "href": href}
        state.push("text", "", 0).content = (found[3] or found[1]).strip()
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _render_fence(renderer: Any, tokens: Sequence[Token], index: int, *_: object) -> str:
    token = tokens[index]
    language = re.split(r"[\s,{]", token.info.strip().lower())[0]
    if language == "mermaid":
        token.attrSet("class", f"{DIAGRAM_CLASS} {token.attrs.get('class', '')}".strip())
    return f"<pre{renderer.renderAttrs(token)}><code>{highlighted(token.content, language)}</code></pre>\n"


def _render_html(renderer: Any, tokens: Sequence[Token], index: int, *_: object) -> str:
    html = tokens[index].content
    if tokens[index].block and re.match(r"(?i)\s*<(?:script|style|textarea)\b", html):
        return f"<pre><code>{escape(html)}</code></pre>\n"
    return from_record(html)


@cache
def _parser() -> MarkdownIt:
    options = {"alerts": True, "tasklists": True, "linkify": True, "strikethrough_single_tilde": True}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).use(footnote_plugin, inline=False)
    parser.linkify = linkifier()
    parser.inline.ruler.enable("linkify")
    parser.inline.ruler.before("link", "wikilink", _read_wikilink)
    parser.add_render_rule("footnote_caption", lambda _, tokens, index, *rest: f"[{tokens[index].meta['id'] + 1}]")
    parser.add_render_rule("fence", _render_fence)
    parser.add_render_rule("html_block", _render_html)
    parser.add_render_rule("html_inline", _render_html)
    return parser
