"""A Session played back, and a file's text on either side of any write."""

from dataclasses import dataclass

from forge.index.project import Project
from forge.index.provenance.file_writes import commits_adding_turns
from forge.index.provenance.write_replay import WriteReplay
from forge.model.errors import ForgeError, Unreadable
from forge.model.session import Key, Session, Write
from forge.queries.session_lookup import find_session, find_turn
from forge.queries.sessions import TurnSummary, summarize_turn
from forge.text.file import TextFile, join_lines
from forge.text.fingerprints import fingerprint
from forge.text.names import is_markdown


@dataclass(frozen=True)
class ReplayedTurn(TurnSummary):
    diffs: dict[str, str | None]  # None for code and artifacts, whose changes only Git holds


@dataclass(frozen=True)
class Replay:
    session: str
    title: str
    turns: list[ReplayedTurn]
    texts: dict[str, str | None]


def replay(project: Project, name: str | None, until: str | None = None, with_code: bool = True) -> Replay:
    session = find_session(project, name).session
    turns = list(session.turns)
    if until:
        ids = [turn.id for turn in turns]
        if (last := find_turn(project, until).id) not in ids:
            raise ForgeError("no-such-turn", f"{last} is not in “{session.title}”.", "Name a turn of that Session.")
        turns = turns[: ids.index(last) + 1]
    latest: dict[str, tuple[str, Write]] = {}
    for turn in turns:
        for write in turn.writes:
            latest.pop(write.moved_from or "", None)
            latest[write.path] = (turn.id, write)
    versions = Versions(project, session)
    shown = {path for path in latest if with_code or (project.is_record(path) and is_markdown(path))}
    return Replay(
        session.id,
        session.title,
        [ReplayedTurn(**vars(summarize_turn(t)), diffs={w.path: w.diff for w in t.writes}) for t in turns],
        {path: _text(versions.after(turn, write)) if path in shown else None for path, (turn, write) in latest.items()},
    )


class Versions:
    """A file before or after a write: from a commit if one has it, else from the recorded diffs, else None."""

    def __init__(self, project: Project, session: Session) -> None:
        self._project = project
        self._commits = commits_adding_turns(project.history, session.path)

    def before(self, turn: str, write: Write) -> bytes | None:
        if write.before is None:
            return None
        if (exact := self._blob(turn, "^", write.moved_from or write.path, write.before)) is not None:
            return exact
        lines = self._replayed((turn, write.path)).starts.get((turn, write.path))
        return None if lines is None else join_lines(lines).encode()

    def after(self, turn: str, write: Write) -> bytes | None:
        if write.after is None:
            return None
        if (exact := self._blob(turn, "", write.path, write.after)) is not None:
            return exact
        result = self._replayed((turn, write.path)).results.get((turn, write.path))
        return join_lines(result.lines).encode() if result else None

    def _blob(self, turn: str, side: str, path: str, expected: str) -> bytes | None:
        commit = self._commits.get(turn)
        blob = self._project.repo.blob(commit.hash + side, path) if commit else None
        return blob if fingerprint(blob) == expected else None

    def _replayed(self, key: Key) -> WriteReplay:
        sessions = self._project.sessions
        written = sessions.writes_to(key[1]).get(key)
        return WriteReplay({k: w.write for k, w in sessions.with_ancestors({key: written} if written else {}).items()})


def text_with_hash(project: Project, path: str, wanted: str) -> TextFile | None:
    """An earlier text of a node, from a commit or from the recorded writes."""
    provenance = project.provenance(path)
    blobs = project.repo.objects([f"{revision.commit.hash}:{revision.path}" for revision in provenance.revisions])
    if (text := _text(next((blob for blob in blobs if fingerprint(blob) == wanted), None))) is not None:
        return TextFile(text)
    results = provenance.replay.results
    replayed = (results[key].lines for key in results if provenance.writes[key].write.after == wanted)
    return next((TextFile(join_lines(lines)) for lines in replayed), None)


def _text(data: bytes | None) -> str | None:
    try:
        return None if data is None else TextFile.decode(data).text
    except Unreadable:
        return None
