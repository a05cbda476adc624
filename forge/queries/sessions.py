"""List Sessions, or show one with its timeline."""

from dataclasses import dataclass, field

from forge.index.project import Project
from forge.model.session import SESSION_STATUSES, Artifact, Session, Turn
from forge.queries.arguments import one_of
from forge.queries.session_lookup import find_session, statuses


@dataclass(frozen=True)
class SessionSummary:
    id: str
    title: str
    status: str
    path: str
    updated: str | None
    branch: str | None = field(default=None, kw_only=True)  # where it was read


@dataclass(frozen=True)
class SessionList:
    sessions: list[SessionSummary]


@dataclass(frozen=True)
class TurnSummary:
    id: str
    at: str
    actor: str
    kind: str
    text: str
    writes: list[str]
    agent: bool
    recorded_by: str | None
    decision: str | None


@dataclass(frozen=True)
class SessionDetail(SessionSummary):
    participants: list[str]
    ontology: list[str]
    artifacts: list[Artifact]
    turns: list[TurnSummary]


def list_sessions(project: Project, status: str | None = None) -> SessionList:
    wanted = one_of("status", status, SESSION_STATUSES) if status else None
    entries, branch = project.sessions.all(), project.repo.branch()
    return SessionList(
        [
            SessionSummary(entry.id, entry.title, actual, entry.path, entry.updated or None, branch=branch)
            for entry, actual in zip(entries, statuses(project, entries), strict=True)
            if wanted in (None, actual)
        ]
    )


def show_session(project: Project, name: str | None) -> SessionDetail:
    session = find_session(project, name).session
    return SessionDetail(
        **vars(summarize_session(project, session)),
        participants=session.participants,
        ontology=session.ontology,
        artifacts=session.artifacts,
        turns=[summarize_turn(turn) for turn in session.turns],
    )


def summarize_session(project: Project, session: Session) -> SessionSummary:
    return summary_of(session, statuses(project, [session])[0], project.repo.branch())


def summary_of(session: Session, status: str, branch: str | None) -> SessionSummary:
    updated = session.turns[-1].at if session.turns else None
    return SessionSummary(session.id, session.title, status, session.path, updated, branch=branch)


def summarize_turn(turn: Turn) -> TurnSummary:
    paths = [write.path for write in turn.writes]
    return TurnSummary(
        turn.id,
        turn.at,
        turn.actor,
        turn.kind.value,
        turn.text,
        paths,
        turn.agent,
        turn.recorded_by,
        turn.data.get("decision"),
    )
