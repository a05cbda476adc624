"""What goes into each of the two text indexes. They are separate so that reading commits never delays a `search`."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from forge.formats.markdown.frontmatter import read_header
from forge.index.catalog import database
from forge.index.discovery import is_excluded
from forge.index.project import Project
from forge.model.node import DECISION
from forge.text.names import stem, without_suffix

TURN, DOC, COMMIT = "turn", "doc", "commit"
_MAX_PATHS = 20  # a commit that changes more files is not about any one of them


class IndexField(NamedTuple):
    boost: float
    # Weights are normalized by a typical length, not by the index's average, which includes deleted documents:
    # an updated index must rank exactly like a rebuilt one.
    usual_length: int


class Contents(NamedTuple):
    texts: dict[str, str]  # by field
    facets: dict[str, str | None]


class Corpus(NamedTuple):
    name: str
    fields: Mapping[str, IndexField]
    refresh: Callable[[Project], object]
    sources: str  # SQL for every file or commit in it
    expected: (
        str  # SQL for the key, source and digest of each document, given the `changed` sources and `affected` keys
    )
    contents: Callable[[Project, str], Contents]


def path_words(path: str) -> str:
    """The words of a path or an identifier, with `camelCase` both split and whole."""
    split = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", path)
    return " ".join(dict.fromkeys(re.findall(r"[^\W_]+", f"{split} {path}")))


def _record_contents(project: Project, key: str) -> Contents:
    if node := project.nodes.get(key):
        file = project.readable_text(key)
        lines = file.lines
        header = read_header(lines, with_fields=any(name in file.raw.lower() for name in ("tags", "description")))
        texts = {
            "title": node.title,
            "aliases": "\n".join([*node.aliases, *header.texts("tags"), "" if node.type == DECISION else stem(key)]),
            "options": "\n".join([node.chose or "", *(rejected.option for rejected in node.over)]),
            "reason": "\n".join([node.because or "", *(rejected.reason or "" for rejected in node.over)]),
            "body": "\n".join([header.text("description") or "", *lines[header.end :]]),
        }
        if card := project.nodes.card(key):
            texts["card"] = "\n".join([*card.gist, *card.asks, card.chose or ""])
            texts["options"] += "".join(f"\n{name}" for item in card.rejected for name in item.also)
        return Contents(texts, {"type": node.type, "status": node.status})
    turn = project.sessions.turn(key)
    return Contents({"talk": turn.text if turn else ""}, {"type": TURN})


def _background_contents(project: Project, key: str) -> Contents:
    entry = project.background.get(key)
    if entry is None:
        return Contents({}, {})
    if entry.line is not None:
        texts = {"heading": entry.title, "text": entry.text, "paths": path_words(without_suffix(entry.source))}
        return Contents(texts, {"type": DOC})
    texts = {"subject": entry.title, "message": entry.text, "paths": changed_path_words(project, key)}
    return Contents(texts, {"type": COMMIT})


def changed_path_words(project: Project, commit: str) -> str:
    """People ask about a file or a component by name, and a commit's message often does not name it."""
    paths = project.history.paths_changed_by([commit])
    kept = (path for path in paths if not is_excluded(path, project.settings.sources.exclude))
    return path_words(" ".join(kept)) if len(paths) <= _MAX_PATHS else ""


RECORD = Corpus(
    database.RECORD,
    {
        "title": IndexField(4.0, 7),
        "aliases": IndexField(4.0, 7),
        "options": IndexField(2.5, 12),
        "reason": IndexField(1.0, 60),
        "body": IndexField(1.0, 400),
        "card": IndexField(2.5, 150),
        "talk": IndexField(1.0, 60),
    },
    lambda project: (project.nodes, project.sessions),
    "SELECT path FROM files WHERE area != 'docs'",
    """SELECT nodes.path, file, digest || coalesce((SELECT group_concat(digest) FROM cards JOIN files ON path = source
        WHERE area = 'cards' AND hash = substance), '') FROM nodes JOIN files ON files.path = file
    WHERE area = 'nodes' AND file IN changed
    UNION ALL SELECT id, min(source), digest FROM turns
    WHERE id IN affected AND text != '' AND id NOT IN undone AND kind != 'undo' GROUP BY id""",
    _record_contents,
)
BACKGROUND = Corpus(
    database.BACKGROUND,
    {
        "heading": IndexField(1.5, 10),
        "text": IndexField(1.5, 120),
        "subject": IndexField(1.5, 10),
        "message": IndexField(1.5, 80),
        "paths": IndexField(0.7, 10),
    },
    lambda project: project.background,
    "SELECT DISTINCT source FROM background",
    "SELECT key, source, digest FROM background WHERE source IN changed",
    _background_contents,
)
CORPORA = {corpus.name: corpus for corpus in (RECORD, BACKGROUND)}
