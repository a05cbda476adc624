"""Write a Session as a product requirements document."""

from forge.actions.artifacts import Documents, write_documents
from forge.actions.recording.turns import Recording
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name
from forge.model.node import DECISION
from forge.model.session import Session
from forge.model.turn_data import TurnKind
from forge.reports.rendering import Markdown, render
from forge.reports.session_facts import node_facts, session_nodes, source_of
from forge.text.escaping import href
from forge.text.names import is_chinese, relative, slug

_PRIORITIES = {"high": 0, "高": 0, "medium": 1, "中": 1, "low": 3, "低": 3}


def write_prd(recording: Recording, force: bool = False) -> Documents:
    project = recording.project
    session = recording.use_session(any_status=True)
    earlier = (current_name(project, artifact.ref) for artifact in session.artifacts if artifact.kind == "prd")
    path = next(filter(None, earlier), f"{project.settings.prd_folder}/{slug(session.title)}-{session.id[5:9]}.md")
    return write_documents(recording, "prd", {path: render_prd(project, session, path)}, force)


def render_prd(project: Project, session: Session, path: str) -> str:
    nodes = [node_facts(project, session, node, turn, path) for node, turn in session_nodes(project, session)]
    turns = session.effective_turns
    said = [source_of(session, turn, path) for turn in turns if turn.kind in (TurnKind.MESSAGE, TurnKind.RUN)]
    stated = session.goal or next((turn for turn in turns if turn.kind == TurnKind.RUN), None)
    goal = source_of(session, stated, path) if stated else None
    goal = goal or next((source for source in said if not source.text.startswith("# ")), None)  # skip a minutes title
    links = [
        {
            "kind": item["kind"],
            "ref": item["ref"],
            "link": _destination(item["ref"], path),
            "source": source_of(session, turn, path),
        }
        for turn in turns
        for item in turn.data.get("artifacts", ())
        if item["kind"] != "prd"
    ]
    return render(
        project,
        "prd.md.j2",
        "zh" if is_chinese(session.title) else "en",
        title=session.title,
        session_link=Markdown(href(relative(session.path, path))),
        started=session.created[:10],
        participants=session.participants,
        goal=goal,
        stories=sorted(
            (n for n in nodes if n.type == "UserStory"),
            key=lambda n: _PRIORITIES.get((n.priority or "").lower(), 2),
        ),
        decisions=[node for node in nodes if node.type == DECISION],
        design=[node for node in nodes if node.type not in ("UserStory", DECISION, "Risk")],
        risks=[node for node in nodes if node.type == "Risk"],
        discussion=[source for source in said if source != goal],
        links=links,
    )


def _destination(ref: str, document: str) -> Markdown:
    if "://" not in ref:
        return Markdown(href(relative(ref, document)))
    return Markdown("".join(f"%{ord(char):02X}" if char in "()<> \\\"'" else char for char in ref))
