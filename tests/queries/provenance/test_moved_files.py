"""Provenance follows a file, and never passes to another that takes its name."""

import pytest

from tests.queries.provenance.shortcuts import BODY, NODE, by_hand, last, names, revisions, save, text

MOVED = "ontology/Architecture/登录 [v2].md"
OTHER = ["# Billing", "Invoices go out monthly."]


@pytest.fixture
def first(talking):
    return save(talking, BODY)


def git_mv(repo, old, new):
    repo.git("mv", old, new)
    repo.commit(author="Mover")
    return "Mover"


def node_mv(repo, old, new):
    return repo.workspace.move_node(old, new).turn


def save_mv(repo, old, new):
    (repo.root / old).rename(repo.root / new)
    return repo.workspace.save().turn


every_way = pytest.mark.parametrize("move", [git_mv, node_mv, save_mv])


@every_way
def test_history_and_credit_follow_a_move(talking, first, move):
    by_hand(talking, [*BODY, "By hand."], "PM")
    mover = move(talking, NODE, MOVED)
    assert names(talking, MOVED) == [first] * 5 + ["PM"]
    assert last(talking, MOVED) == ((first, ["Mover", "PM"]) if move is git_mv else (mover, []))
    turn = save(talking, [*BODY, "By hand.", "Later."], MOVED)
    assert revisions(talking, MOVED) == [turn, mover, "PM", first]
    assert names(talking.clone("shallow", "--depth=1"), MOVED) == [first] * 5 + [None, turn]


def test_a_whole_folder_moved_by_git_keeps_provenance_and_shows_dangling_links(talking, first):
    save(talking, ["# Leak", "See [auth](../Architecture/auth.md)."], "ontology/Risk/leak.md")
    git_mv(talking, "ontology/Architecture", "ontology/DesignSpec")
    path = "ontology/DesignSpec/auth.md"
    assert (names(talking, path), revisions(talking, path)) == ([first] * 5, ["Mover", first])
    assert last(talking, path) == (first, ["Mover"])
    assert talking.json("replay")["texts"][NODE] == text(BODY)
    assert "ontology/Risk/leak.md" in [problem.path for problem in talking.workspace.check().problems]


@every_way
@pytest.mark.parametrize("squashed", [False, True])
def test_a_new_file_under_an_old_name_starts_afresh(talking, first, move, squashed):
    talking.git("switch", "--quiet", "-c", "topic")
    move(talking, NODE, MOVED)
    if squashed:
        talking.squash("topic")
    by_hand(talking, [*OTHER, BODY[1]], "PM")
    assert (names(talking), revisions(talking), last(talking)) == (["PM"] * 3, ["PM"], (None, ["PM"]))
    assert names(talking, MOVED) == [first] * 5
    assert "PM" not in revisions(talking, MOVED)


@every_way
@pytest.mark.parametrize("saved", [False, True])
def test_a_turn_that_takes_an_old_name_follows_no_write_of_the_moved_file(talking, first, move, saved):
    move(talking, NODE, MOVED)
    created = save(talking, BODY) if saved else talking.workspace.write_node(NODE, text="New.").turn
    assert (set(names(talking)), revisions(talking)) == ({created}, [created])
    assert names(talking, MOVED) == [first] * 5


def test_a_move_and_a_new_file_under_the_old_name_in_one_squash(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    moved = node_mv(talking, NODE, MOVED)
    created = save(talking, OTHER)
    talking.squash("topic")
    assert (names(talking), last(talking), revisions(talking)) == ([created] * 2, (created, []), [created])
    assert (names(talking, MOVED), revisions(talking, MOVED)) == ([first] * 5, [moved, first])


@every_way
def test_there_and_back(talking, first, move):
    there = move(talking, NODE, MOVED)
    by_hand(talking, [*BODY, "Away."], "PM", MOVED)
    back = move(talking, MOVED, NODE)
    assert names(talking) == [first] * 5 + ["PM"]
    assert revisions(talking) == [back, "PM", there, first]


def test_created_and_moved_there_and_back_in_one_squash(talking):
    talking.git("switch", "--quiet", "-c", "topic")
    turns = [save(talking, BODY), node_mv(talking, NODE, MOVED), node_mv(talking, MOVED, NODE)]
    talking.squash("topic")
    assert (names(talking), revisions(talking)) == ([turns[0]] * 5, turns[::-1])


def test_two_moves_and_a_rewrite_in_one_squash_lead_back_to_the_hand_commits(talking):
    by_hand(talking, BODY, "PM")
    talking.git("switch", "--quiet", "-c", "topic")
    final = "ontology/Architecture/final.md"
    turns = [node_mv(talking, NODE, MOVED), node_mv(talking, MOVED, final), save(talking, OTHER, final)]
    talking.squash("topic")
    assert revisions(talking, final) == [*turns[::-1], "PM"]


def test_moved_by_a_turn_and_then_by_hand_in_one_squash(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    turns = [node_mv(talking, NODE, MOVED), save(talking, [*BODY, "Later."], MOVED)]
    git_mv(talking, MOVED, final := "ontology/Architecture/final.md")
    talking.squash("topic")
    assert (names(talking, final), last(talking, final)[0]) == ([first] * 5 + [turns[1]], turns[1])


def test_a_hand_move_hidden_by_a_shallow_clone_is_found_by_the_text(talking, first):
    git_mv(talking, NODE, MOVED)
    clone = talking.clone("shallow", "--depth=1")
    by_hand(clone, [*BODY, "Later."], "PM", MOVED)
    assert names(clone, MOVED) == [first] * 5 + ["PM"]


def test_an_edit_on_one_branch_and_a_move_on_another_belong_to_the_moved_file(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    turn = save(talking, [*BODY, "On the branch."], session="Topic")
    talking.git("switch", "--quiet", "main")
    git_mv(talking, NODE, MOVED)
    talking.git("merge", "--quiet", "--no-edit", "topic")
    by_hand(talking, OTHER, "PM")
    assert names(talking, MOVED) == [first] * 5 + [turn]
    assert (revisions(talking), last(talking)) == (["PM"], (None, ["PM"]))


def test_a_node_that_a_merge_carries_into_a_moved_folder(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    turn = save(talking, OTHER, "ontology/Architecture/billing.md", session="Topic")
    talking.git("switch", "--quiet", "main")
    git_mv(talking, "ontology/Architecture", "ontology/DesignSpec")
    talking.git("-c", "merge.directoryRenames=true", "merge", "--quiet", "--no-edit", "topic")
    path = "ontology/DesignSpec/billing.md"
    assert (names(talking, path), last(talking, path)) == ([turn] * 2, (turn, []))


def test_a_move_that_a_merge_discarded_cuts_no_history(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    git_mv(talking, NODE, MOVED)
    talking.git("switch", "--quiet", "main")
    talking.git("merge", "--quiet", "--no-ff", "--no-edit", "--strategy=ours", "topic")
    assert (names(talking), revisions(talking)) == ([first] * 5, [first])


def test_removed_and_made_again_by_turns(talking, first):
    removal = talking.workspace.remove_node(NODE).turn
    assert last(talking) == (removal, [])
    assert talking.refused("blame", NODE)["code"] == "no-such-node"
    assert talking.json("replay")["texts"] == {NODE: None}
    again = save(talking, BODY)
    assert (names(talking), revisions(talking)) == ([again] * 5, [again, removal, first])


def test_removed_and_made_again_by_hand(talking, first):
    (talking.root / NODE).unlink()
    talking.commit(author="PM")
    by_hand(talking, BODY, "Tester")
    assert (names(talking), last(talking)) == (["Tester"] * 5, (first, ["Tester", "PM"]))


def test_a_new_node_like_one_deleted_in_the_same_squash_inherits_nothing(talking, first):
    talking.git("switch", "--quiet", "-c", "topic")
    talking.workspace.remove_node(NODE)
    created = save(talking, BODY, MOVED)
    talking.squash("topic")
    assert (names(talking, MOVED), revisions(talking, MOVED)) == ([created] * 5, [created])


def test_a_decision_made_and_moved_within_a_squash_keeps_its_decider(repo):
    repo.workspace.new_session("Queue", branch=True)
    made = repo.json("decide", "Use NATS", "--because", "Consumers replay", "--as", "Architect")
    repo.workspace.move_node(made["decision"], "Decision/event-bus.md")
    before = repo.workspace.why("NATS")
    repo.squash("forge/queue")
    assert repo.workspace.why("NATS") == before
    assert (before.answers[0].actor, before.answers[0].turn) == ("Architect", made["turn"])
