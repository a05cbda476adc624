import hashlib

import pytest

from forge.model.session import Session
from forge.relay.run_state import latest_run
from forge.relay.steps.review import verified_replies
from forge.relay.workflows.model import Step
from tests.journals import stored_turn
from tests.relay.crew import BAD, GOOD, PASS

FAIL = {"reply": {"verdict": "fail", "findings": ["It fires at exactly 50"]}}
DOWN = {"exit": 1, "reply": "Service unavailable"}
REVIEW = "steps:\n  review: {kind: review, reviewers: [correctness, security], %s}\n"
PROOF = {"request_sha256": "a" * 64, "reply_sha256": "b" * 64, "requested_at": "then", "replied_at": "later"}


def reviews(crew):
    return [turn.data["review"] for turn in crew.turns("step") if "review" in turn.data]


def test_one_objection_returns_the_work_and_each_attempt_is_reviewed_afresh(crew):
    crew.script(code=[BAD, GOOD], security=[FAIL, PASS])
    crew.run("--workflow", "dual-critic-review", "--yes")
    assert crew.steps()[:5] == ["implement:done", "review:fail", "implement:done", "review:pass", "test:pass"]
    assert crew.calls() == {"code": 2, "correctness": 2, "security": 2}
    assert "It fires at exactly 50" in crew.prompts("code")[1]
    assert "+    return cost > 50" in crew.prompts("correctness")[1]
    last = reviews(crew)[1]
    assert (last["minimum"], last["effective_minimum"], last["degraded"]) == (2, 2, False)
    first = last["verified"][0]
    assert first["request_sha256"] == hashlib.sha256(crew.prompts("correctness")[1].encode()).hexdigest()
    assert first["reply_sha256"] == hashlib.sha256(b'{"verdict": "pass", "findings": []}').hexdigest()
    assert first["requested_at"] <= first["replied_at"]


@pytest.mark.parametrize(
    "flaw",
    [
        *({"reviewer": "stranger"}, {"attempt": 1}, {"attempt": "2"}, {"run": "run_other"}, {"step": "other"}),
        *({"reply_sha256": "short"}, {"request_sha256": None}, {"replied_at": ""}, {"verdict": "maybe"}),
        {"reviewer": "one"},
    ],
)
def test_only_distinct_eligible_proven_replies_to_this_attempt_count(flaw):
    sound = {"run": "run_1", "step": "review", "attempt": 2, "verdict": "pass"} | PROOF
    data = [sound | {"reviewer": "one"}, sound | {"reviewer": "two"} | flaw]
    turns = [stored_turn("start", "run", {"run": "run_1"})]
    turns += [stored_turn(f"turn_{number}", "agent", facts) for number, facts in enumerate(data)]
    run = latest_run(Session("sess_1", "", "", "", tuple(turns)))
    replies = verified_replies(run, Step("review", "review", reviewers=("one", "two")), 2)
    assert {name: turn.id for name, turn in replies.items()} == {"one": "turn_0"}


def test_a_minimum_below_the_number_of_reviewers_needs_no_approval(crew):
    crew.script(security=[DOWN])
    crew.workflow(REVIEW % "minimum: 1")
    crew.run("--workflow", "own")
    assert (reviews(crew)[0]["degraded"], len(reviews(crew)[0]["verified"])) == (False, 1)


def test_an_undeclared_lower_minimum_cannot_be_approved_and_only_the_absent_are_asked_again(repo, crew):
    crew.script(security=[DOWN, PASS])
    crew.workflow(REVIEW % "minimum: 2")
    assert crew.run("--workflow", "own", code=1)["field"] == "steps.review.minimum"
    crew.workflow(REVIEW % "degraded_minimum: 1")
    assert repo.refused("approve", "--degrade", "-m", "Please")["code"] == "nothing-to-approve"
    assert repo.json("run")["state"] == "completed"
    assert crew.calls() == {"correctness": 1, "security": 2}


def test_no_replies_meet_no_minimum(repo, crew):
    crew.script(correctness=[DOWN], security=[DOWN])
    crew.workflow(REVIEW % "degraded_minimum: 1")
    crew.run("--workflow", "own", code=1)
    assert repo.refused("approve", "--degrade", "-m", "Please")["code"] == "nothing-to-approve"


def test_a_lower_minimum_takes_a_person_and_a_reason_for_each_attempt(repo, crew):
    crew.script(code=[BAD, GOOD], security=[DOWN])
    assert crew.run("--workflow", "dual-critic-review", "--yes", code=3)["waits_for"] == "quorum"
    assert repo.refused("approve")["code"] == "nothing-to-approve"
    assert repo.refused("approve", "--degrade")["code"] == "missing-option"
    assert repo.refused("approve", "--degrade", "-m", "Down", "--agent")["code"] == "needs-person"

    assert repo.json("approve", "--degrade", "-m", "It is down", code=3)["waits_for"] == "quorum"
    assert repo.json("approve", "--degrade", "-m", "It is still down")["state"] == "completed"
    assert [(r["degraded"], r["minimum"], r["effective_minimum"]) for r in reviews(crew)] == [(True, 2, 1)] * 2
    assert crew.classes().count("review-degraded") == 2
    assert repo.json("retro", "session")["degraded_stage_ids"] == ["review"]
