import json
import logging

import pytest

from forge.agents import AgentFailure, ask, write_code
from forge.agents.interface import BadReply
from forge.relay.replies import ReviewReply, read_review
from tests.relay.model_server import Hang, Raw, Say, Status, Use

PASS = Say({"verdict": "pass", "findings": ["没有问题"]})
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture(params=["openai", "responses", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def agent(api, model_server, configured, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "plain-words")
    return configured(model_server.config(api, api_key_env="TEAM_KEY"))


def failure_of(agent, task):
    with pytest.raises(AgentFailure) as caught:
        ask(agent, task, read_review)
    return caught.value


def test_a_reply_comes_with_its_usage_and_exchange(agent, api, model_server, task):
    model_server.script(PASS)
    answer = ask(agent, task(), read_review)
    assert answer.value == ReviewReply("pass", ("没有问题",))
    assert (agent.flavor, agent.model) == (api.replace("responses", "openai"), "scripted")
    assert answer.usage.turn_data() == {"tokens": {"input": 100, "output": 20}}
    assert (answer.exchange.request, answer.exchange.reply) == (
        "Review it.",
        '{"verdict": "pass", "findings": ["没有问题"]}',
    )
    assert answer.exchange.requested_at <= answer.exchange.replied_at
    [request] = model_server.requests
    assert (request.texts, request.tools) == (["Review it."], [])
    name, value = ("x-api-key", "plain-words") if api == "anthropic" else ("authorization", "Bearer plain-words")
    assert request.headers[name] == value


def test_nothing_is_taken_from_variables_that_the_config_does_not_name(
    api, model_server, configured, task, monkeypatch
):
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{vendor}_{name}", "ambient")
        monkeypatch.setenv(f"{vendor}_CUSTOM_HEADERS", "X-Gateway: ambient")
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{model_server.url}/ambient")
    model_server.script(PASS)
    ask(configured(model_server.config(api)), task(), read_review)
    [request] = model_server.requests
    assert "ambient" not in str(request)
    assert not {"authorization", "x-api-key"} & set(request.headers)


def test_secrets_are_not_sent_and_prompts_are_not_logged(agent, model_server, task, caplog):
    model_server.script(PASS)
    with caplog.at_level(logging.INFO):
        ask(agent, task(f"Deploy with {SECRET}"), read_review)
    assert model_server.requests[0].texts == ["Deploy with [REDACTED]"]
    assert "sess_1" in caplog.text
    assert "Deploy" not in caplog.text


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (Say('{"verdict": "pa', "length"), "cut off"),
        (Say('{"verdict": "pa'), "cut off"),
        (Say({"verdict": "fine"}), "verdict must be one of pass, fail"),
        (Say("I cannot help with that.", "refusal"), "refusal"),
        (Say(""), "empty"),
        (Use("read_file", path="README.md"), "empty"),
    ],
)
def test_an_unusable_reply_is_asked_for_again_with_the_error(agent, model_server, task, first, told):
    model_server.script(first, PASS)
    answer = ask(agent, task(), read_review)
    assert answer.value.verdict == "pass"
    assert answer.usage.input_tokens == 200
    assert model_server.requests[1].texts[0] == "Review it."
    assert told in model_server.requests[1].texts[-1]


def test_the_callers_check_is_told_to_the_model_a_bounded_number_of_times(agent, model_server, task):
    def check(review):
        raise BadReply("Redis was rejected.")

    model_server.script(*[PASS] * 4)
    with pytest.raises(AgentFailure) as caught:
        ask(agent, task(), read_review, check)
    assert (caught.value.kind, caught.value.detail) == ("malformed", "Redis was rejected.")
    assert caught.value.usage.output_tokens == 60
    assert "Redis was rejected." in model_server.requests[2].texts[-1]


def test_rate_limits_and_server_errors_are_retried(agent, model_server, task):
    model_server.script(Status(429), Status(503), Status(500), PASS)
    assert ask(agent, task(), read_review).value.verdict == "pass"


@pytest.mark.parametrize(
    ("status", "kind", "requests"), [(429, "rate-limited", 4), (502, "unreachable", 4), (404, "refused", 1)]
)
def test_retries_are_bounded_and_the_key_is_never_repeated(agent, model_server, task, status, kind, requests):
    model_server.script(*[Status(status, "No luck for plain-words")] * 9)
    failure = failure_of(agent, task())
    assert (failure.kind, len(model_server.requests)) == (kind, requests)
    assert f"HTTP {status}: No luck for [REDACTED]" in failure.detail


def test_a_refused_key_is_named_by_its_variable(agent, model_server, task):
    model_server.script(Status(401, "Incorrect key plain-words"))
    failure = failure_of(agent, task())
    assert (failure.kind, len(model_server.requests)) == ("unauthorised", 1)
    assert "TEAM_KEY" in failure.detail
    assert "plain-words" not in str(failure)


def test_a_redirect_is_not_followed(agent, model_server, task):
    model_server.script(Status(307, headers={"location": f"{model_server.url}/elsewhere"}))
    assert "base_url" in failure_of(agent, task()).hint
    assert len(model_server.requests) == 1


@pytest.mark.parametrize("raw", [Raw("<html>Sign in</html>", "text/html"), Raw('{"id": '), Raw("[]")])
def test_a_server_that_speaks_something_else(agent, model_server, task, raw):
    model_server.script(*[raw] * 4)
    assert "base_url" in failure_of(agent, task()).hint


def test_a_hang_ends_at_the_time_limit(agent, model_server, task):
    model_server.script(Hang())
    assert failure_of(agent, task(seconds=0.3)).kind == "timeout"


def test_a_server_that_is_down(agent, model_server, task, monkeypatch):
    monkeypatch.setattr("forge.agents.connection._RETRIES", 0)
    model_server.stop()
    failure = failure_of(agent, task())
    assert failure.kind == "unreachable"
    assert model_server.url in failure.detail


def test_the_token_limit_is_checked_before_each_request(agent, model_server, task):
    assert failure_of(agent, task("word " * 900, tokens=500)).kind == "token-limit"
    assert not model_server.requests
    model_server.script(*[Use("list_files")] * 9)
    with pytest.raises(AgentFailure) as caught:
        write_code(agent, task(tokens=300))
    assert (caught.value.kind, caught.value.usage.input_tokens, len(model_server.requests)) == ("token-limit", 200, 2)
    body = model_server.requests[1].body
    assert (body.get("max_tokens") or body["max_output_tokens"]) < 300 - 120


def test_usage_is_estimated_when_the_server_reports_none(agent, model_server, task):
    model_server.script(Say(PASS.text, tokens=None))
    usage = ask(agent, task(), read_review).usage
    assert usage.input_tokens > 0 < usage.output_tokens


def test_the_tool_loop_edits_until_the_gate_passes(agent, model_server, task, repo):
    def gate():
        passed = "> 50" in repo.read("cost/alert.py")
        return passed, "1 passed" if passed else "50 must not alert"

    model_server.script(
        Say("Looking.", "tools", calls=[("list_files", {}), ("read_file", {"path": "README.md"})]),
        Use("write_file", path="cost/alert.py", content="over = cost >= 50  # 元\n"),
        Use("run_gate"),
        Use("edit_file", path="cost/alert.py", old_text=">=", new_text=">"),
        Use("shell", command="ls"),
        Use("run_gate"),
        Say("Added the alert.\n"),
    )
    answer = write_code(agent, task(), gate)
    assert answer.value == "Added the alert."
    assert repo.read("cost/alert.py") == "over = cost > 50  # 元\n"
    assert answer.usage.tools == {
        "list_files": 1,
        "read_file": 1,
        "write_file": 1,
        "edit_file": 1,
        "run_gate": 2,
        "unknown": 1,
    }
    requests = model_server.requests
    assert requests[1].texts[-2:] == ["README.md", "# Product"]
    assert requests[3].texts[-1] == "The gate failed.\n50 must not alert"
    assert "no such tool" in requests[5].texts[-1]
    assert requests[6].texts[-1] == "The gate passed.\n1 passed"


def test_a_tool_call_that_was_cut_off_is_not_run(agent, model_server, task, repo):
    model_server.script(Say("", "length", calls=[("write_file", {"path": "a.py", "content": "def ha"})]), Say("Done."))
    write_code(agent, task())
    assert not (repo.root / "a.py").exists()
    assert "cut off" in model_server.requests[1].texts[-1]


def test_arguments_that_are_not_json_are_told_to_the_model(model_server, configured, task):
    model_server.script(Say("", "tools", calls=[("read_file", '{"path": ')]), Say("Done."))
    write_code(configured(model_server.config()), task())
    assert "must be JSON that fits" in model_server.requests[1].texts[-1]


def test_a_completion_needs_no_more_than_its_message(model_server, configured, task):
    body = {"choices": [{"message": {"content": '{"verdict": "pass"}'}}], "usage": {"prompt_tokens": 7}}
    model_server.script(Raw(json.dumps(body)))
    answer = ask(configured(model_server.config()), task(), read_review)
    assert (answer.value.verdict, answer.usage.input_tokens) == ("pass", 7)
