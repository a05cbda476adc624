"""A Session's nodes and decisions, as values for templates."""

from dataclasses import dataclass

from forge.actions.nodes.move import moved_to
from forge.formats.markdown.document import Document
from forge.formats.markdown.sections import nested
from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name
from forge.model.node import DECISION, Node, RejectedOption
from forge.model.session import Session, Turn
from forge.model.turn_data import TurnKind
from forge.reports.rendering import Markdown
from forge.text.escaping import href
from forge.text.names import relative


@dataclass(frozen=True)
class Citation:
    """A reference to a turn."""

    id: str
    actor: str
    date: str
    text: str
    link: Markdown


@dataclass(frozen=True)
class NodeFacts:
    path: str
    type: str | None
    title: str
    status: str | None
    date: str | None
    priority: str | None
    chose: str | None
    because: str | None
    over: tuple[RejectedOption, ...]
    body: Markdown  # without the title, and with its headings nested below level 3
    link: Markdown
    source: Citation  # the turn that decided it, or last wrote it


def source_of(session: Session, turn: Turn, document: str) -> Citation:
    """`document` is the path of the file that cites the turn."""
    return _source(session.path, turn, document)


def _source(session_path: str, turn: Turn | TurnEntry, document: str) -> Citation:
    link = Markdown(f"{href(relative(session_path, document))}#{turn.id}")
    return Citation(turn.id, turn.actor, turn.at[:10], turn.text, link)


def session_nodes(project: Project, session: Session) -> list[tuple[Node, Turn]]:
    """The nodes that a Session wrote or linked and that still exist, each with the turn to cite."""
    turns: dict[str, Turn] = {}
    for turn in session.effective_turns:
        retired = turn.data.get("supersedes", ())
        written = [
            w.path for w in turn.writes if w.diff is not None and turn.kind not in (TurnKind.UNDO, TurnKind.MOVE)
        ]
        for path in [*(path for path in written if path not in retired), *turn.data.get("nodes", ())]:
            now = current_name(project, path)
            # For a decision, cite the turn that made it. For any other node, cite the turn that last wrote it.
            if now and (now not in turns or (path in written and turns[now].data.get("decision") != path)):
                turns[now] = turn
    return [(node, turn) for path, turn in turns.items() if (node := project.nodes.get(path))]


def session_decisions(project: Project, session: Session) -> list[tuple[Node, Turn]]:
    return [(node, turn) for node, turn in session_nodes(project, session) if node.type == DECISION]


def node_facts(project: Project, session: Session, node: Node, turn: Turn, document: str) -> NodeFacts:
    parsed = Document(moved_to(project.readable_text(node.path), node.path, document))
    body = "\n".join(nested(parsed.body, parsed.heading or node.title, 3))
    return NodeFacts(
        *(node.path, node.type, node.title, node.status, node.date, parsed.header.text("priority")),
        *(node.chose, node.because, node.over),
        body=Markdown(body),
        link=Markdown(href(relative(node.path, document))),
        source=_rewritten_elsewhere(project, session, node, document) or source_of(session, turn, document),
    )


def _rewritten_elsewhere(project: Project, session: Session, node: Node, document: str) -> Citation | None:
    """A document shows a node's current text, so it cites another Session if that Session wrote the node last."""
    turns = [written.turn for written in project.provenance(node.path).in_order if written.turn.kind != TurnKind.MOVE]
    if node.type == DECISION or not turns or turns[-1].session == session.id:
        return None
    return _source(turns[-1].session_path, turns[-1], document)
