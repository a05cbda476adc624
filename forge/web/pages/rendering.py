"""Render a page as HTML, for both the server and the static site."""

import re
import shlex
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from markupsafe import Markup

from forge.model.node import TYPES
from forge.search.terms import pairs, tokens
from forge.text.display import visible
from forge.text.translation import LANGUAGES, translate
from forge.text.translation.sentences import translate_sentences
from forge.web.pages.addresses import LAST_PAGE, SESSION_VIEWS, Address, Links, is_safe_url, short_name
from forge.web.pages.excerpts import plain_words
from forge.web.pages.prose import linked, prose
from forge.web.pages.prose.diagrams import with_diagram_scripts
from forge.web.pages.reader import Page, Reader
from forge.web.pages.refusals import without_commands
from forge.web.pages.tree import tree_script
from forge.web.pages.views.diffs import diff_rows
from forge.web.pages.views.turns import decision_parts, facts, turn_text
from forge.web.security_policy import SITE_POLICY

_HUES = 8


@dataclass(frozen=True)
class Visit:
    """The context in which a page is viewed: its links, language and visitor."""

    links: Links
    language: str
    translations: Mapping[str, str]  # the same page's URL in each language
    is_live: bool = False  # true on the server, false in the static site
    writer: str | None = None  # the visitor's name, if they may write
    is_owner: bool = False
    hidden_fields: Mapping[str, str] = field(default_factory=dict)  # every form must send these back
    notices: tuple[str, ...] = ()
    session: str | None = None  # set when the page shows this Session's branch instead of the usual one


def render(page: Page, visit: Visit, reader: Reader | None = None) -> str:
    """Without a reader, the page cannot show any workspace data."""

    def url(view: str = "", name: str = "", page: int = 0) -> str:
        return visit.links.to(Address(view, name, page))

    shared: dict[str, Any] = {
        "visit": visit,
        "here": page.address,
        "reader": reader,
        "url": url,
        "t": partial(translate, visit.language),
        "sentences": partial(translate_sentences, visit.language),
        "turn_text": partial(turn_text, visit.language),
        "typed": {},
        "refusal": None,
    }
    if reader:

        def turn_url(turn_id: str) -> str | None:
            address = reader.address_of_turn(turn_id)
            return f"{visit.links.to(address)}#{turn_id}" if address else None

        shared |= {"turn_url": turn_url, "prose": partial(prose, reader, visit.links.to, language=visit.language)}
    shared |= page.values
    shared["ui"] = _environment().get_template("parts.html").make_module(shared)
    html = _environment().get_template(f"{page.template}.html").render(shared)
    return with_diagram_scripts(html, visit.links.asset, visit.language)


def _marked(text: str, query: str) -> Markup:
    """`text` with the query's words highlighted."""
    words = {part for word, is_run in tokens(query[:200]) for part in ([word, *pairs(word)] if is_run else [word])}
    pattern = "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))
    parts = re.split(f"(?<![a-z](?=[a-z]))({pattern})", text, flags=re.IGNORECASE) if words else [text]
    return Markup().join(Markup("<mark>{}</mark>").format(part) if n % 2 else part for n, part in enumerate(parts))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"LANGUAGES": LANGUAGES, "LAST_PAGE": LAST_PAGE, "SESSION_VIEWS": SESSION_VIEWS}
    environment.globals |= {"SITE_POLICY": SITE_POLICY, "TYPES": TYPES}
    environment.tests["safe_url"] = is_safe_url
    environment.filters |= {
        "decision_parts": decision_parts,
        "command": lambda words: visible(shlex.join(words)),
        "diff_rows": diff_rows,
        "facts": facts,
        "hue": lambda name: zlib.crc32(name.casefold().encode(errors="replace")) % _HUES,
        "linked": linked,
        "duration": lambda seconds: f"{int(seconds) // 60}:{int(seconds) % 60:02}",
        "without_commands": without_commands,
        "labelled": pass_context(lambda context, keys: [(key, context["t"](key)) for key in keys]),
        "marked": _marked,
        "plain": plain_words,
        "short": short_name,
        "tree_script": tree_script,
    }
    return environment
