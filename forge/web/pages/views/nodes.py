"""The Ontology's folders, a node's card, its revisions, and a linked document."""

from typing import NamedTuple

from forge.formats.commit_reasons import read_message
from forge.formats.markdown.document import Document
from forge.index.project import Project
from forge.index.provenance.file_writes import Provenance
from forge.model.folders import DEFAULT_FOLDERS
from forge.model.node import DECISION
from forge.queries.decisions import deciding_turn, decisions_on
from forge.queries.nodes import card_of
from forge.queries.proposals import verdicts_on
from forge.queries.provenance.history import Revision, history_of
from forge.store import log
from forge.text.diffs import make_diff
from forge.text.fingerprints import comparable_bytes
from forge.text.names import file_of, stem
from forge.web.pages.addresses import Address
from forge.web.pages.paging import paged
from forge.web.pages.reader import DOCUMENT_KINDS, Page, Reader, no_such_page

_ENTRIES_PER_PAGE = 100
_REVISIONS_PER_PAGE = 20


class RevisionDiff(NamedTuple):
    revision: Revision
    diff: str
    agent: bool


def folder_page(reader: Reader, address: Address) -> Page:
    folders, name = reader.tree.folders, address.name
    folder = folders.get(f"{DEFAULT_FOLDERS.ontology}/{name}") or folders.get(name)
    if folder is None:
        raise no_such_page()
    entries = paged(folder.entries, address.page, _ENTRIES_PER_PAGE)
    values = {"folder": folder, "entries": entries, "has_decisions": reader.project.nodes.has_decisions(folder.path)}
    return Page("folder", address._replace(name=folder.path), values, entries.pages)


def node_page(reader: Reader, address: Address) -> Page:
    project, node = reader.project, reader.node(address.name)
    card = card_of(project, node.path)
    is_decision = node.type == DECISION
    values = {
        "node": node,
        "card": card,
        "stale": [reason.message for reason in reader.stale_reasons(node)],
        "decided": deciding_turn(project, node.path) if is_decision else None,
        "verdicts": verdicts_on(project, node.path),
        "decisions": [] if is_decision else decisions_on(project, node.path),
        "links": [link for link in card.relations if link.source == node.path],
        "backlinks": [link for link in card.relations if link.target == node.path],
        "revisions": history_of(project, node.path).revisions,
        "priority": Document(project.readable_text(node.path)).header.text("priority"),
    }
    return Page("node", Address("nodes", node.path), values)


def history_page(reader: Reader, address: Address) -> Page:
    project, node = reader.project, reader.node(address.name)
    found = history_of(project, node.path)
    revisions = paged(found.revisions, address.page, _REVISIONS_PER_PAGE)
    provenance = project.provenance(node.path)
    values = {
        "node": node,
        "revisions": revisions,
        "changes": [_change(provenance, revision) for revision in revisions.items],
        "bodies": commit_bodies(project, [r.commit for r in revisions.items if r.commit and not r.turn]),
        "unsaved": _diff(project.repo.blob("HEAD", file_of(node.path)), project.read(file_of(node.path))),
        "is_complete": found.history_complete,
    }
    return Page("history", address._replace(name=node.path), values, revisions.pages)


def history_pages(project: Project, path: str) -> dict[str, int]:
    """For each commit to a node, the page of its history that the commit is on."""
    revisions = reversed(list(enumerate(history_of(project, path).revisions)))
    return {revision.commit: n // _REVISIONS_PER_PAGE + 1 for n, revision in revisions if revision.commit}


def commit_bodies(project: Project, commits: list[str]) -> dict[str, str]:
    """With secrets masked. Empty for a visitor who may not read commit messages."""
    messages = log.messages(project.repo, commits) if project.shows_sources else {}
    return {commit: read_message(message).body for commit, message in messages.items()}


def document_page(reader: Reader, address: Address) -> Page:
    path, sessions = address.name, reader.project.sessions
    if not reader.is_document(path):
        raise no_such_page()
    file = reader.project.readable_text(path)
    turn = next(turn for kind in DOCUMENT_KINDS for turn in sessions.turns_referring_to(f"artifact {kind}", path))
    return Page("document", address, {"title": Document(file).heading or stem(path), "text": file.text, "turn": turn})


def _change(provenance: Provenance, revision: Revision) -> RevisionDiff:
    if written := provenance.writes.get((revision.turn or "", revision.path)):
        return RevisionDiff(revision, written.write.diff or "", written.turn.agent)
    former = next((r.old_path for r in provenance.revisions if r.commit.hash == revision.commit), None)
    names = [f"{revision.commit}^:{former or revision.path}", f"{revision.commit}:{revision.path}"]
    return RevisionDiff(revision, _diff(*provenance.project.repo.objects(names)), False)


def _diff(old: bytes | None, new: bytes | None) -> str:
    return make_diff(comparable_bytes(old) or [], comparable_bytes(new) or [])
