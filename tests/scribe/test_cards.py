import json

import pytest

RECORD = "docs/adr/0001-tables.md"
TEXT = "# Tabular engine\n\nStatus: Accepted\n\nPolars. The **usual** dataframe library\nate all memory.\n"
QUOTE = "the usual dataframe library ate all memory"
CARD = {
    "path": RECORD,
    "gist": ["Spreadsheets are crunched with Polars."],
    "asks": ["How do we crunch spreadsheets?", "电子表格用什么处理？"],
    "rejected": [{"option": "usual dataframe library", "also": ["pandas"], "quote": QUOTE}, {"option": "Spark"}],
    "governs": ["etl/"],
}


@pytest.fixture
def recorded(repo):
    repo.commit(files={RECORD: TEXT, **{f"etl/{n}.py": "" for n in range(12)}})
    return repo


def test_a_card_feeds_ranking_options_links_and_the_guard_and_is_never_quoted(recorded):
    assert recorded.workspace.why("how do we crunch spreadsheets").results == []
    outcome = recorded.forge("enrich", "--from", "-", "--json", stdin=json.dumps(CARD))
    assert (outcome.json["written"], outcome.json["pending"], "“Spark” is dropped" in outcome.err) == (
        [RECORD],
        0,
        True,
    )
    clone = recorded.clone("other")
    for question in ("how do we crunch spreadsheets", "为什么电子表格这样处理"):
        shown = clone.forge("why", question, "--json")
        assert shown.json["answers"][0]["over"] == [{"option": "usual dataframe library", "reason": QUOTE}]
        assert "crunched" not in shown.out
    assert clone.workspace.why("etl/1.py").results[0].evidence == "its card suggests `etl/`"
    clone.write("etl/1.py", "import pandas\n")
    assert clone.workspace.guard("use pandas").conflicts and clone.workspace.guard(base="HEAD").conflicts


def test_a_card_survives_a_move_and_is_ignored_once_outdated_or_damaged(recorded):
    recorded.workspace.write_cards([CARD])
    recorded.git("mv", RECORD, "docs/adr/0002-tables.md")
    assert recorded.workspace.why("spreadsheets").answers
    card = ".forge/cards/docs/adr/0001-tables.json"
    kept = recorded.read(card)
    for path, text in ((card, "<<<<<<< ours"), (card, "[1]"), ("docs/adr/0002-tables.md", f"{TEXT}More.\n")):
        recorded.write(card, kept)
        recorded.write(path, text)
        assert (recorded.workspace.why("spreadsheets").answers, recorded.workspace.card_request().pending) == ([], 1)


def test_bad_cards_are_skipped_and_a_damaged_file_is_refused(recorded):
    done = recorded.workspace.write_cards([{"path": "gone.md"}, {"path": RECORD, "asks": 3}, [], {"path": "README.md"}])
    assert (done.written, len(done.skipped), done.pending) == ([], 4, 1)
    assert "Line 2" in recorded.refused("enrich", "--from", "-", stdin=f"{json.dumps(CARD)}\n{{oops")["message"]


def test_enrich_says_what_it_sends_resumes_and_sends_nothing_twice(recorded, agent):
    more = {f"docs/adr/00{number}-x.md": f"{TEXT}{number}\n" for number in range(10, 19)}
    recorded.commit(files=more)
    assert "would send 10 records" in recorded.forge("enrich", "--dry-run").err and agent.prompts == []
    everything = {"cards": [CARD | {"path": path} for path in (RECORD, *more)]}
    agent.replies(everything, '{"cards": [{"pa')
    stopped = recorded.json("enrich", code=1)
    assert (len(stopped["written"]), stopped["pending"]) == (8, 2)
    agent.replies(everything)
    assert [len(recorded.json("enrich")["written"]) for _ in range(2)] == [2, 0]
    assert len(agent.prompts) == 1 and RECORD not in agent.prompts[0]
    assert recorded.git("status", "--porcelain") == ""


def test_a_judge_turns_a_related_decision_into_a_conflict_only_with_real_quotes(recorded, agent):
    plan = "Load the tabular data with the old engine"
    verdict = {"decision": RECORD, "option": "the usual library", "reason": QUOTE, "quote": "the old engine"}
    agent.replies({"conflicts": [verdict]})
    found = recorded.json("guard", plan, "--judge", code=1)
    assert (found["conflicts"][0]["reason"], found["related"]) == (QUOTE, [])
    agent.replies({"conflicts": [verdict | {"reason": "it is forbidden by law"}]})
    assert recorded.json("guard", plan, "--judge")["conflicts"] == []
