"""At the end of a turn, ask for a proposal about what the agent's work added and nobody has recorded."""

import time
from datetime import datetime
from itertools import count

from forge.formats.dependencies import Requirement, is_manifest, patterns_for
from forge.hooks.advice import conflict_key, rejection
from forge.hooks.memory import Memory
from forge.index.project import Project
from forge.queries.decisions import decisions_at, replaced_by
from forge.queries.guard.changes import additions, changed_files, conflicts_of, is_chosen
from forge.store import branches, log
from forge.store.changes import differing, uncommitted
from forge.store.commit.preflight import operation_in_progress
from forge.text.display import listed, one_line
from forge.text.fingerprints import digest

_MAX_SOURCE_FILES = 300  # more are changed when a virtual environment is not ignored, and reading them is slow


def note_start(project: Project, memory: Memory) -> None:
    """Remember where a turn begins, so that changes that were there already are not the agent's."""
    memory.take("began")
    memory.add("began", f"{int(time.time())} {project.repo.head() or ''}")
    _new_additions(project, memory, None)
    for path in uncommitted(project.repo, project.settings.node_folders):
        memory.add("decided", path)


def at_end(project: Project, memory: Memory, may_ask: bool) -> str:
    """Any decision in this turn covers its new dependencies. A rejected option needs a proposal of its own."""
    base = _base(project, memory)
    has_recorded = _has_recorded(project, memory, base)
    added = _new_additions(project, memory, base) if may_ask else []
    if not added or operation_in_progress(project.repo):
        return ""
    found = conflicts_of(project, added)[0]
    challenged = {old for node in project.nodes.proposed() for old in replaced_by(project, node.path)}
    against = {(conflict.path, conflict.line) for conflict in found}
    covered = {(path, one.line) for path, one in added if has_recorded and is_chosen(project, one.name)}
    conflicts = {conflict_key(c): c for c in found if c.decision not in challenged and (c.path, c.line) not in covered}
    declared = (one.name for path, one in added if is_manifest(path) and (path, one.line) not in against)
    new = set() if has_recorded else {name for name in declared if not is_chosen(project, name)}
    lines = [f"{conflict.path} gained `{conflict.quote}`. {rejection(conflict)}" for conflict in conflicts.values()][:8]
    lines += [f"This work added the dependency {one_line(listed(new, 8), 300)}."] if new else []
    request = (
        "No decision about this is recorded in Forge. If it is meant to stay, please record one proposal with Forge's "
        '`decide` tool (without it, `forge decide TITLE --because TEXT --over "OPTION: REASON" --on-accept --agent`)'
        + (", naming the old decision in `supersedes`" if conflicts else "")
        + ". It goes to the team's inbox. Forge asks this only once."
    )
    return "\n".join([*lines, request]) if lines else ""


def _new_additions(project: Project, memory: Memory, base: str | None) -> list[tuple[str, Requirement]]:
    """Only a hash of each is remembered, since an imported URL can hold a secret."""
    sources = count()

    def is_wanted(path: str) -> bool:
        return bool(patterns_for(path)) and (is_manifest(path) or next(sources) < _MAX_SOURCE_FILES)

    added = additions(changed_files(project, base, False, is_wanted)[1])
    return [
        (path, one) for path, one in added if memory.add("asked", digest(f"{path} {one.name}".encode(errors="replace")))
    ]


def _base(project: Project, memory: Memory) -> str | None:
    """The commit where the turn began, or None (HEAD) if a pull or switch has brought other work in."""
    began, _, commit = next(iter(memory.all("began")), "").partition(" ")
    repo = project.repo
    if not commit or commit == repo.head() or not repo.commit_of(commit):
        return None
    made = filter(None, map(project.history.commit, log.hashes(repo, "HEAD", f"^{commit}")))
    user = repo.line("var", "GIT_AUTHOR_IDENT") or ""
    is_own = all(
        user.startswith(f"{one.author} <")
        and not one.is_merge
        and datetime.fromisoformat(one.at).timestamp() >= int(began)
        for one in made
    )
    return commit if is_own and branches.merge_base(repo, commit, "HEAD") == commit else None


def _has_recorded(project: Project, memory: Memory, base: str | None) -> bool:
    """Whether a decision is new since the turn began, and was not counted at an earlier end."""
    changed = {
        *(differing(project.repo, base, "HEAD") if base else ()),
        *uncommitted(project.repo, project.settings.node_folders),
    }
    decided = [path for path in changed if decisions_at(project, project.nodes.in_file(path))]
    return sum(memory.add("decided", path) for path in decided) > 0
