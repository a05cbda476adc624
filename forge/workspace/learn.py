"""Operations on the journal, retrospectives, transcripts and tasks."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from forge.actions import policy
from forge.model.listener import Listener
from forge.store.repo import Repo
from forge.workspace.base import WorkspaceBase, as_sequence

# `forge` exports these names, and imports each on first use.
EXPORTS = {
    "actions.imports.transcripts": "ImportedTranscripts",
    "actions.imports.workplans": "ImportedWorkplans",
    "actions.learn.tasks": "TaskSet",
    "actions.recording.turns": "Recorded",
    "queries.learn.digest": "Digest",
    "queries.learn.tasks": "Task TaskList",
    "reports.retro.patterns": "PatternCatalog",
    "reports.retro.session": "SessionRetro",
    "reports.retro.window": "WindowRetro",
}

if TYPE_CHECKING:
    from forge.actions.imports.transcripts import ImportedTranscripts as ImportedTranscripts
    from forge.actions.imports.workplans import ImportedWorkplans as ImportedWorkplans
    from forge.actions.learn.tasks import TaskSet as TaskSet
    from forge.actions.recording.turns import Recorded as Recorded
    from forge.queries.learn.digest import Digest as Digest
    from forge.queries.learn.tasks import Task as Task
    from forge.queries.learn.tasks import TaskList as TaskList
    from forge.reports.retro.patterns import PatternCatalog as PatternCatalog
    from forge.reports.retro.session import SessionRetro as SessionRetro
    from forge.reports.retro.window import WindowRetro as WindowRetro


class LearnOperations(WorkspaceBase):
    def note(
        self,
        category: str,
        text: str,
        *,
        area: str | None = None,
        severity: str | None = None,
        evidence: Sequence[str] = (),
        related: Sequence[str] = (),
    ) -> Recorded:
        from forge.actions.learn.note import note

        lists = as_sequence(evidence), as_sequence(related)
        return self._write("note", lambda r: note(r, category, text, area, severity, *lists), text)

    def retro_session(self, session: str | None = None, *, out: str | os.PathLike[str] | None = None) -> SessionRetro:
        """With `out`, also write it to that folder as JSON and markdown."""
        from forge.reports.retro.session import session_retro

        retro = self._read(lambda project: session_retro(project, session or self.caller.session))
        self._write_retro(retro, f"retro-{retro.session}", out, self._client.listener.for_new_operation())
        return retro

    def retro_window(
        self,
        days: int = 7,
        *,
        other_repos: Sequence[str | os.PathLike[str]] = (),
        all_branches: bool = False,
        publish: bool = False,
        out: str | os.PathLike[str] | None = None,
    ) -> WindowRetro:
        """With `publish`, also post it to the hub in the user's config. A failure to post only gives a notice."""
        from forge.reports.retro.hub import configured_hub, publish_retro
        from forge.reports.retro.window import window_retro

        if publish:
            policy.require(self.caller, "retro window --publish")
        hub = configured_hub() if publish else None
        others = [
            self._authorize("retro window --repo")._replace(checkout=Repo(Path(p))) for p in as_sequence(other_repos)
        ]
        retro = window_retro([self._client, *others], days, all_branches=all_branches)
        name = f"retro-{retro.window.since}-to-{retro.window.until}"
        listener = self._client.listener.for_new_operation()
        self._write_retro(retro, name, out, listener)  # first, so that the files exist even if posting is interrupted
        if hub and (retro := publish_retro(hub, retro, listener)).published:
            self._write_retro(retro, name, out, listener)
        return retro

    def retro_markdown(self, retro: SessionRetro | WindowRetro) -> str:
        from forge.reports.retro.output import markdown

        return self._read(lambda project: markdown(project, retro))

    def _write_retro(
        self, retro: SessionRetro | WindowRetro, name: str, out: str | os.PathLike[str] | None, listener: Listener
    ) -> None:
        from forge.reports.retro.output import write_files

        if out is not None:
            policy.require(self.caller, "retro --out")
            for path in write_files(Path(out), name, retro, self.retro_markdown(retro)):
                listener.notice(f"Wrote {path}")

    def retro_accept(self, id: str, message: str) -> Recorded:
        from forge.actions.learn.review import review

        return self._write("retro accept", lambda r: review(r, id, True, message), message)

    def retro_reject(self, id: str, message: str) -> Recorded:
        from forge.actions.learn.review import review

        return self._write("retro reject", lambda r: review(r, id, False, message), message)

    def retro_patterns(self, *, copy: bool = False) -> PatternCatalog:
        """With `copy`, first commit the starter set as the team's own catalog."""
        from forge.reports.retro.patterns import copy_starter, read_catalog

        if copy:
            self._write("retro patterns --copy", copy_starter)
        return self._read(read_catalog)

    def digest(self, session: str | None = None) -> Digest:
        from forge.queries.learn.digest import digest

        return self._read(lambda project: digest(project, session or self.caller.session))

    def session_env(self, session: str | None = None) -> dict[str, str]:
        from forge.queries.learn.digest import correlation_variables

        return correlation_variables(self.digest(session))

    def import_transcripts(self, paths: Sequence[str | os.PathLike[str]], *, full: bool = False) -> ImportedTranscripts:
        from forge.actions.imports.transcripts import import_transcripts

        return import_transcripts(
            self._authorize("import transcript"), [os.fspath(path) for path in as_sequence(paths)], full
        )

    def import_workplans(
        self, paths: Sequence[str | os.PathLike[str]], *, allow_secrets: bool = False
    ) -> ImportedWorkplans:
        from forge.actions.imports.workplans import import_workplans

        names = [os.fspath(path) for path in as_sequence(paths)]
        return import_workplans(self._authorize("import workplan"), names, allow_secrets)

    def tasks(self, *, status: str | None = None) -> TaskList:
        from forge.queries.learn.tasks import list_tasks

        return self._read(lambda project: list_tasks(project, status))

    def set_task(self, task: str, fields: Mapping[str, str]) -> TaskSet:
        from forge.actions.learn.tasks import set_task

        return self._write("task set", lambda r: set_task(r, task, fields))
