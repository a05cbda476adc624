"""Replay a node's recorded diffs to find which turn added each line. This does not use Git."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from forge.model.ordering import parents_first
from forge.model.session import Key, Parent, Write
from forge.text.alignment import Pairs, align_unambiguous, repeated
from forge.text.diffs import apply_diff, changed_lines, hunks, make_diff
from forge.text.fingerprints import hash_lines
from forge.text.redaction import MASK, redact
from forge.text.redaction.format1 import mask_for_hashing

Origin = tuple[Key, int]  # the write that added a line, and the line's index in its result (negative if unknown)


class State(NamedTuple):
    lines: list[str]
    origins: list[Origin | None]


class WriteReplay:
    def __init__(self, writes: Mapping[Key, Write]) -> None:
        self._writes = writes
        self._parents = {
            key: [(p.turn, p.path) for p in write.prev if (p.turn, p.path) in writes] for key, write in writes.items()
        }
        self.starts: dict[Key, list[str]] = {}  # the text each write began with, where it is known
        self.results: dict[Key, State] = {}
        for key in parents_first(self._parents, lambda key: 0):
            self._replay(key, writes[key])

    def origins(self, heads: Collection[Key], lines: Sequence[str]) -> list[Origin | None]:
        """The origin of each of `lines`, which are a later version of the results of the writes `heads`."""
        return self._combine({key: self._claims(key, lines, None) for key in heads}, len(lines))

    def weak_matches(self, heads: Collection[Key], lines: Sequence[str]) -> set[int]:
        """Repeated lines with changes directly above and below. Their match with `heads` may be a coincidence."""
        weak: set[int] = set()
        anchored: set[int] = set()
        for result in (self.results[key] for key in heads if key in self.results):
            common = repeated(result.lines, lines) | {""}
            pairs = enumerate(
                sorted((_masked_differently(result.lines, lines) | align_unambiguous(result.lines, lines)).items())
            )
            for _, group in groupby(pairs, lambda item: (item[1][0] - item[0], item[1][1] - item[0])):
                run = [new for _, (new, _) in group]
                is_weak = all(lines[index] in common for index in run) and len(run) < len(lines)
                (weak if is_weak else anchored).update(run)
        return weak - anchored

    def parents(self, heads: Collection[Key], lines: Sequence[str], rewritten: Collection[int]) -> tuple[Parent, ...]:
        """`heads` as the parents of a write that starts from `lines`. The `rewritten` lines count as new."""
        found = []
        for key in sorted(heads):
            gap = ""
            if result := self.results.get(key):
                pairs = {
                    new: old for new, old in align_unambiguous(result.lines, lines).items() if new not in rewritten
                }
                gap = make_diff(result.lines, lines, pairs)
            found.append(Parent(*key, gap))
        return tuple(found)

    def added_again_in_gap(self, parent: Parent) -> tuple[list[str], set[int]]:
        """The text after applying `parent`'s gap, and the lines that the gap removed and added again."""
        result, removed = self.results.get((parent.turn, parent.path)), changed_lines(parent.gap, "-")
        lines, sources = (apply_diff(result.lines, parent.gap) if result and removed else None) or ([], [])
        return lines, {index for index, old in enumerate(sources) if old is None and lines[index] in removed}

    def ancestors(self, key: Key) -> set[Key]:
        found = {key}
        waiting = [key]
        while waiting:
            unseen = set(self._parents[waiting.pop()]) - found
            found |= unseen
            waiting += unseen
        return found

    def _replay(self, key: Key, write: Write) -> None:
        start = None if write.diff is None else self._start(write)
        if start is None:
            return
        self.starts[key] = start.lines
        applied = apply_diff(start.lines, write.diff or "")
        if applied and write.diff_hashes[1] in (None, hash_lines(applied[0])):
            origins = [(key, n) if old is None else start.origins[old] for n, old in enumerate(applied[1])]
            self.results[key] = State(applied[0], origins)

    def _start(self, write: Write) -> State | None:
        before = write.diff_hashes[0]
        if before is None:
            return State([], [])
        lines = None if write.base is None else write.base.split("\n") if write.base else []
        paired: dict[Key, Pairs | None] = {}
        for parent in write.prev:
            key = (parent.turn, parent.path)
            result = self.results.get(key)
            if result and not parent.gap and len(write.prev) == 1 and self._writes[key].diff_hashes[1] == before:
                return result
            applied = apply_diff(result.lines, parent.gap) if result else None
            if applied and hash_lines(applied[0]) == before:
                lines = applied[0]
                paired[key] = {new: old for new, old in enumerate(applied[1]) if old is not None}
            elif key in self._writes:
                paired[key] = None
        if lines is None or hash_lines(lines) != before:
            return None
        claims = {key: self._claims(key, lines, pairs) for key, pairs in paired.items()}
        return State(lines, self._combine(claims, len(lines)))

    def _claims(self, key: Key, lines: Sequence[str], pairs: Pairs | None) -> dict[int, Origin]:
        result = self.results.get(key)
        if result is None:
            return self._claims_by_hunks(key, lines)
        pairs = align_unambiguous(result.lines, lines) if pairs is None else pairs
        pairs = _masked_differently(result.lines, lines) | pairs
        return {new: origin for new, old in pairs.items() if (origin := result.origins[old])}

    def _claims_by_hunks(self, head: Key, lines: Sequence[str]) -> dict[int, Origin]:
        """For writes whose starting text is unknown: credit a hunk's lines only if the hunk matches exactly once."""
        claims: dict[int, Origin] = {}
        touched: set[str] = set()  # lines changed by later writes, which earlier writes cannot claim
        ancestry = {key: self._parents[key] for key in self.ancestors(head)}
        for key in reversed(parents_first(ancestry, lambda key: 0)):
            write = self._writes[key]
            for index in _added_lines(write.diff or "", lines):
                if lines[index] not in touched:
                    claims.setdefault(index, (key, -1 - index))
            for diff in (write.diff or "", *(parent.gap for parent in write.prev)):
                touched |= changed_lines(diff)
        return claims

    def _combine(self, claims: Mapping[Key, dict[int, Origin]], length: int) -> list[Origin | None]:
        """Merge the claims of several parents. A line has no origin if a side removed it or two writes claim it."""
        if len(claims) == 1:
            (only,) = claims.values()
            return [only.get(index) for index in range(length)]
        sides = [(self.ancestors(key), set(self.results[key].origins)) for key in claims if key in self.results]
        not_replayed = [self.ancestors(key) - self.results.keys() for key in claims if key not in self.results]
        removed = {
            line for keys in not_replayed for key in keys for line in changed_lines(self._writes[key].diff or "")
        }

        def is_alive(origin: Origin) -> bool:
            key, place = origin
            if place < 0:
                return True
            kept_by_all = all(origin in kept for known, kept in sides if key in known)
            return kept_by_all and self.results[key].lines[place] not in removed

        combined: list[Origin | None] = []
        for index in range(length):
            alive = {side[index] for side in claims.values() if index in side and is_alive(side[index])}
            combined.append(min(alive) if len({key for key, _ in alive}) == 1 else None)
        return combined


def _masked_differently(old: Sequence[str], new: Sequence[str]) -> Pairs:
    """Lines that differ only because two releases of Forge mask different things."""
    if not any(MASK in line for line in (*old, *new)):
        return {}
    pairs = align_unambiguous(*([redact(mask_for_hashing(line)) for line in lines] for lines in (old, new)))
    return {index: source for index, source in pairs.items() if new[index] != old[source]}


def _added_lines(diff: str, lines: Sequence[str]) -> Iterator[int]:
    for hunk in hunks(diff):
        kept = [line for line in hunk.lines if line[0] != "-"]
        texts = [line[1:] for line in kept]
        places = [
            i for i, line in enumerate(lines) if texts and line == texts[0] and list(lines[i : i + len(texts)]) == texts
        ]
        if len(places) == 1:
            yield from (places[0] + offset for offset, line in enumerate(kept) if line[0] == "+")
