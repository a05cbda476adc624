"""Detect files in an ADR folder that are not records."""

import re

from forge.formats.adr.parts.inline import words_of
from forge.formats.adr.parts.numbering import is_unnumbered, numbered_name, record_name
from forge.formats.adr.parts.record import Record
from forge.formats.adr.reading.choice import choice_of
from forge.formats.adr.reading.reader import read_decision
from forge.formats.adr.reading.spec_folders import change_of, is_working_paper, supporting_kind
from forge.formats.adr.reading.status import stated_status, unknown_status
from forge.formats.adr.reading.titles import is_placeholder, title_of
from forge.formats.markdown.document import Document
from forge.model.node import DECISION, Node
from forge.text.display import one_line
from forge.text.names import fold, is_markdown, split_fragment

_INDEX = (
    r"(?:(?:m?adr|decision)s? )?(?:index|toc|summary|overview|contents|sidebar|log|list|adrs?|decisions"
    r"|目[录錄次]|索引|一覧)"
)
_TEMPLATE_WORD = r"(?:templates?|skeleton|模[板版]|範本|テンプレート|雛形)"
_TEMPLATE = rf"(?:(?:m?adr|decision|record|nygard|short|long|full|x+|n+) ?){{0,3}}{_TEMPLATE_WORD}"
_VARIANT = r"(?: (?:[a-z]{2}|hans|hant|bare|minimal|short|long|full|m?adr)){0,2}"
_OTHER_FORMATS = {"adoc": "AsciiDoc", "asciidoc": "AsciiDoc", "rst": "reStructuredText"}


def skip_reason(path: str, document: Document) -> str | None:
    """The reason why the file is not a record, or None if it is one."""
    if split_fragment(path)[1]:
        return None
    if not is_markdown(path):
        other = _OTHER_FORMATS.get(fold(path).rpartition(".")[2])
        return f"{other}, which Forge cannot read" if other else "not markdown"
    if original := document.header.text("forge_copy_of"):
        return f"a copy of {one_line(original)}"
    if not document.body.strip() and not document.header.text("title"):
        return "empty"
    if kind := supporting_kind(path, document):
        return kind
    record = Record(document)
    if change_of(path, document):
        return (
            "a design with no decisions"
            if is_working_paper(path, document) and not record.sections("decision")
            else None
        )
    status = stated_status(record).status
    numbered = numbered_name(path)
    is_counted = bool(int(numbered[2]) if numbered else is_unnumbered(path))
    if is_counted and status:
        return None
    name = words_of(record_name(path)[numbered.end() if numbered else 0 :])
    title, titled_number = title_of(record, path)
    if re.fullmatch(f"readme{_VARIANT}", name):
        return "a README"
    if re.fullmatch(_INDEX + _VARIANT, name) and not (is_counted and record.sections("decision")):
        return "an index"
    if re.fullmatch(_TEMPLATE + _VARIANT, name) or is_placeholder(title):
        return "a template"
    if not is_counted and re.search(_TEMPLATE_WORD, "/".join(fold(path).split("/")[-2:])):
        return None if status and read_decision(Node(path, DECISION, ""), document).date else "a template"
    if numbered or is_counted or status or titled_number is not None or choice_of(record).chose:
        return None
    if unknown_status(record) and record.fields("date"):
        return None
    if record.sections("context", "options") and record.sections("decision", "proposal", "consequences"):
        return None
    return "no number, status or decision"
