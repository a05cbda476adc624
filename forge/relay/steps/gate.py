"""The gate step: run the team's command on a fresh checkout with the pending code."""

import os
import shlex
from pathlib import Path

from forge.actions.recording.turns import Recording
from forge.model.errors import ForgeError
from forge.model.turn_data import StepData, TurnKind
from forge.relay import gates, pending_code
from forge.relay.driver import Attempt

_CANNOT_START = 127  # as a shell reports it


def check(attempt: Attempt) -> None:
    run, step = attempt.run, attempt.step
    ((_, command),) = gates.ready_gates(attempt.driver, [step])
    line = shlex.join(command)
    attempt.begin(line, gates.time_limit(attempt.step))
    with pending_code.checkout(attempt.client.repo, run) as (scratch, is_applied):
        verdict = _run_gate(attempt, command, scratch.folder) if is_applied else None
    exit_code, output = verdict or (None, "")
    if verdict is None:
        failure, summary = "work-lost", "The code conflicts with later commits, or is not in this clone"
    elif exit_code is None:
        failure, summary = "timeout", f"`{line}` ran out of time"
    elif exit_code:
        failure, summary = "gate-failure", f"`{line}` failed with exit code {exit_code}"
    elif run.work and not run.work.data.get("files") and not run.turns(TurnKind.CODE):
        failure, summary = "no-change", f"`{line}` passed, but the code agent changed no files"
    else:
        failure, summary = "", f"`{line}` passed"

    def add_turns(recording: Recording) -> None:
        if failure:
            attempt.note(recording, f"The {step.gate} gate: {summary}", failure, "gates")

    data = StepData(command=command, exit_code=exit_code)
    attempt.finish("fail" if failure else "pass", f"{summary}\n\n{output}".strip(), data, add_turns)


def _run_gate(attempt: Attempt, command: gates.Command, folder: Path) -> gates.Verdict:
    """A missing repository script fails the gate, as the agent must provide it. A missing program uses no attempt."""
    try:
        return gates.run_gate(attempt.client.repo, attempt.step, command, folder)
    except ForgeError as error:
        if error.code != "cannot-start" or not os.path.dirname(command[0]) or os.path.isabs(command[0]):
            raise
        return gates.Verdict(_CANNOT_START, error.message)
