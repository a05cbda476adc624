"""Prompts from templates. A team overrides one by putting a file of the same name in `.forge/prompts`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from forge.agents.prompt_text import quoted
from forge.config import OVERRIDES
from forge.index.project import Project
from forge.reports.rendering import render_from
from forge.text.display import one_line
from forge.text.redaction import redact

PromptKind = Literal["pm", "architect", "code", "reviewer"]

_MAX_FILES = 400


@dataclass(frozen=True, slots=True)
class PromptMessage:
    speaker: str  # with what they were doing, if that helps: "PM agent, asking", "Developer, rejecting the plan"
    text: str


@dataclass(frozen=True, slots=True)
class NodeText:
    path: str
    text: str  # the whole file as it is now, a person's edits included


@dataclass(frozen=True)
class Briefing:
    """All the data available to a prompt. Each template uses the parts that its role needs, and truncates them."""

    requirement: str
    conversation: Sequence[PromptMessage] = ()  # questions, answers and rejections, oldest first
    stories: Sequence[NodeText] = ()  # from this run
    decisions: Sequence[NodeText] = ()  # from this run
    design: Sequence[NodeText] = ()  # this run's other nodes: architecture, stack and risks
    context: str = ""  # what `forge context` prints
    files: Sequence[str] = ()  # the repository's paths
    excerpts: Sequence[NodeText] = ()  # the start of a few files, for a model that has no tools to read them
    gate_commands: Sequence[str] = ()
    protected: Sequence[str] = ()  # the files of the gates, which the Code agent may not change
    gate_output: str = ""  # of the last gate run
    findings: Sequence[str] = ()  # of the review that sent the work back
    diff: str = ""  # the run's code so far
    instructions: str = ""  # from the workflow step
    comments: Sequence[PromptMessage] = ()  # the review comments and failed checks to answer now
    submitted: str = ""  # the diff of the code that is on the branch already
    summary: str = ""  # what the Code agent said of that code
    may_redesign: bool = False  # whether a comment can still be sent to the Architect


def prompt_for(project: Project, kind: PromptKind, briefing: Briefing, role: str | None = None) -> str:
    """The prompt for a kind of work. A `role` such as `security` uses `security.md.j2` if the team wrote one."""
    has_own = role and re.fullmatch(r"[\w-]+", role) and project.text(f"{OVERRIDES}/prompts/{role}.md.j2")
    values = vars(briefing) | {
        "role": role or kind,
        "folders": project.folders,
        "files": _shallowest(briefing.files),
        "files_left_out": max(len(briefing.files) - _MAX_FILES, 0),
        "quoted": quoted,
        "one_line": one_line,
    }
    name = f"{role if has_own else kind}.md.j2"
    return redact(render_from(project, "prompts", "forge.relay", name, values, escaping=False))


def _shallowest(paths: Sequence[str]) -> list[str]:
    """In a large repository, the top of the tree says most about how it is laid out."""
    return sorted(sorted(paths, key=lambda path: (path.count("/"), path))[:_MAX_FILES])
