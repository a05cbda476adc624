"""A record's title, without the number or label in front of it."""

import re
from collections.abc import Iterator

from forge.formats.adr.parts.dates import DATE
from forge.formats.adr.parts.inline import plain
from forge.formats.adr.parts.numbering import number_of, record_name
from forge.formats.adr.parts.record import Record
from forge.text.display import one_line
from forge.text.names import split_fragment

_KIND = (
    r"(?:architectur(?:e|al) decisions?(?: records?)?(?: \(ADR\))?|decision record|m?adr"
    r"|架[构構][决決]策[记記紀][录錄]|アーキテクチャ(?:意思)?決定記録)"
)
_MARK = r"(?:\s?[:：、｜]|[.)．](?!\d)|\s[-–—|·]{1,2}\s|\s?[–—]{1,2})"
_ID = r"(?:[-‑–_ #:]{0,3}(?:no\. ?)?(?:[A-Z]{1,5}-)?(?P<number>\d{1,14})(?:[-.]\d{1,4}){0,3}[a-z]?)"
_PREFIX = (
    rf"(?i)(?:[^\w\s\\&\[`\"'(]{{1,2}} )?[\[【(]?(?:[A-Z]{{1,8}}-)?{_KIND}(?:{_ID}(?:[\]】)]?{_MARK}"
    rf"|[-_\s\]】)]|$)|[\]】]|{_MARK}|$)"
    rf"|(?:decision|决策|決策|決定|(?-i:[A-Z]{{0,3}}DR|RFC|KEP|AD|DEC"
    rf"|D))(?:[- #]{{0,2}}(?P<named>\d{{1,6}})){_MARK}"
    rf"|(?:RFC|KEP)[- ]?(?P<proposal>0\d{{1,5}})\s|(?:title|decision|标题|標題|タイトル)\s?[:：]"
    rf"|#?(?!(?:19|20)\d\d)(?P<marked>\d{{1,4}}){_MARK}|\[(?P<boxed>\d{{1,4}})\]{_MARK}?"
    rf"|(?P<padded>0\d{{2,5}})[-_\s]"
)
_ENTRY_DATE = rf"^[\[(]?{DATE}[\])]?[\s:：|·–—-]*+|\s?(?:[(（\[]|[|·–—-] ){DATE}[)）\]]?$"
_PLACEHOLDER = (
    r"(?i)^[\[{<]{1,2}[^\]}>]{0,80}(?:title|标题|標題|タイトル)[^\]}>]{0,80}[\]}>]{1,2}$"
    r"|^(?:short )?title(?: of .*)?$"
    r"|^(?:ADR[- ]?)?[\[{<]?(?:N{3,4}|X{3,4}|NUMBER)\b|^\W?YYYY-MM|^(?:标题|標題|タイトル)$"
)


def is_placeholder(title: str) -> bool:
    return bool(re.search(_PLACEHOLDER, title[:200]))


def title_of(record: Record, path: str) -> tuple[str, int | None]:
    """The title, and the number in front of it."""
    number = None
    for written, is_markdown in _candidates(record):
        if split_fragment(path)[1]:
            written = re.sub(_ENTRY_DATE, "", written[:1000]) or written
        prefix, found = split_prefix(written, number_of(path))
        number = found if number is None else number
        rest = re.sub(r"(?i) \(ADR[- ]?\d{1,6}\)$", "", written[len(prefix) :])
        if title := plain(rest) if is_markdown else one_line(rest):
            return title, number
    return one_line(record_name(path)), number


def _candidates(record: Record) -> Iterator[tuple[str, bool]]:
    """The candidate titles, best first, each with whether it is markdown."""
    fields = record.fields("title")
    yield record.document.header.text("title") or "", False
    yield from ((field.text, False) for field in fields if field.layout == "toml")
    yield written_heading(record), True
    yield from ((field.text, True) for field in fields if field.layout not in ("frontmatter", "toml"))
    if record.title_section:  # the heading was only `ADR-7`, and the title follows as a subtitle
        yield from ((found.title, False) for _, found in record.parts[:1] if found.start < record.head_end)
    else:
        first = next((line.strip("* ") for line in record.lines[record.start :] if line.strip()), "")
        yield first if re.match(r"(?i)ADR[- ]?\d", first) else "", True


def written_heading(record: Record) -> str:
    """The title's heading with its markup, so that an escaped `1\\.` is not mistaken for a number."""
    section = record.title_section
    if not section:
        return ""
    if section.body - section.start > 1:
        text = " ".join(record.lines[section.start : section.body - 1])
    else:
        text = record.lines[section.start].strip().lstrip("#")
        if text.rstrip("#")[-1:] in " \t":
            text = text.rstrip("#")
    text = re.sub(r" \{#[\w-]{1,80}\}$", "", " ".join(text.split()))
    return re.sub(r"^\*\*([^*]++)\*\*", r"\1", text)


def split_prefix(title: str, file_number: int | None) -> tuple[str, int | None]:
    """The prefix of `title` (its number and labels) as written, and the parsed number."""
    end, number = 0, None
    for _ in range(2):  # as in `Architecture Decision Record: 12. Title`
        found = re.match(_PREFIX, title[end : end + 120])
        if not found or (number is not None and any(found.groups())):
            break
        digits = next(filter(None, found.groups()), None)
        number = int(digits) if digits and not re.match(r"(?:19|20)\d\d", digits) else number
        end = len(title) - len(title[end + found.end() :].lstrip())
    # In `12 Title`, 12 is a record number only if the file name agrees and it does not start a phrase (`3 replicas`).
    bare = re.match(r"(\d{1,6})[ -](?![a-z\d])", title)
    if not end and bare and int(bare[1]) == file_number:
        return bare[0], file_number
    return title[:end], number
