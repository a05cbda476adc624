"""One operation's view of a workspace. Each part is refreshed lazily, on first use."""

import json
import sqlite3
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from forge.config import TEAM_FILE, Settings, team_settings
from forge.index.catalog import database
from forge.index.catalog.database import Database
from forge.index.shared_folders import has_unrelated_ontology
from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.model.folders import CARDS_FOLDER
from forge.model.listener import Listener
from forge.store.files import CommitFiles, Files, WorkingFiles, is_listed
from forge.store.repo import Repo
from forge.text.file import TextFile
from forge.text.names import file_of, is_markdown

if TYPE_CHECKING:
    from forge.index.catalog.background import BackgroundCatalog
    from forge.index.catalog.commits import CommitCatalog
    from forge.index.catalog.nodes import NodeCatalog
    from forge.index.catalog.sessions import SessionCatalog
    from forge.index.discovery import Discovery
    from forge.index.graph import Graph
    from forge.index.provenance.file_writes import Provenance

T = TypeVar("T")


class Project:
    def __init__(self, repo: Repo, listener: Listener, commit: str | None = None) -> None:
        """Files are read from `commit` if it is given, otherwise from the worktree."""
        self.repo = repo
        self.listener = listener
        self.commit = commit
        self.shows_sources = True  # whether the caller may see docs, commit messages and what code says
        self._governed: dict[tuple[str, ...], list[str]] = {}
        self._provenances: dict[str, Provenance] = {}
        self.files: Files = CommitFiles(repo, commit) if commit else WorkingFiles(repo)
        try:
            self.settings: Settings = team_settings(self.files.read(TEAM_FILE, limits.NODE_BYTES))
        except Unreadable as error:
            raise error.about(TEAM_FILE) from None
        self.folders = self.settings.folders
        if self.settings.only_type_folders is None and has_unrelated_ontology(self.files, self.folders):
            self.settings = self.settings._replace(only_type_folders=True)

    @cached_property
    def db(self) -> Database:
        return Database(self.repo.cache_dir)

    @cached_property
    def nodes(self) -> "NodeCatalog":
        from forge.index.catalog.nodes import NodeCatalog

        return NodeCatalog(self.db, self.files, self.settings, self.found, self.listener)

    @cached_property
    def found(self) -> "Discovery":
        from forge.index.discovery import Discovery

        return Discovery(self.db, self.repo, self.files, self.settings)

    @cached_property
    def background(self) -> "BackgroundCatalog":
        from forge.index.catalog.background import BackgroundCatalog

        sources, node_files = self.settings.sources, self.nodes.files()
        docs = [path for path in self.found.docs() if path not in node_files]
        catalog = BackgroundCatalog(self.db, self.listener)
        catalog.refresh_docs(self.files, docs)
        catalog.refresh_commits(self.repo, self.history if sources.commits else None, sources.exclude)
        return catalog

    @cached_property
    def sessions(self) -> "SessionCatalog":
        from forge.index.catalog.sessions import SessionCatalog

        return SessionCatalog(self.db, self.files, self.folders.sessions, self.listener)

    @cached_property
    def history(self) -> "CommitCatalog":
        """Always HEAD's history, even when the files come from another commit."""
        from forge.index.catalog.commits import CommitCatalog

        return CommitCatalog(self.db, self.repo, self.folders)

    @cached_property
    def graph(self) -> "Graph":
        from forge.index.graph import relation_graph

        return relation_graph(self.nodes)

    def at(self, commit: str) -> "Project":
        """The workspace at `commit`, using a private copy of the catalog."""
        past = Project(self.repo, Listener(), commit)
        past.db = self.db.copy()
        return past

    def provenance(self, path: str) -> "Provenance":
        from forge.index.provenance.file_writes import Provenance

        if path not in self._provenances:
            self._provenances[path] = Provenance(self, path)
        return self._provenances[path]

    def is_node(self, path: str) -> bool:
        """Whether `path` is in a registered folder, or is an ADR that was found elsewhere."""
        file = file_of(path)
        return self.is_registered(file) or (
            is_markdown(file) and self.found.is_found_adr(file) and bool(self.nodes.in_file(file))
        )

    def is_registered(self, path: str) -> bool:
        """Whether a file at `path` is, or would be, in the Ontology or a registered ADR folder."""
        return is_listed(path, tuple(f"{folder}/" for folder in self.settings.node_folders))

    def is_record(self, path: str) -> bool:
        """Whether `path` belongs to Forge or was generated by it, as opposed to the product's code."""
        if self.folders.in_sessions(path):  # code may share the folder
            return is_markdown(path) or path.endswith("/.gitattributes")
        folders = (CARDS_FOLDER, self.settings.prd_folder, self.settings.adr_copy_folder, *self.settings.node_folders)
        return path == TEAM_FILE or path.startswith(tuple(f"{folder}/" for folder in folders))

    def governed(self, glob: str, exclusions: tuple[str, ...] = ()) -> list[str]:
        """The tracked files that a glob covers."""
        from bisect import bisect_left

        from forge.text.globs import governs, literal_prefix

        if (key := (glob, *exclusions)) not in self._governed:
            tracked, start = self.files.tracked(), literal_prefix(glob)
            near = tracked[bisect_left(tracked, start) : bisect_left(tracked, start + chr(0x10FFFF))]
            self._governed[key] = [path for path in near if governs(glob, path, exclusions) and self.files.exists(path)]
        return self._governed[key]

    def read(self, path: str) -> bytes | None:
        try:
            return self.files.read(path, limits.NODE_BYTES if self.is_registered(path) else limits.SESSION_BYTES)
        except Unreadable as error:
            raise error.about(path) from None

    def text(self, path: str) -> TextFile | None:
        """For a decision in a file with several, only that decision's lines. In a found ADR, secrets are masked."""
        file = file_of(path)
        if file != path and (node := self.nodes.get(path)) and node.span:
            return (self.text(file) or TextFile()).only(*node.span)
        data = self.read(path)
        text = None if data is None else TextFile.named(path, data)
        if text and not self.is_registered(path) and self.is_node(path):
            from forge.text.redaction import redact

            return TextFile(redact(text.raw), text.encoding, text.bom)
        return text

    def readable_text(self, path: str) -> TextFile:
        """Returns empty text for a missing or unreadable file, so that one bad file does not stop a query."""
        try:
            return self.text(path) or TextFile()
        except ForgeError:
            return TextFile()

    def close(self) -> None:
        if "db" in self.__dict__:
            self.db.close()


def with_project(repo: Repo, listener: Listener, operation: Callable[[Project], T]) -> T:
    """Run `operation` on a new Project. Retry if the catalog is corrupt, the disk is full, or history is missing."""

    def attempt(repo: Repo, *, in_memory: bool = False) -> T:
        project = Project(repo, listener)
        if in_memory:
            project.db = Database(None)
        try:
            return operation(project)
        finally:
            project.close()

    try:
        return attempt(repo)
    except (sqlite3.DatabaseError, json.JSONDecodeError, OSError) as error:
        if database.is_out_of_space(error):
            listener.notice(f"The cache in {repo.cache_dir} cannot be written; the disk may be full.")
            return attempt(repo, in_memory=True)
        if isinstance(error, OSError | sqlite3.ProgrammingError):
            raise
        database.discard(repo.cache_dir)
        return attempt(repo)
    except ForgeError as error:
        if error.code != "git-failed" or not repo.is_partial_clone():
            raise
        with repo.offline() as offline:
            listener.notice("This partial clone cannot download older files now, so only the files in HEAD are used.")
            try:
                return attempt(offline)
            except ForgeError as again:
                if again.code != "git-failed":
                    raise
        message = "This needs files that the partial clone has not downloaded, and its remote cannot be reached."
        raise ForgeError("remote-unreachable", message, "Get `git fetch` working, then try again.") from error
