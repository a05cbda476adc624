import pytest

from forge.agents.keys import key_variables
from forge.config import Table
from forge.model.errors import ForgeError

LOCAL = '[agents.default]\nmodel = "small"\nbase_url = "http://127.0.0.1:11434/v1"\n'


def refusal(configured, lines):
    with pytest.raises(ForgeError) as caught:
        configured(lines)
    return caught.value


def test_a_role_has_its_own_table_or_the_default(configured):
    lines = LOCAL + '[agents.Code]\ncommand = ["git"]\n'
    assert (configured(lines, "code").flavor, configured(lines, "code").model) == ("git", None)
    assert (configured(lines, "pm").flavor, configured(lines, "pm").model) == ("openai", "small")


def test_the_scribe_is_a_role_like_any_other(configured):
    assert configured(LOCAL, "scribe").model == "small"
    assert configured(LOCAL + '[agents.scribe]\nmodel = "ollama:qwen3:8b"', "scribe").model == "qwen3:8b"


def test_anthropic_is_known_by_its_address(configured):
    assert configured('[agents.default]\nmodel = "m"\nbase_url = "https://api.anthropic.com"').flavor == "anthropic"


def test_with_no_agent_the_hint_has_the_lines_and_the_file(configured, personal_config):
    error = refusal(configured, '[agents.pm]\ncommand = ["git"]')
    assert error.code == "no-agent"
    assert str(personal_config) in error.hint
    assert "\n[agents.default]\n" in error.hint


@pytest.mark.parametrize(
    ("lines", "code", "named"),
    [
        ("[agents.default]", "bad-config", "agents.default.model"),
        ('[agents.default]\nmodel = "m"', "bad-config", "base_url"),
        (LOCAL.replace("http://", ""), "bad-config", "base_url"),
        (LOCAL.replace("11434", "port"), "bad-config", "base_url"),
        (LOCAL.replace("//", "//me:hidden@"), "bad-config", "base_url"),
        (LOCAL + 'api = "gemini"', "bad-config", '"openai" or "anthropic"'),
        (LOCAL + 'provider = "gemini"', "bad-config", "one of alibaba"),
        (LOCAL + 'provider = "deepseek"\napi = "anthropic"', "bad-config", "default.api"),
        ('[agents.default]\nmodel = "qwen3:8b"', "bad-config", "PROVIDER:NAME"),
        ('[agents.default]\nmodel = "openai:gpt-6-luna"', "missing-key", 'api_key_env = "OPENAI_API_KEY"'),
        (LOCAL + "settings.enable_thinking = false", "bad-config", "extra_body"),
        (LOCAL + "settings.max_tokens = 9", "bad-config", "max_output_tokens"),
        (LOCAL + "settings.extra_headers.X-Team = 1", "bad-config", "a table of strings"),
        (LOCAL + "max_output_tokens = 0", "bad-config", "max_output_tokens"),
        (LOCAL + 'api_key = "hidden"', "bad-config", "api_key_env"),
        (LOCAL + 'api_key_env = "sk-hidden"', "bad-config", "not the key itself"),
        (LOCAL + 'api_key_env = "UNSET_KEY"', "missing-key", "UNSET_KEY"),
        (LOCAL + 'command = ["git"]', "bad-config", "base_url"),
        ("[agents.default]\ncommand = []", "bad-config", "command"),
        ('[agents.default]\ncommand = "git status"', "bad-config", "a list of strings"),
        ('[agents.default]\ncommand = ["no-such-program"]', "no-agent", "no-such-program"),
    ],
)
def test_a_bad_table_is_refused_by_name(configured, lines, code, named):
    error = refusal(configured, lines)
    assert error.code == code
    assert named in str(error)
    assert "hidden" not in str(error)


def test_a_missing_extra_is_refused_up_front(configured, monkeypatch):
    monkeypatch.setattr("forge.agents.settings.find_spec", lambda name: None)
    assert "pip install '.[agents]'" in refusal(configured, LOCAL).hint


def test_key_variables_cover_agents_and_hosts():
    lines = LOCAL + '[agents.pm]\napi_key_env = "A_KEY"\n[hosts."git.example.com"]\ntoken_env = "B_TOKEN"'
    assert key_variables(Table.parse(lines.encode(), "config.toml")) == {"A_KEY", "B_TOKEN"}
