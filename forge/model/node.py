"""An Ontology node: what is true now."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

DECISION = "Decision"
TYPES = ("UserStory", "Architecture", "TechStack", "DesignSpec", DECISION, "Risk")
PLAIN_TYPES = tuple(name for name in TYPES if name != DECISION)
STATUSES = ("draft", "review", "final")
DECISION_STATUSES = ("proposed", "accepted", "rejected", "deprecated", "superseded")
RELATIONS = ("implements", "depends_on", "mitigates", "affects", "supersedes")
GOVERNS = "governs"
MENTIONS = "mentions"
SUPERSEDED_BY = "superseded_by"
UNKNOWN_STATUS = "unknown-status"


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int | None
    message: str


class Link(NamedTuple):
    """A reference as written. If `href` is true, `target` is a path relative to the file; otherwise a node name."""

    relation: str
    target: str
    line: int
    href: bool = False


class Scope(NamedTuple):
    """A glob in a node's `governs`, with the later `!` globs that exclude files from it."""

    source: str
    glob: str
    exclusions: tuple[str, ...]
    line: int


@dataclass(frozen=True, slots=True)
class RejectedOption:
    option: str
    reason: str | None = None

    def with_reason(self) -> str:
        return ": ".join(filter(None, (self.option, self.reason)))


class Node(NamedTuple):
    path: str
    type: str | None
    title: str
    status: str | None = None
    date: str | None = None
    aliases: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    substance: str = ""  # a hash of the body's words, ignoring layout and link targets
    problems: tuple[Problem, ...] = ()
    # Only Decisions have the fields below.
    number: int | None = None
    chose: str | None = None
    because: str | None = None
    over: tuple[RejectedOption, ...] = ()
    span: tuple[int, int] | None = None  # its lines (from 0, end exclusive), in a file with several decisions

    @property
    def governs(self) -> list[str]:
        return [link.target for link in self.links if link.relation == GOVERNS]


def scopes_of(source: str, links: Iterable[Link]) -> list[Scope]:
    globs = [link for link in links if link.relation == GOVERNS]
    return [
        Scope(source, link.target, tuple(later.target[1:] for later in globs[n:] if later.target[:1] == "!"), link.line)
        for n, link in enumerate(globs)
        if link.target[:1] != "!"
    ]


def known_type(name: str) -> str | None:
    """The node type that `name` refers to, accepting spellings such as `user-story` and `Decisions`."""
    letters = "".join(filter(str.isalnum, name.lower())).replace("stories", "story").removesuffix("s")
    return next((known for known in TYPES if known.lower() == letters), None)
