"""Import workplans as Sessions with tasks. A file in the repository is read in place; one outside is copied in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from forge.actions.client import Client
from forge.actions.imports.adr import Skipped
from forge.actions.imports.paths import files_named, nothing_to_import, shown_path
from forge.actions.recording.turns import Recording
from forge.formats.workplans import Workplan, read_workplan, set_task_field
from forge.index.project import Project
from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.model.ordering import instant
from forge.model.session import Change
from forge.model.turn_data import RenameData, TaskEdit, TurnKind, WorkplanData
from forge.queries.learn.tasks import current_path_of, effective_turns, latest_imports
from forge.store.files import too_large
from forge.store.repo import Repo
from forge.text.display import counted
from forge.text.file import TextFile
from forge.text.fingerprints import fingerprint, same_content
from forge.text.names import MARKDOWN_SUFFIXES, derived_id, fold, slug
from forge.text.redaction import secret_lines

if TYPE_CHECKING:
    from forge.index.catalog.sessions import TurnEntry

WORKPLANS = "workplans"
_HINT = "A workplan has `type: workplan` in its frontmatter, and a fenced `task` block in each `##` section."


@dataclass(frozen=True)
class ImportedWorkplan:
    id: str
    path: str
    title: str
    workplan: str
    file: str
    tasks: int
    commit: str | None  # None when there was nothing new


@dataclass(frozen=True)
class ImportedWorkplans:
    sessions: list[ImportedWorkplan]
    skipped: list[Skipped]


class _Source(NamedTuple):
    name: str
    in_place: bool
    file: TextFile
    plan: Workplan

    @property
    def session(self) -> str:
        return derived_id("sess", "workplan", fold(self.plan.id))


def import_workplans(client: Client, names: Sequence[str], allow_secrets: bool = False) -> ImportedWorkplans:
    """Validate every file first, then make one commit per workplan."""
    sources: dict[str, _Source] = {}
    skipped = []
    for file in files_named(client.repo, names, MARKDOWN_SUFFIXES):
        source = _read(client.repo, file)
        if isinstance(source, Skipped):
            skipped.append(source)
        elif (duplicate := sources.setdefault(source.session, source)) is not source:
            raise _duplicate_id_error(source, duplicate.name)
    if not sources:
        raise nothing_to_import("workplan", skipped, _HINT)
    for source in sources.values():
        client.read(partial(_check, source, allow_secrets))
    imported = [client.write("import workplan", partial(_record, source)) for source in sources.values()]
    return ImportedWorkplans(imported, skipped)


def _read(repo: Repo, path: Path) -> _Source | Skipped:
    name = shown_path(repo, path)
    try:
        if path.stat().st_size > limits.NODE_BYTES:
            raise too_large(limits.NODE_BYTES)
        file = TextFile.decode(path.read_bytes())
    except Unreadable as error:
        return Skipped(name, str(error))
    except OSError as error:
        return Skipped(name, f"cannot be read: {error.strerror}.")
    plan = read_workplan(file, path.stem)
    if plan is None:
        return Skipped(name, "is not a workplan.")
    if plan.faults:
        raise plan.faults[0].about(name)
    in_place = path.is_relative_to(repo.root) and not path.is_relative_to(repo.git_dir)
    return _Source(name, in_place, file, plan)


def _check(source: _Source, allow_secrets: bool, project: Project) -> None:
    repo_path = _repo_path(project, source, latest_imports(project).get(source.session))
    secrets = {} if allow_secrets else secret_lines(source.file.text)
    committed = (project.repo.blob("HEAD", repo_path) or b"").decode(source.file.encoding, "replace") if secrets else ""
    if number := next((number for number, line in secrets.items() if line not in committed), None):
        hint = "Remove it; or, if it is harmless, add --allow-secrets."
        raise ForgeError("secret", f"{source.name}:{number} looks like a secret, and Git history is permanent.", hint)


def _repo_path(project: Project, source: _Source, last: "TurnEntry | None") -> str:
    """The workplan's path in the repository. A workplan has only one path."""
    known = current_path_of(project, last) if last else None
    if source.in_place:
        if known and known != source.name and _contains_workplan(project, known, source):
            raise _duplicate_id_error(source, known)
        return source.name
    if known and _contains_workplan(project, known, source):
        return known
    path = f"{WORKPLANS}/{slug(source.plan.id)}.md"
    is_taken = project.files.exists(path) and not _contains_workplan(project, path, source)
    return f"{path.removesuffix('.md')}-{source.session[5:9]}.md" if is_taken else path


def _contains_workplan(project: Project, path: str, source: _Source) -> bool:
    plan = read_workplan(project.readable_text(path), source.plan.id)
    return plan is not None and fold(plan.id) == fold(source.plan.id)


def _duplicate_id_error(source: _Source, other: str) -> ForgeError:
    message = f"{source.name} and {other} are both the workplan “{source.plan.id}”."
    return ForgeError("duplicate-workplan", message, "Give one of them another `id`, or remove it.")


def _record(source: _Source, recording: Recording) -> ImportedWorkplan:
    project, files, plan = recording.project, recording.files, source.plan
    files.allow_secrets = True  # checked already, with a hint that fits this command
    last = latest_imports(project).get(source.session)
    repo_path = _repo_path(project, source, last)
    session = recording.import_into(source.session, plan.title, recording.now)
    result = partial(ImportedWorkplan, session.id, session.path, plan.title, plan.id, repo_path, len(plan.tasks))
    is_at_same_path = last is not None and last.data.get("path") == repo_path and files.read(repo_path) is not None
    if last and is_at_same_path and _is_already_imported(project, source, last):
        return result(None)
    file = source.file
    data = WorkplanData(workplan=plan.id, path=repo_path, name=plan.title)
    if source.in_place:
        if files.read(repo_path) != file.encode():
            raise ForgeError("changed-meanwhile", f"{repo_path} changed while Forge was reading it.", "Try again.")
        if last and "source" in last.data:  # this is the copy; its external source may be imported again
            data |= {"source": last.data["source"], "edits": list(_edits_since(project, last))}
    else:
        data["source"] = fingerprint(file.encode())
        if (present := files.read(repo_path)) is not None and not same_content(present, file.encode()):
            file, data["edits"] = _with_edits(source, _edits_since(project, last)) if last else (file, [])
            recording.save_hand_edits([repo_path])
            project.listener.notice(f"{repo_path} is updated from {source.name}. Its earlier text is in Git's history.")
    data["hash"] = fingerprint(file.encode())
    if last and last.data.get("name") != plan.title:
        recording.add(TurnKind.RENAME, plan.title, RenameData(title=plan.title))
    changes = [] if same_content(files.recorded(repo_path), file.encode()) else [Change(repo_path, file.encode())]
    count = counted(len(plan.tasks), "task")
    listed = "".join(f"\n{task.id}: {task.title}" for task in plan.tasks)[: limits.TURN_TEXT_BYTES // 8]
    recording.add(TurnKind.WORKPLAN, f"{'Updated' if last else 'Imported'} {plan.id}: {count}{listed}", data, changes)
    return result(recording.commit(f"import workplan {plan.id}").commit)


def _is_already_imported(project: Project, source: _Source, last: "TurnEntry") -> bool:
    """Whether the file is unchanged since the last import, apart from `task set` edits to a file read in place."""
    file_hash = fingerprint(source.file.encode())
    if not source.in_place:
        return file_hash == last.data.get("source")
    written = project.sessions.writes_to(source.name).values()
    later = (item.write.after for item in written if item.turn.data.get("import") == last.id)
    is_committed = same_content(project.repo.blob("HEAD", source.name), source.file.encode())
    return is_committed and last.data.get("name") == source.plan.title and file_hash in (last.data.get("hash"), *later)


def _edits_since(project: Project, last: "TurnEntry") -> Iterator[TaskEdit]:
    """The edits that `task set` made to the copy and that the external file did not have at the last import."""
    turns = [turn for turn in effective_turns(project, TurnKind.TASK) if turn.data.get("import") == last.id]
    for turn in [last, *sorted(turns, key=lambda turn: instant(turn.at))]:
        yield from turn.data.get("edits", [])


def _with_edits(source: _Source, edits: Iterator[TaskEdit]) -> tuple[TextFile, list[TaskEdit]]:
    """Reapply each edit, unless the external file has changed the same value."""
    file, kept = source.file, []
    for edit in edits:
        plan, key = read_workplan(file, source.plan.id), edit["key"]
        for task in plan.tasks if plan else ():
            if task.id == edit["task"] and task.value(key) == edit["old"]:
                file = set_task_field(file, task, key, edit["new"])
                kept.append(edit)
    return file, kept
