"""The HTML that a record may contain."""

import re
import secrets

import nh3

_TAGS = (
    "a abbr b bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 "
    "hr i img input ins kbd li mark ol p picture pre q rp rt ruby s samp section small source span strike strong sub "
    "summary sup table tbody td tfoot th thead tr tt ul var wbr"
)
# The renderer's classes pass the allow-list under an attribute name that a record cannot know.
_KEY = secrets.token_hex(8)
_CELL = {"colspan", "rowspan", "valign", "width"}
_ATTRIBUTES = {
    "*": {f"class{_KEY}", "align", "dir", "id", "lang", "title"},
    "a": {"href", "name"},
    "details": {"open"},
    "img": {"alt", "height", "src", "width"},
    "input": {"checked"},
    "ol": {"reversed", "start", "type"},
    "source": {"media", "srcset"},
    "td": _CELL,
    "th": _CELL,
}
# These would hide all the text after them, so they are shown as text, as on GitHub.
_SHOWN_AS_TEXT = re.compile(
    r"<(?=/?(?:iframe|noembed|noframes|noscript|plaintext|script|select|style|template|textarea|title|xmp)(?![\w-]))",
    re.IGNORECASE,
)


def from_record(html: str) -> str:
    """Prepare HTML that a record wrote itself, so that `sanitized` removes its classes."""
    return _SHOWN_AS_TEXT.sub("&lt;", html).replace('class="', f'class{_KEY}{_KEY}="')


def sanitized(html: str) -> str:
    marked = html.replace('class="', f'class{_KEY}="')
    clean = nh3.clean(
        marked, tags=set(_TAGS.split()), attributes=_ATTRIBUTES, url_schemes={"http", "https", "mailto"}, link_rel=None
    )
    return clean.replace(_KEY, "")
