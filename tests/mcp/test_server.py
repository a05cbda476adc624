import asyncio
import json

import mcp
import pytest

from forge import to_json
from forge.mcp.server import create_server
from tests.serving import mcp_client

NODE = "Architecture/消息 队列.md"
WRITES = {"session_new", "say", "decide", "node_write", "note", "distill", "cards_write"}


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text).items() <= result.structured_content.items()
    return result.structured_content


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def drive(repo, script):
    """In this process, which is quicker than over stdio."""

    async def connected():
        async with mcp.Client(create_server(repo.workspace)) as client:
            await script(client)

    asyncio.run(connected())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_drives_it_over_stdio(talking, mode):
    talking.hook("pre-commit", "echo 'a hook that prints'; cat")
    workspace = talking.workspace

    async def script():
        async with mcp_client(talking, "test-agent", mode) as client:
            tools = (await client.list_tools()).tools
            assert {"why", "who_wrote", "search", "context", "impact"} | WRITES <= {tool.name for tool in tools}
            assert {tool.name for tool in tools if not tool.annotations.read_only_hint} == WRITES
            assert all(tool.description and tool.output_schema["properties"] for tool in tools)

            session = await call(client, "session_new", title="Queue")
            await call(client, "say", text="我们需要队列")
            decided = await call(
                client, "decide", title="Use NATS", because="Small", over=["Kafka: heavy"], nodes=[NODE]
            )
            await call(client, "note", category="lesson", text="Ask first", evidence=["README.md"])
            assert await call(client, "who_wrote", path=NODE) == to_json(workspace.who_wrote(NODE))
            (answer,) = (await call(client, "why", question="why not Kafka"))["answers"]
            assert (answer["path"], answer["status"]) == (decided["decision"], "proposed")
            return session["id"]

    turns = workspace.session(asyncio.run(script())).turns
    assert [turn.kind for turn in turns] == ["start", "message", "decision", "note"]
    assert {(turn.actor, turn.agent) for turn in turns} == {("test-agent", True)}
    assert workspace.status().session_title == "Cost alerts"


def test_each_question_gives_the_command_lines_json(talking):
    talking.workspace.decide("Use NATS", "Small", governs=["src/**"], nodes=[NODE], text="NATS")
    questions = [
        ("context", {"paths": ["src/a.py"]}, ["context", "src/a.py"]),
        ("search", {"query": "NATS"}, ["search", "NATS"]),
        ("impact", {"node": NODE}, ["impact", NODE]),
        ("blame", {"node": NODE}, ["blame", NODE]),
        ("node_show", {"node": NODE}, ["node", "show", NODE]),
        ("session_show", {}, ["session", "show"]),
        ("check", {}, ["check"]),
    ]
    printed = [talking.json(*command) for _, _, command in questions]

    async def script(client):
        assert [await call(client, tool, **arguments) for tool, arguments, _ in questions] == printed

    drive(talking, script)


def test_errors_keep_their_message_and_hint_and_notices_arrive(talking):
    talking.workspace.write_node("Risk/cost", text="High.")
    error = talking.refused("impact", "Risk/cots")

    async def script(client):
        assert await refused(client, "impact", node="Risk/cots") == "{code}: {message} {hint}".format(**error)
        assert "no-such-node" in await refused(client, "blame", node="README.md")
        result = await client.call_tool("say", {"text": "Use postgres://app:" + "hunter2@db/app"})
        assert "redacted" in result.content[1].text
        assert [f"note: {notice}" for notice in result.structured_content["notices"]] == [result.content[1].text]

    drive(talking, script)


def test_an_agent_cannot_accept_or_retire_a_decision(talking):
    workspace = talking.workspace
    old = workspace.decide("Use Kafka", "Known").decision
    accepted = "---\nstatus: accepted\n---\n# Mine\n\n## Status\n\nAccepted"

    async def script(client):
        assert "usage" in await refused(client, "decide", title="T", because="B", status="accepted")
        new = await call(client, "decide", title="Use NATS", because=accepted, supersedes=[old])
        for node in (new["decision"], "decisions/mine"):
            assert "forbidden" in await refused(client, "node_write", node=node, text="Status: accepted")
            assert "forbidden" in await refused(client, "decide", title="T", because="B", nodes=[node])
        retiring = f"---\nsupersedes: {old}\n---\n# New"
        assert "forbidden" in await refused(client, "node_write", node="Risk/new", text=retiring)

    drive(talking, script)
    decisions = {node.title: (node.status, node.superseded_by) for node in workspace.nodes(type="Decision").nodes}
    assert decisions == {"Use Kafka": ("accepted", []), "Use NATS": ("proposed", [])}


def test_a_session_that_a_decision_starts_takes_the_next_writes(repo):
    async def script(client):
        assert "no-session" in await refused(client, "say", text="Hello")
        decided = await call(client, "decide", title="Use NATS", because="Small")
        assert (await call(client, "say", text="Hello"))["session"] == decided["session"]

    drive(repo, script)


def test_a_stale_edit_is_refused(talking):
    talking.workspace.write_node(NODE, section="Broker", text="Kafka.")

    async def script(client):
        edit = {"node": NODE, "section": "Broker", "base": (await call(client, "node_show", node=NODE))["revision"]}
        await call(client, "node_write", text="NATS.", **edit)
        assert "stale-edit" in await refused(client, "node_write", text="Redis.", **edit)

    drive(talking, script)


def test_nodes_are_resources_as_they_are_now(repo):
    async def script(client):
        assert (await client.list_resources()).resources == []
        repo.write(f"ontology/{NODE}", "# 队列\n")
        (resource,) = (await client.list_resources()).resources
        assert resource.title == "队列"
        (content,) = (await client.read_resource(resource.uri)).contents
        assert (content.text, content.mime_type) == ("# 队列\n", "text/markdown")
        with pytest.raises(mcp.MCPError, match="no node"):
            await client.read_resource("forge://nodes/README.md")

    drive(repo, script)


def test_a_wrong_argument_is_refused_and_not_dropped(talking):
    before = talking.snapshot()

    async def script(client):
        misnamed = await refused(client, "decide", title="T", because="B", node=NODE)
        assert misnamed.startswith("usage: Unknown argument: node.")
        assert "nodes" in misnamed
        assert (
            await refused(client, "why")
            == "usage: question: Field required. `why` takes question, limit, kinds, since, until."
        )
        assert "Unknown tool" in await refused(client, "approve", message="Yes")

    drive(talking, script)
    assert talking.snapshot() == before
