"""An agent that calls a model in a tool loop. The limits are checked before each request."""

from dataclasses import dataclass, replace

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from forge.agents.endpoint import Endpoint
from forge.agents.interface import AgentReply, AgentTask, Conversation, Meter
from forge.agents.model_client import ModelClient
from forge.agents.prompt_text import well_formed
from forge.agents.tools import Tools
from forge.text.display import tokens

_MAX_REQUESTS = 200
_CUT_OFF = "The reply was cut off at `max_output_tokens`. It must be shorter; a long file needs several edits."
_DECLINED = "The reply was empty, or a refusal."


@dataclass(frozen=True)
class ModelAgent:
    role: str
    endpoint: Endpoint

    @property
    def flavor(self) -> str:
        return self.endpoint.api

    @property
    def model(self) -> str:
        return self.endpoint.model

    def converse(self, task: AgentTask, meter: Meter, tools: Tools | None) -> Conversation:
        return _Chat(self.endpoint, meter, tools).say


class _Chat:
    def __init__(self, endpoint: Endpoint, meter: Meter, tools: Tools | None) -> None:
        self._meter = meter
        self._tools = tools
        definitions = [
            ToolDefinition(name=name, description=tool.description, parameters_json_schema=tool.schema, strict=False)
            for name, tool in (tools.offered if tools else {}).items()
        ]
        self._client = ModelClient(endpoint, definitions, meter)
        self._history: list[ModelMessage] = []
        self._history_tokens = 0

    def say(self, message: str) -> AgentReply:
        parts: list[ModelRequestPart] = [UserPromptPart(message)]
        size = tokens(message)
        for _ in range(_MAX_REQUESTS):
            response = self._send(parts, size)
            text = well_formed(response.text or "")
            flaw = {"length": _CUT_OFF, "content_filter": _DECLINED}.get(response.finish_reason or "")
            if flaw or not response.tool_calls or self._tools is None:
                self._history.append(self._final_turn(response))
                return AgentReply(text, flaw or (None if text.strip() or self._meter.tools else _DECLINED))
            self._history.append(response)
            results = [(call, self._use(self._tools, call)) for call in response.tool_calls]
            parts = [ToolReturnPart(call.tool_name, result, call.tool_call_id) for call, result in results]
            size = sum(tokens(result) for _, result in results)
        detail = f"The model was still calling tools after {_MAX_REQUESTS} requests."
        raise self._meter.failure("token-limit", detail, "Ask for less at once, or use a stronger model.")

    def _send(self, parts: list[ModelRequestPart], size: int) -> ModelResponse:
        expected = self._history_tokens + size
        self._meter.check_limits(expected)
        self._history.append(ModelRequest(parts))
        response = self._client.request(self._history, expected)
        # Some servers report no usage, and the limit must apply to them too.
        written = (response.text or "") + "".join(call.args_as_json_str() for call in response.tool_calls)
        input_tokens = response.usage.input_tokens or expected
        output_tokens = response.usage.output_tokens or tokens(written)
        self._meter.input_tokens += input_tokens
        self._meter.output_tokens += output_tokens
        self._history_tokens = input_tokens + output_tokens
        return response

    def _final_turn(self, response: ModelResponse) -> ModelResponse:
        """The reply with its reasoning, which servers such as DeepSeek require in later requests.

        A call with no result, or a turn with no text, would make the next request invalid.
        """
        parts: list[ModelResponsePart] = [
            replace(part, content=well_formed(part.content))
            for part in response.parts
            if isinstance(part, ThinkingPart) or (isinstance(part, TextPart) and well_formed(part.content).strip())
        ]
        has_text = any(isinstance(part, TextPart) for part in parts)
        if self._client.endpoint.provider == "openai" and (response.tool_calls or not has_text):
            # The Responses API refuses reasoning without the item that followed it.
            parts = [TextPart(part.content) for part in parts if isinstance(part, TextPart)]
        return replace(response, parts=parts if has_text else [*parts, TextPart("(no reply)")])

    def _use(self, tools: Tools, call: ToolCallPart) -> str:
        if self._meter.seconds_left <= 0:
            raise self._meter.timeout()
        self._meter.tools[call.tool_name if call.tool_name in tools.offered else "unknown"] += 1
        return tools.use(call.tool_name, call.args_as_json_str())
