"""Recognize the files of spec-kit and OpenSpec, which keep decisions beside specifications and checklists."""

import posixpath
import re

from forge.formats.adr.parts.dates import read_date
from forge.formats.markdown.document import Document
from forge.text.names import fold, split_fragment, stem

_GENERATED_HEADING = r"(?m)^(?:Feature Specification|Implementation Plan|Requirement):|ED Requirements$"
_SUPPORTING = {
    "spec": "a specification",
    "requirements": "a specification",
    "data-model": "a specification",
    "quickstart": "a guide",
    "plan": "an implementation plan",
}


def change_of(path: str, document: Document) -> tuple[str, str | None] | None:
    """The title and date of the OpenSpec change that a `proposal.md` or `design.md` belongs to."""
    folders, name = _place(path)
    if name not in ("proposal", "design") or not folders:
        return None
    dated = re.match(r"\d{4}-\d\d-\d\d-(?=.)", folders[-1])
    if not dated and "changes" not in folders[-3:-1] and not document.sections_named("What Changes"):
        return None
    words = re.sub("[-_]+", " ", folders[-1][dated.end() if dated else 0 :])
    return words[:1].upper() + words[1:], read_date(dated[0]) if dated else None


def is_working_paper(path: str, document: Document) -> bool:
    """Whether the file is a feature's research or design, whose numbered decisions are not ADR numbers."""
    name = _place(path)[1]
    return name == "research" or (name == "design" and bool(change_of(path, document)))


def supporting_kind(path: str, document: Document) -> str | None:
    """What the file is, if it is one of those that accompany a feature's decisions."""
    folders, name = _place(path)
    if name in ("tasks", "todo", "checklist") or "checklists" in folders[-1:]:
        return "a checklist"
    if "contracts" in folders[-1:] and re.match(r"\d{3}-", "".join(folders[-2:-1])):
        return "a specification"
    if name not in _SUPPORTING:
        return None
    headings = "\n".join(section.title for section in document.sections)
    in_feature = "specs" in folders or re.match(r"\d{3}-", "".join(folders[-1:]))
    return _SUPPORTING[name] if in_feature or re.search(_GENERATED_HEADING, headings) else None


def _place(path: str) -> tuple[list[str], str]:
    file = split_fragment(path)[0]
    return list(filter(None, posixpath.dirname(file).split("/"))), fold(stem(file))
