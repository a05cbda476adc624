"""A workspace as one operation sees it. Each part is brought up to date when first used, and no sooner."""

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
from forge.model.listener import Listener
from forge.store.files import CommitFiles, Files, WorkingFiles, is_listed
from forge.store.repo import Repo
from forge.text.file import TextFile
from forge.text.names import is_markdown

if TYPE_CHECKING:
    from forge.index.catalog.commits import CommitCatalog
    from forge.index.catalog.nodes import NodeCatalog
    from forge.index.catalog.sessions import SessionCatalog
    from forge.index.graph import Graph
    from forge.index.provenance.file_writes import Provenance

T = TypeVar("T")


class Project:
    def __init__(self, repo: Repo, listener: Listener, commit: str | None = None) -> None:
        """With `commit`, the files are that commit's; without, the worktree's."""
        self.repo = repo
        self.listener = listener
        self.commit = commit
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

        return NodeCatalog(self.db, self.files, self.settings, self.listener)

    @cached_property
    def sessions(self) -> "SessionCatalog":
        from forge.index.catalog.sessions import SessionCatalog

        return SessionCatalog(self.db, self.files, self.folders.sessions, self.listener)

    @cached_property
    def history(self) -> "CommitCatalog":
        """Always HEAD's, whichever files are seen."""
        from forge.index.catalog.commits import CommitCatalog

        return CommitCatalog(self.db, self.repo, self.folders)

    @cached_property
    def graph(self) -> "Graph":
        from forge.index.graph import relation_graph

        return relation_graph(self.nodes)

    def at(self, commit: str) -> "Project":
        """The workspace as `commit` holds it, over a private copy of the catalog."""
        past = Project(self.repo, Listener(), commit)
        past.db = self.db.copy()
        return past

    def provenance(self, path: str) -> "Provenance":
        from forge.index.provenance.file_writes import Provenance

        if path not in self._provenances:
            self._provenances[path] = Provenance(self, path)
        return self._provenances[path]

    def is_node(self, path: str) -> bool:
        """Whether a file at `path` is, or would be, in the Ontology or an ADR folder."""
        return is_listed(path, tuple(f"{folder}/" for folder in self.settings.node_folders))

    def is_record(self, path: str) -> bool:
        """Whether `path` is Forge's own or made by it, as against the product's code."""
        if self.folders.in_sessions(path):  # code may share the folder
            return is_markdown(path) or path.endswith("/.gitattributes")
        folders = (self.settings.prd_folder, self.settings.adr_copy_folder, *self.settings.node_folders)
        return path == TEAM_FILE or path.startswith(tuple(f"{folder}/" for folder in folders))

    def governed(self, glob: str, exclusions: tuple[str, ...] = ()) -> list[str]:
        """The tracked files that a glob covers."""
        from bisect import bisect_left

        from forge.text.globs import fixed_folder, governs

        if (key := (glob, *exclusions)) not in self._governed:
            tracked, start = self.files.tracked(), fixed_folder(glob)
            near = tracked[bisect_left(tracked, start) : bisect_left(tracked, start + chr(0x10FFFF))]
            self._governed[key] = [path for path in near if governs(glob, path, exclusions) and self.files.exists(path)]
        return self._governed[key]

    def read(self, path: str) -> bytes | None:
        try:
            return self.files.read(path, limits.NODE_BYTES if self.is_node(path) else limits.SESSION_BYTES)
        except Unreadable as error:
            raise error.about(path) from None

    def text(self, path: str) -> TextFile | None:
        data = self.read(path)
        return None if data is None else TextFile.named(path, data)

    def readable_text(self, path: str) -> TextFile:
        """Empty for a file that is missing or unreadable, where one such must not stop a query."""
        try:
            return self.text(path) or TextFile()
        except ForgeError:
            return TextFile()

    def close(self) -> None:
        if "db" in self.__dict__:
            self.db.close()


def with_project(repo: Repo, listener: Listener, operation: Callable[[Project], T]) -> T:
    """Run `operation` on a fresh view. Run it again if the catalog is damaged, the disk full, or history missing."""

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
            listener.notice("This partial clone cannot download its older files now, so only HEAD's are used.")
            try:
                return attempt(offline)
            except ForgeError as again:
                if again.code != "git-failed":
                    raise
        message = "This needs files that the partial clone has not downloaded, and its remote cannot be reached."
        raise ForgeError("remote-unreachable", message, "Get `git fetch` working, then try again.") from error
