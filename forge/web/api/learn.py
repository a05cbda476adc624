"""The journal, retrospectives, digests and tasks, for the served repository alone."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

import forge
from forge.actions.learn.note import note as add_note
from forge.actions.learn.review import review
from forge.actions.learn.tasks import TaskSet, set_task
from forge.model.journal import AREAS, CATEGORIES, SEVERITIES
from forge.queries.learn import digest as digests
from forge.queries.learn.tasks import TaskList, list_tasks
from forge.reports.retro.patterns import PatternCatalog, read_catalog
from forge.reports.retro.session import SessionRetro, session_retro
from forge.reports.retro.window import WindowRetro, window_retro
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
    id: str = Field(description="Of an improvement, hypothesis, experiment or skill-candidate.")
    message: str


class TaskChange(InSession):
    id: str
    fields: dict[str, str]


@router.post("/note")
def note(writer: Writer, body: Note) -> forge.Recorded:
    """Add an entry to the Session's journal."""
    given = (body.category, body.text, body.area, body.severity, body.evidence, body.related)
    return body.client(writer).write("note", lambda recording: add_note(recording, *given), body.text)


@router.get("/retro/session")
def retro_session(client: Reader, session: SessionQuery) -> SessionRetro:
    return client.read(lambda project: session_retro(project, session))


@router.post("/retro/accept")
def retro_accept(writer: Writer, body: Reviewing) -> forge.Recorded:
    return body.client(writer).write("retro accept", lambda r: review(r, body.id, True, body.message), body.message)


@router.post("/retro/reject")
def retro_reject(writer: Writer, body: Reviewing) -> forge.Recorded:
    return body.client(writer).write("retro reject", lambda r: review(r, body.id, False, body.message), body.message)


@router.get("/retro/window")
def retro_window(client: Reader, days: Annotated[int, Query(ge=1)] = 7, all_branches: bool = False) -> WindowRetro:
    """The weekly retro. It is never published from here."""
    return window_retro([client], days, all_branches=all_branches)


@router.get("/retro/patterns")
def retro_patterns(client: Reader) -> PatternCatalog:
    return client.read(read_catalog)


@router.get("/digest")
def digest(client: Reader, session: SessionQuery) -> digests.Digest:
    """What a Session cost and how it ended."""
    return client.read(lambda project: digests.digest(project, session))


@router.get("/session/env")
def session_env(client: Reader, session: SessionQuery) -> dict[str, str]:
    """A Session's correlation variables."""
    return digests.correlation_variables(digest(client, session))


@router.get("/tasks")
def tasks(client: Reader, status: str | None = None) -> TaskList:
    """The tasks of imported workplans."""
    return client.read(lambda project: list_tasks(project, status))


@router.post("/task/set")
def task_set(writer: Writer, body: TaskChange) -> TaskSet:
    """Change a task where it stands in its workplan."""
    return body.client(writer).write("task set", lambda recording: set_task(recording, body.id, body.fields))
