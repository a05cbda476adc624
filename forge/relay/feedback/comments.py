"""Take review comments and failed checks from a pull request into its run, and reply to them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from forge.actions.client import Client
from forge.actions.recording.turns import Recording
from forge.model.errors import ForgeError
from forge.model.session import Actor, Turn
from forge.model.turn_data import CommentData, StepData, TurnKind, place_of
from forge.relay.driver import RELAY, Driver
from forge.relay.pull_requests import find_open
from forge.relay.run_state import Run
from forge.store.remote import remotes
from forge.text.display import counted, listed, one_line
from forge.text.names import is_chinese

if TYPE_CHECKING:
    from forge.hosts.reviews import Feedback, OpenPullRequest

_MAX_COMMENTS = 40  # in one round
_MAX_LENGTH = 20_000


def require_open(client: Client, run: Run) -> "OpenPullRequest":
    """The current branch's pull request. Pushing to the branch of a merged one would open a second."""
    target = remotes.route(client.repo).target
    if pull := find_open(client, target):
        return pull
    hint = "If it was merged, start the next change with `forge run REQUIREMENT`. Otherwise reopen it."
    raise ForgeError("nothing-to-revise", f"The pull request {run.pull_request or target.name} is not open.", hint)


def known_ids(run: Run) -> set[str | None]:
    """A comment that the Session has is never taken again, even if its turn was undone."""
    return {turn.data.get("comment") for turn in run.session.turns}


def new_feedback(client: Client, run: Run, pull: "OpenPullRequest", anyone: bool) -> list["Feedback"]:
    known = known_ids(run)
    new = [item for item in pull.feedback() if item.id not in known]
    if not anyone and (strangers := {item.author for item in new if not item.is_trusted}):
        client.listener.notice(
            f"Comments by {listed(strangers, 5)} are left out, as they may not have write access. "
            "If you have read and trust them, run `forge revise --anyone`."
        )
        new = [item for item in new if item.is_trusted]
    if len(new) > _MAX_COMMENTS:
        client.listener.notice(f"This round takes {_MAX_COMMENTS} of {len(new)} comments. Run it again for the rest.")
    return new[:_MAX_COMMENTS]


def restart(driver: Driver, run: Run, name: str, step: str, feedback: Sequence["Feedback"], message: str) -> list[Turn]:
    """Record the comments, and send the run back to `step`, in one commit. Returns the comments' turns."""

    def record(recording: Recording) -> list[Turn]:
        turns = [
            recording.add(
                TurnKind.COMMENT,
                recording.masked(item.text)[:_MAX_LENGTH],
                _data(run, item),
                actor=Actor(item.author, item.kind == "check"),
            )
            for item in feedback
        ]
        turns += [recording.add(TurnKind.COMMENT, message, CommentData(run=run.id))] if message else []
        text = f"Back to {step}" + f", with {counted(len(turns), 'comment')}" * bool(turns)
        data = StepData(run=run.id, step=name, attempt=run.attempt(name), workflow=run.workflow, step_kind=name)
        data |= {"outcome": "done", "ok": True, "next": step, "restart": True}
        if run.state == "cancelled":
            data["work"] = ""  # the cancelled round's code is not carried on
        recording.add(TurnKind.STEP, text, data, actor=RELAY)
        recording.commit(f"{name}: {text}")
        return turns

    return driver.write(record, message)


def _data(run: Run, item: "Feedback") -> CommentData:
    about = {
        "thread": item.thread,
        "path": item.path,
        "line": item.line,
        "url": item.url,
        "check": item.kind == "check",
    }
    return cast(
        CommentData, {"run": run.id, "comment": item.id} | {key: value for key, value in about.items() if value}
    )


def send_replies(client: Client, run: Run, pull: "OpenPullRequest") -> None:
    """Safe to repeat: the host keeps one reply for each comment."""
    # An earlier attempt's answers describe code that did not pass.
    said = run.code_steps[-1].data.get("report", {}).get("replies", {}) if run.code_steps else {}
    code = run.last(TurnKind.CODE)
    commit = (client.repo.tip() or "")[:12] if code and code.writes else None
    for turn in run.open_comments:
        if (name := turn.data.get("comment")) and not turn.data.get("check"):
            pull.reply(name, turn.data.get("thread"), _reply(turn, said.get(turn.id), commit))


def _reply(comment: Turn, said: str | None, commit: str | None) -> str:
    """Forge adds only what it knows itself. In a conversation with no threads, the reply quotes its comment."""
    is_in_chinese = is_chinese(comment.text)
    silence = "Code 代理没有回答这条评论。" if is_in_chinese else "The Code agent gave no answer to this comment."
    pushed = f"已推送到 {commit}。" if is_in_chinese else f"Pushed as of {commit}."
    unchanged = "没有文件改动。" if is_in_chinese else "No file was changed."
    about = " · ".join(filter(None, (comment.actor, place_of(comment.data), comment.data.get("url"))))
    quoted = "" if comment.data.get("thread") else f"> {one_line(comment.text, 200)}\n>\n> {about}"
    parts = [quoted, said or silence, pushed if commit else unchanged]
    return "\n\n".join(filter(None, parts))
