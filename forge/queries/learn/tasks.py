"""The tasks of imported workplans, read from the files as they are now."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from forge.formats.workplans import TaskBlock, Workplan, read_workplan
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.turn_data import TurnKind
from forge.text.display import one_line
from forge.text.file import TextFile
from forge.text.names import field_name, fold

if TYPE_CHECKING:
    from forge.index.catalog.sessions import TurnEntry


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    status: str | None
    priority: str | None
    session: str
    workplan: str
    path: str
    fields: dict[str, Any]  # every key of its block


@dataclass(frozen=True)
class TaskList:
    tasks: list[Task]


class PlanFile(NamedTuple):
    imported: "TurnEntry"  # its latest import
    path: str
    file: TextFile
    plan: Workplan

    def task(self, block: TaskBlock) -> Task:
        place = (self.imported.session, self.plan.id, self.path)
        return Task(block.id, block.title, block.value("status"), block.value("priority"), *place, block.header.fields)


def list_tasks(project: Project, status: str | None = None) -> TaskList:
    tasks = [found.task(block) for found in plan_files(project) for block in found.plan.tasks]
    return TaskList([task for task in tasks if status is None or field_name(task.status or "") == field_name(status)])


def find_task(project: Project, name: str, session: str | None = None) -> tuple[PlanFile, TaskBlock]:
    """Find a task by its id or as WORKPLAN/ID. If several have that id, prefer the one in `session`'s workplan."""
    wanted = fold(one_line(name))
    named = [
        (f"{found.plan.id}/{block.id}", found, block) for found in plan_files(project) for block in found.plan.tasks
    ]
    matches = [match for match in named if wanted in (fold(match[0]), fold(match[2].id))]
    matches = [match for match in matches if match[1].imported.session == session] or matches
    if len(matches) == 1:
        return matches[0][1:]
    if matches:
        places = ", ".join(f"{full} ({found.path}:{block.start + 1})" for full, found, block in matches[:5])
        is_one_plan = len({full for full, _, _ in matches}) == 1
        hint = "Give each task its own id." if is_one_plan else f"Name it with its workplan, as in {matches[0][0]}."
        raise ForgeError("ambiguous-task", f"“{one_line(name, 80)}” could mean {len(matches)} tasks: {places}.", hint)
    from difflib import get_close_matches

    near = get_close_matches(name[:200], list(dict.fromkeys(block.id for _, _, block in named)), 3)
    hint = "`forge task list` shows the tasks." if named else "Import a workplan first: `forge import workplan FILE`."
    raise ForgeError(
        "no-such-task",
        f"There is no task “{one_line(name, 80)}”.",
        f"Did you mean {', '.join(near)}?" if near else hint,
    )


def plan_files(project: Project) -> list[PlanFile]:
    """A missing or damaged file produces a notice, and the other files are still returned."""
    found = []
    for imported in latest_imports(project).values():
        plan_id, path = imported.data.get("workplan", ""), current_path_of(project, imported)
        file = project.readable_text(path) if path else TextFile()
        if path and (plan := read_workplan(file, plan_id)):
            for fault in plan.faults:
                project.listener.notice(str(fault.about(path)))
            found.append(PlanFile(imported, path, file, plan))
        else:
            project.listener.notice(
                f"The workplan {plan_id} cannot be read at {path or imported.data.get('path')}. "
                "If it has moved, run `forge import workplan` on it again."
            )
    # A file whose `id` was changed has been imported under both ids.
    found.sort(key=lambda item: fold(item.plan.id) == fold(item.imported.data.get("workplan", "")))
    return sorted({item.path: item for item in found}.values(), key=lambda item: (fold(item.plan.id), item.path))


def latest_imports(project: Project) -> dict[str, "TurnEntry"]:
    """Each workplan's last import that is not undone, keyed by its Session."""
    return {turn.session: turn for turn in effective_turns(project, TurnKind.WORKPLAN)}


def effective_turns(project: Project, kind: TurnKind) -> list["TurnEntry"]:
    return [turn for turn in project.sessions.turns_of_kind(kind) if not turn.undone]


def current_path_of(project: Project, imported: "TurnEntry") -> str | None:
    """The imported file's current path, following the renames that Git knows about."""
    path = imported.data.get("path", "")
    if project.files.exists(path):
        return path
    from forge.index.provenance.file_writes import current_name

    return current_name(project, path)
