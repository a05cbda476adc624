"""The kinds of turn, and what each stores in `data`. This is part of the file format: add keys, never change one."""

from enum import StrEnum
from typing import TypedDict, TypeVar, cast


class TurnKind(StrEnum):
    START = "start"
    RENAME = "rename"
    STATUS = "status"
    MESSAGE = "message"
    DECISION = "decision"
    PROPOSAL = "proposal"
    VERDICT = "verdict"
    DISTILL = "distill"
    WRITE = "write"
    SAVE = "save"
    MOVE = "move"
    REMOVE = "remove"
    LINK = "link"
    CONFIRM = "confirm"
    UNDO = "undo"
    ARTIFACT = "artifact"
    NOTE = "note"
    REVIEW = "review"
    TRANSCRIPT = "transcript"
    WORKPLAN = "workplan"
    TASK = "task"
    RUN = "run"
    STEP = "step"
    AGENT = "agent"
    APPROVAL = "approval"
    CODE = "code"
    RUN_STATE = "run-state"
    COMMENT = "comment"

    @classmethod
    def _missing_(cls, value: object) -> "TurnKind":
        """Accept an unknown kind from a newer release, and keep its name."""
        kind = str.__new__(cls, value)
        kind._name_ = kind._value_ = str(value)
        return kind


# Parts that several kinds share


class WriteData(TypedDict, total=False):
    basis: dict[str, dict[str, str]]  # for each node written, hashes of its text and of its dependencies


class StepKeys(TypedDict, total=False):
    """The run, step and attempt that a turn belongs to."""

    run: str
    step: str | None
    attempt: int


class TokenCounts(TypedDict, total=False):
    input: int
    output: int


class UsageData(TypedDict, total=False):
    tokens: TokenCounts
    tools: dict[str, int]


class CallData(UsageData, total=False):
    role: str
    model: str | None
    flavor: str
    seconds: float


class ReplyProof(TypedDict, total=False):
    reviewer: str
    verdict: str
    request_sha256: str
    reply_sha256: str
    requested_at: str
    replied_at: str


class ReviewQuorum(TypedDict, total=False):
    minimum: int
    effective_minimum: int
    eligible: list[str]
    degraded: bool
    verified: list[ReplyProof]


class ArtifactRef(TypedDict):
    kind: str
    ref: str


class TaskEdit(TypedDict):
    task: str
    key: str
    old: str | None
    new: str


class HeldEdit(TypedDict, total=False):
    """A proposal's change to a node, written only when it is accepted. With no `text`, the node lists the decision."""

    path: str
    section: str | None
    text: str | None
    base: str | None  # the node's revision when this was proposed; None if it did not exist


class SourceData(TypedDict, total=False):
    sources: list[str]  # the turns that led to it
    quotes: list[str]  # their words, checked to be there


class Departure(TypedDict):
    decision: str | None  # its path, if the agent named one that exists
    chose: str
    because: str


class CodeReport(TypedDict, total=False):
    """What the Code agent says about its work, besides its summary."""

    tests: dict[str, str]  # by acceptance criterion
    departures: list[Departure]
    replies: dict[str, str]  # by the comment's turn


# The payloads

StartData = TypedDict("StartData", {"session": str, "title": str, "with": list[str], "branch": str | None}, total=False)
TaskData = TypedDict("TaskData", {"workplan": str, "import": str, "edits": list[TaskEdit]}, total=False)


class RenameData(TypedDict, total=False):
    title: str


class StatusData(TypedDict, total=False):
    status: str
    on_merge: bool


class MessageData(TypedDict, total=False):
    minutes: str  # the hash of the minutes that it was imported from
    goal: bool  # whether this states the Session's goal


class DecisionData(StepKeys, WriteData, SourceData, total=False):
    decision: str
    supersedes: list[str]
    related: list[str]
    held: list[HeldEdit]


class ProposalData(WriteData, SourceData, total=False):
    proposal: str  # the path of a proposed story or risk


class VerdictData(WriteData, total=False):
    verdict: str  # accepted or rejected
    settles: str  # the proposal's path
    decision: str  # the same, for an accepted decision, which explains what this turn wrote
    supersedes: list[str]


class DistillData(CallData, total=False):
    read: list[str]  # the turns that an agent has read


class NodesData(WriteData, total=False):
    nodes: list[str]


class UndoData(WriteData, total=False):
    undoes: str


class ArtifactData(TypedDict, total=False):
    artifacts: list[ArtifactRef]


class NoteData(StepKeys, CallData, total=False):
    category: str
    area: str
    severity: str
    evidence: list[str]
    related: list[str]
    workflow: str
    for_agent: bool  # shown to the agents in their next prompt


class ReviewData(TypedDict, total=False):
    reviewed: str
    verdict: str
    sessions: list[str]
    key: str


class TranscriptData(UsageData, total=False):
    flavor: str
    outcome: str
    started_at: str | None
    ended_at: str | None
    part: str
    total: UsageData  # the running total for the part; `tokens` and `tools` are what this turn adds
    subagent: bool


class WorkplanData(WriteData, total=False):
    workplan: str
    path: str
    name: str
    source: str | None  # the hash of the external file that was imported
    edits: list[TaskEdit]
    hash: str | None


class RunData(TypedDict, total=False):
    run: str
    workflow: str
    branch: str | None
    definition: str
    next: str
    no_pr: bool


class StepData(StepKeys, CallData, total=False):
    workflow: str
    step_kind: str
    outcome: str
    ok: bool
    next: str
    halted: bool
    questions: list[str]
    work: str  # the commit with the code that has not landed yet
    files: list[str]
    patch: str
    command: list[str]
    exit_code: int | None
    review: ReviewQuorum
    findings: list[str]
    pushed: bool
    pull_request: str
    restart: bool  # a person has sent the run back to its code step; limits count from here
    report: CodeReport


class CodeData(StepKeys, SourceData, total=False):
    """`sources` are the comments that the code answers."""


class CommentData(StepKeys, total=False):
    comment: str  # its id on the host; missing if it was given with `-m`
    thread: str
    check: bool  # true for a failed check
    path: str
    line: int
    url: str


class AgentData(StepKeys, CallData, ReplyProof, WriteData, total=False):
    read_only: bool
    cites: list[str]
    findings: list[str]


class ApprovalData(StepKeys, WriteData, total=False):
    verdict: str
    worded: bool  # whether the person wrote the text themselves
    supersedes: list[str]
    gates: list[list[str]]


class RunStateData(StepKeys, WriteData, total=False):
    state: str
    reason: str
    field: str
    detail: str
    next: str
    resumable: bool
    waits_for: str
    gates: list[list[str]]
    questions: list[str]
    no_pr: bool


PAYLOADS: dict[TurnKind, type] = {
    TurnKind.START: StartData,
    TurnKind.RENAME: RenameData,
    TurnKind.STATUS: StatusData,
    TurnKind.MESSAGE: MessageData,
    TurnKind.DECISION: DecisionData,
    TurnKind.PROPOSAL: ProposalData,
    **dict.fromkeys((TurnKind.VERDICT, TurnKind.WRITE), VerdictData),
    TurnKind.DISTILL: DistillData,
    **dict.fromkeys((TurnKind.SAVE, TurnKind.MOVE, TurnKind.REMOVE), WriteData),
    **dict.fromkeys((TurnKind.LINK, TurnKind.CONFIRM), NodesData),
    TurnKind.UNDO: UndoData,
    TurnKind.ARTIFACT: ArtifactData,
    TurnKind.NOTE: NoteData,
    TurnKind.REVIEW: ReviewData,
    TurnKind.TRANSCRIPT: TranscriptData,
    TurnKind.WORKPLAN: WorkplanData,
    TurnKind.TASK: TaskData,
    TurnKind.RUN: RunData,
    TurnKind.STEP: StepData,
    TurnKind.AGENT: AgentData,
    TurnKind.APPROVAL: ApprovalData,
    TurnKind.CODE: CodeData,
    TurnKind.COMMENT: CommentData,
    TurnKind.RUN_STATE: RunStateData,
}
Payload = (
    StartData | RenameData | StatusData | MessageData | DecisionData | NodesData | UndoData | ArtifactData
    | ProposalData | VerdictData | DistillData | NoteData | ReviewData | TranscriptData | WorkplanData | TaskData
    | RunData | StepData | AgentData | ApprovalData | StepKeys | RunStateData | CodeData | CommentData
)  # fmt: skip


class TurnData(
    StartData, RenameData, StatusData, MessageData, DecisionData, NodesData, UndoData, ArtifactData,
    ProposalData, VerdictData, DistillData, NoteData, ReviewData, TranscriptData, WorkplanData, TaskData,
    RunData, StepData, AgentData, ApprovalData, RunStateData, CommentData,
):  # fmt: skip
    """The data of a turn of any kind, as it is read. A key has the same type in every kind that uses it."""


StepPayload = TypeVar("StepPayload", bound=StepKeys)


def in_step(step: StepKeys, data: StepPayload) -> StepPayload:
    """`data`, marked as part of one attempt at a run's step."""
    return cast(StepPayload, {**step, **data})


def place_of(comment: CommentData) -> str:
    """`PATH:LINE`, as far as the comment has them."""
    return ":".join(str(part) for part in (comment.get("path"), comment.get("line")) if part)
