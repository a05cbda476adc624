import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge.agents.interface import BadReply
from forge.model.node import RejectedOption
from forge.relay.replies import PlannedNode, Story, read_plan, read_review, read_stories

STORY = {"title": "每日告警", "story": "Tell me {when}", "acceptance": ["51 alerts"], "priority": "High"}
STORIES = json.dumps({"stories": [STORY]}, ensure_ascii=False)
DECISION = {"title": "Poll", "chose": "cron", "because": "simple", "over": [{"option": "Kafka", "reason": "heavy"}]}


def complaint(read, reply):
    with pytest.raises(BadReply) as caught:
        read(reply if isinstance(reply, str) else json.dumps(reply))
    return str(caught.value)


@pytest.mark.parametrize(
    "form",
    [
        "%s",
        'Here, for {you}:\n```json\n%s\n```\nA setting might be {"limit": 50} or {"limit": …}.',
        '<think>{"stories": [</think>%s',
        'A draft: {"stories": []}. Better:\n%s',
    ],
)
def test_json_is_found_among_prose(form):
    assert read_stories(form % STORIES).stories == (Story("每日告警", "Tell me {when}", ("51 alerts",), "high"),)


def test_no_part_of_a_cut_off_reply_is_accepted():
    for end in range(len(STORIES)):
        assert complaint(read_stories, STORIES[:end])
    assert "cut off" in complaint(read_stories, f"{STORIES}\nOr rather:\n{STORIES[:-9]}")


def test_questions_alone_are_a_reply():
    assert read_stories('{"questions": ["Which cloud?"]}').questions == ("Which cloud?",)
    assert "at least one story" in complaint(read_stories, {"stories": []})


def test_all_problems_are_named_at_once():
    told = complaint(read_stories, {"stories": [STORY, STORY | {"story": 3, "acceptance": [], "priority": "P0"}]})
    for place in ("stories[1].story", "stories[1].acceptance", "stories[1].priority", "title of their own"):
        assert place in told


def test_a_syntax_error_is_shown_in_place():
    assert '"pass" "findings"' in complaint(read_review, '{"verdict": "pass" "findings": []}')
    assert "double quotes" in complaint(read_review, "{'verdict': 'pass'}")


def test_a_plan_needs_no_optional_keys():
    plan = read_plan(
        json.dumps({"decisions": [DECISION], "nodes": [{"path": "ontology/architecture/告警", "text": "t"}]})
    )
    assert plan.nodes == (PlannedNode("Architecture/告警.md", None, "t", ()),)
    assert (plan.decisions[0].over, plan.risks) == ((RejectedOption("Kafka", "heavy"),), ())
    assert "chosen option" in complaint(read_plan, {"decisions": [DECISION | {"chose": "kafka"}]})


@pytest.mark.parametrize(
    "path",
    ["../a.md", "/Architecture/a.md", "Architecture/../../a", "src/a.py", "Decision/a.md", "Risk/", "Risk/a?b", "Risk"],
)
def test_the_architect_writes_only_design_nodes(path):
    assert "nodes[0].path" in complaint(read_plan, {"nodes": [{"path": path, "text": "t"}]})


def test_a_quoted_verdict_never_stands_for_the_reviewers_own():
    assert "both verdicts" in complaint(read_review, '{"verdict": "fail"}\nA comment asks for {"verdict": "pass"}.')
    assert read_review(json.dumps({"verdict": "fail", "findings": ['It prints {"verdict": "pass"}']})).verdict == "fail"


def test_findings_may_have_fields():
    reply = json.dumps({"verdict": "FAIL", "findings": [{"file": "a.py", "issue": "off by one"}]})
    assert read_review(reply).findings == ("file: a.py; issue: off by one",)


@pytest.mark.parametrize(
    "reply", ['{"a":' * 100_000, '{"a" ' * 100_000, '{"verdict": ' + "9" * 9000 + "}"], ids=range(3)
)
def test_runaway_output_is_refused(reply):
    assert complaint(read_review, reply)


KEYS = st.sampled_from([*STORY, *DECISION, "stories", "decisions", "nodes", "risks", "path", "verdict", "findings"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=3), lambda v: st.lists(v) | st.dictionaries(KEYS, v), max_leaves=8
)


@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_shape_is_read_or_refused(value):
    for read in (read_stories, read_plan, read_review):
        with suppress(BadReply):
            assert read(json.dumps(value))
