"""Rewrite a node's body or one section, leaving every other byte alone."""

from dataclasses import replace

from forge.formats.markdown.document import Document, Section
from forge.formats.markdown.frontmatter import add_fields
from forge.model.errors import Unreadable
from forge.text.display import one_line
from forge.text.escaping import escape_line
from forge.text.file import TextFile, split_lines
from forge.text.names import fold

DECISIONS_HEADINGS = ("Decisions", "决策", "相关决策")


def replace_body(file: TextFile, text: str) -> TextFile:
    """Replace everything below the frontmatter. The H1 is kept unless `text` has its own.

    Frontmatter in `text` replaces the file's if they share a key, as an edited copy would. Otherwise it is added.
    """
    document = Document(file)
    new = Document(TextFile(text))
    if new.header.fields:
        old_keys, new_keys = ({*header.fields, *header.spans} for header in (document.header, new.header))
        if not old_keys or old_keys & new_keys:
            return file.splice(0, len(document.lines), _trimmed(text))
        if new.header.error:
            raise new.header.error
        file = add_fields(file, _trimmed("\n".join(new.lines[: new.header.end]))[1:-1])
        document, text = Document(file), new.body
    start = document.header.end
    first = document.sections[0] if document.sections else None
    if first and first.level == 1 and not new.heading and not "".join(document.prose[: first.start]).strip():
        start = first.body
    return file.splice(start, len(document.lines), [""] * bool(start) + _trimmed(text))


def replace_section(file: TextFile, heading: str, text: str) -> TextFile:
    """Replace the content under `heading`, with its sub-sections. A missing section is added to its parent, or last."""
    document = Document(file)
    section = find_section(document, heading)
    if section is None:
        return _add_section(document, heading, text)
    lines = nested(text, section.title, section.level)
    start, end = _content_span(document, section)
    if start == end:
        heading_follows = section.body == section.end < len(document.lines)
        lines = ["", *lines] + [""] * heading_follows if lines else []
    return file.splice(start, end, lines)


def add_list_item(file: TextFile, headings: tuple[str, ...], item: str) -> TextFile:
    """Add a bullet under the first of `headings` that exists, else under a new `headings[0]`."""
    document = Document(file)
    section = next((found for found in document.sections_named(*headings) if found.level > 1), None)
    if section is None:
        return _append_section(document, [f"## {escape_line(headings[0])}", "", f"- {item}"])
    end = _content_span(document, section)[1]
    last = document.lines[end - 1]
    return file.splice(end, end, [f"{last[0]} {item}"] if last[:2] in ("- ", "* ") else ["", f"- {item}"])


def find_section(document: Document, heading: str) -> Section | None:
    """The section with this heading, or with this `Parent > Heading`."""
    found = _whole_section(document, heading)
    if found and found.level == 1:  # stop at the first sub-heading; otherwise an H1 would cover the whole node
        below = (other.start for other in document.sections if other.start > found.start)
        return replace(found, end=next(below, found.end))
    return found


def _whole_section(document: Document, heading: str) -> Section | None:
    found = document.sections_named(_title(heading))
    if not found and " > " in heading:
        parent, _, child = heading.rpartition(" > ")
        if outer := _whole_section(document, parent):
            found = [s for s in document.sections_named(_title(child)) if outer.start < s.start < outer.end]
    # The H1 covers the whole node, so prefer a lower-level section with the same name.
    found = [section for section in found if section.level > 1] or found
    if len(found) > 1:
        lines = ", ".join(str(section.start + 1) for section in found)
        raise Unreadable(
            f"has several sections named “{_title(heading)}” (lines {lines}).",
            "Specify one as `Parent > Heading`, or edit the file and run `forge save`.",
            code="ambiguous-section",
        )
    return found[0] if found else None


def _title(heading: str) -> str:
    marks, _, rest = heading.strip().partition(" ")
    return one_line(rest if marks and not marks.strip("#") else heading)


def _trimmed(text: str) -> list[str]:
    lines = split_lines(text.rstrip())
    return lines[next((index for index, line in enumerate(lines) if line.strip()), 0) :]


def nested(text: str, title: str, level: int) -> list[str]:
    """Adapt `text` to be a section's content, so that it cannot end the section or absorb the following ones."""
    lines = _trimmed(text)
    # The leading line keeps a first `---` from being read as frontmatter.
    document = Document(TextFile("\n".join(["<!-- -->", *lines])))
    sections = document.sections
    repeats_title = bool(sections) and sections[0].start == 1 and fold(sections[0].title) == fold(title)
    shift = level + 1 - min((section.level for section in sections[repeats_title:]), default=6)
    for section in reversed(sections[repeats_title:] if shift > 0 else []):
        written = " ".join(lines[section.start - 1 : max(section.body - 2, section.start)]).strip()
        words = written.lstrip("#").strip() if section.body - section.start == 1 else written
        depth = section.level + shift
        lines[section.start - 1 : section.body - 1] = [f"{'#' * depth} {words}" if depth < 7 else f"**{words}**"]
    if repeats_title:
        lines = _trimmed("\n".join(lines[sections[0].body - 1 :]))
    return lines + _closing_lines(lines)


def _closing_lines(lines: list[str]) -> list[str]:
    """The line needed to close a fence, comment or raw HTML block that is still open at the end of `lines`."""
    probe = Document(TextFile("\n".join(["<!-- -->", *lines, "", "# end"])))
    last = probe.blocks[-1]
    if last.type == "fence":
        return [last.markup]
    if last.type != "html_block":
        return []
    opening = last.content.lstrip().lower()
    ends = {"<!--": "-->", "<?": "?>", "<![": "]]>", "<!": ">"}
    ends |= {f"<{tag}": f"</{tag}>" for tag in ("script", "pre", "style", "textarea")}
    return [next(end for start, end in ends.items() if opening.startswith(start))]


def _content_span(document: Document, section: Section) -> tuple[int, int]:
    filled = [index for index in range(section.body, section.end) if document.lines[index].strip()]
    return (filled[0], filled[-1] + 1) if filled else (section.body, section.body)


def _add_section(document: Document, heading: str, text: str) -> TextFile:
    """If there is no section named `A`, all of `A > B` is used as the heading."""
    names = heading.split(" > ")
    parent, titles = None, [_title(heading)]
    for known in range(len(names) - 1, 0, -1):
        if parent := _whole_section(document, " > ".join(names[:known])):
            titles = [_title(name) for name in names[known:]]
            break
    level = parent.level if parent else 1
    if level + len(titles) > 6:
        raise Unreadable(f"would need more than six heading levels for “{titles[-1]}”.", "Choose a higher parent.")
    lines = [
        line for depth, title in enumerate(titles, level + 1) for line in (f"{'#' * depth} {escape_line(title)}", "")
    ]
    lines = _trimmed("\n".join(lines + nested(text, titles[-1], level + len(titles))))
    if parent is None or parent.end == len(document.lines):
        return _append_section(document, lines)
    end = _content_span(document, parent)[1]
    return document.file.splice(end, end, ["", *lines] + [""] * (end == parent.end))


def _append_section(document: Document, lines: list[str]) -> TextFile:
    end = len(document.lines)
    gap = [""] if end and document.lines[-1].strip() else []
    return document.file.splice(end, end, [*_closing_lines(document.lines[document.header.end :]), *gap, *lines])
