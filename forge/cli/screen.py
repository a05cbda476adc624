"""Writing to the terminal. Every part passes through `visible`, so user text cannot inject control codes."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TextIO

from forge.text.display import one_line, visible
from forge.text.file import split_lines

_QUIET_SECONDS = 0.5  # shorter work shows no progress bar


class Styled(NamedTuple):
    text: str
    code: str


Part = str | Styled
Branch = tuple[Sequence[Part], list["Branch"]]  # a label, and its children


def _style(code: str) -> Callable[[str], Styled]:
    return lambda text: Styled(text, code)


bold, dim, red, green, yellow, magenta, cyan = map(_style, ("1", "2", "31", "32", "33", "35", "36"))
_STATUS_STYLES = {
    "accepted": green,
    "final": green,
    "active": green,
    "proposed": yellow,
    "review": yellow,
    "paused": yellow,
}


def status(name: str | None) -> Styled:
    return _STATUS_STYLES.get(name or "", dim)(name or "")


def line(*parts: Part) -> None:
    _write(sys.stdout, parts)


def stderr_line(*parts: Part) -> None:
    """Print a line on standard error, for output that is not part of the result."""
    _write(sys.stderr, parts)


def notice(message: str) -> None:
    stderr_line(yellow("note: "), message)


def block(text: str, indent: str = "  ") -> None:
    for text_line in split_lines(text):
        line(indent * bool(text_line), text_line)


def fields(rows: Iterable[tuple[str, Part | None]], indent: str = "  ") -> None:
    """Print labelled values, wrapped beside their labels. Empty values are left out."""
    filled = [(label, value) for label, value in rows if _text(value or "")]
    label_width = max((width(label) for label, _ in filled), default=0) + 2
    for label, value in filled:
        for number, piece in enumerate(_wrapped(one_line(_text(value or "")), len(indent) + label_width)):
            shown = value._replace(text=piece) if isinstance(value, Styled) else piece
            line(indent, dim(padded("" if number else label, label_width)), shown)


def table(rows: Sequence[Sequence[Part]], indent: str = "") -> None:
    """Print columns aligned by display width. Empty columns are left out."""
    widths = [max(width(_text(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        last = max((n for n, cell in enumerate(row) if _text(cell)), default=0)
        cells = (
            (cell, " " * (widths[n] - width(_text(cell)) + 2) * (n < last)) for n, cell in enumerate(row) if widths[n]
        )
        line(indent, *(part for pair in cells for part in pair))


def tree(branch: Branch, lead: str = "", indent: str = "") -> None:
    label, children = branch
    line(dim(lead), *label)
    for number, child in enumerate(children, 1):
        is_last = number == len(children)
        tree(child, indent + ("└─ " if is_last else "├─ "), indent + ("   " if is_last else "│  "))


def diff(text: str, indent: str = "    ") -> None:
    for diff_line in split_lines(text):
        line(indent, {"+": green, "-": red, "@": dim}.get(diff_line[:1], str)(diff_line))


def width(text: str) -> int:
    if text.isascii():
        return len(visible(text))
    from rich.cells import cell_len

    return cell_len(visible(text))


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def clipped(text: str, cells: int) -> str:
    text = one_line(text, cells)
    while width(text) > cells:
        text = f"{text[:-2]}…"
    return text


def format_time(at: str | None) -> str:
    return (at or "")[:16].replace("T", " ")


def print_json(value: Any) -> None:
    print_utf8(json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def print_utf8(text: str) -> None:
    """Print output for other programs: always UTF-8, whatever the locale, and never styled."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


class Progress:
    """A progress bar on standard error. It appears only in a terminal, and only if the work is slow."""

    def __init__(self) -> None:
        self._started = 0.0
        self._bar: Any = None

    def update(self, label: str, done: int, total: int) -> None:
        if done == 1:
            self._started = time.monotonic()
        if (
            self._bar is None
            and done < total
            and time.monotonic() - self._started > _QUIET_SECONDS
            and sys.stderr.isatty()
        ):
            import atexit

            from rich.console import Console
            from rich.progress import Progress as Bar

            self._bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(label, total=total)
            self._bar.start()
            atexit.register(self._bar.stop)  # restores the cursor if the work is interrupted
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
            if done == total:
                self._bar.stop()
                self._bar = None


def _text(part: Part) -> str:
    return part.text if isinstance(part, Styled) else part


def _wrapped(text: str, margin: int) -> list[str]:
    """Wrap only in a terminal; a pipe gets whole lines."""
    room = max(min(os.get_terminal_size().columns or 80, 120) - margin, 20) if sys.stdout.isatty() else 0
    if not room or width(text) <= room:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [piece.plain.rstrip() for piece in Text(text).wrap(Console(), room)]


def _write(stream: TextIO, parts: Sequence[Part]) -> None:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    shown = (
        f"\x1b[{part.code}m{visible(part.text)}\x1b[0m"
        if colour and isinstance(part, Styled) and part.text
        else visible(_text(part))
        for part in parts
    )
    stream.write("".join(shown) + "\n")
