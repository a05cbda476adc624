"""The workflows a repository can run: its own in `.forge/workflows`, then the built-in templates."""

import re
from dataclasses import dataclass
from importlib import resources

from forge.config import OVERRIDES
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.arguments import one_of
from forge.relay.workflows.model import Workflow
from forge.relay.workflows.reader import NAME, NAME_RULE, read_workflow
from forge.store.disk import write_atomically
from forge.text.display import one_line

DEFAULT = "zero-to-pr"
TEMPLATES = (DEFAULT, "implement-and-verify", "dual-critic-review", "spec-and-plan")
_FOLDER = f"{OVERRIDES}/workflows"
_SCAFFOLD = """\
description: Say here what this workflow is for.
steps:
  implement:
    kind: agent          # agent, gate, approval, review or publish
    role: code           # pm, architect or code
    access: write        # or read-only
    max_attempts: 1
    on:
      done: completed    # a step's name, or an end: completed, failed, cancelled
"""


@dataclass(frozen=True)
class WorkflowSummary:
    name: str
    path: str | None  # None for a built-in one
    description: str | None
    steps: list[str]
    problem: str | None


@dataclass(frozen=True)
class WorkflowList:
    workflows: list[WorkflowSummary]


def load_workflow(project: Project, name: str) -> Workflow:
    own = _own_files(project)
    if name in own:
        file = project.text(own[name])
        return read_workflow(file.text if file else "", own[name])
    if name in TEMPLATES:
        return read_workflow(_template(name), name)
    hint = f"Use one of: {', '.join(dict.fromkeys([*own, *TEMPLATES]))}. Or make it with `forge workflow add NAME`."
    raise ForgeError("no-such-workflow", f"There is no workflow “{one_line(name, 80)}”.", hint)


def list_workflows(project: Project) -> WorkflowList:
    """A broken file is listed with its problem, and the other workflows are still listed."""
    own = _own_files(project)
    return WorkflowList([_summary(project, name, own.get(name)) for name in dict.fromkeys([*own, *TEMPLATES])])


def add_workflow(project: Project, name: str, template: str | None, file: tuple[str, str] | None) -> WorkflowSummary:
    """Write a workflow for the user to edit and commit. `file` is the name and the text of one to copy."""
    if template and file:
        raise ForgeError("usage", "Both --template and --file are given.", "Give one of them.")
    if not re.fullmatch(NAME, name):
        raise ForgeError("bad-name", f"“{one_line(name, 80)}” is not a valid workflow name.", NAME_RULE)
    if taken := next((path for own, path in _own_files(project).items() if own.casefold() == name.casefold()), None):
        raise ForgeError("already-exists", f"{taken} already exists.", "Edit it, or choose another name.")
    if file:
        source = read_workflow(file[1], file[0]).source
    else:
        source = _template(one_of("template", template, TEMPLATES)) if template else _SCAFFOLD
    path = f"{_FOLDER}/{name}.yaml"
    write_atomically(project.repo.file(path), source.encode())
    return _summary(project, name, path)


def _summary(project: Project, name: str, path: str | None) -> WorkflowSummary:
    try:
        workflow = load_workflow(project, name)
    except ForgeError as error:
        return WorkflowSummary(name, path, None, [], str(error))
    return WorkflowSummary(name, path, workflow.description or None, list(workflow.steps), None)


def _own_files(project: Project) -> dict[str, str]:
    folder = project.repo.file(_FOLDER)
    files = sorted([*folder.glob("*.yml"), *folder.glob("*.yaml")], key=lambda file: file.stem)
    return {file.stem: f"{_FOLDER}/{file.name}" for file in files}


def _template(name: str) -> str:
    return (resources.files("forge.relay.workflows") / "templates" / f"{name}.yaml").read_text("utf-8")
