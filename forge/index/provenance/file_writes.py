"""Find one file's recorded writes and its commits, across renames, and match them up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from forge.index.catalog.commits import Commit, CommitCatalog, FileRevision
from forge.index.catalog.sessions import SessionCatalog, TurnEntry, Written
from forge.model.ordering import instant, parents_first
from forge.model.session import Key, Write
from forge.store.files import Files
from forge.store.repo import Repo
from forge.text.fingerprints import fingerprint

if TYPE_CHECKING:
    from forge.index.provenance.write_replay import WriteReplay


class Catalogs(Protocol):
    """The parts of a `Project` that provenance is computed from."""

    repo: Repo
    files: Files

    @property
    def history(self) -> CommitCatalog: ...

    @property
    def sessions(self) -> SessionCatalog: ...

    def is_node(self, path: str) -> bool: ...


class Provenance:
    """`revisions` are the file's commits, newest first. `heads` are the writes that no later write builds on."""

    def __init__(self, project: Catalogs, path: str) -> None:
        self.project = project
        self.path = path
        self._history = project.history
        self._sessions = project.sessions
        self._session_commits: dict[str, dict[str, Commit]] = {}
        moves: dict[tuple[str, str], str | None] = {}
        while True:
            self.revisions, self.names, others = self._history.lineage(path, moves)
            self.turns_by_commit = self._history.turns_added([revision.commit.hash for revision in self.revisions])
            if (recorded := self._recorded_moves()).keys() <= moves.keys():
                break
            moves = recorded | moves
        self._commits = {turn: r.commit for r in self.revisions for turn in self.turns_by_commit[r.commit.hash]}
        self.writes: dict[Key, Written] = self._own_writes(others)
        # A squash hides the names that the file had only within it, but the writes still have them.
        self.names = list(dict.fromkeys([*self.names, *(name for _, name in self.writes)]))
        followed = {(parent.turn, parent.path) for _, write in self.writes.values() for parent in write.prev}
        self.heads = sorted(self.writes.keys() - followed)

    @cached_property
    def replay(self) -> "WriteReplay":
        from forge.index.provenance.write_replay import WriteReplay

        return WriteReplay({key: written.write for key, written in self.writes.items()})

    @cached_property
    def in_order(self) -> list[Written]:
        """Oldest first: by parents, then by commits, and only then by clocks."""

        def tie_break(key: Key) -> tuple[tuple[int, int], float]:
            commit = self._commits.get(key[0])
            return commit.rank[:2] if commit else (2**63, 0), instant(self.writes[key].turn.at)

        parents = {key: [(p.turn, p.path) for p in written.write.prev] for key, written in self.writes.items()}
        return [self.writes[key] for key in parents_first(parents, tie_break)]

    def writes_in(self, commit: str) -> list[Written]:
        """The writes to this file whose turns `commit` added, oldest first."""
        return self._writes_by_commit.get(commit, [])

    def commit_of(self, turn: TurnEntry) -> Commit | None:
        """None if uncommitted. Falls back on the Session's history, since a squash omits writes that cancel out."""
        if turn.id not in self._commits and turn.session_path not in self._session_commits:
            self._session_commits[turn.session_path] = commits_adding_turns(self._history, turn.session_path)
        return self._commits.get(turn.id) or self._session_commits[turn.session_path].get(turn.id)

    def is_combined(self, commit: Commit) -> bool:
        """Whether `commit` may replace several commits: it adds more than one turn, or is a shallow boundary."""
        turns = self.turns_by_commit.get(commit.hash) or self._history.turns_added([commit.hash])[commit.hash]
        return commit.hash in self._history.boundary or len(turns) > 1

    def before_and_after(self, revisions: Sequence[FileRevision]) -> list[tuple[bytes | None, bytes | None]]:
        """The file before and after each revision."""
        names = [(f"{r.commit.hash}^:{r.old_path or r.path}", f"{r.commit.hash}:{r.path}") for r in revisions]
        blobs = self.project.repo.objects([name for pair in names for name in pair])
        return list(zip(blobs[::2], blobs[1::2], strict=True))

    @cached_property
    def hand_revisions(self) -> list[FileRevision]:
        return [revision for revision in self.revisions if not self.writes_in(revision.commit.hash)]

    @cached_property
    def _writes_by_commit(self) -> dict[str, list[Written]]:
        commits = defaultdict(list)
        for commit, turns in self.turns_by_commit.items():
            for turn in turns:
                commits[turn].append(commit)
        found = defaultdict(list)
        for written in self.in_order:
            for commit in commits[written.turn.id]:
                found[commit].append(written)
        return found

    def _recorded_moves(self) -> dict[tuple[str, str], str | None]:
        """Renames that turns recorded, by commit and new path. They override Git's rename detection."""
        moves: dict[tuple[str, str], str | None] = {}
        for revision in self.revisions:
            turns = self.turns_by_commit[revision.commit.hash]
            if not turns:
                continue
            first, place = self._first_write(revision.path, turns), (revision.commit.hash, revision.path)
            if first and (first.before or first.prev):
                source = first.moved_from or first.path
                if source not in (revision.path, revision.old_path) and (len(turns) == 1 or not revision.old_path):
                    moves[place] = source
            elif first and revision.old_path:
                moves[place] = None
            elif revision.status == "M" and any(w.turn.id in turns for w in self._sessions.moves_from(revision.path)):
                moves[place] = None  # a squash in which one file left the name and another took it
        return moves

    def _first_write(self, path: str, turns: set[str]) -> Write | None:
        """The earliest write by `turns` that led to the file at `path`, under any name."""
        named = self._sessions.writes_to(path)
        ends = {key: named[key] for turn in turns if (key := (turn, path)) in named}
        if len(turns) == 1:
            return next((written.write for written in ends.values()), None)
        reached = self._sessions.with_ancestors(self._without_moved_away(ends, [path]))
        chain = {key: written.write for key, written in reached.items() if key[0] in turns}
        firsts = (write for _, write in sorted(chain.items()) if all(p.turn not in turns for p in write.prev))
        return next(firsts, None)

    def _own_writes(self, other_commits: set[str]) -> dict[Key, Written]:
        foreign = {turn for turns in self._history.turns_added(other_commits).values() for turn in turns}
        foreign = foreign | self._commits.keys() if self._was_moved_away else foreign - self._commits.keys()
        writes = {
            key: w for name in self.names for key, w in self._sessions.writes_to(name).items() if key[0] not in foreign
        }
        writes |= self._writes_under_intermediate_names()
        # Within a squash, writes to the old name after a turn moved the file belong to another file.
        moves = {key: written for key, written in writes.items() if written.write.moved_from}
        left = {(written.write.moved_from, self._commits.get(key[0])) for key, written in moves.items()}
        for key in writes.keys() - self._sessions.with_ancestors(moves).keys():
            if key[1] in self.names[1:] and (key[1], self._commits.get(key[0])) in left:
                del writes[key]
        return self._sessions.with_ancestors(
            self._without_moved_away(writes, self.names) or self._writes_before_hidden_move()
        )

    @cached_property
    def _was_moved_away(self) -> bool:
        """Whether a commit moved the file away. Its writes then do not belong to a new file with this name."""
        departures = [move.commit for move in self._history.moves_from(self.path)]
        followed = {name for r in self.revisions for name in self._history.ancestors_among(r.commit, departures)}
        return any(c.hash not in followed for c in departures) and self.project.repo.blob("HEAD", self.path) is None

    def _writes_under_intermediate_names(self) -> dict[Key, Written]:
        """A squash shows one rename, where a turn moved the file and someone then moved it on by hand."""
        found: dict[Key, Written] = {}
        for revision in self.revisions:
            turns = self.turns_by_commit[revision.commit.hash]
            names = [revision.old_path] if revision.old_path and turns else []
            for name in names:
                for turn, move in self._sessions.moves_from(name):
                    is_intermediate = move.path not in (*names, *self.names) and not self.project.files.exists(
                        move.path
                    )
                    if turn.id in turns and is_intermediate:
                        names.append(move.path)
                        found |= {key: w for key, w in self._sessions.writes_to(move.path).items() if key[0] in turns}
        return found

    def _without_moved_away(self, writes: dict[Key, Written], names: list[str]) -> dict[Key, Written]:
        """`writes` without those of a file that a turn moved to another name, unless it was moved back."""
        moves = {w.key: w for name in names for w in self._sessions.moves_from(name)}
        reached = self._sessions.with_ancestors(writes) if moves else {}
        gone = self._sessions.with_ancestors({key: move for key, move in moves.items() if key not in reached})
        return {key: written for key, written in writes.items() if key not in gone}

    def _writes_before_hidden_move(self) -> dict[Key, Written]:
        """Find the writes by content hash, for when a squash, merge or shallow clone hides a move made by hand."""
        oldest = self.revisions[-1:]
        began_in_a_merge = not oldest or oldest[0].status == "M"
        if self._was_moved_away or not self.project.is_node(self.path) or not (self._commits or began_in_a_merge):
            return {}
        texts = [side for sides in self.before_and_after(oldest) for side in sides] or [
            self.project.repo.blob("HEAD", self.path)
        ]
        found = [w for text in texts if (result := fingerprint(text)) for w in self._sessions.writes_ending_in(result)]
        orphans = [
            w
            for w in found
            if (began_in_a_merge or w.turn.id in self._commits) and not self.project.files.exists(w.write.path)
        ]
        return {w.key: w for w in orphans} if len({w.write.path for w in orphans}) == 1 else {}


def commits_adding_turns(history: CommitCatalog, session_path: str) -> dict[str, Commit]:
    """The commit that first added each turn of a Session."""
    revisions = history.lineage(session_path, {}).revisions
    brought = history.turns_added([revision.commit.hash for revision in revisions])
    return {turn: revision.commit for revision in revisions for turn in brought[revision.commit.hash]}


def current_name(project: Catalogs, path: str) -> str | None:
    """Where the file that was at `path` is now, if it still exists."""
    return next(filter(project.files.exists, later_names(project, path)), None)


def later_names(project: Catalogs, path: str) -> Iterator[str]:
    """`path`, then each name that the file was later moved to."""
    names = [path]
    for name in names:
        yield name
        moved = [written.write.path for written in project.sessions.moves_from(name)]
        names += sorted({*moved, *(move.path for move in project.history.moves_from(name))} - set(names))
