import pytest

from tests.journals import classed, entry, record


def state(repo, *session):
    retro = repo.json("retro", "session", *session)
    return retro["review_decision"], [item["status"] for item in retro["proposed_improvements"]]


def improvement_ids(repo):
    return [item["id"] for item in repo.json("retro", "session")["proposed_improvements"]]


def test_the_latest_standing_review_holds(repo):
    record(repo, "Work", classed("a"), classed("b"))
    first, second = improvement_ids(repo)
    assert state(repo) == ("proposed", ["proposed", "proposed"])
    repo.json("retro", "accept", first, "-m", "Worth it\n\nStarting Monday", "--as", "Lead")
    assert state(repo) == ("accepted", ["accepted", "proposed"])
    (review,) = repo.json("retro", "session")["reviews"]
    assert (review["actor"], review["summary"], review["message"]) == (
        "Lead",
        "It was a",
        "Worth it\n\nStarting Monday",
    )
    repo.json("retro", "reject", second[4:12], "-m", "A one-off")
    assert state(repo) == ("mixed", ["accepted", "rejected"])
    repo.json("retro", "reject", "error:class:a", "-m", "On second thoughts")
    assert state(repo) == ("rejected", ["rejected", "rejected"])
    repo.json("undo")
    assert state(repo) == ("mixed", ["accepted", "rejected"])
    assert improvement_ids(repo) == [first, second]


@pytest.mark.parametrize("category", ["hypothesis", "experiment", "skill-candidate"])
def test_an_entry_is_settled(repo, category):
    (turn,) = record(repo, "Work", entry(category, "Try it", "log.txt"))
    assert "## To settle" in repo.forge("retro", "session").out
    repo.json("retro", "reject", turn, "-m", "It did not help")
    retro = repo.json("retro", "session")
    assert (retro["review_decision"], retro["entries"][0]["status"]) == ("rejected", "rejected")


def test_a_review_covers_the_sessions_on_record_and_no_later_one(repo):
    record(repo, "Earlier", classed("a"))
    record(repo, "Friday")
    assert repo.json("retro", "accept", "error:class:a", "-m", "Yes")["session_title"] == "Friday"
    record(repo, "Later", classed("a"))
    assert state(repo, "Earlier") == ("accepted", ["accepted"])
    assert state(repo, "Later") == ("proposed", ["proposed"])


def test_with_no_current_session_it_goes_where_the_signal_was_last_seen(repo):
    record(repo, "Work", classed("a"))
    record(repo, "Other")
    clone = repo.clone("clone")
    assert clone.json("retro", "accept", "error:class:a", "-m", "Yes")["session_title"] == "Work"
    assert clone.json("status")["session"] is None


def test_refusals_say_what_to_do_instead(repo):
    error, contradiction, _ = record(repo, "Work", classed("a"), entry("contradiction"), classed("b"))
    first = improvement_ids(repo)[0]
    assert repo.refused("retro", "accept", "imp_none", "-m", "x")["code"] == "no-such-proposal"
    assert repo.refused("retro", "accept", "", "-m", "x")["code"] == "no-such-proposal"
    assert repo.refused("retro", "accept", "imp_", "-m", "x")["code"] == "ambiguous-id"
    assert repo.refused("retro", "accept", first, "-m", " ")["code"] == "empty-text"
    assert first in repo.refused("retro", "accept", error, "-m", "x")["hint"]
    assert "--related" in repo.refused("retro", "reject", contradiction, "-m", "x")["hint"]


def test_a_key_may_spell_its_class_as_the_journal_does(repo):
    record(repo, "Work", classed("Flaky_Test"))
    repo.json("retro", "accept", "error:class:Flaky_Test", "-m", "Freeze the clock")
    assert state(repo) == ("accepted", ["accepted"])
