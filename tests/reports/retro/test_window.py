import json

import pytest

from tests.journals import classed, days_ago, entry, record
from tests.sandbox import Sandbox


def window(repo, *args):
    return repo.json("retro", "window", *args)


def top(repo, *args):
    return [(s["key"].rpartition(":")[2], s["frequency"]) for s in window(repo, *args)["suggestions"]]


def transcript(flavor, outcome="completed", tokens=100):
    return "transcript", "Digest", {"flavor": flavor, "outcome": outcome, "tokens": {"input": tokens, "output": 1}}


def test_an_empty_repository(tmp_path):
    repo = Sandbox.create(tmp_path / "empty")
    retro = window(repo, "--all-branches")
    assert (retro["suggestions"], retro["published"], retro["measure"]["current"]["error_rate"]) == ([], False, None)
    assert "No Session was active" in repo.forge("retro", "window").out


def test_three_for_each_repository_from_any_folder(repo, tmp_path):
    other = Sandbox.create(tmp_path / "商店")
    record(repo, "One", *map(classed, "abcd"))
    record(repo, "Two", classed("d"))
    record(other, "一", entry("error", "第3次构建超时"))
    record(other, "二", entry("error", "第 十二 次构建超时。"))
    before = repo.snapshot()
    found = window(Sandbox(tmp_path), "--repo", "repo", "--repo", "商店")["suggestions"]
    assert [(s["repo"], s["key"], s["score"]) for s in found] == [
        ("repo", "error:class:d", 6),
        ("repo", "error:class:a", 3),
        ("repo", "error:class:b", 3),
        ("商店", "error:summary:第#次构建超时", 3),
    ]
    assert repo.snapshot() == before


def test_a_repository_counts_once_and_a_namesake_counts_apart(repo, tmp_path):
    record(repo, "One", classed("a"))
    clone, namesake = repo.clone("clone"), Sandbox.create(tmp_path / "elsewhere" / "repo")
    record(clone, "Two", classed("a"))
    record(namesake, "Three", classed("a"))
    retro = window(repo, *(f"--repo={each.root}" for each in (repo, repo, clone, namesake)))
    assert [(s["repo"], s["frequency"]) for s in retro["suggestions"]] == [("repo", 2), ("repo (2)", 1)]
    assert retro["measure"]["current"]["sessions"] == 3


def test_entries_count_by_their_own_times(repo, monkeypatch):
    record(repo, "Long", classed("old"), transcript("claude"), age=10)
    repo.json("note", "error", "Now", "--evidence", "class:new")
    for age in (20, -5):
        monkeypatch.setenv("GIT_AUTHOR_DATE", days_ago(age))
        repo.json("note", "error", "Far off", "--evidence", "class:far")
    assert top(repo) == [("new", 1)]
    assert top(repo, "--days", "11") == [("new", 1), ("old", 1)]
    measure = window(repo)["measure"]
    assert [(measure[when]["errors"], measure[when]["input_tokens"]) for when in ("current", "previous")] == [
        (1, 0),
        (1, 100),
    ]


def test_the_fleet_against_the_window_before(repo):
    record(repo, "Old", transcript("codex", "failed", 400), classed("a"), age=9)
    record(repo, "Claude", transcript("claude"), classed("a"), classed("b"), age=2)
    record(repo, "Codex", transcript("codex"), classed("b"), age=1)
    record(repo, "Native", classed("a"), classed("a", attempt=5))
    record(repo, "Clean")
    retro = window(repo)
    assert retro["measure"]["current"] == {
        "sessions": 4,
        "outcomes": {"active": 2, "completed": 2},
        "flavors": {"native": 2, "claude": 1, "codex": 1},
        "input_tokens": 200,
        "output_tokens": 2,
        "errors": 5,
        "sessions_with_errors": 3,
        "error_rate": 0.75,
    }
    assert retro["measure"]["previous"]["outcomes"] == {"failed": 1}
    assert [(s["flavors"], s["previous_frequency"]) for s in retro["suggestions"]] == [
        (["claude", "codex"], 0),
        (["claude"], 1),
    ]
    markdown = repo.forge("retro", "window").out
    assert "75%, down from 100% the week before" in markdown
    assert "| Input tokens | 200 | 400 | −50% |" in markdown


def test_unmerged_branches_give_each_turn_once(repo):
    record(repo, "Main", classed("a"))
    repo.git("switch", "--quiet", "--create", "topic")
    repo.json("note", "error", "More", "--evidence", "class:b")
    record(repo, "Topic", classed("a"), classed("c"), transcript("codex"))
    repo.git("switch", "--quiet", "--create", "further")
    repo.commit(files={"app.py": ""})
    repo.git("switch", "--quiet", "--create", "broken")
    repo.commit(files={"forge.toml": "= not TOML"})
    repo.git("switch", "--quiet", "main")
    assert top(repo) == [("a", 1)]
    assert top(repo, "--all-branches") == [("a", 2), ("b", 1), ("c", 1)]
    assert "broken was skipped" in repo.forge("retro", "window", "--all-branches").err
    unmerged = window(repo, "--all-branches")["measure"]
    assert (unmerged["current"]["errors"], unmerged["current"]["input_tokens"]) == (4, 100)
    repo.squash("topic")
    assert window(repo, "--all-branches")["measure"] == window(repo)["measure"] == unmerged


def test_a_suggestion_from_a_branch_can_be_reviewed(talking):
    talking.git("switch", "--quiet", "--create", "topic")
    record(talking, "Topic", classed("a"))
    talking.git("switch", "--quiet", "main")
    talking.json("retro", "accept", window(talking, "--all-branches")["suggestions"][0]["id"], "-m", "Yes")
    assert window(talking, "--all-branches")["suggestions"][0]["status"] == "accepted"


def test_whether_accepted_improvements_worked(repo, monkeypatch):
    record(repo, "Before", *map(classed, ("gone", "rarer", "same")), entry("lesson", "x", "class:same"), age=10)
    monkeypatch.setenv("GIT_AUTHOR_DATE", days_ago(8))
    for key in ("error:class:gone", "error:class:rarer", "lesson:class:same"):
        repo.json("retro", "accept", key, "-m", "Mend it")
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    record(repo, "One", classed("rarer"), classed("same"), age=3)
    record(repo, "Two", classed("same"), classed("fresh"), age=2)
    repo.json("retro", "accept", "error:class:fresh", "-m", "Mend it")
    found = window(repo)["measure"]["improvements"]
    assert [(f["key"], f["result"], *f["before"].values(), *f["since"].values()) for f in found] == [
        ("lesson:class:same", "recurring", 1, 1, 2, 2),
        ("error:class:rarer", "improving", 1, 1, 1, 2),
        ("error:class:gone", "worked", 1, 1, 0, 2),
        ("error:class:fresh", "too-early", 1, 3, 0, 0),
    ]
    assert "but it has come back: Mend it" in repo.forge("retro", "window").out


def test_a_rejected_signal_is_left_out_until_another_session_has_it(repo):
    record(repo, "One", classed("a"), classed("b"))
    repo.json("retro", "reject", "error:class:a", "-m", "A one-off")
    assert top(repo) == [("b", 1)]
    record(repo, "Two", classed("a"))
    assert top(repo) == [("a", 2), ("b", 1)]


def test_a_lesson_goes_with_its_errors(repo):
    _, named = record(repo, "One", classed("a"), classed("b"))
    record(repo, "Two", entry("lesson", "By class", "class:a"), entry("lesson", "By name", "x", related=[named]))
    assert [s["lesson"] for s in window(repo)["suggestions"][:2]] == ["By class", "By name"]


def test_the_same_record_gives_the_same_report_and_files(repo, tmp_path):
    record(repo, "One", classed("a"), classed("b"))
    first = window(repo, "--out", str(tmp_path / "out"))
    json_file, markdown_file = sorted((tmp_path / "out").iterdir())
    assert json.loads(json_file.read_bytes()) == first
    assert markdown_file.read_text("utf-8") == repo.process("retro", "window").out
    assert window(repo) | {"generated_at": None} == first | {"generated_at": None}


@pytest.mark.parametrize(
    ("option", "code"),
    [("--days=0", "bad-value"), ("--days=99999999999", "bad-value"), ("--repo=missing", "not-a-repository")],
)
def test_refusals(repo, option, code):
    assert repo.refused("retro", "window", option)["code"] == code


def test_real_transcripts(repo, sample_data):
    imported = repo.json("import", "transcript", str(sample_data / "transcripts"))["sessions"]
    digests = [repo.json("digest", session["id"]) for session in imported]
    retro = window(repo, "--days", "10000")
    assert retro["measure"]["current"]["output_tokens"] == sum(d["cost"]["output_tokens"] for d in digests)
    assert len(retro["suggestions"]) == 3
    assert all(suggestion["pattern"] and suggestion["flavors"] for suggestion in retro["suggestions"])
