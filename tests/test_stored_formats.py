"""Each folder under `fixtures` is a workspace written in one format, with the answers it gave. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pytest

from tests.sandbox import Sandbox

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("format-*"))


def still_holds(then, now):
    """A later release may add keys, and must keep the rest."""
    if isinstance(then, dict):
        return {key: still_holds(value, now[key]) if key in now else "missing" for key, value in then.items()}
    if isinstance(then, list) and len(then) == len(now):
        return [still_holds(*pair) for pair in zip(then, now, strict=True)]
    return now


@pytest.fixture(params=FIXTURES, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    repo = Sandbox.create(tmp_path / "repo")
    shutil.copytree(request.param / "workspace", repo.root, dirs_exist_ok=True)
    repo.commit()
    return repo, json.loads((request.param / "answers.json").read_text("utf-8"))


def test_it_gives_the_same_answers(stored):
    repo, answers = stored
    assert len(answers) > 20
    for asked in answers:
        assert still_holds(asked["answer"], repo.json(*asked["command"])) == asked["answer"], asked["command"]


def test_it_can_be_written_to_without_disturbing_a_turn(stored):
    repo, _ = stored
    for session in repo.json("session", "list")["sessions"]:
        before = repo.json("session", "show", session["id"])["turns"]
        repo.json("note", "observation", "Opened by a later release", "--session", session["id"])
        assert repo.json("session", "show", session["id"])["turns"][:-1] == before


def test_lines_that_an_earlier_release_masked_differently_keep_their_turn_and_hash(repo):
    shutil.copytree(Path(__file__).parent / "fixtures" / "earlier-masking", repo.root, dirs_exist_ok=True)
    repo.commit()
    workspace = repo.workspace
    workspace.use_session("Database")
    first, second = (turn.id for turn in workspace.session().turns[1:])
    assert (workspace.node("db").revision, workspace.who_wrote("db").edits_since) == ("10499cd9adf4a326", [])
    assert [line.turn for line in workspace.blame("db").lines] == [first] * 5 + [second] * 2

    repo.git("switch", "--quiet", "--create", "topic")
    third, fourth = (workspace.write_node("db", section=title, text="Yes.").turn for title in ("Restores", "Drills"))
    repo.squash("topic")
    assert [line.turn for line in workspace.blame("db").lines] == [first] * 5 + [second] * 2 + [third] * 4 + [
        fourth
    ] * 4
