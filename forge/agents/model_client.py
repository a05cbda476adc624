"""Send requests to a model, in the form that its server accepts."""

import asyncio
import re
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from forge.agents.connection import connected
from forge.agents.endpoint import Endpoint
from forge.agents.interface import Meter
from forge.agents.model_failures import request_failure
from forge.model.cancellation import POLL_SECONDS, raise_if_cancelled

_ANTHROPIC_OUTPUT_TOKENS = 16_000  # that API requires `max_tokens`
_SAFE_OUTPUT_TOKENS = 8192  # some servers refuse a request that allows more
_NEEDS_RESPONSES = re.compile(r"v1/responses|Responses ?(API|Model)|not a chat model", re.IGNORECASE)
_NEEDS_STREAM = re.compile(r"non-stream|\bstream\b|非流式", re.IGNORECASE)


class ModelClient:
    def __init__(self, endpoint: Endpoint, tools: list[ToolDefinition], meter: Meter) -> None:
        self.endpoint = endpoint
        self._tools = tools
        self._meter = meter

    def request(self, history: Sequence[ModelMessage], input_tokens: int) -> ModelResponse:
        while True:
            try:
                return asyncio.run(_unless_cancelled(self._send(history, self._settings(input_tokens))))
            except TimeoutError:
                raise self._meter.timeout() from None
            except (exceptions.ModelEmptyResponseError, exceptions.ContentFilterError):
                return ModelResponse([])
            except Exception as error:  # a malformed response body can make the SDKs raise any exception
                adapted = _adapted(self.endpoint, error)
                if adapted == self.endpoint:
                    raise request_failure(self.endpoint, error, bool(self._tools), self._meter) from None
                self.endpoint = adapted

    async def _send(self, history: Sequence[ModelMessage], settings: ModelSettings) -> ModelResponse:
        parameters = ModelRequestParameters(function_tools=self._tools)
        options: dict[str, Any] = {"model_settings": settings, "model_request_parameters": parameters}
        async with connected(self.endpoint) as model, asyncio.timeout(self._meter.seconds_left):
            if not self.endpoint.stream:
                return await model_request(model, history, instrument=False, **options)
            async with model_request_stream(model, history, instrument=False, **options) as stream:
                async for _ in stream:
                    pass
                return stream.get()

    def _settings(self, input_tokens: int) -> ModelSettings:
        endpoint = self.endpoint
        settings: dict[str, Any] = {}
        if endpoint.provider == "openai":
            settings["openai_store"] = False  # unlike chat completions, the Responses API stores replies by default
        if self._tools and endpoint.provider in ("anthropic", "openrouter"):
            settings["cache"] = True  # writing to the cache costs extra, which only a tool loop earns back
        settings |= {**endpoint.settings, "timeout": self._meter.seconds_left + 1}
        if max_tokens := _output_token_limit(endpoint, self._meter.tokens_left - input_tokens):
            settings["max_tokens"] = max_tokens
        return cast(ModelSettings, settings)


async def _unless_cancelled(request: Awaitable[ModelResponse]) -> ModelResponse:
    task = asyncio.ensure_future(request)  # `asyncio.run` cancels it if this raises
    while not task.done():
        raise_if_cancelled()
        await asyncio.wait([task], timeout=POLL_SECONDS)
    return task.result()


def _adapted(endpoint: Endpoint, error: Exception) -> Endpoint:
    """The endpoint, changed as a refusal asks. No change is ever undone, so the retries end."""
    is_client_error = isinstance(error, exceptions.ModelHTTPError) and error.status_code in (400, 404, 422)
    if not is_client_error and not isinstance(error, exceptions.ModelRequestRejectedError):
        return endpoint
    if endpoint.provider in (None, "openai-chat") and _NEEDS_RESPONSES.search(str(error)):
        return replace(endpoint, provider="openai")
    if "cache_control" in str(error):
        return replace(endpoint, settings={"cache": False, **endpoint.settings})
    return replace(endpoint, stream=True) if _NEEDS_STREAM.search(str(error)) else endpoint


def _output_token_limit(endpoint: Endpoint, tokens_left: int) -> int | None:
    max_tokens = endpoint.max_output_tokens or (_ANTHROPIC_OUTPUT_TOKENS if endpoint.api == "anthropic" else None)
    if max_tokens is None:
        return tokens_left if tokens_left < _SAFE_OUTPUT_TOKENS else None
    return min(max_tokens, tokens_left)
