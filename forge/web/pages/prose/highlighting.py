"""Syntax highlighting for fenced code."""

from functools import lru_cache

from markupsafe import escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_LONGEST = 50_000  # characters; longer code would delay the page
_ALIASES = {"yml": "yaml", "jsonc": "json", "jsonl": "json"}  # names that GitHub knows
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="code-")


def highlighted(code: str, language: str) -> str:
    lexer = _lexer(language) if language and len(code) <= _LONGEST else None
    return highlight(code, lexer, _FORMATTER) if lexer else str(escape(code))


@lru_cache(maxsize=128)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(_ALIASES.get(language, language), stripnl=False)
    except ClassNotFound:
        return None
