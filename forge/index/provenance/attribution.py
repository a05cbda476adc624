"""Who put each line there: the replayed writes say, and Git's blame may veto. A gap is better than a wrong name."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from forge.index.catalog.commits import Commit
from forge.index.catalog.sessions import TurnEntry
from forge.index.provenance.file_writes import Provenance
from forge.index.provenance.git_evidence import GitEvidence, padded
from forge.model.session import Parent
from forge.text.file import TextFile
from forge.text.fingerprints import comparable, fingerprint, hash_lines


class Credit(NamedTuple):
    turn: TurnEntry | None = None
    commit: str | None = None
    author: str | None = None


def attribute(provenance: Provenance, file: TextFile) -> list[Credit]:
    """One credit for each line of `file`."""
    return _Attribution(provenance, padded(file)).credits()


def parents_of_next_write(provenance: Provenance, lines: list[str]) -> tuple[tuple[Parent, ...], str | None]:
    """The `prev` and `base` of a write that starts from `lines`.

    Lines that Git says were put there by hand go in the gaps, so that no later squash can hand them back.
    """
    replay, heads = provenance.replay, provenance.heads
    rewritten: set[int] = set()
    if heads and not _follows_directly(provenance, lines):
        rewritten = _Attribution(provenance, lines).rewritten()
    base = None if any(key in replay.results for key in heads) else "\n".join(lines)
    return replay.parents(heads, lines, rewritten), base


def _follows_directly(provenance: Provenance, lines: list[str]) -> bool:
    """The usual case, which needs no blame: nothing has touched the file since its one last write."""
    (head, *others), history = provenance.heads, provenance.project.history
    result, own = provenance.replay.results.get(head), provenance.commit_of(provenance.writes[head].turn)
    if others or result is None or result.lines != lines or own is None:
        return False
    if provenance.is_folded(own) and GitEvidence(provenance, lines).was_carried_over(own):
        return False
    earlier = {own.hash} | history.ancestors_among(own, (revision.commit for revision in provenance.revisions))
    return all(revision.commit.hash in earlier for revision in provenance.revisions)


class _Attribution:
    def __init__(self, provenance: Provenance, lines: Sequence[str]) -> None:
        self._provenance = provenance
        self._history = provenance.project.history
        self._lines = lines
        self._git = GitEvidence(provenance, lines)
        self._text = comparable("\n".join(lines))
        origins = provenance.replay.origins(provenance.heads, self._text) if provenance.heads else []
        self._claimed = {index: provenance.writes[origin[0]].turn for index, origin in enumerate(origins) if origin}
        self._verdicts: dict[tuple[str, Commit], bool] = {}

    def credits(self) -> list[Credit]:
        if self._is_wholly_on_record():
            return [self._credit(self._claimed[index]) for index in range(len(self._lines))]
        vetoed, blamed = self._vetoed(), self._git.blamed
        commits = {commit for commit in blamed or () if commit}
        brought = self._history.turns_brought({commit.hash for commit in commits})
        writers = {commit: self._sole_writer(commit) for commit in commits}
        credits = []
        for index in range(len(self._lines)):
            commit = blamed[index] if blamed else None
            turn = None if index in vetoed else self._claimed.get(index)
            if turn:
                credits.append(self._credit(turn))
            elif commit is None:
                credits.append(Credit())
            elif self._provenance.writes and commit in self._git.unrewritten:
                writes = self._provenance.writes_in(commit.hash)
                credits.append(
                    Credit(writes[0].turn, commit.hash) if writes else Credit(None, commit.hash, commit.author)
                )
            elif brought[commit.hash]:
                credits.append(Credit(writers[commit], commit.hash))
            else:
                is_sure = not self._provenance.writes or self._git.bears_out(index, commit)
                is_sure = is_sure and not self._is_contested(index, commit)
                credits.append(Credit(None, commit.hash, commit.author if is_sure else None))
        return credits

    def rewritten(self) -> set[int]:
        """The lines that are not the ones the last writes left, whoever had those, however alike they look."""
        provenance = self._provenance
        commits = [provenance.commit_of(provenance.writes[key].turn) for key in provenance.heads]
        lines = range(len(self._lines))
        return self._vetoed() | {i for i in lines if all(own and self._git.was_put_back(i, own) for own in commits)}

    def _vetoed(self) -> set[int]:
        blamed = self._git.blamed
        if blamed is None:
            return set()
        return {index for index, turn in self._claimed.items() if self._is_vetoed(index, turn, blamed[index])}

    def _credit(self, turn: TurnEntry) -> Credit:
        brought_by = self._provenance.commit_of(turn)
        return Credit(turn, brought_by.hash if brought_by else None)

    def _is_wholly_on_record(self) -> bool:
        """Only turns have touched the file, each following the last, so Git's slow blame has nothing to add."""
        provenance = self._provenance
        writes = [written.write for written in provenance.writes.values()]
        if provenance.hand_revisions or len(provenance.heads) != 1 or len(self._claimed) != len(self._lines):
            return False
        if any(write.base is not None or write.prev[1:] or any(p.gap for p in write.prev) for write in writes):
            return False
        committed = provenance.project.repo.blob("HEAD", provenance.path)
        last = provenance.writes[provenance.heads[0]].write
        return (last.after, last.diff_hashes[1]) == (fingerprint(committed), hash_lines(self._text))

    @cached_property
    def _adrift(self) -> set[int]:
        return self._provenance.replay.adrift(self._provenance.heads, self._text)

    def _is_vetoed(self, index: int, turn: TurnEntry, blamed: Commit | None) -> bool:
        own = self._provenance.commit_of(turn)
        if own is None or blamed is None:
            return own is not None
        if index in self._adrift and (
            blamed != own or self._provenance.is_folded(own) or self._git.was_squashed_beside(index)
        ):
            return True
        if (turn.id, blamed) not in self._verdicts:
            self._verdicts[turn.id, blamed] = self._contradicts(blamed, turn, own)
        if self._verdicts[turn.id, blamed] and not self._git.only_recoded(index, blamed):
            return True
        return self._is_contested(index, blamed) or self._git.was_put_back(index, own)

    def _is_contested(self, index: int, blamed: Commit) -> bool:
        """A squashed turn added a line that was there already. Either copy may be the one that is left."""
        own = self._provenance.commit_of(self._claimed[index]) if index in self._claimed else None
        if own is None or own == blamed or not self._provenance.is_folded(own):
            return False
        return self._git.was_there_already(index, own)

    def _contradicts(self, blamed: Commit, turn: TurnEntry, own: Commit) -> bool:
        """Whether a line that `turn` claims cannot be its own, if Git blames that commit for it."""
        if blamed == own or blamed.hash in self._history.boundary:
            return False
        if self._history.descends(own, blamed):
            # A turn may reindent a line, or a squash cancel its removal. But a rebased turn found it there already.
            return not self._provenance.is_folded(own) and self._git.was_rebased(turn, own)
        return not self._provenance.writes_in(blamed.hash)

    def _sole_writer(self, commit: Commit) -> TurnEntry | None:
        """Code and artifacts have no diffs on record. A commit that is exactly one turn's write stands for it."""
        writes = self._provenance.writes_in(commit.hash)
        if len(writes) != 1 or writes[0].write.diff is not None:
            return None
        turn, write = writes[0]
        if write.before is not None and self._provenance.is_folded(commit):
            return None
        (sides,) = self._provenance.sides([r for r in self._provenance.revisions if r.commit == commit])
        return turn if [fingerprint(side) for side in sides] == [write.before, write.after] else None
