"""Whichever Git call fails, is killed or meets a stale lock, doing what the message says loses nothing.

Each operation meets a few seeded faults. With FORGE_TEST_EVERY_FAULT set, every fault is tried at every call.
"""

import os
import random
import re
import shutil
import traceback
from pathlib import Path

import pytest

from tests.faults.injection import FAULTS, run_with_fault
from tests.faults.scenarios import NODE, RESOLVED, SCENARIOS
from tests.sandbox import KILLED, Sandbox
from tests.team import Team

_SAMPLE = 3
_TRIES = 8
_WRITING_CALLS = {"add", "commit", "fetch", "merge", "push", "replace", "switch", "update-index", "update-ref"}

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.mark.parametrize("prepare", SCENARIOS, ids=lambda prepare: prepare.__name__)
def test_nothing_is_lost(prepare, tmp_path, monkeypatch):
    monkeypatch.setenv("FORGE_LOCK_TIMEOUT", "0")
    prepared = tmp_path / "prepared"
    team, repo = Team(prepared), Sandbox.create(prepared / "repo")
    repo.commit("Start", {"README.md": "# Product\n"})
    repo.git("remote", "add", "origin", "../remote.git")
    repo.git("push", "--quiet", "--set-upstream", "origin", "main")
    scenario = prepare(repo, team)

    def fresh_copy():
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        copy = Sandbox(shutil.copytree(prepared, tmp_path / "copy") / "repo")
        copy.git("update-index", "-q", "--refresh", check=False)
        return copy

    _, calls = run_with_fault(fresh_copy(), scenario.command)
    points = [(fault, at) for fault in FAULTS for at in range(len(calls))]
    if not os.environ.get("FORGE_TEST_EVERY_FAULT"):
        points = random.Random(prepare.__name__).sample([p for p in points if calls[p[1]] in _WRITING_CALLS], _SAMPLE)
    failures = []
    for fault, at in points:
        try:
            _survives(fresh_copy(), scenario, fault, at)
        except AssertionError:
            failures.append(f"{fault} at call {at}, git {calls[at]}: {traceback.format_exc(-1)[-900:]}")
    print(f"{prepare.__name__}: {len(calls)} Git calls, {len(points)} fault points, {len(failures)} failed")
    assert not failures, "\n".join(failures)


def _survives(repo, scenario, fault, at):
    outcome, _ = run_with_fault(repo, scenario.command, fault, at)
    assert outcome.code in (KILLED, 0, 1, 2), outcome.err
    committed = _commits(repo)
    # In half of the cases, the user records a turn before trying again.
    said = repo.forge("say", "Meanwhile") if outcome.code and at % 2 else None
    for _ in range(_TRIES):
        if outcome.code == 0 or "are already in" in outcome.err:
            break
        _follow_advice(repo, outcome.out + outcome.err)
        outcome = repo.forge(*scenario.command)
    else:
        raise AssertionError(f"The advice leads nowhere: {outcome}")
    scenario.verify(repo)
    assert committed <= _commits(repo)
    assert not said or said.code or repo.git("grep", "Meanwhile", "HEAD")
    for lock in repo.root.glob(".git/**/*.lock"):  # no later step needed these
        lock.unlink()
    repo.workspace.new_session("Afterwards")
    assert set(repo.git("status", "--porcelain").splitlines()) <= {"AM draft.py", " M README.md"}


def _follow_advice(repo, message):
    """Delete a lock that the message names, and resolve a conflict. Any other advice must be to try again."""
    assert "`git " not in re.sub(
        r"`git [\w-]+` failed|A file without them.*|or: Go back.*|`git remote -v`", "", message
    )
    if named := re.search(r"(/\S+\.lock)\b", message):
        locks = [Path(named[1])] if named[1].endswith("index.lock") else repo.root.glob(".git/**/*.lock")
        for lock in locks:
            lock.unlink(missing_ok=True)
    elif "The merge stopped" in message:
        assert NODE in message
        repo.write(NODE, RESOLVED)


def _commits(repo):
    """On the user's branches. A run's side branch goes once its code has landed."""
    return set(repo.git("rev-list", "--exclude=forge-work/*", "--branches").split())
