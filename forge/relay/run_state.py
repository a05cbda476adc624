"""A run's state, computed from its Session's turns. It is not stored anywhere else."""

import re
from dataclasses import dataclass
from dataclasses import field as with_default

from forge.model.session import Session, Turn
from forge.model.turn_data import TurnData, TurnKind
from forge.text.redaction import redact, redact_values

UNFINISHED = "unfinished"  # running now, or interrupted
STATES = ("waiting", "completed", "failed", "cancelled")


@dataclass(frozen=True)
class ReviewComment:
    author: str
    path: str | None
    line: int | None
    text: str


@dataclass(frozen=True)
class RunResult:
    session: str
    session_title: str
    run: str
    workflow: str
    state: str
    step: str | None
    reason: str | None
    field: str | None  # the setting or limit behind the reason
    detail: str | None
    next: str | None
    waits_for: str | None  # approval, gate-approval, answers, quorum or changes
    branch: str | None
    pull_request: str | None
    work_branch: str | None  # has the pending code, which is not yet on the run's branch
    questions: list[str]
    gates: list[list[str]]  # the commands that approving would allow
    nodes: list[str]
    comments: list[ReviewComment] = with_default(default_factory=list)  # those that this `revise` took in
    can_retry: bool = False


@dataclass(frozen=True)
class Run:
    session: Session
    start: Turn
    since: tuple[Turn, ...]  # every turn after the start that has not been undone, including people's messages

    @property
    def id(self) -> str:
        return self.start.data["run"]

    @property
    def requirement(self) -> str:
        return self.start.text

    @property
    def workflow(self) -> str:
        return redact(self.start.data.get("workflow", ""))

    @property
    def branch(self) -> str | None:
        return redact(self.start.data.get("branch") or "") or None

    @property
    def work_branch(self) -> str:
        return f"forge-work/{self.id}"

    def turns(self, *kinds: TurnKind, step: str | None = None) -> list[Turn]:
        own = (turn for turn in self.since if turn.data.get("run") == self.id and turn.kind in kinds)
        return [turn for turn in own if step is None or turn.data.get("step") == step]

    def is_for(self, requirement: str) -> bool:
        return self.requirement.split() == requirement.split()

    def last(self, *kinds: TurnKind) -> Turn | None:
        return next(reversed(self.turns(*kinds)), None)

    @property
    def is_answered(self) -> bool:
        """Whether anything has been said since the last step."""
        return [turn.kind for turn in self.since if turn.kind in (TurnKind.MESSAGE, TurnKind.STEP)][-1:] == [
            TurnKind.MESSAGE
        ]

    @property
    def position(self) -> str:
        """The step to take next, or the end that has been reached."""
        return redact((self.last(TurnKind.STEP) or self.start).data.get("next", ""))

    def attempt(self, step: str) -> int:
        """The number of the attempt that `step` makes next."""
        return 1 + max((turn.data.get("attempt", 0) for turn in self.turns(TurnKind.STEP, step=step)), default=0)

    @property
    def moves(self) -> list[Turn]:
        """The attempts that count toward limits: those since a restart, except any that halted the run."""
        steps = self.turns(TurnKind.STEP)
        start = max((number + 1 for number, turn in enumerate(steps) if turn.data.get("restart")), default=0)
        return [turn for turn in steps[start:] if not turn.data.get("halted")]

    @property
    def open_comments(self) -> list[Turn]:
        """The review comments that wait for an answer. Cancelling drops only those that were given with `-m`."""
        found: list[Turn] = []
        for turn in self.turns(TurnKind.COMMENT, TurnKind.RUN_STATE):
            state = turn.data.get("state")
            if turn.kind == TurnKind.COMMENT:
                found.append(turn)
            elif state == "completed" and not turn.data.get("no_pr"):
                found = []
            elif state in ("completed", "cancelled"):
                found = [comment for comment in found if "comment" in comment.data]
        return found

    @property
    def code_steps(self) -> list[Turn]:
        """The Code agent's finished attempts, oldest first."""
        return [turn for turn in self.turns(TurnKind.STEP) if turn.data.get("work") and turn.data.get("ok")]

    @property
    def is_coding(self) -> bool:
        """Whether its last attempt was at the code or its checks, so that the plan still holds."""
        return self.work is not None and bool(self.moves) and self.moves[-1].data.get("step_kind") != "approval"

    @property
    def can_retry(self) -> bool:
        return self.state == "failed" and self.is_over and self.is_coding

    @property
    def stop(self) -> Turn | None:
        """The turn that says why the run has stopped, or None if the run has continued since."""
        last = self.last(TurnKind.RUN_STATE, TurnKind.STEP, TurnKind.APPROVAL, TurnKind.CODE)
        return last if last and last.kind == TurnKind.RUN_STATE and last.data.get("state") in STATES else None

    @property
    def _stop_data(self) -> TurnData:
        return redact_values(stop.data) if (stop := self.stop) else {}

    @property
    def state(self) -> str:
        return self._stop_data.get("state") or UNFINISHED

    @property
    def is_over(self) -> bool:
        """A run that failed for a temporary reason, such as a timeout, can be resumed."""
        return self.state not in ("waiting", UNFINISHED) and not self._stop_data.get("resumable")

    @property
    def work(self) -> Turn | None:
        """The step turn with the pending code, which is not yet on the run's branch."""
        last = next(
            (
                t
                for t in reversed(self.turns(TurnKind.STEP, TurnKind.CODE))
                if t.kind == TurnKind.CODE or "work" in t.data
            ),
            None,
        )
        return last if last and last.kind == TurnKind.STEP and last.data.get("work") else None

    @property
    def opens_pr(self) -> bool:
        """`--no-pr` lasts until a round of review begins on a pull request."""
        turns = [self.start, *self.turns(TurnKind.RUN_STATE, TurnKind.STEP)]
        rounds = (n for n, turn in enumerate(turns) if turn.data.get("step_kind") == "revise" and self.pull_request)
        return not any(turn.data.get("no_pr") for turn in turns[max(rounds, default=0) :])

    @property
    def has_pushed(self) -> bool:
        return any(turn.data.get("pushed") for turn in self.turns(TurnKind.STEP))

    @property
    def pull_request(self) -> str | None:
        """A pull request that the Session had before the run counts only once the run has reused it."""
        linked = (a.ref for a in self.session._replace(turns=self.since).artifacts if a.kind == "pr")
        reused = (redact(turn.data.get("pull_request", "")) for turn in self.turns(TurnKind.STEP))
        return next(filter(None, reversed([*reused, *linked])), None)

    @property
    def nodes(self) -> list[str]:
        """The nodes that the run's agents wrote and have not withdrawn."""
        writes = [write for turn in self.turns(TurnKind.AGENT, TurnKind.DECISION) for write in turn.writes]
        first = {write.path: write.before for write in reversed(writes)}
        last = {write.path: write.after for write in writes}
        return [path for path, after in last.items() if after not in (None, first[path])]

    def result(self) -> RunResult:
        stop_data = self._stop_data
        return RunResult(
            session=self.session.id,
            session_title=self.session.title,
            run=self.id,
            workflow=self.workflow,
            state=self.state,
            step=stop_data.get("step") if stop_data else self.position or None,
            reason=stop_data.get("reason"),
            field=stop_data.get("field"),
            detail=stop_data.get("detail"),
            next=stop_data.get("next") if stop_data else "Continue with `forge run`.",
            waits_for=stop_data.get("waits_for"),
            branch=self.branch,
            pull_request=self.pull_request,
            work_branch=self.work_branch if self.work else None,
            questions=stop_data.get("questions", []),
            gates=stop_data.get("gates", []),
            nodes=self.nodes,
            can_retry=self.can_retry,
        )


def latest_run(session: Session) -> Run | None:
    turns = session.effective_turns
    starts = [number for number, turn in enumerate(turns) if _starts_a_run(turn)]
    return Run(session, turns[starts[-1]], tuple(turns[starts[-1] + 1 :])) if starts else None


def _starts_a_run(turn: Turn) -> bool:
    """The run's id is validated because it is used in branch and folder names."""
    return turn.kind == TurnKind.RUN and bool(re.fullmatch(r"\w{1,40}", turn.data.get("run", "")))


def run_of(session: Session) -> RunResult | None:
    """The Session's latest run."""
    run = latest_run(session)
    return run.result() if run else None
