"""The journal, retrospectives, digests and tasks, for the served repository only."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

import forge
from forge.model.journal import AREAS, CATEGORIES, SEVERITIES
from forge.web.access import Reader, Writer
from forge.web.api.operations import InSession, Operations, SessionQuery

router = Operations(tags=["Learn"])


class Note(InSession):
    category: str = Field(description=f"One of {', '.join(CATEGORIES)}.")
    text: str
    area: str | None = Field(None, description=f"One of {', '.join(AREAS)}.")
    severity: str | None = Field(None, description=f"One of {', '.join(SEVERITIES)}.")
    evidence: list[str] = Field([])
    related: list[str] = Field([], description="Turn ids.")


class Reviewing(InSession):
    id: str = Field(description="The id of an improvement, hypothesis, experiment or skill-candidate.")
    message: str


class TaskChange(InSession):
    id: str
    fields: dict[str, str]


@router.post("/note")
def note(writer: Writer, body: Note) -> forge.Recorded:
    """Add an entry to the Session's journal."""
    return body.workspace(writer).note(
        body.category, body.text, area=body.area, severity=body.severity, evidence=body.evidence, related=body.related
    )


@router.get("/retro/session")
def retro_session(workspace: Reader, session: SessionQuery) -> forge.SessionRetro:
    return workspace.retro_session(session)


@router.post("/retro/accept")
def retro_accept(writer: Writer, body: Reviewing) -> forge.Recorded:
    return body.workspace(writer).retro_accept(body.id, body.message)


@router.post("/retro/reject")
def retro_reject(writer: Writer, body: Reviewing) -> forge.Recorded:
    return body.workspace(writer).retro_reject(body.id, body.message)


@router.get("/retro/window")
def retro_window(
    workspace: Reader, days: Annotated[int, Query(ge=1)] = 7, all_branches: bool = False
) -> forge.WindowRetro:
    """The weekly retro. It is never published from here."""
    return workspace.retro_window(days, all_branches=all_branches)


@router.get("/retro/patterns")
def retro_patterns(workspace: Reader) -> forge.PatternCatalog:
    return workspace.retro_patterns()


@router.get("/digest")
def digest(workspace: Reader, session: SessionQuery) -> forge.Digest:
    """A Session's cost and outcome."""
    return workspace.digest(session)


@router.get("/session/env")
def session_env(workspace: Reader, session: SessionQuery) -> dict[str, str]:
    """A Session's correlation variables."""
    return workspace.session_env(session)


@router.get("/tasks")
def tasks(workspace: Reader, status: str | None = None) -> forge.TaskList:
    """The tasks of imported workplans."""
    return workspace.tasks(status=status)


@router.post("/task/set")
def task_set(writer: Writer, body: TaskChange) -> forge.TaskSet:
    """Change a task in place in its workplan."""
    return body.workspace(writer).set_task(body.id, body.fields)
