"""Turns that a merge left out although one of its sides had just added them."""

from collections.abc import Iterator

from forge.formats.session.timeline import turn_ids
from forge.index.project import Project
from forge.model.node import Problem
from forge.store import branches, log
from forge.store.remote.merge_verification import BadMerge
from forge.text.display import counted


def dropped_turns(project: Project, since: str | None) -> Iterator[Problem]:
    """Report one problem for each such merge after the commit `since`, as long as the turns are still missing."""
    history, repo = project.history, project.repo
    present = project.sessions.turn_ids()
    sources = {commit: turns - present for commit, turns in history.all_turns_added().items() if turns - present}
    paths = [path for path in history.paths_changed_by(sources) if project.folders.in_sessions(path)]
    if not paths or not (merges := log.merges(repo, "HEAD", *([f"^{since}"] if since else []))):
        return
    missing = set().union(*sources.values())
    removed = [log.turns_removed(repo, {name: sides[n] for name, sides in merges.items()}, paths) for n in (0, 1)]
    for name, sides in merges.items():
        for side in (0, 1):
            if lost := removed[side][name] & missing:
                base = branches.merge_base(repo, *sides[:2])
                # Skip turns that were deleted on purpose: those both sides once had, and those added again later.
                lost -= set().union(*(_turns_at(project, base, path) for path in paths if base))
                lost -= {turn for later in log.hashes(repo, f"{name}..HEAD") for turn in sources.get(later, ())}
            if lost:
                missing -= lost
                merge = BadMerge(name, sides[1 - side], sides[side])
                path = next((path for path in paths if lost & _turns_at(project, merge.dropped, path)), paths[0])
                message = (
                    f"The merge {name[:12]} dropped {counted(len(lost), 'turn')} from its parent "
                    f"{merge.dropped[:12]}, and perhaps other changes. Restore them with `{merge.repair}`."
                )
                yield Problem("dropped-turns", "error", path, None, message)


def _turns_at(project: Project, commit: str, path: str) -> set[str]:
    return turn_ids(project.repo.blob(commit, path) or b"")
