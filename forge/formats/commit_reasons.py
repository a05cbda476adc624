"""Read other people's commit messages for the reasons they give."""

import re
from typing import NamedTuple

from forge.text.redaction import redact

_BOT = r"(?i)\[bot\]|\b(?:bot|dependabot|renovate|greenkeeper|github.actions|weblate|transifex|crowdin)\b"
_BUMP = (
    r"(?i)(?:\w+(?:\([^)]*\))?!?: )?(?:\[[^\]]*\] )?"
    r"(?:(?:(?:bump|update|upgrade|release|prepare|version)(?: \S+){0,5} )?v?\d+(?:\.\d+)+(?:[-+][\w.]+)?"
    r"(?: in \S+)?(?: \(#\d+\))?\.?|bump (?:the )?version\b.*)"
)
_MAX_LENGTH = 20_000
_MERGE = r"Merged? (?:(?:pull request|PR|remote.tracking)\b|(?:branch(?:es)?|tag|commit) (?:'|\S+(?: into \S+)?$))"
# Lines that tools add: trailers, conflict lists and references to other commits.
_BOILERPLATE = (
    r"(?im)^(?:(?:[a-z]+(?:-[a-z]+)*-(?:by|id|on|with|to|session|turn)|cc): .*|#? *Conflicts:(?:\n#?\t.*)*"
    r"|This reverts commit \w+.*(?:\nchanges made to \w+\.)?|\(cherry picked from commit \w+\)|See merge request \S+"
    r"|[^\w\n]{0,8}Generated with \[.*|-{3,})$"
)


class CommitMessage(NamedTuple):
    subject: str
    body: str  # without trailers
    reverts: str | None  # the id of the commit that this one reverts


def read_message(message: str) -> CommitMessage:
    """In a host's merge commit, the first line of the body is the pull request's title, and becomes the subject.

    Secrets are masked.
    """
    message = redact(message)[:_MAX_LENGTH]
    reverted = re.search(r"This reverts commit ([0-9a-f]{40,64})", message)
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    body = re.sub(_BOILERPLATE, "", body).strip()
    if re.match(_MERGE, subject):
        subject, _, body = body.partition("\n")
    return CommitMessage(subject.strip(), body.strip(), reverted and reverted[1])


def is_forges_own(subject: str) -> bool:
    return bool(re.match(r"\w+\(forge\): ", subject))


def may_give_reason(message: CommitMessage, author: str, is_merge: bool) -> bool:
    """False for bots, bare version bumps, merges that say nothing more, and Forge's own commits."""
    if not message.subject or is_forges_own(message.subject):
        return False
    is_bump = re.fullmatch(_BUMP, message.subject[:300]) and not re.search(
        r"\b(?:because|so|for|fix)\b", message.subject
    )
    if not message.body and (is_merge or is_bump):
        return False
    return not re.search(_BOT, author)
