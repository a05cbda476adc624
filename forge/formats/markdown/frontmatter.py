"""YAML frontmatter: read with every scalar as a string, changed by splicing lines."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from forge.model import limits
from forge.model.errors import Unreadable
from forge.text.file import TextFile
from forge.text.names import field_name

_KEY = r"""("[^"]*"|'[^']*'|[^\s#:'"\-](?:[^:]*[^: \t])?)[ \t]*:(?=\s|$)"""
_VALUE_AND_COMMENT = r"""(?:\s*+("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s#"']\S*+(?:\s++(?!#)\S*+)*))?(\s++#.*)?\s*"""
_PLAIN = r"[^\W_](?:[\w ./+@()，。、：（）-]|:(?=\S))*(?<! )"
_DEPTH_LIMIT = f"{limits.YAML_DEPTH} levels of nesting"
_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}
_UNPRINTABLE = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


@dataclass(frozen=True, slots=True)
class Header:
    """The top-level keys in `fields` are normalized by `field_name`; `spans` gives each key's line range."""

    fields: dict[str, Any] = field(default_factory=dict)
    spans: dict[str, tuple[int, int]] = field(default_factory=dict)
    end: int = 0  # the first line of the body, from 0
    error: Unreadable | None = None

    def text(self, key: str) -> str | None:
        value = self.fields.get(key)
        return (value.strip() or None) if isinstance(value, str) else None

    def texts(self, key: str) -> list[str]:
        """The values of a field that is one value or a list. YAML reads an unquoted `[[wikilink]]` as a nested list."""
        return [text for text in _flatten(self.fields.get(key)) if text not in ("", "~", "null")]

    def field_at(self, line: int) -> str:
        """The field that a line, counted from 1, belongs to. Empty if it is in none."""
        return next((key for key, (start, end) in self.spans.items() if start < line <= end), "")

    def line(self, key: str) -> int:
        return self.spans.get(key, (0, 0))[0] + 1


def key_of(line: str) -> str | None:
    """The top-level field that starts on this line."""
    key = re.match(_KEY, line)
    return field_name(key[1]) if key else None


def read_header(lines: Sequence[str], *, with_fields: bool = True) -> Header:
    """If the YAML is invalid, set `error` and keep the fields that are valid on their own."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if not lines or lines[start].rstrip() != "---":
        return Header()
    close = next((i for i in range(start + 1, len(lines)) if lines[i].rstrip() in ("---", "...")), None)
    if close is None:
        if not re.match(_KEY, "".join(lines[start + 1 : start + 2])):
            return Header()
        return Header(error=Unreadable("has frontmatter that is not closed.", "Add a `---` line.", start + 1))
    if not with_fields and key_of(lines[start + 1]):
        return Header(end=close + 1)  # avoids importing the YAML parser
    spans = _spans(lines, start + 1, close)
    try:
        loaded = load_yaml("\n".join(lines[start + 1 : close]), first_line=start + 2) or {}
    except Unreadable as error:
        valid = {} if error.code == "too-large" else _valid_fields(lines, spans)
        return Header(valid, spans, close + 1, error)
    if not isinstance(loaded, dict):
        return Header()  # prose between two horizontal rules
    return Header({field_name(key): value for key, value in loaded.items()}, spans, close + 1)


def body_of(file: TextFile) -> str:
    lines = file.lines
    return "\n".join(lines[read_header(lines, with_fields=False).end :])


def load_yaml(source: str, first_line: int = 1) -> Any:
    """YAML as strings, lists and dicts, within the limits on size, nesting and aliases."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        _check_limits(source, loader, first_line)
        return YAMLHandler().load(source, Loader=loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + min(mark.line if mark else 0, source.count("\n"))
        cause = getattr(error, "problem", None) or getattr(error, "reason", "unknown cause")
        if "nesting depth" in str(cause):  # newer parsers have their own depth limit
            raise _over_limit(_DEPTH_LIMIT, first_line) from None
        hint = "Fix that line. Quote any value that contains `: ` or starts with a symbol."
        raise Unreadable(f"has invalid YAML ({cause}).", hint, line) from None


def scalar(value: str) -> str:
    if re.fullmatch(_PLAIN, value) and not value.endswith(":") and value.lower() not in _YAML_WORDS:
        return value
    return re.sub(_UNPRINTABLE, lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def field_lines(key: str, value: str | Sequence[str]) -> list[str]:
    if isinstance(value, str):
        return [f"{key}: {scalar(value)}"]
    return [f"{key}:", *(f"  - {scalar(item)}" for item in value)] if value else [f"{key}: []"]


def set_field(file: TextFile, key: str, value: str | Sequence[str]) -> TextFile:
    """Set one field, keeping its key's spelling and its comment. Creates the frontmatter if there is none."""
    lines = file.lines
    header = _require_valid_header(lines)
    name = field_name(key)
    if header.fields.get(name) == (value if isinstance(value, str) else list(value)):
        return file
    if not header.end:
        return file.splice(0, 0, ["---", *field_lines(scalar(key), value), "---", ""])
    if name not in header.spans:
        return _verified(file.splice(header.end - 1, header.end - 1, field_lines(scalar(key), value)))
    start, end = header.spans[name]
    written = re.match(_KEY, lines[start])
    assert written
    replacement = field_lines(written[1], value)
    rest = lines[start][written.end() :]
    old = re.fullmatch(_VALUE_AND_COMMENT, rest)
    if old and old[1] and isinstance(value, str) and old[1][0] in "\"'" and scalar(value) == value:
        replacement = [f"{written[1]}: {old[1][0]}{value}{old[1][0]}"]
    replacement[0] += (old[2] or "") if old else ""
    return _verified(file.splice(start, end, replacement))


def add_to_field(file: TextFile, key: str, item: str) -> TextFile:
    """Add an item to a list field; a block list gains one line."""
    lines = file.lines
    header = _require_valid_header(lines)
    items = header.texts(field_name(key))
    if item in items:
        return file
    start, end = header.spans.get(field_name(key), (0, 0))
    bullet = next((found for line in lines[start:end] if (found := re.match(r"\s*- +", line))), None)
    if bullet:
        return _verified(file.splice(end, end, [bullet[0] + scalar(item)]))
    if end - start > 1 and isinstance(header.fields.get(field_name(key)), list):
        changed = file.splice(start, end, _with_flow_item(lines[start:end], scalar(item)))
        if read_header(changed.lines).texts(field_name(key)) == [*items, item]:
            return changed
    return _rewritten(file, lines[start:end], key, [*items, item])


def add_fields(file: TextFile, written: Sequence[str]) -> TextFile:
    """Add lines of YAML, as they are written, at the end of the frontmatter."""
    close = _require_valid_header(file.lines).end - 1
    return _verified(file.splice(close, close, written))


def replace_in_field(file: TextFile, key: str, old: str, new: str) -> TextFile:
    """Replace one value of a field in place. The whole field is rewritten only if the value needs new quoting."""
    lines = file.lines
    header = _require_valid_header(lines)
    start, end = header.spans.get(key, (0, header.end))
    wanted = [new if item == old else _retargeted(item, old, new) for item in header.texts(key)]
    whole_value = rf"(?<![\w/.-])(?<!\w ){re.escape(old)}(?![\w/.-]| \w)"
    written = (
        _retargeted(line, old, new) if "[[" in line else re.sub(whole_value, lambda _: new, line)
        for line in lines[start:end]
    )
    changed = file.splice(start, end, list(written))
    after = read_header(changed.lines)
    if not after.error and after.texts(key) == wanted and after.fields | {key: None} == header.fields | {key: None}:
        return changed
    if not wanted:  # the link is under a nested key
        raise _too_unusual()
    return _rewritten(file, lines[start:end], key, wanted[0] if isinstance(header.fields[key], str) else wanted)


def _with_flow_item(lines: list[str], item: str) -> list[str]:
    """Add an item to the `[…]` list in `lines`. The lines are unchanged if they contain no such list."""
    import yaml

    try:
        *_, last, bracket, _, _ = yaml.scan("\n".join(lines))
        row, column = last.end_mark.line, last.end_mark.column
        head, tail = lines[row][:column], lines[row][column:]
    except (yaml.YAMLError, ValueError, IndexError):
        return lines
    comma = "" if head.endswith((",", "[")) else ","
    if bracket.start_mark.line == row:
        return [*lines[:row], f"{head}{comma} {item}{tail}", *lines[row + 1 :]]
    indent = head[: len(head) - len(head.lstrip())] or "  "
    return [*lines[:row], head + comma + tail, indent + item, *lines[row + 1 :]]


def _rewritten(file: TextFile, written: Sequence[str], key: str, value: str | Sequence[str]) -> TextFile:
    """Rewrite the whole field. Raises an error if that would drop comments among its lines."""
    if any(re.search(r"(?:^|\s)#", line) for line in written[1:]):
        raise _too_unusual()
    return set_field(file, key, value)


def _retargeted(text: str, old: str, new: str) -> str:
    """Point each wikilink and markdown link to `old` at `new` instead."""
    return re.sub(rf"(^(?=.*[|#])|\[\[ *|\]\(){re.escape(old)}(?= *[]|#)])", lambda found: found[1] + new, text)


def _require_valid_header(lines: Sequence[str]) -> Header:
    header = read_header(lines)
    if header.error:
        raise header.error
    return header


def _verified(file: TextFile) -> TextFile:
    if read_header(file.lines).error:
        raise _too_unusual()
    return file


def _too_unusual() -> Unreadable:
    return Unreadable("has frontmatter too unusual to change safely.", "Edit it, then run `forge save`.")


def _spans(lines: Sequence[str], start: int, end: int) -> dict[str, tuple[int, int]]:
    spans: dict[str, tuple[int, int]] = {}
    name = None
    for index in range(start, end):
        if key := key_of(lines[index]):
            name = key
            spans[name] = (index, index + 1)
        elif name and lines[index].strip() and not lines[index].startswith("#"):
            spans[name] = (spans[name][0], index + 1)
    return spans


def _valid_fields(lines: Sequence[str], spans: dict[str, tuple[int, int]]) -> dict[str, Any]:
    fields = {}
    for name, (start, end) in spans.items():
        try:
            loaded = load_yaml("\n".join(lines[start:end]))
        except Unreadable:
            continue
        if isinstance(loaded, dict):
            fields[name] = next(iter(loaded.values()))
    return fields


def _flatten(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _flatten(item)]
    return [value.strip()] if isinstance(value, str) else []


def _check_limits(source: str, loader: Any, first_line: int) -> None:
    """Walk the parser's events, which neither recurse nor expand aliases."""
    import yaml

    if len(source) > limits.FRONTMATTER_BYTES:
        raise _over_limit(f"{limits.FRONTMATTER_BYTES // limits.MIB} MiB", first_line)
    count = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(source, Loader=loader):
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = count - before
        if len(opened) > limits.YAML_DEPTH:
            raise _over_limit(_DEPTH_LIMIT, first_line)
        if count > limits.YAML_VALUES:
            raise _over_limit(f"{limits.YAML_VALUES:,} values, with aliases expanded", first_line)


def _over_limit(limit: str, line: int) -> Unreadable:
    return Unreadable(f"has YAML over the limit of {limit}.", "Simplify it.", line, "too-large")
