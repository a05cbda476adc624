"""Where no Session has written a file, `history` is `git log --follow` and `blame` is `git blame`."""

import re
from itertools import count
from random import Random

import pytest

from tests.queries.provenance.shortcuts import text

AUTHORS = ("PM", "Architect", "产品经理")


class Authors:
    """Commits a minute apart, since Git's own order follows the clock."""

    def __init__(self, repo, monkeypatch):
        self.repo = repo
        self._monkeypatch = monkeypatch
        self._minutes = count()

    def commit(self, author, files=None):
        for role in ("AUTHOR", "COMMITTER"):
            self._monkeypatch.setenv(f"GIT_{role}_DATE", f"{4_000_000_000 + 60 * next(self._minutes)} +0800")
        return self.repo.commit(files=files, author=author)

    def merge(self, author, branch):
        """Conflict markers stay in, as lines of the merger's own."""
        self.repo.git("merge", "--no-ff", "--no-commit", branch, check=False)
        self.commit(author)


def assert_blame_agrees(repo, path):
    porcelain = repo.git("blame", "--line-porcelain", "--", path)
    expected = re.findall(r"^([0-9a-f]{40}) .*\nauthor (.*)$", porcelain, re.MULTILINE)
    assert [(line.commit, line.author) for line in repo.workspace.blame(path).lines] == expected


def assert_agrees(repo, path):
    logged = [
        tuple(line.split("|")) for line in repo.git("log", "--follow", "--format=%H|%aN|%aI", "--", path).split("\n")
    ]
    assert [(r.commit, r.author, r.at) for r in repo.workspace.history(path).revisions] == logged
    assert [(e.commit, e.author, e.at) for e in repo.workspace.who_wrote(path).edits_since] == logged
    assert_blame_agrees(repo, path)


def test_renames_merges_and_a_conflict(repo, monkeypatch):
    authors, lines = Authors(repo, monkeypatch), [f"Line number {number}" for number in range(12)]
    authors.commit("PM", {"notes.txt": text(lines)})
    repo.git("mv", "notes.txt", "hyvää yötä.md")
    authors.commit("Architect", {"hyvää yötä.md": text([*lines, "Last"])})
    repo.git("switch", "--quiet", "-c", "topic")
    authors.commit("产品经理", {"hyvää yötä.md": text(["第一行", *lines, "Theirs"])})
    repo.git("switch", "--quiet", "main")
    authors.commit("Tester", {"hyvää yötä.md": text([*lines, "Ours"])})
    authors.merge("Maintainer", "topic")
    repo.git("mv", "hyvää yötä.md", "a [b].md")
    authors.commit("PM")
    assert_agrees(repo, "a [b].md")
    assert {line.author for line in repo.workspace.blame("a [b].md").lines} == {
        "PM",
        "产品经理",
        "Tester",
        "Maintainer",
    }


def test_an_edit_to_the_old_name_after_a_rename_elsewhere_is_listed_though_git_misses_it(repo, monkeypatch):
    authors, lines = Authors(repo, monkeypatch), [f"Line number {number}" for number in range(12)]
    commits = [authors.commit("PM", {"old.txt": text(lines)})]
    repo.git("switch", "--quiet", "-c", "topic")
    repo.git("mv", "old.txt", "new.txt")
    commits.append(authors.commit("Architect"))
    repo.git("switch", "--quiet", "main")
    commits.append(authors.commit("Tester", {"old.txt": text([*lines, "Last"])}))
    authors.merge("PM", "topic")
    assert [revision.commit for revision in repo.workspace.history("new.txt").revisions] == commits[::-1]
    assert_blame_agrees(repo, "new.txt")


@pytest.mark.parametrize("seed", range(6))
def test_seeded_histories(repo, monkeypatch, seed):
    random, authors, numbers = Random(seed), Authors(repo, monkeypatch), count()
    paths = ["src/app.py", "ontology/Risk/leak.md"]

    def new_lines(length):
        return [random.choice(("", "}", *[f"Line number {next(numbers)} of many"] * 4)) for _ in range(length)]

    def edit():
        lines = repo.read(path := random.choice(paths)).splitlines()
        at = random.randrange(len(lines))
        lines[at : at + random.randint(0, 2)] = [*new_lines(random.randint(0, 2)), f"Edit {next(numbers)}"]
        authors.commit(random.choice(AUTHORS), {path: text(lines)})

    authors.commit("PM", {path: text(new_lines(20)) for path in paths})
    for number in range(4):
        repo.git("branch", f"topic-{number}")
        for branch in [*random.choices(("main", f"topic-{number}"), k=3), f"topic-{number}"]:
            repo.git("switch", "--quiet", branch)
            edit()
        repo.git("switch", "--quiet", "main")
        authors.merge(random.choice(AUTHORS), f"topic-{number}")
        index = random.randrange(2)
        repo.git("mv", paths[index], moved := paths[index].replace(".", f"-{number}."))
        paths[index] = moved
        authors.commit(random.choice(AUTHORS))
        assert_agrees(repo, moved)
    for path in paths:
        assert_agrees(repo, path)
