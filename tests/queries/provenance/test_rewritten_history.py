"""`who-wrote`, `blame`, `history` and `replay` after squashes, merges, rebases and shallow clones."""

import pytest

from tests.queries.provenance.shortcuts import BODY, NODE, by_hand, last, names, revisions, save, text

EXTRA = "Sessions end at midnight."


@pytest.fixture
def first(talking):
    """The turn that made the node, on main."""
    return save(talking, BODY)


def branch(repo, name="topic"):
    repo.git("switch", "--quiet", "-c", name)
    repo.workspace.new_session(name)


def test_a_line_added_removed_and_added_again_keeps_its_session_through_a_squash(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    texts = {"Add": [*BODY, EXTRA], "Remove": BODY, "Add again": [*BODY, EXTRA]}
    turns = [save(talking, lines, session=title) for title, lines in texts.items()]

    def answers():
        wrote = talking.json("who-wrote", NODE)
        lines = [(line["session"], line["turn"]) for line in talking.json("blame", NODE)["lines"]]
        return wrote["session"], wrote["turn"], wrote["edits_since"], lines, revisions(talking)

    before = answers()
    talking.squash("topic")
    talking.git("branch", "-D", "topic")
    assert answers() == before
    assert names(talking) == [first] * 5 + [turns[2]]
    assert revisions(talking) == [*reversed(turns), first]
    assert talking.workspace.who_wrote(NODE).commit == talking.head
    for title, lines in texts.items():
        assert talking.json("replay", title)["texts"] == {NODE: text(lines)}


def test_writes_that_cancel_out_in_a_squash_are_still_listed(talking, first):
    branch(talking)
    turns = [save(talking, BODY[:4]), save(talking, BODY)]
    talking.squash("topic")
    assert revisions(talking) == [turns[1], turns[0], first]
    assert last(talking) == (turns[1], [])
    assert names(talking) == [first] * 4 + [turns[1]]


def test_a_hand_edit_inside_a_squash_is_not_the_squashers(talking, first):
    branch(talking)
    turn = save(talking, [*BODY, EXTRA])
    by_hand(talking, [*BODY, EXTRA, "By hand."], "PM")
    talking.squash("topic")
    assert names(talking) == [first] * 5 + [turn, None]
    assert last(talking) == (turn, [None])


def test_a_squash_onto_a_changed_main_invents_no_hand_edit(talking, first):
    branch(talking)
    turn = save(talking, [*BODY, EXTRA])
    talking.git("switch", "--quiet", "main")
    by_hand(talking, ["# Sign-in", *BODY[1:]], "PM")
    talking.squash("topic")
    assert names(talking) == ["PM"] + [first] * 4 + [turn]
    assert last(talking) == (turn, [])


def test_a_hand_line_that_a_turn_removed_does_not_regain_its_author_in_a_squash(talking):
    by_hand(talking, BODY, "PM")
    branch(talking)
    save(talking, BODY[:4])
    by_hand(talking, BODY, "Tester")
    assert names(talking) == ["PM"] * 4 + ["Tester"]
    talking.squash("topic")
    assert names(talking) == ["PM"] * 4 + [None]


def test_a_line_put_back_by_hand_is_not_the_turns_even_after_a_later_write_and_a_squash(talking, first):
    branch(talking)
    by_hand(talking, BODY[:4], "PM")
    by_hand(talking, BODY, "Tester")
    assert names(talking) == [first] * 4 + ["Tester"]
    turn = save(talking, [*BODY, EXTRA])
    talking.squash("topic")
    assert names(talking) == [first] * 4 + [None, turn]


def test_a_shallow_clone_keeps_sessions_and_names_no_author(talking, first):
    by_hand(talking, [*BODY, "Early."], "PM")
    turn = save(talking, [*BODY, "Early.", EXTRA])
    by_hand(talking, [*BODY, "Early.", EXTRA, "Late."], "Tester")
    clone = talking.clone("shallow", "--depth=1")
    assert names(clone) == [first] * 5 + [None, turn, None]
    assert last(clone) == (turn, [None])
    assert revisions(clone) == [turn, first]
    assert clone.json("who-wrote", NODE)["history_complete"] is False
    assert clone.json("replay", "Cost alerts", "--until", first)["texts"] == {NODE: text(BODY)}
    clone.git("fetch", "--quiet", "--unshallow")
    assert names(clone) == [first] * 5 + ["PM", turn, "Tester"]
    assert clone.json("who-wrote", NODE)["history_complete"] is True


def test_an_amend_keeps_the_turn_and_gives_it_nothing_more(talking, first):
    talking.git("commit", "--quiet", "--amend", "-m", "Reworded")
    assert last(talking) == (first, [])
    talking.write(NODE, text([*BODY, "Slipped in."]))
    talking.git("commit", "--quiet", "--amend", "--all", "--no-edit")
    assert names(talking) == [first] * 5 + [None]
    assert last(talking) == (first, [None])
    assert talking.workspace.who_wrote(NODE).commit == talking.head


def test_a_soft_reset_leaves_the_turn_without_a_commit(talking, first):
    turn = save(talking, [*BODY, EXTRA])
    talking.git("reset", "--quiet", "--soft", "HEAD^")
    answer = talking.workspace.who_wrote(NODE)
    assert (answer.turn, answer.commit, answer.uncommitted) == (turn, None, True)
    assert names(talking) == [first] * 5 + [turn]
    assert revisions(talking) == [turn, first]
    talking.commit(author="PM")
    assert names(talking) == [first] * 5 + [turn]
    assert last(talking) == (turn, [])


def test_a_reverted_turn_is_gone(talking, first):
    save(talking, [*BODY[:4], EXTRA])
    talking.git("revert", "--no-edit", "HEAD")
    assert names(talking) == [first] * 4 + ["Developer"]
    assert last(talking)[0] == first


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_merge_that_keeps_one_of_two_writes_names_that_one(talking, first, side):
    branch(talking)
    turns = {"theirs": save(talking, [*BODY, "Theirs."])}
    talking.git("switch", "--quiet", "main")
    turns["ours"] = save(talking, [*BODY, "Ours."])
    talking.git("merge", "--quiet", "--no-edit", f"-X{side}", "topic")
    assert names(talking) == [first] * 5 + [turns[side]]
    assert last(talking) == (turns[side], [])
    assert set(revisions(talking)) == {first, *turns.values()}


def test_writes_that_a_merge_discarded_are_not_the_last(talking, first):
    branch(talking)
    save(talking, [*BODY, "Theirs."])
    save(talking, [*BODY, "Theirs.", "More."])
    talking.git("switch", "--quiet", "main")
    by_hand(talking, [*BODY, "Ours."], "PM")
    talking.git("merge", "--quiet", "--no-edit", "-Xours", "topic")
    assert last(talking) == (first, ["PM"])
    assert names(talking) == [first] * 5 + ["PM"]


def test_a_write_overwritten_by_hand_is_still_the_last(talking, first):
    branch(talking)
    turn = save(talking, [*BODY, "Draft."])
    talking.git("switch", "--quiet", "main")
    talking.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
    by_hand(talking, [*BODY, "Final."], "PM")
    assert last(talking) == (turn, ["PM"])


def test_a_rebased_write_is_the_last_whatever_the_clocks_say(talking, first, monkeypatch):
    branch(talking)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_DATE", "2001-01-01T00:00:00Z")
        turn = save(talking, [*BODY, EXTRA])
    talking.git("switch", "--quiet", "main")
    other = save(talking, ["# Sign-in", *BODY[1:]])
    talking.git("rebase", "--quiet", "main", "topic", GIT_COMMITTER_DATE="2001-01-01T00:00:00Z")
    assert last(talking) == (turn, [])
    assert names(talking) == [other] + [first] * 4 + [turn]
    assert revisions(talking) == [turn, other, first]


@pytest.mark.parametrize("main_edited", ["2001-01-01T00:00:00Z", "2090-01-01T00:00:00Z"])
def test_a_line_put_back_on_the_far_side_of_a_merge_is_not_the_turns(talking, first, monkeypatch, main_edited):
    branch(talking)
    by_hand(talking, BODY[:4], "PM")
    by_hand(talking, BODY, "Tester")
    talking.git("switch", "--quiet", "main")
    monkeypatch.setenv("GIT_COMMITTER_DATE", main_edited)
    by_hand(talking, ["# Sign-in", *BODY[1:]], "Architect")
    talking.git("merge", "--quiet", "--no-edit", "topic")
    assert names(talking) == ["Architect"] + [first] * 3 + [None]


def test_a_hand_line_put_back_before_a_squashed_turn_is_not_its_first_authors(talking):
    by_hand(talking, BODY, "Architect")
    first = save(talking, [*BODY, "First."])
    talking.git("switch", "--quiet", "-c", "topic")
    by_hand(talking, [*BODY[:2], *BODY[3:], "First."], "Tester")
    by_hand(talking, [*BODY, "First."], "PM")
    second = save(talking, [*BODY, "First.", "Second."])
    assert names(talking) == ["Architect", "Architect", "PM", "Architect", "Architect", first, second]
    talking.squash("topic")
    assert names(talking) == ["Architect", "Architect", None, "Architect", "Architect", first, second]


def test_a_line_that_a_squashed_turn_added_and_main_had_already_is_nobodys(talking):
    first = save(talking, BODY)
    both = [*BODY[:2], "On both sides.", *BODY[2:]]
    talking.git("switch", "--quiet", "-c", "topic")
    turn = save(talking, [*both, "On the branch."], session="Topic")
    by_hand(talking, [*BODY, "On the branch."], "Tester")
    talking.git("switch", "--quiet", "main")
    by_hand(talking, both, "PM")
    talking.squash("topic")
    expected = [first, first, None, first, first, first, turn]
    assert names(talking) == expected
    later = save(talking, [*both, "On the branch.", "Later."], session="Later")
    assert names(talking) == names(talking.clone("shallow", "--depth=1")) == [*expected, later]


def test_a_repeated_line_amid_squashed_hand_edits_is_nobodys(talking):
    todo = "- [ ] To do"
    first = save(talking, [*BODY[:2], todo, *BODY[2:], todo])
    branch(talking)
    by_hand(talking, [*BODY, todo], "Tester")
    by_hand(talking, [*BODY[:2], "Above.", todo, "Below.", *BODY[2:], todo], "PM")
    talking.squash("topic")
    assert names(talking) == [first] * 2 + [None] * 3 + [first] * 4
