"""A workplan: a markdown file whose sections each contain a fenced `task` block of YAML."""

import re
import textwrap
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import Header, read_header, set_field
from forge.model.errors import Unreadable
from forge.text.display import one_line
from forge.text.file import TextFile, conflict_problems, split_lines
from forge.text.names import field_name, fold


@dataclass(frozen=True, slots=True)
class TaskBlock:
    id: str
    title: str
    header: Header  # its spans count from the opening fence
    start: int  # the opening fence's line, from 0
    lines: list[str]  # between the fences, without their indentation

    def value(self, key: str) -> str | None:
        """The field's value as one string. List items are joined with commas."""
        return ", ".join(self.header.texts(field_name(key))) or None


@dataclass(frozen=True, slots=True)
class Workplan:
    id: str
    title: str
    tasks: list[TaskBlock]
    faults: list[Unreadable]  # the valid tasks are still read


def read_workplan(file: TextFile, name: str) -> Workplan | None:
    """None if the file is not a workplan. `name` is used if the `id` is missing."""
    document = Document(file)
    header = _lenient_header(document.header, file.lines)
    fences = {
        token.map[0]: token.content
        for token in document.blocks
        if token.type == "fence" and token.map and fold(token.info).split()[:1] == ["task"]
    }
    headings = _headings(document, list(fences))
    blocks = [_task(start, content, headings.get(start)) for start, content in fences.items()]
    kind = field_name(header.text("type") or "").replace("_", "")
    if kind != "workplan" and (kind or not blocks):
        return None
    faults = [header.error] if header.error and not document.header.text("id") else []
    faults += [
        Unreadable("has an unresolved merge conflict.", "Keep the right text and remove the markers.", problem.line)
        for problem in conflict_problems(name, file.raw)
    ]
    first: dict[str, TaskBlock] = {}
    for block in blocks:
        if not block.id:
            faults.append(Unreadable("has a task block with no `id`.", "Add a line such as `id: T1`.", block.start + 1))
        elif (original := first.setdefault(fold(block.id), block)) is not block:
            message = f"repeats the task id “{block.id}” from line {original.start + 1}."
            faults.append(Unreadable(message, "Give each task its own id.", block.start + 1, "duplicate-task"))
    plan_id = one_line(header.text("id") or name)
    title = one_line(header.text("title") or document.heading or plan_id, 200)
    return Workplan(plan_id, title, [block for block in blocks if block.id], faults)


def set_task_field(file: TextFile, task: TaskBlock, key: str, value: str) -> TextFile:
    """Rewrite the field's line, or add one at the end of the block. All other bytes are unchanged."""
    end_of_block = len(task.lines) + 1
    start, end = task.header.spans.get(field_name(key), (end_of_block, end_of_block))
    # The field is edited in isolation, so invalid YAML in other fields does not prevent the change.
    old = task.lines[start - 1 : end - 1]
    valid = [] if read_header(["---", *old, "---"]).error else old
    new = set_field(TextFile("\n".join(["---", *valid, "---", ""])), key, value).lines[1:-1]
    if new == old:
        return file
    id_line = task.header.spans["id"][0]
    indent = file.lines[task.start + id_line].removesuffix(task.lines[id_line - 1])
    return file.splice(task.start + start, task.start + end, [indent + line for line in new])


def _headings(document: Document, starts: list[int]) -> dict[int, str]:
    """Each block's heading: its `##` section if that contains no other block, otherwise the nearest heading above."""
    nearest: dict[int, str] = {}
    own: dict[int, str] = {}
    for section in document.sections:
        contained = starts[bisect(starts, section.start) : bisect(starts, section.end - 1)]
        (own if section.level == 2 and len(contained) == 1 else nearest).update(dict.fromkeys(contained, section.title))
    return nearest | own


def _task(start: int, content: str, heading: str | None) -> TaskBlock:
    lines = split_lines(textwrap.dedent(content))
    fenced = ["---", *lines, "---"]
    header = _lenient_header(read_header(fenced), fenced)
    task_id = one_line(header.text("id") or "")
    return TaskBlock(task_id, one_line(header.text("title") or heading or task_id), header, start, lines)


def _lenient_header(header: Header, lines: Sequence[str]) -> Header:
    """Accept lines such as `title: Auth: v2` and `owner: @pm`, which are invalid YAML but have a clear meaning."""
    if header.error is None or header.error.code == "too-large":
        return header
    written = {
        name: re.split(r":(?:\s|$)", lines[start], maxsplit=1)[1].strip()
        for name, (start, end) in header.spans.items()
        if end == start + 1
    }
    return replace(header, fields=written | header.fields)
