"""A Session file: frontmatter that names and sums it up, then the timeline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from forge.formats.markdown.frontmatter import field_lines, key_of, read_header
from forge.formats.session.timeline import END, read_timeline, turn_lines, unmixed
from forge.model import limits
from forge.model.errors import Unreadable, newer_format
from forge.model.session import Session, Turn
from forge.model.turn_data import TurnKind
from forge.text.display import one_line
from forge.text.escaping import escape_line
from forge.text.file import TextFile, conflict_problems, split_lines
from forge.text.names import stem


def read_session(path: str, file: TextFile) -> Session | None:
    """None for a file that is no Session, such as a README. The turns make up for garbled frontmatter."""
    turns, problems = read_timeline(file.lines, path)
    problems += conflict_problems(path, file.raw)
    started = next((turn.data["session"] for turn in turns if "session" in turn.data), "")
    titles = [t.data["title"] for t in turns if t.kind in (TurnKind.START, TurnKind.RENAME) and "title" in t.data]
    title, created = titles[-1] if titles else stem(path), turns[0].at if turns else ""
    session = Session(started, one_line(title), created, path, tuple(turns), tuple(problems))
    if started.startswith("sess_") and _has_own_summary(file, session):
        return session
    lines = _head(file)
    header = read_header(lines)
    keys = [key_of(line) for line in lines[: header.end]]
    # A union merge may leave two `format` lines.
    stated = [read_header(["---", lines[at], "---"]) for at, key in enumerate(keys) if key == "format"]
    for version in (fields.text("format") or "" for fields in (header, *stated)):
        if version.isdecimal() and int(version[:9]) > limits.FORMAT and (header.text("id") or "").startswith("sess_"):
            raise newer_format(path, version)
    session_id = started or header.text("id") or ""
    if not session_id.startswith("sess_"):
        if turns:
            raise Unreadable("holds turns but no Session id.", "Restore its `id:` line from Git's history.", 1)
        return None
    title = (header.text("title") if keys.count("title") == 1 else None) or title
    return replace(session, id=session_id, title=one_line(title))


def append_turns(
    file: TextFile, session: Session, turns: Sequence[Turn], all_undos: Callable[[], Mapping[str, str]] = dict
) -> tuple[TextFile, Session]:
    """The file and the Session with `turns` added, mixed turns set apart and the summary brought up to date.

    `all_undos` is slow, so it is called only if the summary is about to change.
    """
    renames = [turn.data["title"] for turn in turns if turn.kind == TurnKind.RENAME]
    grown = replace(session, turns=(*session.turns, *turns), title=renames[-1] if renames else session.title)
    if not file.raw:
        file = TextFile(f"---\n---\n\n# {escape_line(grown.title)}\n")
    elif renames and (heading := f"# {escape_line(session.title)}") in (lines := _head(file)):
        file = file.splice(lines.index(heading), lines.index(heading) + 1, [f"# {escape_line(grown.title)}"])
    added = [line for turn in turns for line in turn_lines(turn, session.path)]
    file = unmixed(file, session.path)
    if _with_summary(file, grown) is not file:
        file = _with_summary(file, replace(grown, all_undos=all_undos()))
    return file.append(added), grown


def _head(file: TextFile) -> list[str]:
    """The lines above the first turn's end, which spares splitting a long file for its frontmatter."""
    return split_lines(file.raw.partition(f"\n{END}")[0])


def _summary(session: Session) -> dict[str, str | list[str]]:
    return {
        "id": session.id,
        "title": session.title,
        "created": session.created,
        "format": str(limits.FORMAT),
        "status": session.status,
        "participants": session.participants,
        "ontology": session.ontology,
        "artifacts": [artifact.ref for artifact in session.artifacts],
    }


def _has_own_summary(file: TextFile, session: Session) -> bool:
    """Whether the frontmatter is exactly what Forge would write. Then the YAML parser need not be imported."""
    lines = [line for key, value in _summary(session).items() for line in field_lines(key, value)]
    return file.raw.startswith("\n".join(["---", *lines, "---\n"]))


def _with_summary(file: TextFile, session: Session) -> TextFile:
    """Rewrite the fields Forge keeps, where they are wrong or doubled. Other keys and comments stay."""
    if _has_own_summary(file, session):
        return file
    wanted, lines = _summary(session), _head(file)
    header = read_header(lines)
    if not header.end:
        return _with_summary(file.splice(0, 0, ["---", "---", ""]), session)
    first = next(index for index, line in enumerate(lines) if line.strip()) + 1
    keys = [key_of(line) for line in lines[first : header.end - 1]]
    sound = {key for key, value in wanted.items() if keys.count(key) == 1 and header.fields.get(key) == value}
    if len(sound) == len(wanted):
        return file
    stale = {key: value for key, value in wanted.items() if key not in sound}
    mended: list[str] = []
    owner = None
    for key, line in zip(keys, lines[first:], strict=False):
        owner = key or owner
        if key in stale:
            mended += field_lines(key, stale.pop(key))
        elif owner not in wanted or owner in sound or line.lstrip().startswith("#"):
            mended.append(line)
    mended += [line for key, value in stale.items() for line in field_lines(key, value)]
    return file.splice(first, header.end - 1, mended)
