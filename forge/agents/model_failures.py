"""Explain a failed request to a model: its cause, and the next step."""

import re

from pydantic_ai import exceptions
from pydantic_ai.models import known_model_names

from forge.agents.endpoint import PROVIDERS, Endpoint
from forge.agents.interface import AgentFailure, FailureKind, Meter
from forge.text.redaction import MASK

_UNKNOWN_MODEL = re.compile(
    r"model\b.{0,80}\b(not (found|exist)|retired|deprecated)"
    r"|(unknown|invalid|valid|no such|supported( api)?) model|^model: ",
    re.IGNORECASE,
)
_CHECK_ADDRESS = "Check `base_url`, which often ends in /v1, and `api`."


def request_failure(endpoint: Endpoint, error: Exception, has_tools: bool, meter: Meter) -> AgentFailure:
    kind, detail, hint = _explained(endpoint, error, has_tools)
    return meter.failure(kind, detail.replace(endpoint.key, MASK) if endpoint.key else detail, hint)


def _explained(endpoint: Endpoint, error: Exception, has_tools: bool) -> tuple[FailureKind, str, str]:
    if isinstance(error, exceptions.ModelHTTPError):
        return _http_error(endpoint, error, has_tools)
    if isinstance(error, exceptions.ModelConnectionError):
        hint = "Check that the server is up and that `base_url` is right."
        return "unreachable", f"{endpoint.base_url} cannot be reached.", hint
    if isinstance(error, exceptions.UserError | exceptions.ModelRequestRejectedError):
        return "refused", f"The request is not valid for {endpoint.model}: {error}", "Check `model` and `settings`."
    detail = f"{endpoint.base_url} did not answer in the {endpoint.api} protocol ({type(error).__name__})."
    return "unreachable", detail, _CHECK_ADDRESS + " Check the values in `settings` too." * bool(endpoint.settings)


def _http_error(endpoint: Endpoint, error: exceptions.ModelHTTPError, has_tools: bool) -> tuple[FailureKind, str, str]:
    host, variable, status, reason = endpoint.host, endpoint.key_variable, error.status_code, _reason(error.body)
    if status in (401, 403):
        what = f"refused the key in {variable}" if variable else "requires a key"
        hint = f"Set {variable} to a valid key." if variable else "Name the key's variable in `api_key_env`."
        return "unauthorised", f"{host} {what} (HTTP {status}).", hint
    detail = f"{host} answered HTTP {status}: {reason}"
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return "token-limit", detail, "Use a model with a larger context, or ask for less at once."
    if status == 429:
        return "rate-limited", detail, "Try again later, or check the account's quota."
    if has_tools and re.search(r"\btool|function.call", reason, re.IGNORECASE):
        return "refused", detail, "The code role needs tool calls. Enable them on the server, or use another model."
    if status >= 500:
        return "unreachable", detail, "Try again later."
    if error.provider_error_code == "model_not_found" or _UNKNOWN_MODEL.search(reason):
        return "refused", detail, _model_hint(endpoint)
    if status in (404, 405) or status < 400:
        return "refused", detail, _CHECK_ADDRESS
    return "refused", detail, "Check `model`, `settings`, `base_url` and the account's balance."


def _model_hint(endpoint: Endpoint) -> str:
    prefix, colon, _ = endpoint.model.partition(":")
    if colon and prefix in PROVIDERS:
        return f'With `base_url`, `model` is sent as written. Remove "{prefix}:" and add `provider = "{prefix}"`.'
    prefix = f"{endpoint.provider}:"
    known = [name.removeprefix(prefix) for name in known_model_names() if name.startswith(prefix)]
    examples = f", such as {', '.join(known)}" if known else ""
    return f"Set `model` to one that the server has now{examples}."


def _reason(body: object) -> str:
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        return _reason(inner)
    return str(body or "no reason given")
