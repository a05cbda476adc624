"""Evidence from Git about each line of a file: `git blame`, and extra checks for where it can be wrong."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from forge.index.catalog.commits import Commit
from forge.index.catalog.sessions import TurnEntry
from forge.index.provenance.file_writes import Provenance
from forge.model.errors import Unreadable
from forge.model.session import Write
from forge.store import log
from forge.text.alignment import align, align_unambiguous, definitely_added, repeated
from forge.text.diffs import changed_lines
from forge.text.file import TextFile
from forge.text.fingerprints import comparable, comparable_bytes, fingerprint


class _Effect(NamedTuple):
    """The indexes of the file's current lines that one commit added or kept."""

    added: set[int]
    unclear: set[int]  # added or kept: its diff can be read both ways
    kept: set[int]


class GitEvidence:
    def __init__(self, provenance: Provenance, lines: Sequence[str]) -> None:
        self._provenance = provenance
        self._history = provenance.project.history
        self._lines = _without_spaces(lines)
        self._effects: dict[Commit, _Effect] = {}
        self._uncertain: dict[Commit, set[int]] = {}
        self._added_again: dict[Commit, set[int]] = {}

    @cached_property
    def blamed(self) -> list[Commit | None] | None:
        """Each line's commit, or None for an uncommitted line. None overall if Git cannot split the file into lines."""
        repo, head, path = self._provenance.project.repo, self._history.head, self._provenance.path
        committed = repo.blob(head, path) if head else None
        if head is None or committed is None:
            return [None] * len(self._lines)
        try:
            file = TextFile.decode(committed)
        except Unreadable:
            return None
        if "\r" in file.raw.replace("\r\n", "").removesuffix("\r"):
            return None
        names = log.blame(repo, head, path)
        commits = {name: commit for name in set(names) if (commit := self._history.commit(name))}
        owners, position = [], 0
        for line in file.lines:  # Git ends a line at every byte 0x0A, which in UTF-16 is also half of 上
            pieces = names[position : position + line.encode(file.encoding).count(b"\n") + 1]
            owners.append(max((commits[name] for name in pieces), key=lambda commit: commit.rank))
            position += len(pieces)
        pairs = align(_without_spaces(padded(file)), self._lines)
        return [owners[pairs[index]] if index in pairs else None for index in range(len(self._lines))]

    @cached_property
    def plain_commits(self) -> set[Commit]:
        """The newest unbroken series of commits that are each one hand edit or one turn, based on the previous one.

        No squash, rebase or merge has hidden a step among these, so `git blame` can be trusted for them.
        """
        provenance, history = self._provenance, self._history
        expected = provenance.project.repo.blob("HEAD", provenance.path)
        hand_commits = {revision.commit for revision in provenance.hand_revisions}
        found = []
        for commit, older in pairwise([*self._versions, None]):
            assert commit
            before, after = self._versions[commit]
            writes = [write for _, write in provenance.writes_in(commit.hash)]
            is_exact = all((w.before, w.after) == (fingerprint(before), fingerprint(after)) for w in writes)
            # A gap records hand edits. If Git has no commit for them, a squash removed it.
            hides_edits = older not in hand_commits and any(parent.gap for write in writes for parent in write.prev)
            is_one_step = len(provenance.turns_by_commit[commit.hash]) == len(writes) <= 1 and commit.author is not None
            if after != expected or not is_one_step or not is_exact or hides_edits:
                break
            if not any(write.moved_from for write in writes):  # Git blames a move for every line if it cannot follow it
                found.append(commit)
            if older and not history.descends(commit, older):  # on a merged branch, whose changes blame may not see
                break
            expected = before
        # A squash in which writes cancel out is not among the file's commits.
        others = {provenance.commit_of(turn) for turn, _ in provenance.writes.values()} - {*self._versions, None}
        return {commit for commit in found if all(other and history.descends(commit, other) for other in others)}

    def confirms_author(self, index: int, commit: Commit) -> bool:
        """Whether the hand commit that Git blames for a line certainly added it, and nothing has removed it since."""
        if commit not in self._uncertain:
            self._uncertain[commit] = self._find_uncertain(commit)
        return index not in self._uncertain[commit]

    def was_added_again(self, index: int, since: Commit) -> bool:
        """Whether a later hand commit added the line again. Blame misses this on a merged branch."""
        if since not in self._added_again:
            later = [r.commit for r in self._provenance.hand_revisions if self._history.descends(r.commit, since)]
            self._added_again[since] = {line for commit in later for line in self._effect(commit).added}
        return index in self._added_again[since]

    def existed_before(self, index: int, commit: Commit) -> bool:
        """Whether the line existed before `commit`, and none of that commit's writes removed it."""
        if index not in self._effect(commit).kept:
            return False
        return not any(self._lines[index] in _removed(write) for _, write in self._provenance.writes_in(commit.hash))

    def only_changed_encoding(self, index: int, commit: Commit) -> bool:
        """Whether `commit` changed the file's encoding or BOM and kept the line. Git sees a new line then."""
        before, after = self._versions.get(commit, (None, None))
        return _encoding(before) != _encoding(after) and index in self._effect(commit).kept

    def was_rebased(self, turn: TurnEntry, commit: Commit) -> bool:
        """Whether the turn's commit starts from a different text than the turn did."""
        start = self._start(commit)
        return any(w.write.before != start for w in self._provenance.writes_in(commit.hash) if w.turn.id == turn.id)

    def has_different_base(self, commit: Commit) -> bool:
        """Whether the commit starts from a different text than all of its writes did."""
        start = self._start(commit)
        return all(write.before != start for _, write in self._provenance.writes_in(commit.hash))

    def is_next_to_squashed_edit(self, index: int) -> bool:
        """Whether a squash of hand edits added a line next to this one. Blame cannot see inside a squash."""
        squashes = (
            r.commit for r in self._provenance.hand_revisions if self._provenance.turns_by_commit[r.commit.hash]
        )
        return any({index - 1, index + 1} & self._effect(commit).added for commit in squashes)

    @cached_property
    def _versions(self) -> dict[Commit, tuple[bytes | None, bytes | None]]:
        revisions = self._provenance.revisions
        return dict(
            zip((revision.commit for revision in revisions), self._provenance.before_and_after(revisions), strict=True)
        )

    @cached_property
    def _removed_by_writes(self) -> list[tuple[Commit | None, set[int]]]:
        """The current lines whose text each write, or its gap, removed. A squash can hide that removal from Git."""
        found = []
        for key, (turn, write) in self._provenance.writes.items():
            removed = _removed(write)
            suspects = {index for index, line in enumerate(self._lines) if line in removed}
            if suspects and (result := self._provenance.replay.results.get(key)):
                suspects -= align_unambiguous(_without_spaces(result.lines), self._lines).keys()
            found.append((self._provenance.commit_of(turn), suspects))
        return found

    @cached_property
    def _added_again_in_gaps(self) -> list[tuple[Commit | None, set[int]]]:
        """The lines that were removed and added again by hand after each write, according to the next write's gap."""
        provenance, found = self._provenance, []
        for parent in (parent for _, write in provenance.writes.values() for parent in write.prev):
            text, again = provenance.replay.added_again_in_gap(parent)
            if again:
                lines = {
                    now for now, then in align_unambiguous(_without_spaces(text), self._lines).items() if then in again
                }
                found.append((provenance.commit_of(provenance.writes[parent.turn, parent.path].turn), lines))
        return found

    def _start(self, commit: Commit) -> str | None:
        return fingerprint(self._versions.get(commit, (None, None))[0])

    def _find_uncertain(self, commit: Commit) -> set[int]:
        if commit.is_merge:  # a merge's author gets a line only if no other commit had it
            seen = {
                line for _, after in self._versions.values() for line in _without_spaces(comparable_bytes(after) or [])
            }
            return {index for index, line in enumerate(self._lines) if line in seen}
        own = self._effect(commit)
        uncertain = own.unclear | own.kept
        common = repeated(self._lines)
        uncertain |= {i for i, line in enumerate(self._lines) if line in common and i not in own.added}
        for later in self._versions:
            if self._history.descends(later, commit):
                uncertain |= self._effect(later).added | self._effect(later).unclear
        for writer, lines in self._removed_by_writes + self._added_again_in_gaps:
            if lines and writer and self._history.descends(writer, commit):
                uncertain |= lines
        return uncertain

    def _effect(self, commit: Commit) -> _Effect:
        if commit not in self._effects:
            before, after = (
                _without_spaces(comparable_bytes(side) or []) for side in self._versions.get(commit, (None, None))
            )
            added, kept = definitely_added(before, after), align_unambiguous(before, after)
            self._effects[commit] = effect = _Effect(set(), set(), set())
            for now, then in align_unambiguous(after, self._lines).items():
                (effect.added if then in added else effect.kept if then in kept else effect.unclear).add(now)
        return self._effects[commit]


def padded(file: TextFile) -> list[str]:
    """The file's lines in comparable form, including any blank lines at the end."""
    lines = comparable(file.text)
    return lines + [""] * (len(file.lines) - len(lines))


def _removed(write: Write) -> set[str]:
    diffs = (write.diff or "", *(parent.gap for parent in write.prev))
    return {line for diff in diffs for line in _without_spaces([*changed_lines(diff, "-")])}


def _without_spaces(lines: Sequence[str]) -> list[str]:
    return ["".join(line.split()) for line in lines]


def _encoding(data: bytes | None) -> bytes | None:
    try:
        return TextFile.decode(data or b"").bom
    except Unreadable:
        return None
