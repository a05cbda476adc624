"""The approval step: a person approves or rejects the plan."""

import shlex

from forge.actions.nodes.save import add_confirmation
from forge.actions.recording.turns import Recording
from forge.model.turn_data import ApprovalData, TurnKind, in_step
from forge.queries.status import unsaved_nodes
from forge.relay import gates
from forge.relay.driver import Attempt, Stop
from forge.relay.plan_nodes import plan_nodes, set_proposal_status
from forge.text.display import listed, one_line
from forge.text.redaction import redact


def await_approval(attempt: Attempt) -> None:
    steps = attempt.driver.workflow.gates
    if attempt.driver.yes:
        attempt.client.read(lambda project: gates.allow(project, steps, None))
        give_verdict(attempt, "approved", None, "Approved in advance, with --yes")
        return
    commands = attempt.client.read(lambda project: gates.unapproved(project, steps))
    detail = f"Approving also lets this run: {'; '.join(map(shlex.join, commands))}" if commands else ""
    hint = "Read it and edit it as you like, then `forge approve`; or send it back with `forge reject -m TEXT`."
    reason = f"The {'work' if attempt.run.work else 'plan'} needs a person's approval"
    raise Stop("waiting", reason, hint, detail=detail, waits_for="approval", gates=commands)


def give_verdict(attempt: Attempt, verdict: str, message: str | None, default_message: str = "Approved") -> None:
    def add_turns(recording: Recording) -> None:
        changes = set_proposal_status(recording, attempt.run, "accepted" if verdict == "approved" else "rejected")
        retired = [change.path for change in changes if change.path not in attempt.run.nodes]
        data = in_step(attempt.keys, ApprovalData(verdict=verdict, worded=bool(message)))
        if retired:
            data["supersedes"] = retired
        recording.add(TurnKind.APPROVAL, message or default_message, data, changes)
        is_edited = any(turn.kind in (TurnKind.SAVE, TurnKind.WRITE) for turn in (*attempt.run.since, *recording.turns))
        if verdict == "approved" and is_edited:  # otherwise an edited story would leave the approved design stale
            paths = [node.path for node in plan_nodes(recording.project, attempt.run) if node.type != "UserStory"]
            add_confirmation(recording, paths, "The plan holds as edited")
        if others := [path for path in unsaved_nodes(recording.project) if path not in recording.files.contents]:
            recording.project.listener.notice(
                f"Not in the plan, and still unsaved: {listed(others, 8)}. See `forge save`."
            )

    summary = verdict.capitalize() + (f": {one_line(redact(message), 200)}" if message else "")
    attempt.finish(verdict, summary, first=add_turns)
