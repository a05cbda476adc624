"""Parse a markdown file into a Node."""

import hashlib
import re

from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.links import links_in
from forge.formats.markdown.sections import DECISIONS_HEADINGS
from forge.model.errors import Unreadable
from forge.model.folders import Folders
from forge.model.node import (
    DECISION,
    GOVERNS,
    MENTIONS,
    RELATIONS,
    STATUSES,
    SUPERSEDED_BY,
    UNKNOWN_STATUS,
    Link,
    Node,
    Problem,
)
from forge.text.display import one_line
from forge.text.file import TextFile, conflict_problems
from forge.text.names import fold, stem

_LINK_TARGET = re.compile(r"\]\([^()\]\n]{0,2000}\)|\[\[[^\[\]|\n]{0,500}\|")
_WIKILINK = re.compile(r"\[\[(?![\d.]+\]\])([^\[\]|#]{1,500})(?:[|#][^\[\]]{0,500})?\]\]")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*+\]\(([^)#]++)[^)]*+\)")


def read_node(path: str, document: Document, folders: Folders) -> Node:
    header = document.header
    status = fold(header.text("status") or "")
    node = Node(
        path=path,
        type=folders.type_of(path),
        title=one_line(header.text("title") or document.heading or stem(path)),
        status=status if status in STATUSES else None,
        date=adr.read_date(header.text("date") or ""),
        aliases=tuple(header.texts("aliases")),
        links=tuple(_links(document)),
        substance=substance(document),
    )
    if node.type == DECISION:
        node = adr.read_decision(node, document)
    problems = [header.error.problem(path)] if header.error else []
    problems += node.problems
    problems += conflict_problems(path, document.file.raw)
    if status and node.type != DECISION and node.status is None:
        message = f"The status “{one_line(status, 40)}” is not one of {', '.join(STATUSES)}."
        problems.append(Problem(UNKNOWN_STATUS, "warning", path, header.line("status"), message))
    return node._replace(problems=tuple(problems))


def read_nodes(path: str, document: Document, folders: Folders) -> list[Node]:
    """Usually one node; one for each decision of a log; none for a file in an ADR folder that is not a record."""
    if parts := adr.records_in(path, document) if folders.type_of(path) == DECISION else []:
        documents = ((part, Document(document.file.only(part.start, part.end))) for part in parts)
        return [read_node(f"{path}#{p.slug}", own, folders)._replace(span=(p.start, p.end)) for p, own in documents]
    is_record = folders.in_ontology(path) or not adr.skip_reason(path, document)
    return [read_node(path, document, folders)] if is_record else []


def unreadable_node(path: str, error: Unreadable, folders: Folders) -> Node:
    """A Node for an unreadable file, so that it still appears in lists under its file name."""
    return Node(path, folders.type_of(path), one_line(stem(path)), problems=(error.problem(path),))


def substance(document: Document) -> str:
    """A hash of the body's words. Layout, link targets and the list of decisions do not count."""
    lines = list(document.lines)
    for section in document.sections_named(*DECISIONS_HEADINGS):
        for index in range(section.start, section.end):
            if section.level > 1 and (index < section.body or lines[index][:3] in ("- [", "* [")):
                lines[index] = ""
    body = _LINK_TARGET.sub("", "\n".join(lines[document.header.end :]))
    without_rules = re.sub(r"-(?<!\w-)-*(?!\w)", "", body)  # dashes that touch no word
    words = re.sub(r"[*_`#|\\\[\]]", "", "".join(without_rules.split()))
    return hashlib.sha256(words.encode()).hexdigest()[:12]


def content_hash_of(data: bytes) -> str | None:
    try:
        return substance(Document(TextFile.decode(data)))
    except Unreadable:
        return None


def _links(document: Document) -> list[Link]:
    header = document.header
    links = [Link(GOVERNS, glob, header.line(GOVERNS)) for glob in header.texts(GOVERNS)]
    for relation in RELATIONS:
        for written in header.texts(relation):
            linked = _MARKDOWN_LINK.fullmatch(written)
            target = linked[1] if linked else re.sub(r"^\[\[([^|#\]]*).*\]\]$", r"\1", written)
            links.append(Link(relation, target, header.line(relation)))
    for key in (key for key in header.spans if key not in (GOVERNS, SUPERSEDED_BY, *RELATIONS)):
        written = "\n".join(line for line in document.lines[slice(*header.spans[key])] if line.lstrip()[:1] != "#")
        # YAML reads an unquoted wikilink as a nested list, but `[[a, b]]` really is a nested list.
        targets = (found.strip() for found in _WIKILINK.findall(written))
        targets = (t for t in targets if not re.search("[,'\"]", t) or f"[[{t}" in " ".join(header.texts(key)))
        links += [Link(MENTIONS, target, header.line(key)) for target in dict.fromkeys(targets)]
    return links + [Link(MENTIONS, found.target, found.line + 1, found.href) for found in links_in(document)]
