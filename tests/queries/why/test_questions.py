import pytest

from benchmarks.why_accuracy import measure
from forge.search.ranking import Ranking


@pytest.fixture
def decided(talking):
    workspace = talking.workspace
    workspace.say("The auditors complained about forged invoices.")
    workspace.decide("Sign every document", "tampering must show", chose="Ed25519")
    workspace.decide(
        "Use NATS for the event bus", "consumers replay by subject", over=["Redis Streams: bounded retention"]
    )
    workspace.decide(
        "告警走邮件", "人人都看", nodes=["Architecture/alerts"], section="Limits", text="Quiet hours end at dawn."
    )
    return talking


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("why NATS over Redis Streams?", "Use NATS for the event bus"),
        ("why are consumers replaying subjects", "Use NATS for the event bus"),
        ("why bounded retnetion", "Use NATS for the event bus"),
        ("为什么不用Redis？", "Use NATS for the event bus"),
        ("为什么用邮件告警", "告警走邮件"),
        ("why quiet hours", "告警走邮件"),
        ("why did auditors complain", "Sign every document"),
    ],
)
def test_a_question_finds_its_decision_directly_or_through_a_node_or_turn(decided, question, title):
    result = decided.json("why", question)
    assert (result["confident"], result["answers"][0]["title"]) == (True, title)


def test_weak_matches_are_shown_as_only_the_closest(decided):
    result = decided.json("why", "why does the bus driver need a Kubernetes permit")
    assert not result["confident"]
    assert result["answers"][0]["title"] == "Use NATS for the event bus"
    assert "clearly answers" in decided.forge("why", "why does the bus driver need a Kubernetes permit").out
    assert decided.json("why", "why zebras", code=1)["answers"] == []


def test_a_glossary_ties_terms_across_languages(decided):
    decided.write("forge.toml", '[glossary]\n"event bus" = ["飞鸽传书"]\n')
    result = decided.json("why", "为什么选择飞鸽传书")
    assert (result["confident"], result["answers"][0]["title"]) == (True, "Use NATS for the event bus")
    assert decided.json("search", "飞鸽传书", "--type", "decision")["hits"][0]["title"] == "Use NATS for the event bus"


def test_search_filters_and_finds_turns(decided):
    (hit,) = decided.json("search", "forged invoice")["hits"]
    assert (hit["kind"], hit["title"], hit["excerpt"]) == (
        "turn",
        "Cost alerts",
        "The auditors complained about forged invoices.",
    )
    assert len(decided.json("search", "tamper", "--status", "accepted")["hits"]) == 1
    assert decided.json("search", "tamper", "--type", "Risk", code=1)["hits"] == []
    assert decided.refused("search", "x", "--type", "Rsk")["code"] == "bad-value"


def test_questions_on_real_records(sample_data, tmp_path):
    counts, _ = measure(sample_data / "adr", sample_data / "adr/questions.jsonl", tmp_path)
    assert counts["right first"] >= 46
    assert counts["right in the top three"] >= 50
    assert counts["answerable, confident"] >= 40
    assert counts["unanswerable, confident"] <= 2


def test_one_word_in_common_is_not_an_answer(decided):
    assert not decided.json("why", "why is NATS encrypted")["confident"]


def test_what_was_taken_back_is_neither_found_nor_quoted(talking):
    talking.json("say", "Use Oracle, obviously")
    talking.json("undo")
    decision = talking.json("decide", "Use PostgreSQL", "--because", "cost")["decision"]
    assert talking.json("why", decision)["answers"][0]["discussion"] == []
    assert talking.json("search", "oracle", code=1)["hits"] == []


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("why did we choose Go", "Write services in Go"),
        ("why do we use go instead of java?", "Write services in Go"),
        ("为什么用go", "Write services in Go"),
        ("React/Next.js", "Build pages with React and Next.js"),
        ("why did we go with React", "Build pages with React and Next.js"),
    ],
)
def test_a_name_is_neither_a_stop_word_nor_a_path(talking, question, title):
    talking.workspace.decide("Write services in Go", "Binaries are small", chose="Go")
    talking.workspace.decide("Build pages with React and Next.js", "We did choose what the team knows")
    talking.workspace.decide("Lint scripts", "Typos cost time", governs=["*.js"])
    found = talking.workspace.why(question)
    assert found.answers[0].title == title
    assert found.confident or "java" in question


def test_a_fault_in_ranking_is_reported_and_rebuilds_nothing(talking, monkeypatch):
    talking.workspace.decide("Use NATS", "Consumers replay")
    talking.workspace.why("NATS")
    faults = iter([ZeroDivisionError()])

    def fails_once(*_):
        if fault := next(faults, None):
            raise fault
        return 1.0

    monkeypatch.setattr(Ranking, "coverage_by", fails_once)
    with pytest.raises(ZeroDivisionError):
        talking.workspace.why("NATS")
