"""Link documents and URLs to a Session."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from forge.actions.recording.turns import Recording
from forge.model.errors import ForgeError
from forge.model.session import Artifact, Change
from forge.model.turn_data import ArtifactData, TurnKind
from forge.text.display import one_line
from forge.text.fingerprints import fingerprint
from forge.text.redaction import redact

_PULL_REQUEST = r"/(?:pulls?|merge_requests|pull-requests|pullrequest)/\d+(?:/|$)"


@dataclass(frozen=True)
class Linked:
    kind: str
    ref: str
    session: str
    session_title: str


@dataclass(frozen=True)
class Documents:
    paths: list[str]
    session: str
    session_title: str
    commit: str | None  # None when all were up to date
    left_alone: list[str]  # changed by hand


def link_url(recording: Recording, url: str) -> Linked:
    session = recording.use_session(any_status=True)
    artifact = url_artifact(recording.clean_nonempty(url, "URL").strip())
    if artifact not in session.artifacts:
        recording.add(TurnKind.ARTIFACT, f"Linked {artifact.ref}", artifact_data([artifact]))
        recording.commit(f"link {artifact.ref}")
    return Linked(artifact.kind, artifact.ref, session.id, session.title)


def url_artifact(url: str) -> Artifact:
    if (
        not re.fullmatch(r"(?!javascript|vbscript|data)[a-z][a-z\d+.-]*://\S+", url, re.IGNORECASE)
        or not url.isprintable()
    ):
        raise ForgeError("bad-url", f"“{one_line(url, 80)}” is not a URL.", "Give a full URL, starting with https://.")
    path = urlsplit(re.sub(r"[\[\]]", "", url.encode("ascii", "ignore").decode())).path
    return Artifact("pr" if re.search(_PULL_REQUEST, path) else "link", url)


def artifact_data(artifacts: Sequence[Artifact]) -> ArtifactData:
    return {"artifacts": [{"kind": artifact.kind, "ref": artifact.ref} for artifact in artifacts]}


def write_documents(recording: Recording, kind: str, texts: Mapping[str, str | None], force: bool) -> Documents:
    """Write and link each path. A path whose text is None is only linked. A file changed by hand is not overwritten."""
    session, files = recording.session, recording.files
    contents = {path: redact(text).encode() for path, text in texts.items() if text is not None}
    outdated = [path for path, data in contents.items() if fingerprint(files.read(path)) != fingerprint(data)]
    edited = [path for path in outdated if not force and _was_changed_by_hand(recording, path)]
    changes = [Change(path, contents[path], is_artifact=True) for path in outdated if path not in edited]
    unlinked = [Artifact(kind, path) for path in texts if Artifact(kind, path) not in session.artifacts]
    hint = "Move your changes into the nodes it is generated from, then add --force to regenerate it."
    if edited and len(edited) == len(texts):
        raise ForgeError("changed-by-hand", f"{edited[0]} has been changed by hand, and is not overwritten.", hint)
    for path in edited:
        recording.project.listener.notice(f"{path} has been changed by hand, and is left alone. {hint}")
    commit = None
    if changes or unlinked:
        if force:
            recording.save_hand_edits([change.path for change in changes if files.read(change.path) is not None])
        names = ", ".join(dict.fromkeys([*(change.path for change in changes), *(item.ref for item in unlinked)]))
        recording.add(
            TurnKind.ARTIFACT, f"{kind.upper()}: {names}", artifact_data(unlinked) if unlinked else None, changes
        )
        commit = recording.commit(f"write the {kind.upper()} for {session.title}").commit
    return Documents(list(texts), session.id, session.title, commit, edited)


def _was_changed_by_hand(recording: Recording, path: str) -> bool:
    current = fingerprint(recording.files.read(path))
    if current is None:
        return False
    provenance = recording.project.provenance(path)
    generated = [written for written in provenance.in_order if written.turn.kind in (TurnKind.ARTIFACT, TurnKind.UNDO)]
    if not generated or any(written.write.after == current for written in generated):
        return not generated
    # A formatting hook may have changed the file while Forge was committing it.
    commit = provenance.commit_of(generated[-1].turn)
    is_own_commit = commit and len(provenance.turns_by_commit.get(commit.hash, ())) == 1 and commit.author
    return not (commit and is_own_commit and fingerprint(recording.project.repo.blob(commit.hash, path)) == current)
