import threading

import pytest

from forge import ForgeError
from forge.web.runs import BackgroundRuns


def test_a_session_has_one_run_at_a_time_and_keeps_its_last_error(repo):
    first, second = (repo.workspace.new_session(title).id for title in ("First", "Second"))
    workspace, runs, go_on = repo.workspace, BackgroundRuns(), threading.Event()

    def refuse(*_):
        go_on.wait(60)
        raise ForgeError("no-agent", "No agent is set up.", "Set one up.")

    held = runs.start(workspace.in_session("First"), refuse)
    assert runs.is_running(first)
    with pytest.raises(ForgeError, match="already in progress"):
        runs.start(workspace.in_session(first), refuse)
    assert runs.start(workspace.in_session("Second"), lambda own, _: own.caller.session).result(60) == second
    go_on.set()
    held.exception(60)
    assert not runs.is_running(first)
    assert runs.last_error(first).code == "no-agent"

    runs.start(workspace.in_session(first), lambda *_: 1 / 0).exception(60)
    assert runs.last_error(first).code == "internal-error"
    runs.start(workspace.in_session(first), lambda *_: None).result(60)
    assert runs.last_error(first) is None
