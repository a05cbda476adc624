"""Codex rollouts: `{timestamp, type, payload}` rows, or bare items below a header in the oldest releases."""

import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from forge.formats.transcripts.error_classes import API_ERROR, COMMAND_FAILED
from forge.formats.transcripts.rows import BrokenRow, Row, count, moment, table, text_of, word
from forge.formats.transcripts.transcript import Transcript

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "token_usage_record")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})", re.MULTILINE)
_NOT_RUN = re.compile(
    r"failed in sandbox|execution error|(?:exec|exec_command|write_stdin|apply_patch verification) failed"
    r"|failed to parse function arguments|unsupported call|command timed out|[\w ]{0,20}(?:rejected|aborted) by user"
)
# Text that Codex itself inserts into user messages.
_NOT_TYPED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:\w+_(?:context|instructions|notification)|turn_aborted|skill"
    r"|user_shell_command|user_action|recommended_plugins)>)"
)
_REQUEST = "## My request for Codex:"
_OUTCOMES = {
    "task_started": "unfinished",
    "turn_started": "unfinished",
    "task_complete": "completed",
    "turn_complete": "completed",
    "turn_aborted": "interrupted",
}
_MAX_COPY_GAP = timedelta(seconds=1)  # a fork copies its parent's rows at once; a model takes longer to answer


class CodexReader:
    @staticmethod
    def recognise(row: Row) -> tuple[str, str] | None:
        if row.get("type") in _ENVELOPES and isinstance(row.get("payload"), dict):
            return "codex", word(row["payload"].get("id")) if row["type"] == "session_meta" else ""
        is_old_header = "type" not in row and {"id", "timestamp"} <= row.keys() and row.keys() & {"instructions", "git"}
        return ("codex", word(row["id"])) if is_old_header else None

    def __init__(self, transcript: Transcript, conversation: str) -> None:
        self._transcript = transcript
        self._conversation = conversation
        self._total = (0, 0)
        self._last_count = ("", (0, 0))  # the position and tokens of the latest `token_count` event
        self._has_records = False
        self._copying_at: datetime | None = None
        self._first_own_ordinal = 0
        self._has_header = False
        self._unpaired: dict[bool, tuple[str, int]] = {}

    def read(self, row: Row, position: str) -> None:
        kind, payload = word(row.get("type")), table(row.get("payload"))
        if (kind in _ENVELOPES and not payload) or not (kind or "record_type" in row or self.recognise(row)):
            raise BrokenRow
        at = moment(row.get("timestamp"))
        self._transcript.move_to(self._conversation, at)
        if kind == "session_meta":
            self._header(payload, at)
        elif self._is_inherited(row, at):
            self._request_tokens(table(payload.get("info")))
        elif kind == "token_usage_record":
            self._usage_record(payload, position)
        elif kind == "event_msg":
            self._event(payload, position)
        elif kind == "response_item" or "payload" not in row:
            self._item(payload or row, position)

    def _header(self, meta: Row, at: datetime | None) -> None:
        if self._has_header:
            return
        self._has_header = True
        self._first_own_ordinal = count(meta.get("subagent_history_start_ordinal"))
        spawned = table(table(meta.get("source")).get("subagent")).get("thread_spawn")
        if (meta.get("forked_from_id") or spawned) and not meta.get("history_base"):
            self._copying_at = at

    def _is_inherited(self, row: Row, at: datetime | None) -> bool:
        """Whether the row was copied from the parent conversation to the start of a fork's or a sub-agent's file."""
        if self._first_own_ordinal and "ordinal" in row:
            return count(row["ordinal"]) < self._first_own_ordinal
        if self._copying_at and at:
            self._copying_at = max(self._copying_at, at) if at - self._copying_at < _MAX_COPY_GAP else None
        return self._copying_at is not None

    def _request_tokens(self, info: Row) -> tuple[int, int]:
        """The tokens used by one request. The running total can reset, and is repeated when only rate limits change."""
        last, total = _tokens(info.get("last_token_usage")), _tokens(info.get("total_token_usage"))
        if not any(total):
            return last
        before, self._total = self._total, total
        if total == before:
            return 0, 0
        if any(last):
            return last
        return total if total[0] < before[0] else (total[0] - before[0], max(total[1] - before[1], 0))

    def _usage_record(self, record: Row, position: str) -> None:
        """`token_count` events repeat these rows, so they are ignored from the first record on."""
        tokens = _tokens(record.get("usage"))
        if any(tokens):
            counted_at, counted = self._last_count
            key = counted_at if tokens == counted else word(record.get("response_id")) or position
            self._transcript.used(key, *tokens)
            self._has_records = True

    def _event(self, event: Row, position: str) -> None:
        transcript, kind = self._transcript, word(event.get("type"))
        if kind == "token_count":
            if not self._has_records and any(tokens := self._request_tokens(table(event.get("info")))):
                self._last_count = position, tokens
                transcript.used(position, *tokens)
        elif kind in ("user_message", "agent_message"):
            self._message("event", position, word(event.get("message")), kind == "agent_message", event)
        elif kind == "error" or (kind in _OUTCOMES and event.get("error")):
            transcript.failed(position, json.dumps(event.get("error") or event.get("message")), API_ERROR, "The model")
            transcript.part.outcome = "failed"
        elif kind in _OUTCOMES:
            if (transcript.part.outcome, _OUTCOMES[kind]) != ("failed", "completed"):
                transcript.part.outcome = _OUTCOMES[kind]
        elif kind == "mcp_tool_call_end":
            result = table(event.get("result"))
            error = result.get("Err") or _mcp_error(result.get("Ok"))
            self._mcp_call(word(event.get("call_id")) or position, table(event.get("invocation")), error)
        elif kind == "item_completed":
            self._completed(table(event.get("item")), position)

    def _completed(self, item: Row, position: str) -> None:
        """Calls that a script made through the `exec` tool appear only in these events."""
        key = word(item.get("id")) or position
        if item.get("type") == "McpToolCall":
            self._mcp_call(key, item, item.get("error") or _mcp_error(item.get("result")))
        elif item.get("type") == "CommandExecution" and item.get("exit_code") and not self._transcript.tool_of(key):
            output = word(item.get("aggregated_output")) or word(item.get("stderr")) or word(item.get("stdout"))
            self._transcript.failed(key, output, COMMAND_FAILED, "exec")

    def _mcp_call(self, key: str, call: Row, error: Any) -> None:
        self._transcript.called(key, f"mcp__{word(call.get('server'))}__{word(call.get('tool'))}")
        if error:
            self._transcript.failed(key, str(error))

    def _item(self, item: Row, position: str) -> None:
        transcript, kind = self._transcript, word(item.get("type"))
        key = word(item.get("call_id")) or word(item.get("id")) or position
        if kind == "message" and item.get("role") in ("user", "assistant"):
            content = item.get("content")
            if isinstance(content, list):
                content = [block for block in content if not _NOT_TYPED.match(word(table(block).get("text")))]
            self._message("item", position, text_of(content), item["role"] == "assistant", item)
        elif kind.endswith("_call"):
            transcript.called(key, _tool_name(item) or kind.removesuffix("_call"))
            transcript.part.outcome = "unfinished"
        elif kind.endswith("_call_output"):
            self._output(key, item.get("output"))

    def _output(self, key: str, output: Any) -> None:
        if word(output).startswith("{") and '"exit_code"' in output:
            with suppress(ValueError, RecursionError):
                output = json.loads(output)
        wrapped = table(output)
        text = text_of(wrapped.get("output") or wrapped.get("content") or output)
        code = table(wrapped.get("metadata")).get("exit_code")
        # Search only the lines above the output, because the command itself may print the same words.
        if code is None and (stated := _EXIT_CODE.search(text[:500].partition("Output:")[0])):
            code = int(stated[1])
        if code and type(code) is int:
            self._transcript.failed(key, f"{text}\nexit code {code}")
        elif code is None and (_NOT_RUN.match(text) or wrapped.get("success") is False):
            self._transcript.failed(key, text)

    def _message(self, layer: str, position: str, text: str, by_agent: bool, row: Row) -> None:
        """Record a message once. It may appear as an item, as an event, or as both in either order."""
        text = (text if by_agent else text.rpartition(_REQUEST)[2]).strip()
        if not text or _NOT_TYPED.match(text):
            return
        words = hash("".join(re.sub(r"</?image\b[^>]{0,200}>", "", text[:2000]).split())[:200])
        earlier = self._unpaired.pop(by_agent, None)
        if earlier is None or earlier[0] == layer or earlier[1] != words:
            self._unpaired[by_agent] = (layer, words)
            self._transcript.said(position, text, by_agent)
        self._transcript.part.outcome = "completed" if by_agent and row.get("phase") != "commentary" else "unfinished"


def _tokens(usage: Any) -> tuple[int, int]:
    return count(table(usage).get("input_tokens")), count(table(usage).get("output_tokens"))


def _tool_name(call: Row) -> str:
    name, namespace = word(call.get("name")), word(call.get("namespace"))
    is_mcp = namespace.startswith("mcp__") and not name.startswith(namespace)
    return f"{namespace.rstrip('_')}__{name.lstrip('_')}" if is_mcp else name


def _mcp_error(result: Any) -> str | None:
    return text_of(result.get("content")) or "failed" if table(result).get("isError") else None
