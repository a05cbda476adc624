"""A scripted model server on loopback that speaks OpenAI's chat completions and responses, and Anthropic's messages.

Import the `model_server` fixture into a test module, then:

    model_server.script(Say({"verdict": "pass"}), Status(429), Use("write_file", path="a.py", content=""), Hang())
    personal_config.write_text(model_server.config("anthropic"))

Each request takes the next step. A step may also be a function from the `Request` to a step.
"""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Say:
    text: object  # anything but a string is sent as JSON
    finish: str = "stop"  # or "length", "refusal", "tools"
    tokens: tuple | None = (100, 20)  # input and output; None for a server that reports no usage
    calls: list = field(default_factory=list)  # each a tool's name and its arguments
    reasoning: str = ""


class Use(Say):
    def __init__(self, tool, **arguments):
        super().__init__("", "tools", calls=[(tool, arguments)])


@dataclass
class Status:
    code: int
    message: str = "Scripted failure"
    headers: dict = field(default_factory=lambda: {"retry-after": "0.001"})


@dataclass
class Raw:
    body: str
    content_type: str = "application/json"


class Hang:
    """No answer until the server stops."""


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict

    @property
    def texts(self):
        """The text of each message or tool result, in order, in any protocol."""
        messages = self.body.get("messages") or self.body["input"]
        return [text for message in messages for text in _texts(message.get("content") or message.get("output"))]

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]


class ModelServer:
    def __init__(self):
        self.requests = []
        self.steps = deque()
        self.stopped = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *steps):
        self.steps.extend(steps)

    def config(self, api="openai", role="default", **settings):
        """The table of the personal config that leads here."""
        protocol = {"provider": "openai"} if api == "responses" else {"api": api}
        values = {"model": "scripted", "base_url": self.url} | protocol | settings
        return f"[agents.{role}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in values.items())

    def stop(self):
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()


@pytest.fixture
def model_server():
    server = ModelServer()
    yield server
    server.stop()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path.partition("?")[0], {k.lower(): v for k, v in self.headers.items()}, body)
        owner.requests.append(request)
        shapes = {"/v1/chat/completions": _completion, "/v1/responses": _response, "/v1/messages": _message}
        shape = shapes.get(request.path)
        if shape is None:
            step = Status(404, "No such route")
        else:
            step = owner.steps.popleft() if owner.steps else Status(400, "The script has run out")
        match step(request) if callable(step) else step:
            case Hang():
                owner.stopped.wait()
            case Raw(text, content_type):
                self._send(200, text, {"content-type": content_type})
            case Status(code, message, headers):
                self._send(code, json.dumps({"type": "error", "error": {"type": "error", "message": message}}), headers)
            case said:
                text = said.text if isinstance(said.text, str) else json.dumps(said.text, ensure_ascii=False)
                reply = shape(said, text, len(owner.requests)) | {"model": body["model"]}
                if body.get("stream"):
                    self._send(200, _completion_events(reply), {"content-type": "text/event-stream"})
                else:
                    self._send(200, json.dumps(reply), {})

    def _send(self, code, text, headers):
        data = text.encode()
        with suppress(ConnectionError):  # the client may have been killed
            self.send_response(code)
            for name, value in ({"content-type": "application/json", "content-length": len(data)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def _completion(said, text, number):
    message = {"role": "assistant", "content": text or None}
    if said.reasoning:
        message["reasoning_content"] = said.reasoning
    if said.finish == "refusal":
        message |= {"content": None, "refusal": text}
    for index, (name, arguments) in enumerate(said.calls):
        function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
        call = {"id": f"call_{number}_{index}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    finish = {"tools": "tool_calls", "refusal": "stop"}.get(said.finish, said.finish)
    choice = {"index": 0, "message": message, "finish_reason": finish}
    completion = {"id": f"chatcmpl-{number}", "object": "chat.completion", "created": 1, "choices": [choice]}
    completion["provider"] = "scripted"  # OpenRouter's client requires it
    if said.tokens:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        completion["usage"] = dict(zip(names, (*said.tokens, sum(said.tokens)), strict=True))
    return completion


def _completion_events(completion):
    [choice] = completion["choices"]
    delta = choice.pop("message")
    for index, call in enumerate(delta.get("tool_calls", ())):
        call["index"] = index
    chunk = completion | {"object": "chat.completion.chunk", "choices": [choice | {"delta": delta}]}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def _response(said, text, number):
    output = []
    if said.reasoning:
        output.append({"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": said.reasoning})
    if text:
        part = {"type": "output_text", "text": text, "annotations": []}
        content = [{"type": "refusal", "refusal": text} if said.finish == "refusal" else part]
        output.append({"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content})
    for index, (name, arguments) in enumerate(said.calls):
        ids = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
        output.append({"type": "function_call", "name": name, "arguments": json.dumps(arguments)} | ids)
    response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "status": "completed", "output": output}
    if said.finish == "length":
        response |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    if said.tokens:
        names = ("input_tokens", "output_tokens", "total_tokens")
        response["usage"] = dict(zip(names, (*said.tokens, sum(said.tokens)), strict=True))
    return response


def _message(said, text, number):
    content = [{"type": "thinking", "thinking": said.reasoning, "signature": "signed"}] if said.reasoning else []
    content += [{"type": "text", "text": text}] if text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(said.calls)
    ]
    reasons = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal", "tools": "tool_use"}
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": reasons[said.finish],
        "stop_sequence": None,
        "usage": dict(zip(("input_tokens", "output_tokens"), said.tokens or (0, 0), strict=True)),
    }


def _texts(content):
    if isinstance(content, str):
        return [content]
    return [text for block in content or () for text in _texts(block.get("text") or block.get("content"))]
