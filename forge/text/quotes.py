"""Check that a quote is really in its source."""

import re

from forge.text.escaping import unescape
from forge.text.names import fold

_EXACT = r"(?<!\d)\d+(?:\.\d+)+|[a-z](?:\+\+|#(?!\w))"  # where punctuation changes the meaning


def bare(text: str) -> str:
    """Only the letters and digits, without link targets, HTML tags or letter case."""
    return re.sub(r"[\W_]+", "", fold(unescape(re.sub(r"\]\([^()\s]{0,500}\)|</?[a-z]{1,10} ?/?>", "", text))))


def is_quoted_from(quote: str, source: str) -> bool:
    """Case, spacing, punctuation and markup are ignored. A short English quote must match whole words."""
    exact = set(re.findall(_EXACT, fold(unescape(quote))))
    if exact and not exact <= set(re.findall(_EXACT, fold(unescape(source)))):
        return False
    if (wanted := bare(quote)).isascii() and len(wanted) < 12:  # "Go" is not in "good"
        return bool(wanted and re.search(r"(?<![a-z\d])" + r"[\W_]*".join(wanted) + r"s?(?![a-z\d])", fold(source)))
    # `bare` drops a decimal point, so it is spelled out: a quote with 15 must not match 1.5.
    return wanted in bare(re.sub(r"(?<=\d)\.(?=\d)", "" if exact else "point", source))
