"""Send one request to a model, using the OpenAI or Anthropic protocol, and classify any failure."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from forge.agents.endpoint import Endpoint
from forge.agents.interface import AgentFailure, Meter
from forge.config import is_loopback
from forge.text.redaction import MASK

# The SDKs retry after 429, 5xx and a lost connection, backing off and honouring Retry-After.
_RETRIES = 3
_ANTHROPIC_OUTPUT_TOKENS = 16_000  # that API requires `max_tokens`
_SAFE_OUTPUT_TOKENS = 8192  # some servers refuse a request that allows more
_ALLOWED_HEADERS = (
    *("host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"),
    *("anthropic-version", "anthropic-beta"),
)


def request(
    endpoint: Endpoint, history: Sequence[ModelMessage], tools: list[ToolDefinition], meter: Meter, input_tokens: int
) -> ModelResponse:
    settings = ModelSettings(timeout=meter.seconds_left + 1)
    if max_tokens := _output_token_limit(endpoint, meter.tokens_left - input_tokens):
        settings["max_tokens"] = max_tokens
    parameters = ModelRequestParameters(function_tools=tools)

    async def send() -> ModelResponse:
        async with _connected(endpoint) as model, asyncio.timeout(meter.seconds_left):
            return await model_request(
                model, history, model_settings=settings, model_request_parameters=parameters, instrument=False
            )

    try:
        return asyncio.run(send())
    except TimeoutError:
        raise meter.timeout() from None
    except (exceptions.ModelEmptyResponseError, exceptions.ContentFilterError):
        return ModelResponse([])
    except Exception as error:  # a malformed response body can make the SDKs raise any exception
        raise _failure(endpoint, error, meter) from None


def _output_token_limit(endpoint: Endpoint, tokens_left: int) -> int | None:
    max_tokens = endpoint.max_output_tokens or (_ANTHROPIC_OUTPUT_TOKENS if endpoint.api == "anthropic" else None)
    if max_tokens is None:
        return tokens_left if tokens_left < _SAFE_OUTPUT_TOKENS else None
    return min(max_tokens, tokens_left)


@asynccontextmanager
async def _connected(endpoint: Endpoint) -> AsyncIterator[Model]:
    async def only_configured_credentials(outgoing: Any) -> None:
        """Remove the headers that the SDKs add from variables such as OPENAI_ORG_ID and ANTHROPIC_CUSTOM_HEADERS."""
        for name in set(outgoing.headers).difference(_ALLOWED_HEADERS):
            del outgoing.headers[name]
        outgoing.headers.update(endpoint.credentials)

    transport: dict[str, Any] = {
        "event_hooks": {"request": [only_configured_credentials]},
        "follow_redirects": False,  # a redirect would send the key to an address that the config does not name
        "trust_env": not is_loopback(endpoint.host),  # a proxy cannot reach this machine's own server
    }
    client, model = (_anthropic if endpoint.api == "anthropic" else _openai)(endpoint, transport)
    async with client:
        yield model


def _openai(endpoint: Endpoint, transport: dict[str, Any]) -> tuple[Any, Model]:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient
    from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    class LenientModel(OpenAIChatModel):
        def validate_completion(self, response: Any) -> LenientChatCompletion:
            """Small servers and gateways leave out metadata fields, so fill them in."""
            body = response.model_dump(warnings=False)
            body |= {"id": str(body.get("id") or ""), "object": "chat.completion", "model": endpoint.model}
            for index, choice in enumerate(body.get("choices") or ()):
                choice["index"] = index
                choice["message"]["role"] = "assistant"
            if usage := body.get("usage"):
                usage |= {name: usage.get(name) or 0 for name in ("prompt_tokens", "completion_tokens", "total_tokens")}
            return LenientChatCompletion.model_validate(body)

    http = DefaultAsyncHttpxClient(**transport)
    client = AsyncOpenAI(base_url=endpoint.base_url, api_key="unused", max_retries=_RETRIES, http_client=http)
    # OpenAI's newer models refuse `max_tokens`, which is the only name that many other servers know.
    is_openai = endpoint.host.endswith((".openai.com", ".openai.azure.com"))
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openai)
    provider = OpenAICompatibleProvider("forge", openai_client=client, profile=profile)
    return client, LenientModel(endpoint.model, provider=provider)


def _anthropic(endpoint: Endpoint, transport: dict[str, Any]) -> tuple[Any, Model]:
    from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    http, base_url = DefaultAsyncHttpxClient(**transport), endpoint.base_url.removesuffix("/v1")
    client = AsyncAnthropic(base_url=base_url, api_key="unused", max_retries=_RETRIES, http_client=http)
    return client, AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=client))


def _failure(endpoint: Endpoint, error: Exception, meter: Meter) -> AgentFailure:
    host, variable = endpoint.host, endpoint.key_variable
    if isinstance(error, exceptions.ModelConnectionError):
        hint = "Check that the server is up and that `base_url` is right."
        return meter.failure("unreachable", f"{endpoint.base_url} cannot be reached.", hint)
    if not isinstance(error, exceptions.ModelHTTPError):
        detail = f"{endpoint.base_url} did not answer in the {endpoint.api} protocol ({type(error).__name__})."
        return meter.failure("unreachable", detail, "Check `base_url`, which often ends in /v1, and `api`.")
    status = error.status_code
    if status in (401, 403):
        what = f"refused the key in {variable}" if variable else "requires a key"
        hint = f"Set {variable} to a valid key." if variable else "Name the key's variable in `api_key_env`."
        return meter.failure("unauthorised", f"{host} {what} (HTTP {status}).", hint)
    explanation = _explanation(error.body)
    detail = (
        f"{host} answered HTTP {status}: {explanation.replace(endpoint.key, MASK) if endpoint.key else explanation}"
    )
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return meter.failure("token-limit", detail, "Use a model with a larger context, or ask for less at once.")
    if status == 429:
        return meter.failure("rate-limited", detail, "Try again later, or check the account's quota.")
    if status >= 500:
        return meter.failure("unreachable", detail, "Try again later.")
    return meter.failure("refused", detail, "Check `model`, `base_url` and the account's balance.")


def _explanation(body: object) -> str:
    if isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        return _explanation(inner)
    return str(body or "no reason given")
