import json
import sys

import pytest

from forge.agents import AgentFailure, ask, write_code
from forge.relay.replies import read_review


@pytest.fixture
def program(configured):
    def agent(code, *arguments, role="reviewer"):
        command = [sys.executable, "-X", "utf8", "-c", f"import json, os, sys, time\n{code}", *arguments]
        return configured(f"[agents.default]\ncommand = {json.dumps(command)}", role)

    return agent


def test_the_prompt_comes_on_standard_input_with_the_role_and_session(program, task, repo, monkeypatch):
    monkeypatch.setenv("GIT_DIR", "elsewhere")
    code = "print(sys.stdin.read(), *map(os.getenv, ['FORGE_ROLE', 'FORGE_SESSION', 'GIT_DIR'])); open('made', 'w')"
    answer = write_code(program(code, role="code"), task("成本告警"))
    assert answer.value == "成本告警 code sess_1 None"
    assert (repo.root / "made").exists()
    assert answer.usage.turn_data() == {}


@pytest.mark.parametrize(
    ("argument", "read"), [("{prompt}", "sys.argv[1]"), ("{prompt_file}", "open(sys.argv[1]).read()")]
)
def test_an_argument_can_take_the_prompt_as_plain_text(program, task, argument, read):
    prompt = '告警 $HOME "quoted" \\1 {prompt} {prompt_file}'
    assert write_code(program(f"print({read} + sys.stdin.read())", argument), task(prompt)).value == prompt


def test_a_second_run_is_told_the_prompt_its_reply_and_the_error(program, task):
    code = "t = sys.stdin.read()\nprint(json.dumps({'verdict': 'fail', 'findings': [t]}) if 'Hmm' in t else 'Hmm')"
    [told] = ask(program(code), task(), read_review).value.findings
    assert told.index("Review it.") < told.index("Hmm") < told.index("no JSON object")


def test_a_program_that_never_gives_json_is_run_three_times(program, task, repo):
    with pytest.raises(AgentFailure) as caught:
        ask(program("open('runs', 'a').write('x')"), task(), read_review)
    assert (caught.value.kind, repo.read("runs")) == ("malformed", "xxx")


def test_claude_codes_envelope_gives_the_reply_and_the_usage(program, task):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 70, "output_tokens": 9, "service_tier": "standard"}
    envelope = json.dumps({"type": "result", "result": '{"verdict": "pass"}', "usage": usage})
    answer = ask(program("print(sys.argv[1])", envelope), task(), read_review)
    assert (answer.value.verdict, answer.usage.input_tokens, answer.usage.output_tokens) == ("pass", 75, 9)


def test_an_exit_code_comes_with_the_last_words(program, task):
    with pytest.raises(AgentFailure) as caught:
        write_code(program("print('Not logged in', file=sys.stderr); sys.exit(3)"), task())
    assert caught.value.kind == "exit-code"
    assert caught.value.detail.endswith("exited with 3: Not logged in")


def test_a_hang_ends_at_the_time_limit(program, task):
    with pytest.raises(AgentFailure) as caught:
        write_code(program("time.sleep(600)"), task(seconds=0.2))
    assert caught.value.kind == "timeout"


def test_a_program_missing_from_the_worktree(configured, task):
    with pytest.raises(AgentFailure) as caught:
        write_code(configured('[agents.default]\ncommand = ["./tools/agent"]'), task())
    assert caught.value.kind == "unreachable"
    assert "./tools/agent" in caught.value.detail


@pytest.mark.parametrize("layout", ["{}", '[{{"type": "system"}}, {}]', '{{"type": "system"}}\n{}\n'])
def test_claude_codes_sub_agents_are_counted(program, task, layout):
    by_model = {
        "large": {"inputTokens": 5, "cacheReadInputTokens": 70, "outputTokens": 9, "contextWindow": 200_000},
        "small": {"inputTokens": 300, "cacheCreationInputTokens": 25, "outputTokens": 40},
    }
    result = {"type": "result", "result": "Done.", "usage": {"input_tokens": 5}, "modelUsage": by_model}
    answer = write_code(program("print(sys.argv[1])", layout.format(json.dumps(result))), task())
    assert (answer.value, answer.usage.input_tokens, answer.usage.output_tokens) == ("Done.", 400, 49)


@pytest.mark.parametrize(
    ("fields", "exit_code", "kind", "cause"),
    [
        ({"is_error": True, "result": "Not logged in"}, 1, "exit-code", "Not logged in"),
        ({"is_error": True, "errors": ["Out of budget"]}, 0, "refused", "Out of budget"),
        ({"subtype": "error_max_turns"}, 0, "refused", "error_max_turns"),
    ],
)
def test_claude_codes_error_is_the_cause(program, task, fields, exit_code, kind, cause):
    result = json.dumps({"type": "result", "usage": {"output_tokens": 9}} | fields)
    with pytest.raises(AgentFailure) as caught:
        write_code(
            program(f"print(sys.argv[1]); print('A warning', file=sys.stderr); exit({exit_code})", result), task()
        )
    assert (caught.value.kind, caught.value.usage.output_tokens) == (kind, 9)
    assert caught.value.detail.endswith(cause)


@pytest.mark.parametrize(
    ("printed", "kind"),
    [
        ("litellm.AuthenticationError: Incorrect API key\nprovided", "unauthorised"),
        ("Tokens: 2k sent, 9 received.\nlitellm.RateLimitError: Slow down", "rate-limited"),
        ("litellm.NotFoundError: No such model", "refused"),
        ("Model gpt-6-luna has hit a token limit!", "token-limit"),
    ],
)
def test_aider_fails_after_a_model_error_although_it_exits_0(program, task, printed, kind):
    with pytest.raises(AgentFailure) as caught:
        write_code(program("print(sys.argv[1])", f"Aider v0.86.1\n{printed}"), task())
    assert caught.value.kind == kind
    assert caught.value.detail.endswith(printed.splitlines()[-1])


@pytest.mark.parametrize(
    "printed",
    [
        "Aider v0.86.1\nlitellm.RateLimitError: Slow down\nRetrying in 0.2 seconds...\nTokens: 2k sent, 9 received.",
        "Now handled:\nlitellm.RateLimitError: Slow down",
    ],
)
def test_an_error_that_was_retried_or_only_quoted_is_no_failure(program, task, printed):
    assert write_code(program("print(sys.argv[1])", printed), task()).value == printed
