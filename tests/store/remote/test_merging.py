"""Conflicts in a node: stopping with both versions, and finishing once it is mended."""

import pytest

from tests.team import team  # noqa: F401

NODE = "ontology/Architecture/成本 alert.md"


@pytest.fixture
def pair(team, talking):  # noqa: F811
    talking.workspace.write_node(NODE, section="Limit", text="Over 50.")
    talking.workspace.sync()
    other = team.clone("other")
    other.workspace.use_session("Cost alerts")
    return talking, other


@pytest.fixture
def clashing(pair):
    """A clone whose limit differs from the remote's."""
    one, other = pair
    one.workspace.write_node(NODE, section="Limit", text="Over 60.")
    one.workspace.sync()
    other.workspace.write_node(NODE, section="Limit", text="Over 70.")
    return other


def test_a_conflict_keeps_both_versions_and_a_second_sync_finishes_it(team, clashing):  # noqa: F811
    pushed = team.remote.head
    clashing.write("README.md", "unstaged\n")
    stopped = clashing.forge("sync")
    assert (stopped.code, NODE in stopped.out, "forge sync" in stopped.out) == (1, True, True)
    text = clashing.read(NODE)
    assert all(part in text for part in ("Over 60.", "Over 70.", ">>>>>>> origin/main"))
    assert clashing.json("sync", code=1)["conflicts"] == [NODE]

    clashing.write(NODE, text.replace("<<<<<<< HEAD\n", ""))
    clashing.git("add", NODE)
    assert clashing.json("sync", code=1)["conflicts"] == [NODE]
    assert team.remote.head == pushed

    clashing.write(NODE, "# Alert\n\nOver 65.\n")
    result = clashing.workspace.sync()
    assert (result.pulled, result.pushed, result.conflicts) == (1, 2, [])
    assert "Over 65." in team.remote.git("show", f"main:{NODE}")
    assert clashing.git("status", "--porcelain") == " M README.md"
    assert len(clashing.workspace.session().turns) == 4


def test_a_secret_typed_while_mending_is_not_committed(clashing):
    clashing.workspace.sync()
    clashing.write(NODE, f"# Alert\n\nghp_{'a1' * 18}\n")
    assert f"{NODE}:3" in clashing.refused("sync")["message"]


def test_a_conflict_is_not_started_over_staged_work(clashing):
    clashing.write("app.py", "staged\n")
    clashing.git("add", "app.py")
    error = clashing.refused("sync")
    assert (error["code"], NODE in error["message"], "app.py" in error["message"]) == ("local-changes", True, True)


def test_a_merge_the_user_started_is_left_to_them(clashing):
    clashing.git("pull", "--no-rebase", check=False)
    assert clashing.refused("sync")["code"] == "git-busy"


@pytest.mark.parametrize("verb", ["add", "rm"])
def test_a_node_removed_on_one_side_waits_for_a_choice(team, pair, verb):  # noqa: F811
    one, other = pair
    one.workspace.remove_node(NODE)
    one.workspace.sync()
    other.workspace.write_node(NODE, section="Limit", text="Over 70.")
    assert [other.workspace.sync().conflicts for _ in range(2)] == [[NODE], [NODE]]
    other.git(verb, NODE)
    assert other.workspace.sync().pushed == 2
    assert bool(team.remote.git("ls-tree", "main", NODE)) == (verb == "add")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_two_decisions_on_one_node_are_both_listed(pair, style):
    one, other = pair
    other.git("config", "merge.conflictStyle", style)
    for titles in (["Mail", "Chat"], ["每日", "Weekly"]):
        for clone, title in zip(pair, titles, strict=True):
            clone.workspace.decide(title, "It is simple", nodes=[NODE])
        assert [clone.workspace.sync().conflicts for clone in (one, other, one)] == [[], [], []]
    listed = one.read(NODE).partition("## Decisions\n\n")[2].splitlines()
    assert sorted(line[3 : line.index("]")] for line in listed) == ["Chat", "Mail", "Weekly", "每日"]
    assert all(line.session for line in one.workspace.blame(NODE).lines if line.text.startswith("- ["))


def test_links_under_another_heading_are_a_true_conflict(pair):
    for clone in pair:
        clone.workspace.write_node(NODE, section="Owner", text=f"- [{clone.root.name}](https://example.com)")
    assert [clone.workspace.sync().conflicts for clone in pair] == [[], [NODE]]
