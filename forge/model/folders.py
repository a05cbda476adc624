"""Where a workspace keeps its nodes and Sessions."""

from typing import NamedTuple

from forge.model.node import DECISION, known_type

CARDS_FOLDER = ".forge/cards"


class Folders(NamedTuple):
    ontology: str
    sessions: str

    def in_ontology(self, path: str) -> bool:
        return path.startswith(f"{self.ontology}/")

    def in_sessions(self, path: str) -> bool:
        return path.startswith(f"{self.sessions}/")

    def node_name(self, path: str) -> str:
        """The node's name as used in messages and relations."""
        return path.removeprefix(f"{self.ontology}/")

    def type_of(self, path: str) -> str | None:
        """A node's type is its folder. A node outside the Ontology is in an ADR folder."""
        if not self.in_ontology(path):
            return DECISION
        folder, slash, _ = self.node_name(path).partition("/")
        return (known_type(folder) or folder) if slash else None

    @property
    def sessions_in_history(self) -> list[str]:
        """The folders that may contain Sessions in older commits: the configured one and the default."""
        return list(dict.fromkeys([self.sessions, DEFAULT_FOLDERS.sessions]))


DEFAULT_FOLDERS = Folders("ontology", "sessions")
