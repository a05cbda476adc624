"""The last write to a file that still counts, and whether its commit holds more than that write."""

from forge.index.catalog.commits import Commit
from forge.index.catalog.sessions import Written
from forge.index.provenance.file_writes import Provenance
from forge.model.session import Key, Write
from forge.text.fingerprints import comparable_bytes, fingerprint


def last_write(provenance: Provenance, committed: bytes | None) -> Written | None:
    """`committed` is the file at HEAD. After a merge there are several; one that it discarded does not count."""
    writes, result = provenance.writes, fingerprint(committed)
    standing: set[Key] = set()
    reached = list(provenance.heads)
    for key in reached:
        if writes[key].write.after == result or not _was_discarded(provenance, writes[key], committed):
            standing.add(key)
        else:
            reached += sorted({(p.turn, p.path) for p in writes[key].write.prev} & writes.keys() - set(reached))
    if len(standing) > 1:
        exact = {key for key in standing if writes[key].write.after == result}
        shown = {key for key in standing if _shows(writes[key].write, committed)}
        pending = {key for key in standing if not provenance.commit_of(writes[key].turn)}
        best = pending or exact or shown or standing
        return [written for written in provenance.in_order if written.key in best][-1]
    return writes[standing.pop()] if standing else None


def hides_an_edit(provenance: Provenance, last: Written, commit: Commit, committed: bytes | None) -> bool:
    """Whether a squash, an amend or a shallow boundary holds a change made after the last write."""
    revision = next((revision for revision in provenance.revisions if revision.commit == commit), None)
    if revision is None or (revision == provenance.revisions[0] and fingerprint(committed) == last.write.after):
        return False
    ((before, after),) = provenance.sides([revision])
    if fingerprint(after) == last.write.after:
        return False
    if commit.author is None:
        return len(provenance.heads) == 1
    writes = provenance.writes_in(commit.hash)
    if any(written.write.before == fingerprint(before) for written in writes):
        return True
    # It was made on another text, so what differs may have come from there.
    result = provenance.replay.results.get(last.key)
    others = set(comparable_bytes(before) or ()).union(*(_net_change(written.write)[0] for written in writes))
    return result is not None and not others.union(result.lines).issuperset(comparable_bytes(after) or ())


def _was_discarded(provenance: Provenance, written: Written, committed: bytes | None) -> bool:
    """Whether the write's own commit had it, HEAD does not, and no commit took it out: so a merge did."""
    history, write = provenance.project.history, written.write
    own = provenance.commit_of(written.turn)
    if own is None or not history.has_merge_after(own) or _shows(write, committed):
        return False
    revisions = [revision for revision in provenance.revisions if revision.commit == own]
    revisions += [revision for revision in provenance.hand_revisions if history.descends(revision.commit, own)]
    shown = [(_shows(write, before), _shows(write, after)) for before, after in provenance.sides(revisions)]
    return bool(shown) and revisions[0].commit == own and shown[0][1] and (True, False) not in shown[1:]


def _shows(write: Write, data: bytes | None) -> bool:
    """Whether any of the write's change is in `data`. Without a diff, only that the file is not as before."""
    added, removed = _net_change(write)
    lines = comparable_bytes(data)
    if lines is None or not (added or removed):
        return bool(write.moved_from) or fingerprint(data) != write.before
    return not added.isdisjoint(lines) if added else not removed.issubset(lines)


def _net_change(write: Write) -> tuple[set[str], set[str]]:
    from forge.text.diffs import changed_lines

    added, removed = (changed_lines(write.diff or "", sign) - {""} for sign in "+-")
    return added - removed, removed - added
