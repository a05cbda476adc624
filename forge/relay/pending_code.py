"""A run's pending code. It is kept on a side branch, tested in scratch worktrees, and finally committed as a turn."""

import json
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import NamedTuple

from forge.actions.recording.turns import Recording
from forge.agents.keys import mask_keys
from forge.config import OVERRIDES
from forge.index.project import Project
from forge.model.session import Actor, Change
from forge.model.turn_data import CodeData, StepData, TurnKind
from forge.relay import protected_files
from forge.relay.driver import Driver, Stop
from forge.relay.gates import Command
from forge.relay.run_state import Run
from forge.relay.workflows.model import Step
from forge.store import changes, worktrees
from forge.store.disk import read_if_present
from forge.store.repo import Repo
from forge.store.worktrees import Scratch
from forge.text.file import TextFile
from forge.text.fingerprints import comparable_bytes, same_content
from forge.text.globs import governs
from forge.text.redaction import redact

_MAX_STORED_PATCH_BYTES = 512 * 1024


class CodeSnapshot(NamedTuple):
    commit: str
    files: list[str]
    refused: list[str]  # changed files that the agent may not change
    masked: list[str]  # files that contained a secret


def patch_of(repo: Repo, run: Run) -> bytes | None:
    """The run's pending code as a patch: empty if there is none, None if it exists only in another clone."""
    if run.work is None:
        return b""
    from_branch, from_turn = worktrees.patch_of(repo, run.work.data["work"]), run.work.data.get("patch")
    return from_turn.encode() if from_branch is None and from_turn is not None else from_branch


def work_data(repo: Repo, snapshot: CodeSnapshot) -> StepData:
    """Store the patch in the turn if possible, because a sync pushes only the run's branch, not the side branch."""
    patch = worktrees.patch_of(repo, snapshot.commit) or b""
    text = patch.decode(errors="replace")
    fits = len(patch) <= _MAX_STORED_PATCH_BYTES and redact(text).encode() == patch
    data = StepData(work=snapshot.commit, files=snapshot.files)
    return data | {"patch": text} if fits else data


@contextmanager
def checkout(repo: Repo, run: Run) -> Iterator[tuple[Scratch, bool]]:
    """Yield a scratch worktree of HEAD with the pending code applied, and whether applying it succeeded."""
    with worktrees.scratch_worktree(repo, run.id) as scratch:
        patch = patch_of(repo, run)
        yield scratch, patch is not None and scratch.apply(patch)


def cannot_apply(run: Run) -> Stop:
    hint = "Continue in the clone that has it, or merge it by hand; or end the run with `forge run --cancel`."
    detail = f"It is on {run.work_branch}, which conflicts with later commits or is not in this clone."
    return Stop("failed", "The code cannot be put on this branch", hint, detail=detail, resumable=True)


def snapshot(project: Project, scratch: Scratch, gates: Sequence[tuple[Step, Command]], message: str) -> CodeSnapshot:
    """Commit an agent's changes, without tool caches, secrets, or files that the agent may not change."""
    repo = project.repo
    tracked = changes.differing(repo, None, scratch.base)
    globs = [glob for step, command in gates for glob in (*step.protect, *protected_files.gate_globs(command, tracked))]
    protects_scripts = any(protected_files.runs_package_scripts(command) for _, command in gates)

    def is_refused(path: str) -> bool:
        file, lowered = scratch.folder / path, path.lower()
        if path.endswith("/") or file.is_symlink() or "\ufffd" in path:  # a turn can only store regular files
            return True
        if protects_scripts and path == protected_files.PACKAGE_FILE and path in tracked:
            return _scripts(read_if_present(file)) != _scripts(repo.blob(scratch.base, path))
        is_record = project.is_record(path) or project.is_record(lowered) or lowered.startswith(f"{OVERRIDES}/")
        return is_record or any(governs(glob.lower(), lowered) for glob in globs)

    changed = [path for path in scratch.changed() if path in tracked or not protected_files.is_tool_output(path)]
    # A single Forge commit cannot turn a file into a folder, or back.
    swapped = set(changed).intersection(parent for path in changed for parent in _parents(path))
    refused = [path for path in changed if is_refused(path) or swapped.intersection([path, *_parents(path)])]
    files = [path for path in changed if path not in refused]
    masked = [path for path in files if _mask_secrets(repo, scratch, path)]
    return CodeSnapshot(scratch.commit(files, message), files, refused, masked)


def land(driver: Driver, run: Run) -> None:
    """Commit the code on the run's branch, as the code agent's turn."""
    work = run.work
    assert work
    with checkout(driver.client.repo, run) as (scratch, is_applied):
        if not is_applied:
            raise cannot_apply(run)
        code_changes = [_change(scratch, path) for path in scratch.changed(with_ignored=True)]

    def record(recording: Recording) -> None:
        repo, paths = recording.project.repo, [change.path for change in code_changes]
        dirty = set(changes.uncommitted(repo))
        conflicting = [
            p for p in paths if p in dirty or not same_content(repo.blob("HEAD", p), recording.files.read(p))
        ]
        conflicting += [p for p in paths if repo.file(p).is_dir() or any(repo.file(up).is_file() for up in _parents(p))]
        if conflicting:
            hint = "Commit, stash or move your changes, then `forge run`."
            reason = "The code would overwrite your uncommitted work"
            raise Stop("waiting", reason, hint, detail=", ".join(conflicting), waits_for="changes")
        keys = CodeData(run=run.id, step=work.data.get("step"), attempt=work.data.get("attempt", 0))
        if comments := [turn.id for turn in run.open_comments]:
            keys["sources"] = comments
        summary = work.text.partition("\n\n")[2] or work.text
        recording.add(TurnKind.CODE, summary, keys, code_changes, actor=Actor("code", agent=True))
        recording.commit(f"{'revise' if run.turns(TurnKind.CODE) else 'implement'} {run.requirement}")

    driver.write(record)
    worktrees.drop_branch(driver.client.checkout, run.work_branch, work.data["work"])


def _parents(path: str) -> list[str]:
    return [parent.as_posix() for parent in PurePosixPath(path).parents][:-1]


def _change(scratch: Scratch, path: str) -> Change:
    file = scratch.folder / path
    content = read_if_present(file)
    return Change(path, content, executable=content is not None and bool(file.stat().st_mode & stat.S_IXUSR))


def _mask_secrets(repo: Repo, scratch: Scratch, path: str) -> bool:
    """Mask secrets in the lines that the agent added, as in any turn. The gate then tests exactly what is committed."""
    data = read_if_present(scratch.folder / path)
    if data is None or comparable_bytes(data) is None:
        return False
    file = TextFile.decode(data)
    masked = redact(mask_keys(file.text))
    if masked == file.text:
        return False
    before = repo.blob(scratch.base, path)
    known = set(TextFile.decode(before).lines) if before and comparable_bytes(before) else set()
    pairs = enumerate(zip(file.text.split("\n"), masked.split("\n"), strict=True))
    added = {number: shown for number, (line, shown) in pairs if line != shown and line not in known}
    for number, shown in added.items():
        file = file.splice(number, number + 1, [shown])
    (scratch.folder / path).write_bytes(file.encode())
    return bool(added)


def _scripts(package: bytes | None) -> object:
    try:
        return json.loads(package or b"{}").get("scripts")
    except (ValueError, AttributeError):
        return None
