"""Find a file's last write, and whether its commit also contains a later hand edit."""

from forge.index.catalog.commits import Commit
from forge.index.catalog.sessions import Written
from forge.index.provenance.file_writes import Provenance
from forge.model.session import Key, Write
from forge.text.fingerprints import comparable_bytes, fingerprint


def last_write(provenance: Provenance, committed: bytes | None) -> Written | None:
    """`committed` is the file at HEAD. A merge can leave several last writes; those it discarded are skipped."""
    writes, result = provenance.writes, fingerprint(committed)
    remaining: set[Key] = set()
    reached = list(provenance.heads)
    for key in reached:
        if writes[key].write.after == result or not _was_discarded(provenance, writes[key], committed):
            remaining.add(key)
        else:
            reached += sorted({(p.turn, p.path) for p in writes[key].write.prev} & writes.keys() - set(reached))
    if len(remaining) > 1:
        exact = {key for key in remaining if writes[key].write.after == result}
        shown = {key for key in remaining if _is_visible(writes[key].write, committed)}
        pending = {key for key in remaining if not provenance.commit_of(writes[key].turn)}
        best = pending or exact or shown or remaining
        return [written for written in provenance.in_order if written.key in best][-1]
    return writes[remaining.pop()] if remaining else None


def hides_an_edit(provenance: Provenance, last: Written, commit: Commit, committed: bytes | None) -> bool:
    """Whether a squash, an amend or a shallow boundary contains a change made after the last write."""
    revision = next((revision for revision in provenance.revisions if revision.commit == commit), None)
    if revision is None or (revision == provenance.revisions[0] and fingerprint(committed) == last.write.after):
        return False
    ((before, after),) = provenance.before_and_after([revision])
    if fingerprint(after) == last.write.after:
        return False
    if commit.author is None:
        return len(provenance.heads) == 1
    writes = provenance.writes_in(commit.hash)
    if any(written.write.before == fingerprint(before) for written in writes):
        return True
    # The write started from a different text, which may explain the difference.
    result = provenance.replay.results.get(last.key)
    others = set(comparable_bytes(before) or ()).union(*(_net_change(written.write)[0] for written in writes))
    return result is not None and not others.union(result.lines).issuperset(comparable_bytes(after) or ())


def _was_discarded(provenance: Provenance, written: Written, committed: bytes | None) -> bool:
    """Whether a merge dropped the write: its commit has the change, HEAD does not, and no commit removed it."""
    history, write = provenance.project.history, written.write
    turn_commit = provenance.commit_of(written.turn)
    if turn_commit is None or not history.has_merge_after(turn_commit) or _is_visible(write, committed):
        return False
    revisions = [revision for revision in provenance.revisions if revision.commit == turn_commit]
    revisions += [revision for revision in provenance.hand_revisions if history.descends(revision.commit, turn_commit)]
    shown = [
        (_is_visible(write, before), _is_visible(write, after))
        for before, after in provenance.before_and_after(revisions)
    ]
    return bool(shown) and revisions[0].commit == turn_commit and shown[0][1] and (True, False) not in shown[1:]


def _is_visible(write: Write, data: bytes | None) -> bool:
    """Whether any of the write's change is in `data`. Without a diff, whether the file has changed at all."""
    added, removed = _net_change(write)
    lines = comparable_bytes(data)
    if lines is None or not (added or removed):
        return bool(write.moved_from) or fingerprint(data) != write.before
    return not added.isdisjoint(lines) if added else not removed.issubset(lines)


def _net_change(write: Write) -> tuple[set[str], set[str]]:
    from forge.text.diffs import changed_lines

    added, removed = (changed_lines(write.diff or "", sign) - {""} for sign in "+-")
    return added - removed, removed - added
