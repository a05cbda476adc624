"""Choose the agent for a role, using only the user's personal config."""

import os
import re
import shutil
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from forge.agents.command import CommandAgent
from forge.agents.endpoint import APIS, PROVIDERS, Endpoint
from forge.agents.interface import Agent
from forge.config import Table, is_loopback, personal_file
from forge.model.errors import ForgeError, missing_extra
from forge.text.names import field_name
from forge.text.redaction import redact

_COMMAND_KEYS = ("command", "model")
_MODEL_KEYS = ("model", "base_url", "api_key_env", "provider", "api", "max_output_tokens", "settings")
_PROVIDER_AT = {"api.anthropic.com": "anthropic", "api.deepseek.com": "deepseek", "api.openai.com": "openai-chat"}
_EXAMPLE = """

[agents.default]
model = "deepseek:deepseek-flash"
api_key_env = "DEEPSEEK_API_KEY"

or, for a program that reads a prompt:

[agents.default]
command = ["claude", "-p", "--permission-mode", "acceptEdits"]"""


def table_name(role: str, agents: Table) -> str | None:
    return next((name for name in (role, "default") if agents.get(name, dict) is not None), None)


def agent_for(role: str, settings: Table) -> Agent:
    """Build the agent from `[agents.ROLE]`, or else `[agents.default]`. All setup errors are raised here."""
    agents = settings.table("agents")
    name = table_name(role, agents)
    if name is None:
        hint = f"Add these lines to {personal_file()}:{_EXAMPLE}"
        raise ForgeError("no-agent", f"No agent is configured for the role {role}.", hint)
    table = agents.table(name)
    is_command = "command" in map(field_name, table.names)
    known = _COMMAND_KEYS if is_command else _MODEL_KEYS
    if unknown := [key for key in table.names if field_name(key) not in known]:
        message = (
            f"`agents.{name}.{unknown[0]}` in {table.file} is not a {'command' if is_command else 'model'} setting."
        )
        raise ForgeError("bad-config", message, f"The valid settings are {', '.join(known)}.")
    return _command_agent(role, table) if is_command else _model_agent(role, table)


def _command_agent(role: str, table: Table) -> Agent:
    configured = table.texts("command")
    if not configured or not configured[0].strip() or "\0" in "".join(configured):
        raise table.invalid("command", 'a program and its arguments, such as ["claude", "-p"]')
    program = os.path.expanduser(configured[0])
    found = shutil.which(program)
    # A relative path is looked for in the folder that the agent works in, which does not exist yet.
    if not found and (os.path.isabs(program) or not os.path.dirname(program)):
        message = f"The {role} agent's program `{program}` was not found, or is not executable."
        raise ForgeError("no-agent", message, f"Install it, or fix `command` in {table.file}.")
    if found and found.lower().endswith((".bat", ".cmd")) and any("{prompt}" in argument for argument in configured):
        raise table.invalid("command", "without {prompt}, which a batch file would run as commands; use {prompt_file}")
    return CommandAgent(role, (program, *configured[1:]), table.get("model", str))


def _model_agent(role: str, table: Table) -> Agent:
    model = table.get("model", str)
    if not model:
        raise table.invalid("model", "a model's name, unless the table has a `command`")
    provider, base_url, model = _route(table, model)
    max_output_tokens = table.get("max_output_tokens", int)
    if max_output_tokens is not None and max_output_tokens < 1:
        raise table.invalid("max_output_tokens", "at least 1")
    variable = table.get("api_key_env", str)
    key = None if variable is None else _key(role, table, variable)
    if not key and table.get("base_url", str) is None and not is_loopback(urlsplit(base_url).hostname or ""):
        example = f"{str(provider).removesuffix('-chat').upper()}_API_KEY"
        hint = f'Add a line such as `api_key_env = "{example}"` to its table in {table.file}.'
        raise ForgeError("missing-key", f"The {role} agent needs a key, and its config names no variable.", hint)
    endpoint = Endpoint(provider, base_url, model, variable, key, max_output_tokens, table.get("settings", dict) or {})
    if not all(map(find_spec, ("pydantic_ai", endpoint.api))):
        message = f"The {role} agent is a model, and Forge was installed without its `agents` extra."
        raise missing_extra(message, "agents")
    from forge.agents.model import ModelAgent

    _check_settings(table.table("settings"), endpoint)
    return ModelAgent(role, endpoint)


def _route(table: Table, model: str) -> tuple[str | None, str, str]:
    """The provider, the address, and the model's name on the server."""
    provider, api = ((table.get(key, str) or "").lower() for key in ("provider", "api"))
    if api and api not in APIS:
        raise table.invalid("api", " or ".join(f'"{name}"' for name in APIS))
    if provider and provider not in PROVIDERS:
        raise table.invalid("provider", f"one of {', '.join(PROVIDERS)}")
    if table.get("base_url", str) is None:
        if not provider:
            provider, _, model = model.partition(":")
        if provider not in PROVIDERS or not model:
            expected = f"PROVIDER:NAME, unless the table has a `base_url`. The providers are {', '.join(PROVIDERS)}"
            raise table.invalid("model", expected)
        base_url = PROVIDERS[provider]
    else:  # a colon can be part of a name here, as in Ollama's qwen3:8b
        base_url = _base_url(table)
    if provider and api and (provider == "anthropic") != (api == "anthropic"):
        raise table.invalid("api", f"left out, because the provider is {provider}")
    by_address = _PROVIDER_AT.get(urlsplit(base_url).hostname or "")
    if api and (by_address == "anthropic") != (api == "anthropic"):
        by_address = "anthropic" if api == "anthropic" else None
    return provider or by_address, base_url, model


def _check_settings(table: Table, endpoint: Endpoint) -> None:
    """pydantic-ai ignores a setting that it does not know, so a misplaced one would go unnoticed."""
    from pydantic_ai.settings import ModelSettings

    for name in table.names:
        if name in ("max_tokens", "timeout"):
            raise table.invalid(name, "left out: use `max_output_tokens`, or the workflow step's `timeout`")
        if name not in ModelSettings.__annotations__ and name.split("_")[0] not in (endpoint.api, endpoint.provider):
            raise table.invalid(name, "a pydantic-ai model setting. Put a server's own parameters in `extra_body`")
    table.get("extra_body", dict)
    headers: dict[str, Any] = table.get("extra_headers", dict) or {}
    if not all(isinstance(value, str) for value in headers.values()):
        raise table.invalid("extra_headers", "a table of strings")


def _base_url(table: Table) -> str:
    configured = (table.get("base_url", str) or "").strip().rstrip("/")
    try:
        url = urlsplit(configured)
        is_valid = url.scheme in ("http", "https") and url.hostname and url.port != 0 and "@" not in url.netloc
    except ValueError:
        is_valid = False
    if not is_valid or re.search(r"[\x00-\x20?#]", configured):
        raise table.invalid("base_url", "an address with no password or query, such as http://127.0.0.1:11434/v1")
    return configured.removesuffix("/chat/completions")


def _key(role: str, table: Table, variable: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", variable, re.ASCII) or redact(variable) != variable:
        raise table.invalid("api_key_env", "the name of an environment variable, not the key itself")
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[ -~]+", key):
        state = "contains characters that are not valid in a key" if key else "is not set"
        message = f"The {role} agent takes its key from {variable}, which {state}."
        raise ForgeError("missing-key", message, f"Set {variable}; a local server needs no `api_key_env`.")
    return key
