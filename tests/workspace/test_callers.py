from dataclasses import replace

import pytest

from forge import Caller, ForgeError


def refusal(call, *args, **options):
    with pytest.raises(ForgeError) as raised:
        call(*args, **options)
    return raised.value.code


def test_a_teammate_writes_under_their_own_name_and_moves_nobody(talking):
    other = talking.workspace.as_caller(Caller("PM", access="teammate"))
    started = other.new_session("Theirs")
    other.in_session(started.id).say("Hello")
    assert [turn.actor for turn in other.session(started.id).turns] == ["PM", "PM"]
    assert talking.workspace.session().title == "Cost alerts"
    assert other.as_caller(replace(other.caller, name=" pm", agent=True)).caller == Caller("PM", True, "teammate")
    assert refusal(other.as_caller, replace(other.caller, name="Architect")) == "forbidden"
    assert refusal(other.as_caller, Caller("PM")) == "forbidden"
    assert refusal(other.save) == refusal(other.start_run, "Add an alert", yes=True) == "forbidden"


@pytest.mark.parametrize(
    ("caller", "code"), [(Caller(access="teammate"), "bad-name"), (Caller(access="x"), "bad-value")]
)
def test_an_incomplete_caller_is_refused(repo, caller, code):
    assert refusal(repo.workspace.as_caller, caller) == code


def test_an_mcp_caller_only_proposes(talking):
    agent = talking.workspace.as_caller(Caller("codex", access="mcp"))
    decision = agent.decide("Use NATS", "replay").decision
    assert agent.node(decision).status == "proposed"
    assert refusal(agent.decide, "Use Kafka", "scale", status="accepted") == "forbidden"
    assert refusal(agent.write_node, decision, text="Accepted") == "forbidden"
    assert refusal(agent.write_node, "Risk/a", links=[("supersedes", decision)]) == "forbidden"
    assert refusal(agent.approve) == refusal(agent.new_session, "Topic", branch=True) == "forbidden"


def test_an_agent_teammate_stays_an_agent(repo):
    agent = repo.workspace.as_caller(Caller("Bot", True, "teammate"))
    assert agent.as_caller(Caller("Bot", False, "teammate")).caller.agent


def test_a_list_is_checked_as_a_status_and_a_string_is_one_participant(talking):
    decision = talking.workspace.decide("Use NATS", "replay", status="proposed").decision
    for status in (["bogus"], [], ["accepted", "rejected"]):
        assert refusal(talking.workspace.write_node, decision, fields={"status": status}) == "bad-value"
    started = talking.workspace.new_session("Pricing", participants="PM")
    assert talking.workspace.session(started.id).participants == ["Developer", "PM"]


def test_only_a_local_caller_reads_code_and_writes_outside_the_tree(talking, tmp_path):
    talking.commit(files={"app.py": "print()\n"})
    owner = talking.workspace.as_caller(Caller(access="owner"))
    assert talking.workspace.blame("app.py").lines[0].text == "print()"
    assert refusal(owner.blame, "app.py") == "no-such-node"
    assert refusal(owner.retro_session, out=tmp_path / "out") == "forbidden"
    assert (
        refusal(owner.retro_window, other_repos=[tmp_path]) == refusal(owner.retro_window, publish=True) == "forbidden"
    )
    assert not (tmp_path / "out").exists()
