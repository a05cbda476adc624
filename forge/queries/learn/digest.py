"""A Session's cost and outcome, in a stable format for other tools."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeGuard

from forge.index.project import Project
from forge.model.ordering import instant
from forge.model.session import Session, Turn
from forge.model.turn_data import TokenCounts, TurnData, TurnKind, UsageData
from forge.queries.session_lookup import find_session, statuses


@dataclass(frozen=True)
class Cost:
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Digest:
    session_uid: str
    title: str
    repo: str
    flavor: str
    outcome: str
    cost: Cost
    tool_histogram: dict[str, int]
    infra_overhead_share: float
    started_at: str | None
    ended_at: str | None


@dataclass(frozen=True)
class TokenUsage:
    tokens: Counter[str] = field(default_factory=Counter)
    tools: Counter[str] = field(default_factory=Counter)

    @classmethod
    def read(cls, data: UsageData) -> "TokenUsage":
        tokens = data.get("tokens", {})
        return cls(+Counter(input=tokens.get("input", 0), output=tokens.get("output", 0)), +Counter(data.get("tools")))

    def data(self) -> UsageData:
        tokens = TokenCounts(input=self.tokens["input"], output=self.tokens["output"])
        return UsageData(tokens=tokens, tools=dict(sorted(self.tools.items())))

    def __add__(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(self.tokens + other.tokens, self.tools + other.tools)

    def __sub__(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(self.tokens - other.tokens, self.tools - other.tools)

    def __or__(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(self.tokens | other.tokens, self.tools | other.tools)


def digest(project: Project, name: str | None) -> Digest:
    session = find_session(project, name).session
    return digest_of(session, repo_name(project), *statuses(project, [session]))


def digest_of(session: Session, repo_name: str, status: str | None = None) -> Digest:
    """Pass `status` if the Session shipped by a merge to the default branch, since its turns do not show that."""
    turns = session.effective_turns
    usage = usage_of(turn.data for turn in session.turns)  # undone turns still used tokens
    imported = [turn for turn in turns if turn.kind == TurnKind.TRANSCRIPT]
    # Prefer the transcripts' times, so that a note added a week later does not extend the duration.
    spans = [at for turn in imported for at in (turn.data.get("started_at"), turn.data.get("ended_at"))]
    times = sorted(filter(_is_time, spans), key=instant) or sorted((turn.at for turn in session.turns), key=instant)
    calls = usage.tools.total()
    return Digest(
        session.id,
        session.title,
        repo_name,
        _flavor(turns),
        _outcome(turns) or status or session.status,
        Cost(usage.tokens["input"], usage.tokens["output"]),
        dict(sorted(usage.tools.items(), key=lambda item: (-item[1], item[0]))),
        round(sum(count for tool, count in usage.tools.items() if _is_mcp(tool)) / calls, 4) if calls else 0.0,
        times[0] if times else None,
        times[-1] if times else None,
    )


def usage_of(turn_data: Iterable[TurnData]) -> TokenUsage:
    """Total usage of the turns. A transcript part imported by several clones counts once, at its largest values."""
    parts: dict[str, TokenUsage] = defaultdict(TokenUsage)
    usage = TokenUsage()
    for data in turn_data:
        if "part" in data and "total" in data:
            parts[data["part"]] |= TokenUsage.read(data["total"])
        elif "tokens" in data or "tools" in data:
            usage += TokenUsage.read(data)
    return sum(parts.values(), usage)


def repo_name(project: Project) -> str:
    """The main worktree's folder, so that linked worktrees count as one repository."""
    repo = project.repo
    if repo.common_dir == repo.git_dir:
        return repo.checkout.name
    is_hidden = repo.common_dir.name.startswith(".")
    return repo.common_dir.parent.name if is_hidden else repo.common_dir.name.removesuffix(".git")


def correlation_variables(found: Digest) -> dict[str, str]:
    return {
        "FORGE_SESSION": found.session_uid,
        "HELIX_SESSION_UID": found.session_uid,
        "HELIX_REPO": found.repo,
        "HELIX_FLAVOR": found.flavor,
        "HELIX_TOKENS": str(found.cost.input_tokens + found.cost.output_tokens),
        "HELIX_INFRA_OVERHEAD_SHARE": str(found.infra_overhead_share),
    }


def _flavor(turns: list[Turn]) -> str:
    """The transcript's agent, else the agent that wrote the code, else the agent that ran the most steps."""
    steps = [turn for turn in turns if turn.kind == TurnKind.STEP]
    coding = [turn for turn in steps if turn.data.get("role") == "code"]
    for group in ([turn for turn in turns if turn.kind == TurnKind.TRANSCRIPT], coding, steps):
        if named := Counter(flavor for turn in group if (flavor := turn.data.get("flavor"))):
            return named.most_common(1)[0][0]
    return "relay" if any(turn.kind == TurnKind.RUN for turn in turns) else "native"


def _outcome(turns: list[Turn]) -> str | None:
    if running := [
        turn for turn in turns if turn.kind in (TurnKind.RUN, TurnKind.STEP, TurnKind.APPROVAL, TurnKind.RUN_STATE)
    ]:
        return running[-1].data.get("state") or "unfinished"
    imported = [turn for turn in turns if turn.kind == TurnKind.TRANSCRIPT]
    imported.sort(key=lambda turn: (not turn.data.get("subagent"), instant(turn.at)))
    return imported[-1].data.get("outcome") if imported else None


def _is_mcp(tool: str) -> bool:
    """`mcp__server__tool`, or `server__tool` as older Codex releases name it."""
    return "__" in tool.strip("_")


def _is_time(value: str | None) -> TypeGuard[str]:
    try:
        instant(value or "")
    except (ValueError, OverflowError):
        return False
    return True
