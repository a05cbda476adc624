"""Render a Draft as a record that the reader parses back to the same values."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import product

from forge.formats.adr.parts.dates import DATE, respell
from forge.formats.adr.reading.reader import read_decision
from forge.formats.adr.writing.house_style import HouseStyle, Slot, next_path, style_of
from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import field_lines
from forge.model.node import DECISION, GOVERNS, Node, RejectedOption
from forge.text.display import one_line
from forge.text.escaping import escape_line, link
from forge.text.file import TextFile
from forge.text.names import fold, relative

Escape = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Draft:
    """All fields are plain text except `context`, which is markdown."""

    title: str
    status: str
    date: str
    because: str
    chose: str | None = None
    over: tuple[RejectedOption, ...] = ()
    decider: str | None = None
    context: str = ""
    affects: tuple[str, ...] = ()  # node names
    governs: tuple[str, ...] = ()  # globs
    supersedes: tuple[tuple[str, str], ...] = ()  # (path from the repository root, title)
    implements: tuple[str, ...] = ()  # the names of stories
    consequences: tuple[str, ...] = ()


def render_decision(draft: Draft, path: str) -> str:
    """A MADR 4 record, to be stored at `path`."""
    return _render(draft, path, HouseStyle())


def render_in_folder(draft: Draft, folder: str, existing: Mapping[str, Document]) -> tuple[str, str]:
    """The path and text of a folder's next record, in the style of the `existing` ones."""
    path = next_path(folder, existing, draft.title, draft.date)
    return path, _render(draft, path, style_of(existing, path))


def _render(draft: Draft, path: str, style: HouseStyle) -> str:
    """Text that would be read as structure (a title `ADR 3 x`, an option `A: b`) is escaped further."""
    draft = _tidied(draft)
    texts = []
    for in_body, in_title in product((escape_line, _escape_fully), repeat=2):
        blocks = [
            _frontmatter(draft, style),
            f"# {style.title_prefix}{in_title(draft.title)}",
            *_metadata(draft, path, style),
            *_body(draft, path, style, in_body),
        ]
        texts.append("\n\n".join(filter(None, blocks)) + "\n")
        if _reads_back(draft, path, texts[-1]):
            return texts[-1]
    return texts[0]  # escaping is not the cause, so use the most readable version


def _tidied(draft: Draft) -> Draft:
    """Put each text on one line, and merge duplicate options."""
    chose = one_line(draft.chose or "") or None
    reasons: dict[str, list[str]] = {}
    for rejected in draft.over:
        if (name := one_line(rejected.option)) and fold(name) != fold(chose or ""):
            reasons.setdefault(name, []).append(one_line(rejected.reason or ""))
    over = tuple(RejectedOption(name, "; ".join(filter(None, said)) or None) for name, said in reasons.items())
    return replace(draft, title=one_line(draft.title), because=one_line(draft.because), chose=chose, over=over)


def _reads_back(draft: Draft, path: str, text: str) -> bool:
    node = read_decision(Node(path, DECISION, ""), Document(TextFile(text)))
    read = (node.title, node.status, node.chose, node.because or "", node.over, len(node.links))
    return read == (draft.title, draft.status, draft.chose, draft.because, draft.over, len(draft.supersedes))


def _escape_fully(text: str) -> str:
    """Escape `text` so that it displays unchanged but has no punctuation or first word that the reader would parse."""

    def escaped(found: re.Match[str]) -> str:
        is_mark = found[0].isascii() and not found[0].isalnum() and found[0] not in '"*'
        return f"\\{found[0]}" if is_mark and found.start() else f"&#{ord(found[0])};"

    return re.sub(r"^.|[^\w\s]|_", escaped, text)


def _frontmatter(draft: Draft, style: HouseStyle) -> str:
    fields: dict[str, str | tuple[str, ...]] = {}
    if not style.slots:
        fields = {
            "status": draft.status,
            "date": draft.date,
            style.deciders_key: one_line(draft.decider or ""),
        }
    fields |= {"implements": draft.implements, "affects": draft.affects, GOVERNS: draft.governs}
    lines = [line for key, value in fields.items() if value for line in field_lines(key, value)]
    return "\n".join(["---", *lines, "---"]) if lines else ""


def _metadata(draft: Draft, path: str, style: HouseStyle) -> list[str]:
    slots = [slot for slot in style.slots if slot.role != "deciders" or draft.decider]
    status = next((slot for slot in slots if slot.role == "status"), None)
    if status and not re.search(DATE, status.model) and all(slot.role != "date" for slot in slots):
        lead = re.match(r"[-*+>] |", status.before)
        label = style.language.labels["date"]
        before = (
            f"| {label} | " if status.layout == "row" else f"{lead[0] if lead else ''}{label}{style.language.colon}"
        )
        layout = "row" if status.layout == "row" else "line"
        slots.insert(status.layout != "section", Slot("date", before, status.after, "", layout))
    written: dict[str, list[str]] = {"row": [], "line": [], "section": []}
    for slot in slots:
        written[slot.layout].append(slot.before + _value(slot, draft, style) + slot.after)
        if slot is status and slot.layout == "section":
            written["section"] += _supersedes(draft, path, style)
    listed = all(line.startswith(("- ", "* ", "+ ")) for line in written["line"])
    table = "\n".join([*style.table_head, *written["row"]]) if written["row"] else ""
    return [table, ("\n" if listed else "\n\n").join(written["line"]), *written["section"]]


def _value(slot: Slot, draft: Draft, style: HouseStyle) -> str:
    date = respell(draft.date, slot.model)
    if slot.role != "status":
        return date if slot.role == "date" else escape_line(draft.decider or "")
    word = style.status_words.get(draft.status) or style.language.word(draft.status)
    word = word.lower() if slot.model[:1].islower() else word
    if re.match(DATE, slot.model):
        return f"{date} {word}"
    return style.language.dated.format(word, date) if re.search(DATE, slot.model) else word


def _supersedes(draft: Draft, path: str, style: HouseStyle) -> list[str]:
    return [style.language.supersedes.format(link(title, relative(old, path))) for old, title in draft.supersedes]


def _body(draft: Draft, path: str, style: HouseStyle, escape: Escape) -> list[str]:
    language = style.language
    subject = escape(draft.chose or draft.title)
    outcome = (language.chosen if draft.chose else language.decided).format(subject)
    outcome += language.because.format(escape(draft.because)) if draft.because else ""
    over = [(escape(item.option), escape(item.reason) if item.reason else "") for item in draft.over]
    consequences = "\n".join(f"* {escape(one_line(text))}" for text in draft.consequences)
    sections = {"context": draft.context.strip()}
    if style.compares_options:
        names = [subject, *(name for name, _ in over)] if over else []
        sections["options"] = "\n".join(f"* {name}" for name in names)
        sections["decision"] = outcome
        sections["consequences"] = consequences
        sections["comparison"] = "\n\n".join(
            f"### {name}\n\n* {language.bad.format(reason)}" for name, reason in over if reason
        )
    else:
        sections["decision"] = outcome
        sections["consequences"] = consequences
        sections["rejected"] = "\n".join(
            f"- **{name}**{language.colon + reason if reason else ''}" for name, reason in over
        )
    if not any(slot.role == "status" and slot.layout == "section" for slot in style.slots):
        sections["more"] = "\n\n".join(_supersedes(draft, path, style))
    headings = {**language.labels, **style.headings}
    return [f"## {headings[role]}\n\n{text}" for role, text in sections.items() if text]
