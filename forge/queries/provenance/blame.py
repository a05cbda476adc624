"""Each line's Session, turn and decision, or its Git author."""

from dataclasses import dataclass

from forge.index.project import Project
from forge.index.provenance.attribution import attribute
from forge.model.errors import ForgeError
from forge.queries.node_lookup import find_file, find_node
from forge.queries.provenance.who_wrote import decision_of
from forge.text.names import file_of


@dataclass(frozen=True)
class BlameLine:
    """`author` is Git's, for a line that no turn wrote; `actor` is the turn's."""

    text: str
    session: str | None = None
    turn: str | None = None
    decision: str | None = None
    author: str | None = None
    commit: str | None = None
    actor: str | None = None
    session_title: str | None = None


@dataclass(frozen=True)
class Blame:
    path: str
    lines: list[BlameLine]


def blame(project: Project, name: str, with_code: bool = True) -> Blame:
    return blame_of(project, find_file(project, name) if with_code else find_node(project, name, or_deleted=True))


def blame_of(project: Project, path: str) -> Blame:
    path = file_of(path)
    file = project.text(path)
    if file is None:
        raise ForgeError("no-such-node", f"{path} has been deleted.", "`forge history` shows its revisions.")
    credits = attribute(project.provenance(path), file)
    turns = {credit.turn.id: credit.turn for credit in credits if credit.turn}
    decisions = {turn.id: decision_of(project, turn) for turn in turns.values()}
    lines = []
    for text, (turn, commit, author) in zip(file.lines, credits, strict=True):
        known = None if commit in project.history.boundary else commit
        if turn:
            lines.append(
                BlameLine(
                    text,
                    turn.session,
                    turn.id,
                    decisions[turn.id],
                    None,
                    known,
                    turn.actor,
                    turn.session_title,
                )
            )
        else:
            lines.append(BlameLine(text, author=author, commit=known))
    return Blame(path, lines)
