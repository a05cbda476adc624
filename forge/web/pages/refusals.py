"""Error wording for the pages. Forge's usual hints name commands, which cannot be run in a browser."""

import re
from typing import NamedTuple

from forge.model.errors import ForgeError

_NOT_FOUND = ("Nothing is here", "Search for it, or start from the Ontology.")
_CLOSED = ("This Session is closed", "Resume it, or record this in another Session.")
# A headline, and a hint in place of the error's own.
WORDING = {
    "not-found": _NOT_FOUND,
    "no-such-page": _NOT_FOUND,
    "no-such-session": _NOT_FOUND,
    "no-such-turn": _NOT_FOUND,
    "no-such-node": ("There is no such node", ""),
    "bad-token": ("That token is mistyped, revoked or out of date", ""),
    "bad-csrf": ("This form is out of date", "Go back and copy your text, then reload the page and send it again."),
    "empty-text": ("Something is missing", "Fill it in and send the form again."),
    "nothing-to-write": ("Nothing has changed", "Change the text, the status or a link first."),
    "needs-replace": ("Which section?", "Name the section that the new text replaces."),
    "missing-option": ("Something is missing", "To rewrite a section, give the node, the section and its new text."),
    "needs-evidence": ("Something is missing", "Give the evidence: a turn, a commit, a file or a URL."),
    "stale-edit": (
        "Someone else changed the same lines",
        "Nothing was overwritten, and your text is kept below. Include their change in it, tick the box, and save.",
    ),
    "needs-reason": ("Please give a reason", "It is recorded with your verdict."),
    "run-moved-on": ("The run has advanced", "Check its current state, then answer again."),
    "run-unfinished": ("Another run is not finished", "Continue or cancel that run first."),
    "no-run": ("There is no such run", "Check its current state, or start a new one."),
    "unseen-text": ("Read what you are replacing", "Keep what is still true in your text, then record the decision."),
    "missing-choice": ("Something is missing", "Choose a version of each file, or edit it."),
    "conflict-changed": (
        "The conflict has changed",
        "Nothing was merged, and your text is kept below. Read both versions again, then choose.",
    ),
    "merge-conflict": ("This branch conflicts with the remote", "Settle the conflict from the inbox, then continue."),
    "on-default-branch": ("This Session has no branch of its own", "Sync shares its turns without a pull request."),
    "already-undone": ("That turn is already undone", "To restore it, undo the turn that took it back."),
    "undo-overlap": (
        "That text has changed since",
        "Find the later change under the node's Revisions and undo it first, or edit the node.",
    ),
    "git-busy": ("The owner is changing this branch", "Send the form again when they have finished."),
    "local-changes": ("The owner has unsaved work in the way", "Ask them to record it, then sync again."),
    "remote-unreachable": ("The remote cannot be reached", "Nothing is lost. Try again later."),
    "remote-denied": ("The remote refused access", "Ask the owner of this server to check its credentials."),
    "push-refused": ("The remote refused the push", "Nothing is lost. A protected branch needs a pull request."),
    "no-feedback": ("There is nothing new to act on", "To ask for a change yourself, describe it and press Revise."),
    "run-busy": ("The relay is running", "Wait until it needs a person's input or ends."),
    "no-agent": ("No agent is set up on this server", ""),
    "no-remote": ("There is nowhere to sync to", "The owner of this server can add a Git remote."),
    "already-exists": ("That name is taken", ""),
    "too-large": ("The text is too long", ""),
    "locked": ("Someone else is writing", "Send the form again in a moment."),
    "session-moved": ("The Session has moved", ""),
    "no-such-conflict": ("That conflict is gone", ""),
    "session-paused": _CLOSED,
    "session-shipped": _CLOSED,
}
FALLBACK = "The request failed"
ASK_THE_OWNER = "Try again, or ask the owner of this server."
_COMMAND = r"`(?:forge|git|pip|pipx) [^`]*`"
_CLAUSE = re.compile(rf"(?:[,;] then| and(?: then)? run|, or|;) (?:(?!\. )[^;`])*{_COMMAND}(?:(?!\.(?: |$)).)*")


class ShownRefusal(NamedTuple):
    code: str
    headline: str
    message: str
    hint: str


def refusal_of(error: ForgeError) -> ShownRefusal:
    headline, hint = WORDING.get(error.code, (FALLBACK, ""))
    hint = hint or without_commands(error.hint) or (_NOT_FOUND[1] if error.code == "no-such-node" else ASK_THE_OWNER)
    return ShownRefusal(error.code, headline, error.message, hint)


def without_commands(advice: str) -> str:
    """Forge's own advice, without the clauses and sentences that need a terminal."""
    sentences = re.split(r"(?<=[.?])\s+", _CLAUSE.sub("", advice.partition(" Your text is kept in ")[0]))
    return " ".join(sentence for sentence in sentences if not re.search(_COMMAND, sentence))
