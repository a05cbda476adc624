"""Claude Code: a row for each block of a message, with tool results in the user's rows."""

import re

from forge.formats.transcripts.error_classes import API_ERROR
from forge.formats.transcripts.rows import BrokenRow, Row, count, moment, table, text_of, word
from forge.formats.transcripts.transcript import Transcript

_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
_INTERRUPTED = "[Request interrupted by user"
# Text that Claude Code itself inserts into user messages.
_NOT_TYPED = re.compile(
    r"\s*(?:Caveat: The messages below"
    r"|<(?:local-command-\w+|bash-std\w+|task-notification|ide_\w+|[\w-]+-hook)>)"
)
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*)")


class ClaudeReader:
    @staticmethod
    def recognise(row: Row) -> tuple[str, str] | None:
        is_message = row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict)
        return ("claude", _session_of(row)) if is_message else None

    def __init__(self, transcript: Transcript, conversation: str) -> None:
        self._transcript = transcript
        self._conversation = conversation

    def read(self, row: Row, position: str) -> None:
        if not word(row.get("type")):
            raise BrokenRow
        row = _as_prompt(row)
        if row["type"] not in ("user", "assistant") or row.get("forkedFrom"):  # a branch repeats its parent's rows
            return
        message = table(row.get("message"))
        content = message.get("content", [] if "usage" in message else None)
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if not isinstance(blocks, list) or (blocks and not any(isinstance(block, dict) for block in blocks)):
            raise BrokenRow
        is_subagent = bool(row.get("isSidechain") or row.get("parent_tool_use_id"))
        parent = _session_of(row) or self._conversation
        ids = [row.get("uuid"), message.get("id"), *(table(block).get("tool_use_id") for block in blocks)]
        if is_subagent and any(self._transcript.has_seen(parent, word(key)) for key in ids if key):
            return  # a side chain may start with a copy of its parent's messages
        thread = parent + f"/{word(row.get('agentId'))}" * is_subagent
        self._transcript.move_to(thread, moment(row.get("timestamp")), is_subagent)
        key = word(row.get("uuid")) or position
        if row["type"] == "assistant":
            self._reply(row, key, [table(block) for block in blocks])
        elif not (row.get("isMeta") or row.get("isCompactSummary")):
            self._prompt(key, [table(block) for block in blocks], is_subagent)

    def _reply(self, row: Row, key: str, blocks: list[Row]) -> None:
        transcript, message = self._transcript, row["message"]
        text = text_of(blocks)
        if row.get("isApiErrorMessage"):
            transcript.failed(key, text, API_ERROR, "The model")
            transcript.part.outcome = "failed"
            return
        if message.get("model") == "<synthetic>":
            return
        usage = table(message.get("usage"))
        request = word(message.get("id")) or word(row.get("requestId")) or key
        transcript.used(request, sum(count(usage.get(n)) for n in _INPUT_TOKENS), count(usage.get("output_tokens")))
        transcript.said(key, text, by_agent=True)
        calls = [block for block in blocks if block.get("type") in _CALLS]
        for number, call in enumerate(calls):
            server = f"mcp__{word(call.get('server_name'))}__" * (call["type"] == "mcp_tool_use")
            transcript.called(word(call.get("id")) or f"{key}/{number}", server + word(call.get("name")))
        is_answer = text and not calls and message.get("stop_reason") != "tool_use"
        transcript.part.outcome = "completed" if is_answer else "unfinished"

    def _prompt(self, key: str, blocks: list[Row], by_agent: bool) -> None:
        transcript = self._transcript
        for result in (block for block in blocks if block.get("type") == "tool_result"):
            output = text_of(result.get("content")) if result.get("is_error") else None
            # When one of several parallel calls fails, the others are cancelled with it.
            if output is not None and not re.search("Sibling tool call errored|Cancelled: parallel", output[:100]):
                transcript.failed(word(result.get("tool_use_id")) or key, output)
            transcript.part.outcome = "unfinished"
        texts = [word(block.get("text")) for block in blocks]
        typed = "\n\n".join(
            filter(None, (_REMINDER.sub("", text).strip() for text in texts if not _NOT_TYPED.match(text)))
        )
        if typed.startswith(_INTERRUPTED):
            transcript.part.outcome = "interrupted"
        elif typed.startswith("<command-"):
            transcript.said(key, " ".join(_COMMAND.findall(typed)), by_agent)
        elif typed:
            transcript.said(key, typed, by_agent)
            transcript.part.outcome = "unfinished"


def _as_prompt(row: Row) -> Row:
    """A prompt typed while the agent was working is stored as an attachment."""
    queued = table(row.get("attachment"))
    if queued.get("type") != "queued_command" or queued.get("commandMode", "prompt") != "prompt":
        return row
    is_typed = not queued.get("isMeta") and table(queued.get("origin")).get("kind", "human") == "human"
    return row | {"type": "user", "message": {"content": queued.get("prompt")}} if is_typed else row


def _session_of(row: Row) -> str:
    return word(row.get("sessionId")) or word(row.get("session_id"))
