import re
from pathlib import Path

import pytest
from pydantic_ai.models import known_model_names

from forge.agents import AgentFailure, ask, write_code
from forge.agents.endpoint import PROVIDERS
from forge.model.errors import ForgeError
from forge.relay.replies import read_review
from tests.relay.model_server import Say, Status, Use

PASS = Say({"verdict": "pass"})
LOOK = Say("", "tools", calls=[("list_files", {})], reasoning="Look first.")


def test_the_examples_name_models_that_pydantic_ai_lists(configured):
    with pytest.raises(ForgeError) as caught:
        configured("")
    docs = (Path(__file__).parents[2] / "docs/agents.md").read_text("utf-8")
    for text in (caught.value.hint, docs):
        names = set(re.findall(r'["`]((?:deepseek|openai|anthropic):[\w.-]+)', text))
        assert names
        assert names <= set(known_model_names())


def test_a_retired_model_is_answered_with_current_ones(model_server, configured, task):
    model_server.script(Status(400, "Model Not Exist"))
    with pytest.raises(AgentFailure) as caught:
        ask(configured(model_server.config(model="deepseek-chat", provider="deepseek")), task(), read_review)
    assert "deepseek-flash" in caught.value.hint


@pytest.mark.parametrize(
    ("lines", "provider", "base_url", "model"),
    [
        ('model = "openai:gpt-6-luna"', "openai", "https://api.openai.com/v1", "gpt-6-luna"),
        ('model = "m"\nprovider = "anthropic"', "anthropic", "https://api.anthropic.com", "m"),
        ('model = "m"\nbase_url = "https://api.openai.com/v1"\napi = "openai"', "openai-chat", None, "m"),
        ('model = "m"\nbase_url = "https://api.deepseek.com/v1"', "deepseek", None, "m"),
        ('model = "m"\nbase_url = "https://api.deepseek.com/anthropic"\napi = "anthropic"', "anthropic", None, "m"),
        ('model = "m"\nbase_url = "https://api.anthropic.com/v1"\napi = "openai"', None, None, "m"),
        ('model = "openai:m"\nbase_url = "http://127.0.0.1:4000/v1"', None, None, "openai:m"),
    ],
)
def test_the_config_alone_decides_where_requests_go(configured, monkeypatch, lines, provider, base_url, model):
    for name in ("TEAM_KEY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, "http://127.0.0.1/ambient")
    endpoint = configured(f'[agents.default]\napi_key_env = "TEAM_KEY"\n{lines}').endpoint
    assert (endpoint.provider, endpoint.model) == (provider, model)
    assert endpoint.base_url == base_url or f'base_url = "{endpoint.base_url}"' in lines


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_runs_the_tool_loop(provider, model_server, configured, task, monkeypatch):
    monkeypatch.setitem(PROVIDERS, provider, model_server.url)
    model_server.script(LOOK, Say("Done."))
    assert write_code(configured(f'[agents.default]\nmodel = "{provider}:lab/scripted"'), task()).value == "Done."
    assert [request.body["model"] for request in model_server.requests] == ["lab/scripted"] * 2


@pytest.mark.parametrize("provider", ["openai", "openai-chat"])
def test_a_reasoning_model_gets_its_tools_through_the_responses_api(provider, model_server, configured, task):
    model_server.script(LOOK, Say("Done."))
    write_code(configured(model_server.config(model="gpt-6.2-sol", provider=provider)), task())
    assert [(request.path, request.body["store"]) for request in model_server.requests] == [
        ("/v1/responses", False)
    ] * 2
    assert model_server.requests[1].body["input"][1]["encrypted_content"] == "Look first."


def test_a_gateway_gets_chat_completions_until_it_asks_for_responses(model_server, configured, task):
    refusal = Status(400, "Function tools with reasoning_effort are not supported. Please use /v1/responses instead.")
    model_server.script(refusal, LOOK, refusal)
    with pytest.raises(AgentFailure):
        write_code(configured(model_server.config(model="gpt-6.2-sol")), task())
    assert [request.path for request in model_server.requests] == ["/v1/chat/completions", *["/v1/responses"] * 2]


def test_reasoning_that_led_to_no_reply_is_not_sent_to_the_responses_api(model_server, configured, task):
    model_server.script(Say("", "length", reasoning="Hmm."), PASS)
    ask(configured(model_server.config("responses", model="gpt-6.2-sol")), task(), read_review)
    assert "Hmm." not in str(model_server.requests[1].body)


@pytest.mark.parametrize("provider", [{}, {"provider": "deepseek"}])
@pytest.mark.parametrize("first", [Say("No JSON \ud800", reasoning="Hmm."), Say("", "length", reasoning="Hmm.")])
def test_reasoning_is_sent_back_on_a_retry(provider, first, model_server, configured, task):
    model_server.script(first, PASS)
    ask(configured(model_server.config(model="deepseek-flash", **provider)), task(), read_review)
    assert model_server.requests[1].body["messages"][1]["reasoning_content"] == "Hmm."


def test_anthropics_signed_thinking_is_sent_back_on_a_retry(model_server, configured, task):
    model_server.script(Say("No JSON", reasoning="Hmm."), PASS)
    ask(configured(model_server.config("anthropic")), task(), read_review)
    assert model_server.requests[1].body["messages"][1]["content"][0]["signature"] == "signed"


def test_settings_are_passed_through(model_server, configured, task):
    settings = 'temperature = 0.5\nextra_body.enable_thinking = false\nextra_headers.X-Team = "cost"'
    model_server.script(PASS)
    ask(configured(f"{model_server.config()}[agents.default.settings]\n{settings}"), task(), read_review)
    [request] = model_server.requests
    assert (request.body["temperature"], request.body["enable_thinking"]) == (0.5, False)
    assert request.headers["x-team"] == "cost"


def test_a_model_that_only_thinks_in_a_stream_is_streamed(model_server, configured, task):
    refusal = Status(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    model_server.script(refusal, LOOK, Say("Done."))
    answer = write_code(configured(model_server.config(model="qwen3-32b")), task())
    assert (answer.value, answer.usage.input_tokens, answer.usage.tools) == ("Done.", 200, {"list_files": 1})
    assert [bool(request.body.get("stream")) for request in model_server.requests] == [False, True, True]


def test_anthropic_caches_a_tool_loop_unless_that_is_turned_off_or_refused(model_server, configured, task):
    config = model_server.config("anthropic")
    model_server.script(Use("list_files"), PASS, PASS, PASS, Status(400, "cache_control: not permitted"), PASS)
    write_code(configured(config), task())
    ask(configured(config), task(), read_review)
    write_code(configured(config + "settings.cache = false"), task())
    write_code(configured(config), task())
    cached = ["cache_control" in str(request.body["messages"][-1]) for request in model_server.requests]
    assert cached == [True, True, False, False, True, False]
