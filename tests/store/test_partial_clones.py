"""Clones that lack some files: sparse checkouts, and partial clones whose remote cannot be reached."""

import pytest

NODE = "ontology/Architecture/bus.md"


@pytest.fixture
def source(talking):
    talking.git("config", "uploadpack.allowFilter", "true")
    talking.commit(files={"old.py": "".join(f"line {number}\n" for number in range(30))})
    talking.git("mv", "old.py", "new.py")
    talking.commit(files={"new.py": talking.read("new.py") + "more\n"})
    talking.workspace.decide("Use NATS", "Consumers replay", nodes=[NODE], section="Transport", text="NATS.")
    talking.workspace.say("Agreed")
    return talking


@pytest.mark.parametrize("options", [(), ("--filter=blob:none",)])
def test_a_sparse_checkout_answers_from_the_files_it_leaves_out(source, options):
    clone = source.clone("sparse", "--sparse", *options)
    assert clone.workspace.why("NATS") == source.workspace.why("NATS")
    clone.git("sparse-checkout", "set", "ontology")
    assert clone.workspace.who_wrote(NODE) == source.workspace.who_wrote(NODE)
    assert "git sparse-checkout add sessions" in clone.refused("say", "Hi", "--session", "Cost alerts")["hint"]


def test_a_partial_clone_answers_offline_and_says_what_it_lacks(source):
    clone = source.clone("partial", "--filter=blob:none")
    clone.git("remote", "set-url", "origin", (source.root.parent / "gone").as_uri())
    assert clone.workspace.why("NATS").answers == source.workspace.why("NATS").answers
    asked = clone.forge("who-wrote", NODE, "--json")
    assert (asked.json["session_title"], asked.json["history_complete"]) == ("Cost alerts", False)
    assert "partial clone" in asked.err
    assert {line.author for line in clone.workspace.blame("new.py").lines} == {None}
    clone.json("node", "write", NODE, "--section", "Limits", "--text", "None.", "--session", "Cost alerts")

    clone.git("remote", "set-url", "origin", source.root.as_uri())
    assert clone.workspace.who_wrote(NODE).history_complete


def test_a_sparse_partial_clone_names_the_sessions_it_cannot_read_offline(source):
    clone = source.clone("partial", "--sparse", "--filter=blob:none")
    clone.git("sparse-checkout", "set", "ontology")
    clone.git("remote", "set-url", "origin", (source.root.parent / "gone").as_uri())
    asked = clone.forge("who-wrote", NODE, "--json")
    assert (asked.json["session"], asked.json["history_complete"], "sparse checkout" in asked.err) == (
        None,
        False,
        True,
    )
    assert clone.workspace.why("NATS").confident

    clone.git("remote", "set-url", "origin", source.root.as_uri())
    assert clone.workspace.who_wrote(NODE).session_title == "Cost alerts"
