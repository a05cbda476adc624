"""Render a retrospective as markdown, and write it to files."""

import json
import re
from functools import partial
from pathlib import Path

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.json_form import to_json
from forge.reports.rendering import Markdown, render
from forge.reports.retro.session import SessionRetro
from forge.reports.retro.window import WindowRetro
from forge.store.disk import write_atomically
from forge.text.display import one_line
from forge.text.escaping import escape
from forge.text.names import is_chinese
from forge.text.translation import translate

_OWNER_ONLY = 0o600
_PLAIN_CODE = r"(`[^`|<]+`)"  # a code span that cannot end a table cell or open an HTML tag


def markdown(project: Project, retro: SessionRetro | WindowRetro) -> str:
    """In Chinese if the Session's title is, or for a window if most Sessions' titles are."""
    if isinstance(retro, SessionRetro):
        template, titles = "retro-session.md.j2", [retro.session_title]
    else:
        template, titles = "retro-window.md.j2", [session.title for session in project.sessions.all()]
    language = "zh" if 2 * sum(map(is_chinese, titles)) > len(titles) else "en"
    helpers = {"with_code": _escape_keeping_code_spans, "duration": partial(_duration, language), "amount": _amount}
    return render(project, template, language, retro=retro, **helpers)


def write_files(folder: Path, name: str, retro: object, text: str) -> list[Path]:
    name = re.sub(r"[^\w-]", "-", name)  # an id comes from a file that anyone may have edited
    contents = {
        folder / f"{name}.json": json.dumps(to_json(retro), ensure_ascii=False, indent=2) + "\n",
        folder / f"{name}.md": text,
    }
    try:
        for path, content in contents.items():
            write_atomically(path, content.encode(errors="backslashreplace"), _OWNER_ONLY)
    except OSError as error:
        message = f"The report cannot be written in {folder}: {error.strerror}."
        raise ForgeError("cannot-write", message, "Give --out a folder that you can write to.") from None
    return list(contents)


def _escape_keeping_code_spans(text: str) -> Markdown:
    """Escape text but keep its code spans."""
    parts = re.split(_PLAIN_CODE, one_line(text))
    if any(not part for part in parts[2:-1:2]):  # the backticks of adjacent spans would pair up differently
        parts = ["".join(parts)]
    return Markdown("".join(part if index % 2 else escape(part) for index, part in enumerate(parts)))


def _duration(language: str, seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return translate(language, "{hours} h {minutes} min", hours=minutes // 60, minutes=minutes % 60)
    if minutes:
        return translate(language, "{minutes} min {seconds} s", minutes=minutes, seconds=rest)
    return translate(language, "{seconds} s", seconds=f"{round(seconds, 1):g}")


def _amount(number: int) -> str:
    return f"{number / 1e6:.1f}M" if abs(number) >= 1e6 else f"{number:,}"
