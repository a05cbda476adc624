"""Record numbers in file names."""

import posixpath
import re
from collections.abc import Iterable

from forge.formats.adr.parts.dates import read_date
from forge.model.node import DECISION
from forge.text.names import fold, split_fragment, stem

_NUMBERED = (
    r"((?i:(?:[a-z]{1,8}[-_ ])?(?:adr|madr|dr|decision|rfc|kep|ad)[-_ .]?)|[A-Z]{1,6}[-_]?(?=0)|)"
    r"(?!(?:19|20)\d\d[-_]\d)(\d{1,6})(?:([-_ .]{1,3})|$|(?=[^\x00-\x7f]))"
)
_LOG = (
    r"(?:\w+[-_ .]){0,3}(?:decisions|adrs|(?:decisions?|adrs?)[-_ ]?(?:log|records|register|journal))(?:[-_ .]\w+)?"
    r"|adr|decision|.{0,6}[决決][策定](?:[记記紀][录錄録]|日[志誌]|ログ)"
)


def is_log_name(path: str) -> bool:
    """Whether the name is one that teams give to a file of several decisions. A year may come first."""
    name = fold(stem(path))
    return bool(re.fullmatch(_LOG, name)) and not re.match(r"(?:adr\W?)?(?!20\d\d\W)\d", name)


def numbered_name(path: str) -> re.Match[str] | None:
    """The prefix, digits and separator at the start of a record's name."""
    return None if is_unnumbered(path) or split_fragment(path)[1] else re.match(_NUMBERED, record_name(path))


def is_unnumbered(path: str) -> bool:
    """Whether the name is a date, or Forge's form: a title (which may start with a number) and a random code."""
    in_ontology = posixpath.dirname(path).endswith(f"/{DECISION}")
    by_forge = re.fullmatch(r"(?!ADR-?\d|(?:adr-?)?0\d\d).*-[0-9a-hjkmnp-tv-z]{4}", stem(path))
    return bool(name_date(path) or (in_ontology and by_forge))


def number_of(path: str) -> int | None:
    found = numbered_name(path)
    return int(found[2]) if found else None


def next_number(paths: Iterable[str]) -> int:
    """The highest number plus one. Gaps are not filled, since a missing number may be cited somewhere."""
    return max((number_of(path) or 0 for path in paths), default=0) + 1


def name_date(path: str) -> str | None:
    found = re.match(r"(?i)(?:adr[-_])?(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)", record_name(path))
    return read_date("-".join(found.groups())) if found else None


def record_name(path: str) -> str:
    """The file's name, or the folder's name if the record is the README of a numbered folder."""
    folder = posixpath.basename(posixpath.dirname(path))
    numbered = r"(?i)(?:adr|rfc|kep)-?\d|0\d\d|\d{8}|(?!19|20)\d{3,5}-[a-z]"
    return folder if fold(stem(path)) in ("readme", "index") and re.match(numbered, folder) else stem(path)
