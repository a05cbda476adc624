"""Error wording for the pages. Forge's usual hints name commands, which cannot be run in a browser."""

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
    "run-unfinished": ("Another run is not finished", "Open its Session, and continue or cancel that run."),
    "no-feedback": ("There is nothing new to act on", "To ask for a change yourself, describe it and press Revise."),
    "run-busy": ("The relay is running", "Wait until it needs a person's input or ends."),
    "no-agent": ("No agent is set up on this server", ""),
    "no-remote": ("There is nowhere to sync to", "The owner of this server can add a Git remote."),
    "already-exists": ("That name is taken", ""),
    "too-large": ("The text is too long", ""),
    "locked": ("Someone else is writing", "Send the form again in a moment."),
    "session-paused": _CLOSED,
    "session-shipped": _CLOSED,
}
FALLBACK = "The request failed"


class ShownRefusal(NamedTuple):
    code: str
    headline: str
    message: str
    hint: str


def refusal_of(error: ForgeError) -> ShownRefusal:
    headline, hint = WORDING.get(error.code, (FALLBACK, ""))
    if error.code == "no-such-node" and error.hint.startswith("`"):  # the hint suggests no similar name
        hint = _NOT_FOUND[1]
    return ShownRefusal(error.code, headline, error.message, hint or error.hint)
