"""Forge keeps the reasons behind a product in Git. What is exported here is public; all else is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from forge.model.limits import VERSION

__version__ = VERSION


# Loaded on first use, so that a command imports only what it needs.
_EXPORTS = {
    "actions.artifacts": "Documents Linked",
    "actions.decisions.decide": "Decided",
    "actions.imports.adr": "ImportedAdrs Skipped",
    "actions.imports.minutes": "ImportedMinutes",
    "actions.init": "Initialized",
    "actions.recording.turns": "Recorded",
    "actions.sessions": "SessionState",
    "actions.sync": "Synced",
    "model.errors": "ForgeError",
    "model.json_form": "to_json",
    "model.node": "Problem RejectedOption",
    "model.session": "Artifact",
    "queries.provenance.blame": "Blame BlameLine",
    "queries.checks.check": "Check",
    "queries.ask.context": "Context",
    "queries.checks.diff": "Diff Governed",
    "queries.provenance.history": "History Revision",
    "queries.ask.impact": "Affected Impact",
    "queries.nodes": "NodeCard NodeList NodeSummary Relation",
    "queries.provenance.replay": "Replay ReplayedTurn",
    "queries.ask.search": "Hit SearchResult",
    "queries.sessions": "SessionDetail SessionList SessionSummary TurnSummary",
    "queries.status": "RunStatus Status",
    "queries.provenance.who_wrote": "HandEdit WhoWrote",
    "queries.ask.why": "Answer Remark Why",
    "workspace": "Workspace",
}

if TYPE_CHECKING:
    from forge.actions.artifacts import Documents as Documents
    from forge.actions.artifacts import Linked as Linked
    from forge.actions.decisions.decide import Decided as Decided
    from forge.actions.imports.adr import ImportedAdrs as ImportedAdrs
    from forge.actions.imports.adr import Skipped as Skipped
    from forge.actions.imports.minutes import ImportedMinutes as ImportedMinutes
    from forge.actions.init import Initialized as Initialized
    from forge.actions.recording.turns import Recorded as Recorded
    from forge.actions.sessions import SessionState as SessionState
    from forge.actions.sync import Synced as Synced
    from forge.model.errors import ForgeError as ForgeError
    from forge.model.json_form import to_json as to_json
    from forge.model.node import Problem as Problem
    from forge.model.node import RejectedOption as RejectedOption
    from forge.model.session import Artifact as Artifact
    from forge.queries.ask.context import Context as Context
    from forge.queries.ask.impact import Affected as Affected
    from forge.queries.ask.impact import Impact as Impact
    from forge.queries.ask.search import Hit as Hit
    from forge.queries.ask.search import SearchResult as SearchResult
    from forge.queries.ask.why import Answer as Answer
    from forge.queries.ask.why import Remark as Remark
    from forge.queries.ask.why import Why as Why
    from forge.queries.checks.check import Check as Check
    from forge.queries.checks.diff import Diff as Diff
    from forge.queries.checks.diff import Governed as Governed
    from forge.queries.nodes import NodeCard as NodeCard
    from forge.queries.nodes import NodeList as NodeList
    from forge.queries.nodes import NodeSummary as NodeSummary
    from forge.queries.nodes import Relation as Relation
    from forge.queries.provenance.blame import Blame as Blame
    from forge.queries.provenance.blame import BlameLine as BlameLine
    from forge.queries.provenance.history import History as History
    from forge.queries.provenance.history import Revision as Revision
    from forge.queries.provenance.replay import Replay as Replay
    from forge.queries.provenance.replay import ReplayedTurn as ReplayedTurn
    from forge.queries.provenance.who_wrote import HandEdit as HandEdit
    from forge.queries.provenance.who_wrote import WhoWrote as WhoWrote
    from forge.queries.sessions import SessionDetail as SessionDetail
    from forge.queries.sessions import SessionList as SessionList
    from forge.queries.sessions import SessionSummary as SessionSummary
    from forge.queries.sessions import TurnSummary as TurnSummary
    from forge.queries.status import RunStatus as RunStatus
    from forge.queries.status import Status as Status
    from forge.workspace import Workspace as Workspace
else:
    __all__ = [name for names in _EXPORTS.values() for name in names.split()]

    def __getattr__(name: str) -> object:
        for module, names in _EXPORTS.items():
            if name in names.split():
                return getattr(import_module(f"forge.{module}"), name)
        raise AttributeError(f"module 'forge' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
