"""A Session file: frontmatter that identifies and summarizes the Session, then the timeline."""

from collections.abc import Callable, Mapping, Sequence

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
    """None if the file is not a Session, such as a README. If the frontmatter is damaged, the turns are used."""
    turns, problems = read_timeline(file.lines, path)
    problems += conflict_problems(path, file.raw)
    started = next((turn.data["session"] for turn in turns if "session" in turn.data), "")
    titles = [t.data["title"] for t in turns if t.kind in (TurnKind.START, TurnKind.RENAME) and "title" in t.data]
    title, created = titles[-1] if titles else stem(path), turns[0].at if turns else ""
    session = Session(started, one_line(title), created, path, tuple(turns), tuple(problems))
    if started.startswith("sess_") and _has_exact_summary(file, session):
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
            raise Unreadable("contains turns but no Session id.", "Restore its `id:` line from Git's history.", 1)
        return None
    title = (header.text("title") if keys.count("title") == 1 else None) or title
    return session._replace(id=session_id, title=one_line(title))


def append_turns(
    file: TextFile, session: Session, turns: Sequence[Turn], all_undos: Callable[[], Mapping[str, str]] = dict
) -> tuple[TextFile, Session]:
    """Add `turns` to the file and the Session, separate any interleaved turns, and update the summary.

    `all_undos` is slow, so it is called only if the summary is about to change.
    """
    renames = [turn.data["title"] for turn in turns if turn.kind == TurnKind.RENAME]
    updated = session._replace(turns=(*session.turns, *turns), title=renames[-1] if renames else session.title)
    if not file.raw:
        file = TextFile(f"---\n---\n\n# {escape_line(updated.title)}\n")
    elif renames and (heading := f"# {escape_line(session.title)}") in (lines := _head(file)):
        file = file.splice(lines.index(heading), lines.index(heading) + 1, [f"# {escape_line(updated.title)}"])
    added = [line for turn in turns for line in turn_lines(turn, session.path)]
    file = unmixed(file, session.path)
    if _with_summary(file, updated) is not file:
        file = _with_summary(file, updated._replace(all_undos=all_undos()))
    return file.append(added), updated


def _head(file: TextFile) -> list[str]:
    """The lines before the end of the first turn. This avoids splitting a long file just to read its frontmatter."""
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


def _has_exact_summary(file: TextFile, session: Session) -> bool:
    """Whether the frontmatter is exactly what Forge would write. Then the YAML parser need not be imported."""
    lines = [line for key, value in _summary(session).items() for line in field_lines(key, value)]
    return file.raw.startswith("\n".join(["---", *lines, "---\n"]))


def _with_summary(file: TextFile, session: Session) -> TextFile:
    """Rewrite Forge's own fields if they are wrong or duplicated. Other keys and comments are kept."""
    if _has_exact_summary(file, session):
        return file
    wanted, lines = _summary(session), _head(file)
    header = read_header(lines)
    if not header.end:
        return _with_summary(file.splice(0, 0, ["---", "---", ""]), session)
    first = next(index for index, line in enumerate(lines) if line.strip()) + 1
    keys = [key_of(line) for line in lines[first : header.end - 1]]
    correct = {key for key, value in wanted.items() if keys.count(key) == 1 and header.fields.get(key) == value}
    if len(correct) == len(wanted):
        return file
    stale = {key: value for key, value in wanted.items() if key not in correct}
    fixed: list[str] = []
    owner = None
    for key, line in zip(keys, lines[first:], strict=False):
        owner = key or owner
        if key in stale:
            fixed += field_lines(key, stale.pop(key))
        elif owner not in wanted or owner in correct or line.lstrip().startswith("#"):
            fixed.append(line)
    fixed += [line for key, value in stale.items() for line in field_lines(key, value)]
    return file.splice(first, header.end - 1, fixed)
