"""Build pydantic-ai's model for an endpoint, on a client that sends only what the user's config names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import infer_provider_class

from forge.agents.endpoint import Endpoint
from forge.config import is_loopback

# The SDKs retry after 429, 5xx and a lost connection, backing off and honouring Retry-After.
_RETRIES = 3
_ALLOWED_HEADERS = (
    *("host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"),
    *("anthropic-version", "anthropic-beta"),
)


@asynccontextmanager
async def connected(endpoint: Endpoint) -> AsyncIterator[Model]:
    allowed = {*_ALLOWED_HEADERS, *map(str.lower, endpoint.settings.get("extra_headers", ()))}

    async def only_configured_credentials(outgoing: Any) -> None:
        """Remove the headers that the SDKs add from variables such as OPENAI_ORG_ID and ANTHROPIC_CUSTOM_HEADERS."""
        for name in set(outgoing.headers) - allowed:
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
    if endpoint.provider:
        provider_class: Any = infer_provider_class(endpoint.provider)
        provider = provider_class(openai_client=client)
        model = infer_model(f"{endpoint.provider}:{endpoint.model}", lambda _: provider)
        return client, LenientModel(endpoint.model, provider=provider) if type(model) is OpenAIChatModel else model
    # OpenAI's newer models refuse `max_tokens`, which is the only name that many other servers know.
    is_openai = endpoint.host.endswith((".openai.com", ".openai.azure.com"))
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openai)
    provider = OpenAICompatibleProvider("forge", openai_client=client, profile=profile)
    return client, LenientModel(endpoint.model, provider=provider)


def _anthropic(endpoint: Endpoint, transport: dict[str, Any]) -> tuple[Any, Model]:
    from anthropic import AsyncAnthropic, DefaultAsyncHttpxClient
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.profiles.anthropic import AnthropicModelProfile
    from pydantic_ai.providers.anthropic import AnthropicProvider

    http, base_url = DefaultAsyncHttpxClient(**transport), endpoint.base_url.removesuffix("/v1")
    client = AsyncAnthropic(base_url=base_url, api_key="unused", max_retries=_RETRIES, http_client=http)
    # Not every gateway knows the top-level `cache_control`, so they get it on the last message.
    profile = AnthropicModelProfile(supports_auto_cache=endpoint.host == "api.anthropic.com")
    return client, AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=client), profile=profile)
