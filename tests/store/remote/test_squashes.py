"""Going on with a Session after the remote gave its turns other commits."""

import pytest

from tests.team import team  # noqa: F401

BRANCH = "forge/cost-alerts"
NODE = "ontology/Architecture/alert.md"
TEXT = "## Limit\n\nOver 10.\n\n## Channel\n\nMail.\n\n## Time\n\nAt nine."


@pytest.fixture
def author(team, repo):  # noqa: F811
    """A clone on a pushed branch that changed a node and added code by hand."""
    repo.commit(files={NODE: f"# Alert\n\n{TEXT}\n"})
    repo.workspace.sync()
    repo.workspace.new_session("Cost alerts", branch=True)
    repo.commit(files={"app.py": "limit = 50\n"})
    repo.workspace.write_node(NODE, section="Limit", text="Over 50.")
    repo.workspace.sync()
    return repo


def turns(clone):
    return [turn.id for turn in clone.workspace.session("Cost alerts").turns]


@pytest.mark.parametrize("delete", [True, False])
def test_later_work_merges_with_no_false_conflict_through_two_squashes(team, author, delete):  # noqa: F811
    for limit in (60, 70):
        team.squash(BRANCH, delete=delete)
        author.workspace.write_node(NODE, section="Limit", text=f"Over {limit}.")
        author.commit(files={"app.py": f"limit = {limit}\n"})
        before = turns(author)

        result = author.workspace.sync()

        assert (result.conflicts, result.pulled, turns(author)) == ([], 1, before)
        assert (f"Over {limit}." in author.read(NODE), author.read("app.py")) == (True, f"limit = {limit}\n")
        assert author.read(author.workspace.session().path).count("forge:end") == len(before)
        assert team.remote.git("rev-parse", BRANCH) == author.head
    assert author.git("for-each-ref", "refs/forge", "refs/replace") == ""
    assert "Work in common" not in author.git("log", "--all")


def test_both_sides_go_on_in_a_node_that_main_had_changed_too(team, author):  # noqa: F811
    other = team.clone("other")
    other.commit(files={NODE: other.read(NODE).replace("At nine.", "At ten.")})
    other.workspace.sync()
    team.squash(BRANCH)
    other.workspace.sync()
    other.workspace.use_session("Cost alerts")
    other.workspace.write_node(NODE, section="Channel", text="Chat.")
    other.workspace.sync()
    author.workspace.write_node(NODE, section="Limit", text="Over 60.")

    assert author.workspace.sync().conflicts == []

    assert all(part in author.read(NODE) for part in ("Over 60.", "Chat.", "At ten."))
    team.squash(BRANCH)
    other.workspace.sync()
    assert turns(other) == turns(author)
    assert len(turns(other)) == 4


def test_a_true_conflict_after_a_squash_still_stops(team, author):  # noqa: F811
    team.squash(BRANCH)
    other = team.clone("other")
    other.commit(files={NODE: other.read(NODE).replace("Over 50.", "Over 55.")})
    other.workspace.sync()
    author.workspace.write_node(NODE, section="Limit", text="Over 60.")
    assert author.workspace.sync().conflicts == [NODE]
    author.write(NODE, "# Alert\n")
    assert author.workspace.sync().conflicts == []
    assert author.git("rev-parse", "HEAD^2") == other.head


def test_what_was_undone_after_the_squash_stays_undone(team, author):  # noqa: F811
    decision = author.workspace.decide("Use mail", "Everyone reads it").decision
    author.workspace.sync()
    team.squash(BRANCH)
    author.workspace.undo()
    assert author.workspace.sync().conflicts == []
    assert not (author.root / decision).exists()


def test_hand_commits_that_the_other_side_never_got_are_kept(team, author):  # noqa: F811
    other = team.clone("other")
    other.git("cherry-pick", "-x", f"origin/{BRANCH}~2", f"origin/{BRANCH}")
    other.workspace.sync()
    author.commit(files={"late.py": "late\n"})
    result = author.workspace.sync()
    assert (result.pulled, result.conflicts) == (2, [])
    assert (author.read("app.py"), author.read("late.py")) == ("limit = 50\n", "late\n")


def test_a_deleted_branch_with_nothing_new_is_not_pushed_again(team, author):  # noqa: F811
    team.squash(BRANCH)
    for _ in range(2):
        outcome = author.forge("sync")
        assert (outcome.code, "git switch main" in outcome.err, team.branches()) == (0, True, ["main"])


def test_a_branch_squashed_in_place_merges(team, author):  # noqa: F811
    other = team.clone("other")
    other.squash(f"origin/{BRANCH}")
    other.git("push", "--quiet", "--force", "origin", f"HEAD:{BRANCH}")
    author.workspace.write_node(NODE, section="Limit", text="Over 60.")
    result = author.workspace.sync()
    assert (result.pulled, result.conflicts, "Over 60." in author.read(NODE)) == (1, [], True)


def test_plain_git_pull_merges_the_session_after_a_squash(team, author):  # noqa: F811
    team.squash(BRANCH)
    other = team.clone("other")
    theirs = other.json("say", "On main", "--session", "Cost alerts")["turn"]
    other.workspace.sync()
    author.workspace.say("On the branch")
    before = turns(author)
    author.git("pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main")
    assert sorted(turns(author)) == sorted([*before, theirs])
