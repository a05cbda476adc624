import pytest

from forge.model.session import Turn
from forge.model.turn_data import TurnKind
from forge.scribe.marked import marked_decisions


def found(*texts):
    turns = [Turn(f"turn_{n}", "", "PM", TurnKind.MESSAGE, text) for n, text in enumerate(texts)]
    return [(f.chose or f.title, [r.option for r in f.over], f.text) for f in marked_decisions(turns)]


@pytest.mark.parametrize(
    "text",
    [
        "Decision: use SQLite, not Postgres, because it is small",
        "- **Decision:** We will use SQLite instead of Postgres because it is small",
        "RESOLVED: adopt SQLite rather than Postgres, since it is small",
        "#agreed go with SQLite over Postgres because it is small",
        "Fine. So we agreed to use SQLite, not Postgres, because it is small",
        "## Decisions\n\n1. Use SQLite for it\n   - Reason: it is small\n   - Rejected: Postgres\n\n## Next\n- Use it",
    ],
)
def test_a_marked_decision_has_its_options_and_reason(text):
    assert found(text) == [("SQLite", ["Postgres"], "it is small")]


@pytest.mark.parametrize(
    "text",
    [
        "决定：用 SQLite，不用 Postgres，因为够用",
        "【结论】采用 SQLite 而不是 Postgres。原因：够用",
        "那我们决定使用 SQLite，不用 Postgres，因为够用",
    ],
)
def test_in_chinese(text):
    assert found(text) == [("SQLite", ["Postgres"], "够用")]


@pytest.mark.parametrize(
    "text",
    [
        "Have we agreed to use SQLite?",
        "We haven't decided on SQLite",
        "If we decided to use SQLite, it would be simple.",
        "Decision: TBD",
        "Decision: deferred to next week",
        "PROPOSED RESOLUTION: use SQLite",
        "Agreed.",
        "That was a hard decision: nobody liked it",
        "结论：待定",
        "```\nDecision: use SQLite\n```",
        "Conclusion:\n- Architect to write a draft",
    ],
)
def test_what_is_not_a_decision(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "later",
    [
        ["Actually, scratch that."],
        ["ok", "ok", "ok", "ok", "I withdraw the SQLite decision."],
        ["刚才的决定作废"],
    ],
)
def test_a_withdrawn_decision_is_left_out(later):
    assert found("Decision: ship on Friday", "Decision: use SQLite", *later) == [("Ship on Friday", [], "")]


def test_only_the_last_of_two_opposite_decisions_and_one_of_a_repeated_one_count():
    later = "Decision: use Postgres instead of SQLite"
    assert found("Decision: use SQLite", later, later) == [("Postgres", ["SQLite"], "")]
