import pytest

from forge.model.journal import CATEGORIES
from tests.journals import entry, record
from tests.secrets import SECRETS


def entries(repo):
    return repo.json("retro", "session")["entries"]


def test_every_category_is_taken_with_its_defaults(talking):
    for category in CATEGORIES:
        recorded = talking.json("note", category.upper(), "Seen", "--evidence", "log.txt")
    assert recorded["commit"] == talking.head
    found = {e["category"]: (e["area"], e["severity"]) for e in entries(talking)}
    assert tuple(found) == CATEGORIES
    assert found["error"] == ("implementation", "error")
    assert found["contradiction"] == ("other", "warning")
    assert found["plan"] == ("workflow", "info")


def test_options_and_standard_input(talking):
    (earlier,) = record(talking, "Earlier", entry("plan"))
    options = ("--area", "gates", "--severity", "warning", "--evidence", "class： 超时", "--related", earlier[5:13])
    talking.json("session", "new", "Later")
    talking.json("note", "error", "-", *options, stdin="第一行\n第二行\n")
    (found,) = entries(talking)
    assert (found["summary"], found["area"], found["severity"]) == ("第一行\n第二行", "gates", "warning")
    assert (found["classes"], found["related"]) == (["超时"], [earlier])


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (("gossip", "x"), "bad-value"),
        (("error", " "), "empty-text"),
        (("error", "x", "--area", "moon"), "bad-value"),
        (("error", "x", "--severity", "fatal"), "bad-value"),
        (("error", "x", "--evidence", "class:"), "bad-value"),
        (("error", "x", "--related", "turn_nothere"), "no-such-turn"),
        (("error", "x", "--related", "turn_"), "ambiguous-turn"),
        (("lesson", "x"), "needs-evidence"),
        (("lesson", "x", "--evidence", " "), "empty-text"),
        (("skill-candidate", "x"), "needs-evidence"),
    ],
)
def test_refusals(repo, args, code):
    record(repo, "Work", entry("plan"))
    assert repo.refused("note", *args)["code"] == code


def test_a_note_needs_a_session(repo):
    assert repo.refused("note", "plan", "x")["code"] == "no-session"


@pytest.mark.parametrize("change", ["pause", "ship"])
def test_a_closed_session_takes_notes_and_reviews(talking, change):
    talking.json("session", change)
    turn = talking.json("note", "hypothesis", "It is the clock")["turn"]
    talking.json("retro", "accept", turn, "-m", "It was")
    assert entries(talking)[0]["status"] == "accepted"


def test_secrets_reach_no_commit(talking):
    secret = next(line for line in SECRETS if line.startswith("ghp_"))
    talking.json("note", "error", f"Leaked {secret}", "--evidence", f"class:{secret}")
    assert secret.lower() not in talking.git("log", "--patch").lower()
    assert entries(talking)[0]["summary"] == "Leaked [REDACTED]"
