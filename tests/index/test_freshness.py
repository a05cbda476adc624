"""The caches are never a source of truth: kept up, deleted or damaged, every answer is the same."""

import os
import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forge import ForgeError, to_json
from forge.store import files
from tests.sandbox import Sandbox

PATHS = [f"ontology/{name}.md" for name in ("Risk/a", "Risk/b", "Architecture/a", "Decision/0001-c")]
LINES = [
    "# Queue",
    "# b",
    "消息队列",
    "retry queue",
    "[[a]] [[b]] [[Queue]]",
    "[c](../Decision/0001-c.md)",
    "Status: accepted",
]
ACTIONS = [
    "edit",
    "edit",
    "delete",
    "move",
    "commit",
    "save",
    "decide",
    "say",
    "amend",
    "reset",
    "switch",
    "merge",
    "squash",
]
steps = st.tuples(st.sampled_from(ACTIONS), st.sampled_from(PATHS), st.lists(st.sampled_from(LINES), max_size=4))


@pytest.fixture(autouse=True)
def trust_fresh_stamps(monkeypatch):
    """Files this young are always read again, which would leave the stamps untested."""
    monkeypatch.setattr(files, "_RACY_NS", 0)


def answers(repo):
    workspace = repo.workspace
    questions = [workspace.nodes, workspace.sessions, workspace.check, workspace.export]
    questions += [
        lambda: workspace.search("queue"),
        lambda: workspace.search("队"),
        lambda: workspace.why("retry queue 消息"),
    ]
    questions += [
        lambda ask=ask, path=path: ask(path) for path in PATHS for ask in (workspace.who_wrote, workspace.history)
    ]
    found = []
    for question in questions:
        try:
            found.append(to_json(question()))
        except ForgeError as error:
            found.append(error.code)
    return found


def fresh_answers(repo):
    cache = repo.root / ".git/forge/cache"
    kept = cache.rename(cache.with_name("kept"))
    found = answers(repo)
    shutil.rmtree(cache)
    kept.rename(cache)
    return found


def act(repo, action, path, lines):
    text = "\n\n".join(lines) + "\n"
    other = "main" if repo.git("branch", "--show-current") == "side" else "side"
    git_commands = {
        "move": [["mv", path, PATHS[len(lines) % len(PATHS)]]],
        "commit": [["add", "--all"], ["commit", "-m", "hand"]],
        "amend": [
            ["commit", "--all", "--amend", "-m", "amended"],
            ["reflog", "expire", "--expire=now", "--all"],
            ["prune"],
        ],
        "reset": [["reset", "--hard", "HEAD~1"]],
        "switch": [["switch", "--force", other]],
        "merge": [["merge", "-X", "ours", other], ["merge", "--abort"]],
        "squash": [["merge", "--squash", "-X", "theirs", other], ["commit", "--all", "-m", "squashed"]],
    }
    commands = {
        "save": ["save"],
        "say": ["say", text],
        "decide": ["decide", "Queue", "--because", text, "--node", path],
    }
    if action == "edit":
        repo.write(path, text)
    elif action == "delete":
        (repo.root / path).unlink(missing_ok=True)
    elif action in commands:
        repo.forge(*commands[action])
    for command in git_commands.get(action, ()):
        repo.git(*command, check=False)


@settings(max_examples=10)
@given(st.lists(steps, min_size=6, max_size=12))
def test_an_updated_cache_answers_as_a_fresh_one_does(tmp_path_factory, sequence):
    repo = Sandbox.create(tmp_path_factory.mktemp("fresh") / "repo")
    repo.commit(files={PATHS[0]: "# Queue\n", PATHS[3]: "# C\n\n[[a]]\n"})
    repo.workspace.new_session("Queue")
    repo.git("branch", "side")
    for step in sequence:
        act(repo, *step)
        updated = answers(repo)
    assert updated == fresh_answers(repo)


def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    file = repo.write(PATHS[0], "# One\n")
    assert repo.json("search", "one")["hits"]
    before = file.stat()
    file.write_text("# Two\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert repo.json("search", "two")["hits"][0]["title"] == "Two"
    assert repo.json("search", "one", code=1)["hits"] == []


@pytest.mark.parametrize("damage", ["garbage", "halved", "emptied", "deleted"])
def test_damage_to_any_cache_file_changes_no_answer(talking, damage):
    act(talking, "decide", PATHS[0], LINES)
    expected = answers(talking)
    cache = talking.root / ".git/forge/cache"
    number = 0
    while number < len(files := sorted(path for path in cache.rglob("*") if path.is_file())):
        file, number = files[number], number + 1
        data = file.read_bytes()
        file.write_bytes(
            {"garbage": random.Random(1).randbytes(5000), "halved": data[: len(data) // 2]}.get(damage, b"")
        )
        if damage == "deleted":
            file.unlink()
        assert answers(talking) == expected


def test_a_cache_that_cannot_be_written_is_done_without(talking):
    act(talking, "decide", PATHS[0], LINES)
    expected = answers(talking)
    shutil.rmtree(talking.root / ".git/forge/cache")
    talking.write(".git/forge/cache", "a file in the folder's place")
    assert answers(talking) == expected
