import pytest

NODE = "ontology/Architecture/bus.md"


@pytest.fixture
def designed(talking):
    talking.old = talking.workspace.decide(
        "Use NATS",
        "replay",
        chose="NATS",
        over=["Kafka: heavy"],
        nodes=[NODE],
        section="Transport",
        text="NATS.\n\nOne.\n\nTwo.",
    ).decision
    return talking


def propose(repo, *more, text="Pulsar.\n\nOne.\n\nTwo.", node=NODE):
    args = ("--because", "tiers", "--node", node, "--section", "Transport", "--text", text)
    return repo.json("decide", "Use Pulsar", *args, *more)["decision"]


def accepting(path):
    return [("proposal", "accept", path), ("node", "write", path, "--set", "status=accepted")]


@pytest.mark.parametrize("way", [0, 1])
def test_held_text_is_written_on_acceptance_and_merged_with_later_edits(designed, way):
    path = propose(designed, "--on-accept", "--supersedes", designed.old)
    assert ("Pulsar" in designed.read(NODE), designed.workspace.node(NODE).pending) == (False, [path])
    assert "+Pulsar." in designed.workspace.inbox().items[0].changes[0].diff
    designed.write(NODE, designed.read(NODE).replace("Two.", "Three."))
    assert set(designed.json(*accepting(path)[way])["writes"]) == {path, NODE, designed.old}
    assert "Pulsar.\n\nOne.\n\nThree." in designed.read(NODE)
    assert (designed.workspace.node(designed.old).status, designed.workspace.node(NODE).pending) == ("superseded", [])
    assert designed.workspace.check().problems == designed.workspace.inbox().items == []
    assert designed.refused("proposal", "accept", path)["code"] == "not-a-proposal"
    designed.json("undo")
    assert [item.ref for item in designed.workspace.inbox().items] == [path]


def test_an_overlapping_edit_is_never_overwritten(designed):
    path = propose(designed, "--on-accept")
    designed.workspace.write_node(NODE, section="Transport", text="NATS, clustered.")
    assert designed.refused("proposal", "accept", path)["code"] == "stale-edit"
    designed.json("proposal", "accept", path, "--text", "Pulsar, clustered.")
    assert "Pulsar, clustered." in designed.read(NODE)


@pytest.mark.parametrize("command", [("proposal", "reject"), ("node", "write", "--set", "status=rejected")])
@pytest.mark.parametrize("node", [NODE, "ontology/Architecture/new.md"])
def test_rejecting_takes_back_text_that_was_written_at_once(designed, command, node):
    before = designed.read(NODE)
    path = propose(designed, "--status", "proposed", node=node)
    assert ("Pulsar" in designed.read(node), designed.workspace.node(node).pending) == (True, [path])
    designed.json(*command, path)
    assert (designed.read(NODE), (designed.root / node).exists()) == (before, node == NODE)
    assert (designed.workspace.node(path).status, designed.workspace.check().problems) == ("rejected", [])


def test_rejecting_after_accepting_restores_what_it_superseded(designed):
    before = designed.read(NODE)
    path = propose(designed, "--status", "proposed", "--supersedes", designed.old)
    for status in ("accepted", "rejected"):
        designed.json("node", "write", path, "--set", f"status={status}")
    assert (designed.read(NODE), designed.workspace.node(designed.old).status) == (before, "accepted")


def test_rejecting_keeps_a_later_edit_and_says_so(designed):
    path = propose(designed, "--status", "proposed")
    designed.workspace.write_node(NODE, section="Transport", text="Pulsar, with care.")
    assert "Correct it by hand" in designed.forge("proposal", "reject", path).err
    assert "with care" in designed.read(NODE)


@pytest.mark.parametrize("way", [("--anyway",), ("--supersedes", "Use NATS")])
def test_accepting_runs_the_guard(designed, way):
    path = designed.json("decide", "Use Kafka", "--because", "scale", "--on-accept")["decision"]
    assert designed.workspace.inbox().items[0].conflicts[0].decision == designed.old
    assert designed.refused("proposal", "accept", path)["code"] == "contradiction"
    designed.json("proposal", "accept", path, *way)
    assert designed.workspace.node(designed.old).status == ("accepted" if way == ("--anyway",) else "superseded")


def test_check_reports_held_text_after_acceptance_by_hand(designed):
    path = propose(designed, "--on-accept", node="Architecture/new.md")
    assert designed.workspace.check().problems == []
    designed.commit(files={path: designed.read(path).replace("status: proposed", "status: accepted")})
    assert [problem.code for problem in designed.workspace.check().problems] == ["unapplied-proposal"]
    designed.json("proposal", "accept", path)
    assert (designed.workspace.check().problems, "Pulsar" in designed.read("ontology/Architecture/new.md")) == (
        [],
        True,
    )


def test_a_verdict_goes_to_the_proposals_session_even_when_that_is_shipped(designed):
    path = propose(designed, "--on-accept")
    own = designed.workspace.ship_session().id
    current = designed.workspace.new_session("Other").id
    assert (designed.json("proposal", "accept", path)["session"], designed.workspace.status().session) == (own, current)


def test_a_proposal_that_rejects_the_chosen_option_must_supersede_it(designed):
    propose(designed, "--chose", "Pulsar", "--over", "NATS: no tiers", "--on-accept")
    (item,) = designed.json("inbox")["items"]
    assert [conflict["option"] for conflict in item["conflicts"]] == ["dropping NATS"]
    assert designed.forge("proposal", "accept", "pulsar").code == 2
    designed.json("proposal", "accept", "pulsar", "--supersedes", designed.old)
    assert designed.workspace.node(designed.old).status == "superseded"


def test_another_form_of_the_chosen_option_is_no_conflict(designed):
    path = propose(designed, "--chose", "NATS (managed)", "--over", "NATS (self-hosted): toil", "--on-accept")
    assert designed.forge("proposal", "accept", path).code == 0


def test_a_distilled_decision_is_credited_to_whoever_accepted_it(talking):
    talking.workspace.import_minutes("PM: Decision: use SQLite because it is one file")
    talking.json("distill", "--no-model")
    talking.json("proposal", "accept", "SQLite", "--as", "Architect")
    assert talking.workspace.why("why SQLite").answers[0].actor == "Architect"


def test_the_inbox_lists_stale_nodes_and_contradictions(designed):
    designed.workspace.decide("Use Kafka", "scale", chose="Kafka", nodes=[NODE], anyway=True)
    designed.commit(files={"a.py": "x = 1\n"})
    designed.workspace.write_node("Risk/a", text="Risky.", links=[("governs", "a.py")])
    designed.commit(files={"a.py": "x = 2\n"})
    assert [item["kind"] for item in designed.json("inbox")["items"]] == ["contradiction", "stale"]
    assert designed.json("status")["inbox"] == 2


def test_a_decision_has_context_consequences_sources_and_a_base(designed):
    said = designed.workspace.say("Bills are late.").turn
    designed.workspace.say("Pulsar has tiers.")
    base = designed.workspace.node(NODE).revision
    designed.workspace.write_node(NODE, section="Transport", text="NATS.\n\nOne.\n\nThree.")
    path = propose(
        designed, "--context", "# Disks fill up", "--consequence", "One more server", "--from", said, "--base", base
    )
    assert "\\# Disks fill up\n\nSession:" in designed.read(
        path
    ) and "## Consequences\n\n* One more server" in designed.read(path)
    assert [remark.turn for remark in designed.workspace.why(path).answers[0].discussion] == [said]
    assert "Pulsar.\n\nOne.\n\nThree." in designed.read(NODE)


def test_a_stated_goal_opens_the_prd(repo):
    repo.json("session", "new", "Alerts", "--goal", "Warn of high bills")
    repo.json("say", "Hello")
    repo.json("say", "Warn within an hour", "--goal")
    repo.json("artifact", "prd")
    assert "## Goal\n\nWarn within an hour" in next((repo.root / "docs/prd").iterdir()).read_text()


def test_proposals_accepted_together_are_guarded_against_each_other(designed):
    decide = designed.workspace.decide
    one = decide("Use SQLite", "small", chose="SQLite", over=["Postgres: heavy"], on_accept=True).decision
    two = decide("Use Postgres", "big", chose="Postgres", on_accept=True).decision
    assert designed.refused("proposal", "accept", one, two)["code"] == "contradiction"


def test_two_proposals_cannot_supersede_one_decision(designed):
    one, two = (designed.workspace.decide(t, "x", supersedes=[designed.old], on_accept=True).decision for t in "AB")
    assert designed.workspace.inbox().items[0].supersedes == [designed.old]
    assert designed.refused("proposal", "accept", one, two)["code"] == "already-superseded"
    designed.json("proposal", "accept", one)
    assert designed.refused("proposal", "accept", two)["code"] == "already-superseded"


def test_an_edited_text_keeps_changes_made_before_and_after_it_was_shown(designed):
    path = propose(designed, "--on-accept")
    designed.workspace.write_node(NODE, section="Transport", text="NATS.\n\nOne.\n\nThree.")
    shown = designed.workspace.inbox().items[0].changes[0]
    assert (shown.text.strip(), shown.overlaps, "-Three." in shown.diff) == ("Pulsar.\n\nOne.\n\nThree.", False, False)
    designed.workspace.write_node(NODE, section="Transport", text="NATS.\n\nOne.\n\nFour.")
    designed.json(
        "proposal", "accept", path, "--text", shown.text.replace("Pulsar", "Pulsar 3"), "--base", shown.revision
    )
    assert "Pulsar 3.\n\nOne.\n\nFour." in designed.read(NODE)


def test_text_for_another_place_replaces_the_held_text(designed):
    path = propose(designed, "--on-accept")
    designed.json("proposal", "accept", path, "--section", "Next", "--text", "Later.")
    assert "Later." in designed.read(NODE) and "Pulsar." not in designed.read(NODE)


@pytest.mark.parametrize("is_one_command", [True, False])
def test_stacked_proposals_are_all_taken_back_oldest_first(designed, is_one_command):
    before = designed.read(NODE)
    paths = [propose(designed, "--status", "proposed", text=text) for text in ("Pulsar.", "Pulsar 3.")]
    for names in [paths] if is_one_command else [paths[:1], paths[1:]]:
        designed.json("proposal", "reject", *names)
    assert (designed.read(NODE), designed.workspace.check().problems) == (before, [])


def test_a_rejection_by_hand_is_reported_and_can_be_completed(designed):
    before = designed.read(NODE)
    path = propose(designed, "--on-accept", "--supersedes", designed.old)
    designed.json("proposal", "accept", path)
    designed.write(path, designed.read(path).replace("status: accepted", "status: rejected"))
    designed.json("save")
    assert "unapplied-proposal" in {problem.code for problem in designed.workspace.check().problems}
    designed.json("proposal", "reject", path)
    assert (designed.read(NODE), designed.workspace.node(designed.old).status) == (before, "accepted")


def test_accepting_after_rejecting_writes_the_text_again(designed):
    path = propose(designed, "--status", "proposed")
    for status in ("rejected", "accepted"):
        designed.json("node", "write", path, "--set", f"status={status}")
    assert "Pulsar." in designed.read(NODE)


def test_an_agent_cannot_release_held_text_by_setting_the_status(designed):
    path = propose(designed, "--on-accept")
    assert designed.refused(*accepting(path)[1], "--agent")["code"] == "needs-person"


def test_held_text_follows_its_node_when_another_takes_the_old_name(designed):
    path, moved = propose(designed, "--on-accept"), "ontology/Architecture/queue.md"
    designed.json("node", "mv", NODE, moved)
    designed.workspace.write_node(NODE, text="# Bus\n\nThe staff bus.")
    designed.json("proposal", "accept", path)
    assert "Pulsar." in designed.read(moved) and "Pulsar" not in designed.read(NODE)


def test_an_option_that_only_a_card_names_cannot_refuse_a_decision(designed):
    designed.workspace.write_cards([{"path": designed.old, "rejected": [{"option": "Redis", "quote": "replay"}]}])
    decided = designed.workspace.decide("Use Redis", "fast", chose="Redis", nodes=[NODE])
    assert [conflict.option for conflict in decided.conflicts] == ["Redis"]
