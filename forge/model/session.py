"""A Session: a timeline of turns that records a discussion and the changes it made."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from forge.model.node import Problem
from forge.model.turn_data import TurnData, TurnKind

SESSION_STATUSES = ("active", "paused", "shipped")

Key = tuple[str, str]  # identifies a write: its turn id and path


class Actor(NamedTuple):
    name: str
    agent: bool = False


class Change(NamedTuple):
    """A change that a turn will make to one file. A `content` of None deletes the file."""

    path: str
    content: bytes | None
    moved_from: str | None = None
    is_artifact: bool = False  # an artifact is never treated as a node, even in an ADR folder
    executable: bool = False


class Parent(NamedTuple):
    """An earlier write. `gap` is the diff from its result to the text the next write started from."""

    turn: str
    path: str
    gap: str = ""


class Write(NamedTuple):
    """One file changed by a turn. A hash is None where the file does not exist."""

    path: str
    before: str | None
    after: str | None
    prev: tuple[Parent, ...] = ()
    moved_from: str | None = None
    diff: str | None = None  # None for code and artifacts
    base: str | None = None  # the whole starting text, if it cannot be rebuilt from a parent
    masked: tuple[str | None, str | None] | None = None  # see `diff_hashes`

    @property
    def diff_hashes(self) -> tuple[str | None, str | None]:
        """Hashes of the texts before and after `diff`. Their secret masking may differ from `before` and `after`."""
        return self.masked or (self.before, self.after)


class Turn(NamedTuple):
    id: str
    at: str
    actor: str
    kind: TurnKind
    text: str
    agent: bool = False
    recorded_by: str | None = None
    after: tuple[str, ...] = ()
    writes: tuple[Write, ...] = ()
    data: TurnData = {}  # noqa: RUF012


@dataclass(frozen=True, slots=True)
class Artifact:
    kind: str
    ref: str


class Session(NamedTuple):
    id: str
    title: str
    created: str
    path: str
    turns: tuple[Turn, ...] = ()
    problems: tuple[Problem, ...] = ()
    all_undos: Mapping[str, str] = MappingProxyType({})  # `undos` of every Session in the workspace

    @property
    def undos(self) -> dict[str, str]:
        """Maps each undo turn in this Session to the turn that it undoes."""
        return {turn.id: turn.data.get("undoes", "") for turn in self.turns if turn.kind == TurnKind.UNDO}

    @property
    def effective_turns(self) -> list[Turn]:
        """The turns that are not undone."""
        undone = undone_turns({**self.all_undos, **self.undos})
        return [turn for turn in self.turns if turn.id not in undone]

    @property
    def status(self) -> str:
        """The status according to the turns only. The Session may still count as shipped; see `ships_with`."""
        stated = [
            turn.data["status"]
            for turn in self.turns
            if turn.kind == TurnKind.STATUS
            and turn.data.get("status") in SESSION_STATUSES
            and not turn.data.get("on_merge")
        ]
        return stated[-1] if stated else "active"

    @property
    def goal(self) -> Turn | None:
        """The latest turn that states what the Session is for."""
        return next((turn for turn in reversed(self.effective_turns) if turn.data.get("goal")), None)

    @property
    def ships_with(self) -> str | None:
        """The id of the turn that marks this Session as shipped once it reaches the default branch."""
        changes = [turn for turn in self.turns if turn.kind == TurnKind.STATUS]
        return changes[-1].id if changes and changes[-1].data.get("on_merge") else None

    @property
    def branch(self) -> str | None:
        """The branch that was made for it, or for its latest run."""
        starts = (turn for turn in reversed(self.turns) if turn.kind in (TurnKind.START, TurnKind.RUN))
        return next(filter(None, (turn.data.get("branch") for turn in starts)), None)

    @property
    def participants(self) -> list[str]:
        names = (name for turn in self.effective_turns for name in (turn.actor, *turn.data.get("with", ())))
        return list(dict.fromkeys(names))

    @property
    def ontology(self) -> list[str]:
        """The nodes this Session wrote or linked and did not remove, each under its last path in this Session."""
        paths: dict[str, None] = {}
        for turn in self.effective_turns:
            paths.update(dict.fromkeys(turn.data.get("nodes", ())))
            for write in turn.writes:
                if write.diff is not None and turn.kind != TurnKind.UNDO:
                    paths.pop(write.moved_from or "", None)
                    paths[write.path] = None
                    if write.after is None:
                        del paths[write.path]
        return list(paths)

    @property
    def artifacts(self) -> list[Artifact]:
        linked = (item for turn in self.effective_turns for item in turn.data.get("artifacts", ()))
        return list(dict.fromkeys(Artifact(item["kind"], item["ref"]) for item in linked))

    @property
    def heads(self) -> tuple[str, ...]:
        """The turns that have no successor yet. There is one, or several after a merge."""
        followed = {parent for turn in self.turns for parent in turn.after}
        return tuple(turn.id for turn in self.turns if turn.id not in followed)


def undone_turns(undos: Mapping[str, str]) -> set[str]:
    """The ids of the undone turns, given each undo's target. Undoing an undo restores its target.

    Undos from any Session count. Clocks differ between Sessions, so start from the undos that no other undo targets.
    """
    undone: set[str] = set()
    while last := undos.keys() - set(undos.values()):
        undone |= {undos[undo] for undo in last - undone}
        undos = {undo: target for undo, target in undos.items() if undo not in last}
    return undone
