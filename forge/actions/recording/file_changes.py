"""The file changes of the turns in one commit."""

from collections.abc import Sequence

from forge.actions.recording.staleness_hashes import Basis, bases_of
from forge.index.project import Project
from forge.index.provenance.attribution import parents_of_next_write
from forge.model import limits
from forge.model.errors import ForgeError
from forge.model.node import Node
from forge.model.session import Change, Parent, Write
from forge.store.commit.path_checks import first_new_secret
from forge.store.files import too_large
from forge.text.diffs import make_diff
from forge.text.file import TextFile, conflict_problems
from forge.text.fingerprints import comparable_bytes, fingerprint, hash_lines, same_content


class FileChanges:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.allow_secrets = False
        self.contents: dict[str, bytes | None] = {}
        self.seen: dict[str, bytes | None] = {}  # contents read from disk, to detect a concurrent save in an editor
        self.executable: set[str] = set()
        self.nodes: dict[str, Node] = {}
        self._last_turns: dict[str, str] = {}
        self._committed: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        """The file's content after the turns added so far."""
        if path not in self.seen:
            self.seen[path] = self._project.read(path)
        return self.contents.get(path, self.seen[path])

    def text(self, path: str) -> TextFile | None:
        data = self.read(path)
        return None if data is None else TextFile.named(path, data)

    def recorded(self, path: str) -> bytes | None:
        """The text that the next write starts from, excluding unsaved edits."""
        if path in self.contents:
            return self.contents[path]
        if path not in self._committed:
            self._committed[path] = self._project.repo.blob("HEAD", path)
            if not same_content(self._committed[path], self.read(path)) and self._is_left_by_uncommitted_turn(path):
                self._committed[path] = self.read(path)
        return self._committed[path]

    def hand_edits(self, paths: Sequence[str]) -> list[Change]:
        unsaved = [path for path in dict.fromkeys(paths) if not same_content(self.recorded(path), self.read(path))]
        return [Change(path, self.read(path)) for path in unsaved]

    def stage(
        self, turn: str, changes: Sequence[Change], is_decision: bool
    ) -> tuple[tuple[Write, ...], dict[str, Basis]]:
        starts = {change.path: self.recorded(change.moved_from or change.path) for change in changes}
        writes = tuple(self._write(change, starts[change.path]) for change in changes)
        for change in changes:
            if change.moved_from:
                self.read(change.moved_from)
                self.contents[change.moved_from] = None
                self._last_turns.pop(change.moved_from, None)
        for change in changes:
            self.read(change.path)
            self.contents[change.path] = change.content
            self._last_turns[change.path] = turn
            if change.executable:
                self.executable.add(change.path)
        written = {c.path: (starts[c.path], c.content) for c in changes if c.content is not None and self._is_node(c)}
        return writes, bases_of(self._project, written, self.nodes, is_decision) if written else {}

    def _is_node(self, change: Change) -> bool:
        return self._project.is_node(change.path) and not change.is_artifact

    def _write(self, change: Change, start: bytes | None) -> Write:
        self._check(change, start)
        source = change.moved_from or change.path
        lines = comparable_bytes(start) if self._is_node(change) else None
        base = None
        if source in self._last_turns:
            prev: tuple[Parent, ...] = (Parent(self._last_turns[source], source),)
        elif lines is None:
            prev = tuple(Parent(*key) for key in self._project.provenance(source).heads)
        else:
            prev, base = parents_of_next_write(self._project.provenance(source), lines)
        if not self._is_node(change):
            return Write(change.path, fingerprint(start), fingerprint(change.content), prev, change.moved_from)
        new_lines = comparable_bytes(change.content)
        # If the old content was not text, treat the file as new.
        hashes = (None if lines is None else fingerprint(start), fingerprint(change.content))
        masked = (None if lines is None else hash_lines(lines), None if new_lines is None else hash_lines(new_lines))
        diff = make_diff(lines or [], new_lines or [])
        return Write(change.path, *hashes, prev, change.moved_from, diff, base, None if masked == hashes else masked)

    def _check(self, change: Change, start: bytes | None) -> None:
        path = change.path
        self._project.repo.file(path)
        if self._project.folders.in_sessions(path) and self._project.is_record(path):
            raise ForgeError(
                "outside-workspace",
                f"{path} is in the Sessions folder and cannot be written directly.",
                "Name another file.",
            )
        if change.content is None or (not self._is_node(change) and comparable_bytes(change.content) is None):
            return
        text = TextFile.named(path, change.content).text
        if self._is_node(change):
            if len(change.content) > limits.NODE_BYTES:
                raise too_large(limits.NODE_BYTES).about(path)
            for problem in conflict_problems(path, text):
                hint = "Keep the right text, remove the markers, then run `forge save`."
                raise ForgeError(problem.code, f"{path}:{problem.line} has an unresolved merge conflict.", hint)
        if not self.allow_secrets and (number := first_new_secret(text, start)):
            hint = "Remove it; or, if it is harmless, run `forge save --allow-secrets`."
            raise ForgeError("secret", f"{path}:{number} looks like a secret, and Git history is permanent.", hint)

    def _is_left_by_uncommitted_turn(self, path: str) -> bool:
        """After `git reset --soft`, a turn's text is not in HEAD, but it is not a hand edit either."""
        provenance = self._project.provenance(path)
        result = fingerprint(self.read(path))
        heads = (provenance.writes[key] for key in provenance.heads)
        return any(write.after == result and not provenance.commit_of(turn) for turn, write in heads)
