"""The last Session to write a file, and the hand edits since."""

from dataclasses import dataclass
from itertools import pairwise

from forge.index.catalog.commits import FileRevision
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name
from forge.index.provenance.last_write import hides_an_edit, last_write
from forge.queries.node_lookup import find_file
from forge.store.log import hashes
from forge.text.fingerprints import same_content
from forge.text.redaction import redact


@dataclass(frozen=True)
class HandEdit:
    commit: str
    author: str | None
    at: str
    subject: str


@dataclass(frozen=True)
class WhoWrote:
    path: str
    session: str | None
    session_title: str | None
    turn: str | None
    actor: str | None
    agent: bool | None
    at: str | None
    commit: str | None
    decision: str | None
    edits_since: list[HandEdit]
    uncommitted: bool
    history_complete: bool


def who_wrote(project: Project, name: str) -> WhoWrote:
    path = find_file(project, name)
    provenance = project.provenance(path)
    history = project.history
    committed = project.repo.blob("HEAD", path)
    last = last_write(provenance, committed)
    turn = last.turn if last else None
    commit = provenance.commit_of(turn) if turn else None
    edits = [revision.commit for revision in in_log_order(project, provenance.hand_revisions)]
    if last and commit:
        earlier = history.ancestors_among(commit, edits)
        edits = [edit for edit in edits if edit.hash not in earlier and edit != commit]
        if hides_an_edit(provenance, last, commit, committed):
            edits.append(commit._replace(author=None))
    return WhoWrote(
        path=path,
        session=turn.session if turn else None,
        session_title=turn.session_title if turn else None,
        turn=turn.id if turn else None,
        actor=turn.actor if turn else None,
        agent=turn.agent if turn else None,
        at=turn.at if turn else None,
        commit=commit.hash if commit and commit.hash not in history.boundary else None,
        decision=decision_of(project, turn) if turn else None,
        edits_since=[HandEdit(edit.hash, edit.author, edit.at, redact(edit.subject)) for edit in edits],
        uncommitted=not same_content(committed, project.read(path)),
        history_complete=history.is_complete,
    )


def decision_of(project: Project, turn: TurnEntry) -> str | None:
    """The current path of the Decision that a turn made."""
    path = turn.data.get("decision")
    return (current_name(project, path) or path) if path else None


def in_log_order(project: Project, revisions: list[FileRevision]) -> list[FileRevision]:
    """Commits made on two branches in the same second are put in the order of `git log`."""
    history = project.history
    ties = ((a.commit, b.commit) for a, b in pairwise(revisions))
    if not history.head or all(a.moment != b.moment or history.descends(a, b) for a, b in ties):
        return revisions
    places = {name: place for place, name in enumerate(hashes(project.repo, history.head))}
    return sorted(revisions, key=lambda revision: places[revision.commit.hash])
