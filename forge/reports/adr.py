"""Write a Session's decisions as numbered MADR files. These are copies; the Decision node remains the source."""

from forge.actions.artifacts import Documents, write_documents
from forge.actions.nodes.move import moved_to
from forge.actions.recording.turns import Recording
from forge.formats import adr
from forge.formats.markdown.document import Document
from forge.formats.markdown.frontmatter import read_header, set_field
from forge.index.project import Project
from forge.index.provenance.file_writes import current_name
from forge.model.errors import ForgeError, naming_file
from forge.model.node import Node
from forge.model.session import Session, Turn
from forge.reports.rendering import Markdown, render
from forge.reports.session_facts import node_facts, session_decisions
from forge.text.file import TextFile
from forge.text.names import slug

_COPY_OF = "forge-copy-of"


def write_adrs(recording: Recording, force: bool = False) -> Documents:
    project = recording.project
    session = recording.use_session(any_status=True)
    decisions = session_decisions(project, session)
    folder = project.settings.adr_copy_folder
    present = sorted(project.files.stamps([folder]))
    originals = {path: read_header(project.readable_text(path).lines).text("forge_copy_of") for path in present}
    copies = {
        current_name(project, original): path
        for path, original in originals.items()
        if original and ".." not in original
    }
    if orphan := copies.get(None):
        project.listener.notice(f"{orphan} is a copy of a decision that no longer exists; delete it.")
    if not decisions:
        raise ForgeError("no-decisions", f"“{session.title}” has no decision.", "Make one with `forge decide`.")
    if not present and (own := [found for found in project.found.adr_folders if found != folder]):
        adopt = f"forge import adr {own[0]} --adopt"
        project.listener.notice(f"This starts {folder}, beside {own[0]}. To write new decisions there, run `{adopt}`.")
    texts: dict[str, str | None] = {}
    for node, turn in decisions:
        if not project.folders.in_ontology(node.path) or node.number is not None:
            texts[node.path] = None  # it is already in an ADR folder
            continue
        path = copies.get(node.path) or f"{folder}/{adr.next_number([*present, *texts]):04d}-{slug(node.title)}.md"
        texts[path] = _copy(project, session, node, turn, path)
    return write_documents(recording, "adr", texts, force)


def _copy(project: Project, session: Session, node: Node, turn: Turn, path: str) -> str:
    record = Document(moved_to(project.readable_text(node.path), node.path, path))
    text = render(
        project,
        "adr.md.j2",
        decision=node_facts(project, session, node, turn, path),
        frontmatter=Markdown("\n".join(record.lines[: record.header.end])),
        record=Markdown(record.body.strip()),
    )
    with naming_file(path):
        return set_field(TextFile(text), _COPY_OF, node.path).text
