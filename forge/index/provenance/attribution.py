"""Attribute each line of a file to a turn or a Git author. docs/provenance.md explains this with an example.

Replaying the recorded writes gives each line a candidate turn. Git's history can veto that candidate. A line without
one goes to its Git author if that is certain. Otherwise it is unknown, which is better than a wrong name.
"""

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

    Lines that Git attributes to hand edits are recorded in the parents' gaps. Otherwise a later squash would remove
    that evidence, and an earlier turn would get credit for them.
    """
    replay, heads = provenance.replay, provenance.heads
    rewritten: set[int] = set()
    if heads and not _follows_directly(provenance, lines):
        rewritten = _Attribution(provenance, lines).rewritten()
    base = None if any(key in replay.results for key in heads) else "\n".join(lines)
    return replay.parents(heads, lines, rewritten), base


def _follows_directly(provenance: Provenance, lines: list[str]) -> bool:
    """The usual case, which needs no blame: the file has one last write and has not changed since."""
    (head, *others), history = provenance.heads, provenance.project.history
    result, turn_commit = provenance.replay.results.get(head), provenance.commit_of(provenance.writes[head].turn)
    if others or result is None or result.lines != lines or turn_commit is None:
        return False
    if provenance.is_combined(turn_commit) and GitEvidence(provenance, lines).has_different_base(turn_commit):
        return False
    earlier = {turn_commit.hash} | history.ancestors_among(
        turn_commit, (revision.commit for revision in provenance.revisions)
    )
    return all(revision.commit.hash in earlier for revision in provenance.revisions)


class _Attribution:
    def __init__(self, provenance: Provenance, lines: Sequence[str]) -> None:
        self._provenance = provenance
        self._history = provenance.project.history
        self._lines = lines
        self._git = GitEvidence(provenance, lines)
        self._text = comparable("\n".join(lines))
        origins = provenance.replay.origins(provenance.heads, self._text) if provenance.heads else []
        self._candidates = {index: provenance.writes[origin[0]].turn for index, origin in enumerate(origins) if origin}
        self._contradictions: dict[tuple[str, Commit], bool] = {}

    def credits(self) -> list[Credit]:
        if self._has_only_turn_writes():
            return [self._credit(self._candidates[index]) for index in range(len(self._lines))]
        vetoed, blamed = self._vetoed(), self._git.blamed
        commits = {commit for commit in blamed or () if commit}
        brought = self._history.turns_added({commit.hash for commit in commits})
        writers = {commit: self._only_writer(commit) for commit in commits}
        credits = []
        for index in range(len(self._lines)):
            commit = blamed[index] if blamed else None
            turn = None if index in vetoed else self._candidates.get(index)
            if turn:
                credits.append(self._credit(turn))
            elif commit is None:
                credits.append(Credit())
            elif self._provenance.writes and commit in self._git.plain_commits:
                writes = self._provenance.writes_in(commit.hash)
                credits.append(
                    Credit(writes[0].turn, commit.hash) if writes else Credit(None, commit.hash, commit.author)
                )
            elif brought[commit.hash]:
                credits.append(Credit(writers[commit], commit.hash))
            else:
                is_sure = not self._provenance.writes or self._git.confirms_author(index, commit)
                is_sure = is_sure and not self._is_ambiguous_copy(index, commit)
                credits.append(Credit(None, commit.hash, commit.author if is_sure else None))
        return credits

    def rewritten(self) -> set[int]:
        """The lines that were replaced after the last writes, even if by identical text."""
        provenance = self._provenance
        commits = [provenance.commit_of(provenance.writes[key].turn) for key in provenance.heads]
        lines = range(len(self._lines))
        return self._vetoed() | {
            i
            for i in lines
            if all(turn_commit and self._git.was_added_again(i, turn_commit) for turn_commit in commits)
        }

    def _vetoed(self) -> set[int]:
        blamed = self._git.blamed
        if blamed is None:
            return set()
        return {index for index, turn in self._candidates.items() if self._is_vetoed(index, turn, blamed[index])}

    def _credit(self, turn: TurnEntry) -> Credit:
        brought_by = self._provenance.commit_of(turn)
        return Credit(turn, brought_by.hash if brought_by else None)

    def _has_only_turn_writes(self) -> bool:
        """Whether only a single chain of turns has changed the file. Then the slow `git blame` can be skipped."""
        provenance = self._provenance
        writes = [written.write for written in provenance.writes.values()]
        if provenance.hand_revisions or len(provenance.heads) != 1 or len(self._candidates) != len(self._lines):
            return False
        if any(write.base is not None or write.prev[1:] or any(p.gap for p in write.prev) for write in writes):
            return False
        committed = provenance.project.repo.blob("HEAD", provenance.path)
        last = provenance.writes[provenance.heads[0]].write
        return (last.after, last.diff_hashes[1]) == (fingerprint(committed), hash_lines(self._text))

    @cached_property
    def _weak_matches(self) -> set[int]:
        return self._provenance.replay.weak_matches(self._provenance.heads, self._text)

    def _is_vetoed(self, index: int, turn: TurnEntry, blamed: Commit | None) -> bool:
        turn_commit = self._provenance.commit_of(turn)
        if turn_commit is None or blamed is None:
            return turn_commit is not None
        if index in self._weak_matches and (
            blamed != turn_commit
            or self._provenance.is_combined(turn_commit)
            or self._git.is_next_to_squashed_edit(index)
        ):
            return True
        if (turn.id, blamed) not in self._contradictions:
            self._contradictions[turn.id, blamed] = self._contradicts(blamed, turn, turn_commit)
        if self._contradictions[turn.id, blamed] and not self._git.only_changed_encoding(index, blamed):
            return True
        return self._is_ambiguous_copy(index, blamed) or self._git.was_added_again(index, turn_commit)

    def _is_ambiguous_copy(self, index: int, blamed: Commit) -> bool:
        """Whether a squashed turn added a line that already existed. The remaining copy could be either one."""
        turn_commit = self._provenance.commit_of(self._candidates[index]) if index in self._candidates else None
        if turn_commit is None or turn_commit == blamed or not self._provenance.is_combined(turn_commit):
            return False
        return self._git.existed_before(index, turn_commit)

    def _contradicts(self, blamed: Commit, turn: TurnEntry, turn_commit: Commit) -> bool:
        """Whether Git blaming `blamed` for a line rules out `turn`, which was committed in `turn_commit`."""
        if blamed == turn_commit or blamed.hash in self._history.boundary:
            return False
        if self._history.descends(turn_commit, blamed):
            # An older commit is fine if the turn reindented the line or a squash hid its removal; not after a rebase.
            return not self._provenance.is_combined(turn_commit) and self._git.was_rebased(turn, turn_commit)
        return not self._provenance.writes_in(blamed.hash)

    def _only_writer(self, commit: Commit) -> TurnEntry | None:
        """The turn whose write is exactly this commit's change. Used for code and artifacts, which record no diff."""
        writes = self._provenance.writes_in(commit.hash)
        if len(writes) != 1 or writes[0].write.diff is not None:
            return None
        turn, write = writes[0]
        if write.before is not None and self._provenance.is_combined(commit):
            return None
        (sides,) = self._provenance.before_and_after([r for r in self._provenance.revisions if r.commit == commit])
        return turn if [fingerprint(side) for side in sides] == [write.before, write.after] else None
