def test_the_agent_can_search_and_its_citations_are_checked(talking, agent):
    decided = talking.workspace.decide("Queue jobs in Beanstalk", "it is small").decision
    talking.workspace.new_session("Exports")
    said = talking.workspace.say("Finance wants CSV files.").turn
    story = {"title": "Export CSV", "text": "Finance wants it.", "acceptance": ["A file arrives"]}
    agent.replies(
        {"search": ["Beanstalk"]},
        {"reply": "One story.", "cites": [decided, said, "Decision/x.md"], "stories": [story]},
    )
    outcome = talking.forge("ask", "what are the user stories here?", "--to", "PM", "--json")
    asked = outcome.json
    assert (asked["reply"], asked["cites"], "was not shown" in outcome.err) == ("One story.", [decided, said], True)
    assert ["it is small" in prompt for prompt in agent.prompts] == [False, True]
    assert [(turn.actor, turn.agent) for turn in talking.workspace.session().turns[-3:]] == [
        ("Developer", False),
        ("pm", True),
        ("pm", True),
    ]
    assert [item.ref for item in talking.workspace.inbox().items] == [asked["proposals"][0]["path"]]
    agent.replies({"reply": "The same.", "stories": [story]})
    assert talking.json("ask", "again?")["proposals"] == []


def test_a_plain_answer_is_taken_and_say_calls_no_agent(talking, agent):
    agent.replies("No clash.")
    talking.json("say", "does this clash?")
    assert agent.prompts == []
    assert talking.json("ask", "does this clash?")["reply"] == "No clash."


def test_with_no_agent_nothing_is_recorded(talking):
    assert talking.refused("ask", "does this clash?")["code"] == "no-agent"


def test_after_a_failure_the_question_stays(talking, agent):
    agent.replies({"search": ["x"]})
    assert "Your question is recorded" in talking.json("ask", "does this clash?", code=2)["error"]["hint"]
    assert talking.workspace.session().turns[-1].text == "does this clash?"
