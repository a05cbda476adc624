"""A live Session: start it, add messages, undo them, rename or close it, link its artifacts, and write its journal."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

import forge
from forge.index.project import Project
from forge.queries.session_lookup import named_session
from forge.relay.run_state import latest_run
from forge.relay.workflows.catalog import list_workflows
from forge.store.lock import is_locked
from forge.text.fingerprints import digest
from forge.web import access
from forge.web.pages.addresses import LAST_PAGE, Address
from forge.web.pages.reader import Page, Reader, no_such_page
from forge.web.pages.refusals import refusal_of
from forge.web.pages.routes.responses import (
    Typed,
    address_in,
    bad_action,
    latest_url,
    lines_of,
    number_in,
    show,
    submit,
)
from forge.web.pages.views.sessions import replay_page, retro_page, session_page, sessions_page
from forge.web.runs import BackgroundRuns
from forge.workspace import Workspace
from forge.workspace.base import read_project

router = APIRouter()
_ACTIONS: dict[str, Callable[[Workspace, dict[str, str]], object]] = {
    "pause": lambda workspace, _: workspace.pause_session(),
    "resume": lambda workspace, _: workspace.resume_session(),
    "ship": lambda workspace, _: workspace.ship_session(),
    "rename": lambda workspace, typed: workspace.rename_session(typed["title"]),
    "undo": lambda workspace, typed: workspace.undo(typed["turn"]),
    "prd": lambda workspace, _: workspace.write_prd(),
    "adr": lambda workspace, _: workspace.write_adrs(),
    "link": lambda workspace, typed: workspace.link_url(typed["url"]),
    "minutes": lambda workspace, typed: workspace.import_minutes(typed["minutes"]),
}


def live_page(reader: Reader, runs: BackgroundRuns, name: str, number: int = LAST_PAGE) -> Page:
    """The timeline, with the state of the Session's run."""
    project = reader.project
    session_id = name if project.sessions.get(name) else named_session(project, name).session.id
    # Read these first, so that anything that happens while the page is built is detected as a change.
    beat = _etag(project, session_id, runs)
    is_running, activity = runs.is_running(session_id), runs.activity(session_id)
    page = session_page(reader, Address("sessions", session_id, number))
    run, error = latest_run(page.values["session"]), runs.last_error(session_id)
    return page.adding(
        beat=beat,
        run=run,
        is_running=is_running or bool(run and not run.is_over and is_locked(project.repo, run.id)),
        activity=activity,
        run_error=refusal_of(error) if error and run and not run.stop else None,
        workflows=[workflow.name for workflow in list_workflows(project).workflows],
    )


def _etag(project: Project, session_id: str, runs: BackgroundRuns) -> str:
    """A value that changes whenever the Session's page would change."""
    entry = project.sessions.get(session_id)
    if entry is None:
        raise no_such_page()
    activity = runs.activity(session_id)
    state = project.repo.branch(), runs.is_running(session_id), activity and (activity.step, activity.queued)
    return digest(f"{len(project.read(entry.path) or b'')} {state}".encode())


@router.get("/sessions/{session}")
def timeline(request: Request, workspace: access.Reader, runs: access.Runs, session: str) -> Response:
    number = number_in(request, "page") or LAST_PAGE
    return show(request, workspace, lambda reader: live_page(reader, runs, session, number))


@router.get("/replay/{session}")
def replay(request: Request, workspace: access.Reader, session: str) -> Response:
    address = address_in(request, "replay", session)
    return show(request, workspace, lambda reader: replay_page(reader, address, number_in(request, "step")))


@router.get("/retro/{session}")
def retro(request: Request, workspace: access.Reader, session: str) -> Response:
    return show(request, workspace, lambda reader: retro_page(reader, Address("retro", session)))


@router.get("/pulse/{session}")
def pulse(workspace: access.Reader, runs: access.Runs, session: str) -> Response:
    return PlainTextResponse(read_project(workspace, lambda project: _etag(project, session, runs)))


@router.post("/sessions")
def start(request: Request, workspace: access.Writer, typed: Typed) -> Response:
    def act() -> Address:
        started = workspace.new_session(typed["title"], branch=True if typed["branch"] else None)
        return Address("sessions", started.id, 0)

    return submit(request, workspace, typed, act, lambda reader: sessions_page(reader, Address("sessions")))


@router.post("/sessions/{session}/say")
def say(request: Request, workspace: access.Writer, runs: access.Runs, typed: Typed, session: str) -> Response:
    def act() -> str:
        said = workspace.in_session(session).say(typed["text"], goal=bool(typed["goal"]))
        return latest_url(said.session, said.turn)

    return submit(request, workspace, typed, act, lambda reader: live_page(reader, runs, session))


@router.post("/sessions/{session}/ask")
def ask(request: Request, workspace: access.Writer, runs: access.Runs, typed: Typed, session: str) -> Response:
    def act() -> str:
        asked = workspace.in_session(session).ask(typed["text"], to=typed["to"])
        return latest_url(asked.session, asked.turn)

    return submit(request, workspace, typed, act, lambda reader: live_page(reader, runs, session))


@router.post("/sessions/{session}")
def session_action(
    request: Request, workspace: access.Writer, runs: access.Runs, typed: Typed, session: str
) -> Response:
    def act() -> str | Address:
        if typed["do"] == "distill":
            found = workspace.distill(session)
            access.notices_of(request).extend(
                filter(None, [found.failure, None if found.proposals else "Nothing new to propose."])
            )
            return Address("inbox") if found.proposals else latest_url(session)
        if typed["do"] not in _ACTIONS:
            raise bad_action()
        done = _ACTIONS[typed["do"]](workspace.in_session(session), typed)
        if isinstance(done, forge.Documents) and done.commit is None:  # there is no new turn to show
            access.notices_of(request).append("That is up to date already, so nothing was recorded.")
        return latest_url(session)

    return submit(request, workspace, typed, act, lambda reader: live_page(reader, runs, session))


@router.post("/retro/{session}")
def update_journal(request: Request, workspace: access.Writer, typed: Typed, session: str) -> Response:
    """Record a verdict, how a contradiction was settled, or a new journal entry."""
    own, address = workspace.in_session(session), Address("retro", session)

    def act() -> Address:
        if typed["id"]:
            (own.retro_accept if typed["verdict"] == "accept" else own.retro_reject)(typed["id"], typed["message"])
        elif typed["settles"]:
            own.note("decision", typed["message"], related=[typed["settles"]])
        else:
            own.note(typed["category"], typed["text"], area=typed["area"] or None, evidence=lines_of(typed["evidence"]))
        return address

    return submit(request, workspace, typed, act, lambda reader: retro_page(reader, address))
