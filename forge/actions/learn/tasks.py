"""Edit a task in place in its workplan."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from forge.actions.recording.turns import Recording
from forge.formats.workplans import TaskBlock, read_workplan, set_task_field
from forge.model.errors import ForgeError
from forge.model.session import Change
from forge.model.turn_data import TaskData, TaskEdit, TurnKind
from forge.queries.learn.tasks import Task, find_task
from forge.queries.session_lookup import named_session
from forge.text.display import one_line
from forge.text.file import TextFile
from forge.text.names import field_name


@dataclass(frozen=True)
class TaskSet:
    tasks: list[Task]
    session: str
    session_title: str
    turn: str | None  # None when the task had these values already
    commit: str | None
    writes: list[str]


def set_task(recording: Recording, name: str, fields: Mapping[str, str]) -> TaskSet:
    """The turn goes to the workplan's Session, unless another is named. The current Session stays as it is."""
    project, session_name = recording.project, recording.caller.session
    last = {field_name(key): (_key(key), value) for key, value in fields.items()}
    values = {key: one_line(recording.clean(value, "value")) for key, value in last.values()}
    if not values:
        raise ForgeError("usage", "There is nothing to set.", "Give KEY=VALUE, such as status=done.")
    named = named_session(project, session_name).session.id if session_name else None
    found, before = find_task(project, name, named)
    recording.redirect(named or found.imported.session)
    session = recording.use_session()
    file, task = recording.files.text(found.path) or TextFile(), before
    if file != found.file:
        raise ForgeError("changed-meanwhile", f"{found.path} changed while Forge was reading it.", "Try again.")
    values = {key: value for key, value in values.items() if before.header.fields.get(field_name(key)) != value}
    if not values:
        return TaskSet([found.task(task)], session.id, session.title, None, None, [])
    for key, value in values.items():
        file = set_task_field(file, task, key, value)
        task = _read_back(file, task, key, value, found.path)
    edits = [
        TaskEdit(task=task.id, key=field_name(key), old=before.value(key), new=value) for key, value in values.items()
    ]
    text = f"{task.id}: " + ", ".join(f"{e['key']} {e['old'] or 'unset'} → {e['new'] or 'unset'}" for e in edits)
    data: TaskData = {"workplan": found.plan.id, "import": found.imported.id, "edits": edits}
    recording.save_hand_edits([found.path])
    recording.add(TurnKind.TASK, text, data, [Change(found.path, file.encode())])
    done = recording.commit(f"set task {text}")
    return TaskSet([found.task(task)], done.session, done.session_title, done.turn, done.commit, done.writes)


def _key(key: str) -> str:
    if field_name(key) == "id":
        raise ForgeError("bad-value", "A task's id cannot be set.", "Edit the workplan to change it.")
    if not re.fullmatch(r"\w[\w .-]{0,99}", key):
        raise ForgeError("bad-value", f"“{one_line(key, 40)}” cannot be a key.", "Use letters, digits, `_` and `-`.")
    return key


def _read_back(file: TextFile, task: TaskBlock, key: str, value: str, path: str) -> TaskBlock:
    plan = read_workplan(file, path)
    for block in plan.tasks if plan else ():
        if (block.start, block.id, block.header.fields.get(field_name(key))) == (task.start, task.id, value):
            return block
    message = f"{path}:{task.start + 1} has a task block too unusual to change safely."
    raise ForgeError("unreadable", message, "Write it with one `key: value` per line, or edit it by hand.")
