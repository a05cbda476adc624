"""Every revision of a file, across renames."""

from dataclasses import dataclass

from forge.index.catalog.commits import Commit
from forge.index.catalog.sessions import Written
from forge.index.project import Project
from forge.queries.node_lookup import find_file
from forge.queries.provenance.who_wrote import in_log_order
from forge.text.names import file_of
from forge.text.redaction import redact


@dataclass(frozen=True)
class Revision:
    """A squash appears once for each turn it contains. `author` is the commit's; `actor` is the turn's."""

    commit: str | None
    at: str
    author: str | None
    session: str | None
    turn: str | None
    path: str
    summary: str
    actor: str | None = None
    session_title: str | None = None


@dataclass(frozen=True)
class History:
    path: str
    revisions: list[Revision]
    history_complete: bool


def history(project: Project, name: str) -> History:
    return history_of(project, find_file(project, name))


def history_of(project: Project, path: str) -> History:
    provenance = project.provenance(file_of(path))
    revisions: list[Revision] = []
    ranks: list[tuple[int, int, str]] = []
    for change in in_log_order(project, provenance.revisions):
        commit = change.commit
        own = [_of_turn(written, commit) for written in reversed(provenance.writes_in(commit.hash))]
        revisions += own or [
            Revision(commit.hash, commit.at, commit.author, None, None, change.path, redact(commit.subject))
        ]
        ranks += [commit.rank] * (len(own) or 1)
    listed = {revision.turn for revision in revisions}
    for written in provenance.in_order:
        if written.turn.id not in listed:  # not committed, or cancelled out within a squash
            elsewhere = provenance.commit_of(written.turn)
            rank = elsewhere.rank if elsewhere else (2**63, 0, "")
            place = sum(other > rank for other in ranks)
            revisions.insert(place, _of_turn(written, elsewhere))
            ranks.insert(place, rank)
    return History(provenance.path, revisions, project.history.is_complete)


def _of_turn(written: Written, commit: Commit | None) -> Revision:
    turn = written.turn
    name, author = (commit.hash, commit.author) if commit else (None, None)
    summary = turn.text.strip().partition("\n")[0]
    return Revision(
        name,
        turn.at,
        author,
        turn.session,
        turn.id,
        written.write.path,
        summary,
        turn.actor,
        turn.session_title,
    )
