"""What differs between Claude Code, Codex, Cursor and Gemini CLI: their files, events and replies."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from forge.queries.arguments import one_of


class Moment(Enum):
    START = auto()
    PROMPT = auto()
    BEFORE_EDIT = auto()
    AFTER_EDIT = auto()  # only for clients that take no context before an edit
    COMPACT = auto()  # only for clients that do not start again after a compaction
    STOP = auto()


class CodingAgent(NamedTuple):
    name: str
    events: Mapping[str, Moment]
    edit_tools: str  # a hook's matcher
    hooks_file: str
    mcp_file: str
    instructions_file: str
    next: str  # what the user must still do

    @property
    def takes_context_before_edits(self) -> bool:
        return Moment.AFTER_EDIT not in self.events.values()


_CLAUDE_EVENTS = {
    "SessionStart": Moment.START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_EDIT,
    "Stop": Moment.STOP,
}
_CURSOR_EVENTS = {
    "sessionStart": Moment.START,
    "preToolUse": Moment.BEFORE_EDIT,
    "postToolUse": Moment.AFTER_EDIT,
    "preCompact": Moment.COMPACT,
    "stop": Moment.STOP,
}
_GEMINI_EVENTS = {
    "SessionStart": Moment.START,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_EDIT,
    "AfterTool": Moment.AFTER_EDIT,
    "PreCompress": Moment.COMPACT,
    "AfterAgent": Moment.STOP,
}
CODING_AGENTS = {
    agent.name: agent
    for agent in (
        CodingAgent(
            *("claude", _CLAUDE_EVENTS, "Edit|Write|MultiEdit|NotebookEdit"),
            *(".claude/settings.json", ".mcp.json", "CLAUDE.md"),
            next="Restart Claude Code, and approve the `forge` MCP server when it asks.",
        ),
        CodingAgent(
            *("codex", _CLAUDE_EVENTS, "apply_patch"),
            *(".codex/hooks.json", ".codex/config.toml", "AGENTS.md"),
            next="In Codex, trust this project, then trust the new hooks with /hooks.",
        ),
        CodingAgent(
            *("cursor", _CURSOR_EVENTS, "Write"),
            *(".cursor/hooks.json", ".cursor/mcp.json", "AGENTS.md"),
            next="In Cursor's settings, enable the `forge` MCP server.",
        ),
        CodingAgent(
            *("gemini", _GEMINI_EVENTS, "^(write_file|replace)$"),
            *(".gemini/settings.json", ".gemini/settings.json", "GEMINI.md"),
            next="Restart Gemini CLI in the repository's root, and trust this folder.",
        ),
    )
}


class Advice(NamedTuple):
    text: str
    stops: bool = False  # stop the edit, or keep the agent from finishing


def coding_agent(name: str) -> CodingAgent:
    return CODING_AGENTS[one_of("coding agent", name, list(CODING_AGENTS))]


def reply_for(agent: CodingAgent, event: str, advice: Advice) -> dict[str, Any]:
    """A reply never allows an edit, since that would skip the client's own permission prompt."""
    text, is_end = advice.text, agent.events[event] == Moment.STOP
    if agent.name == "cursor":
        if advice.stops and not is_end:
            return {"permission": "deny", "agent_message": text, "user_message": text.partition("\n")[0]}
        return {"followup_message" if is_end else "additional_context": text}
    if not advice.stops:
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
    if agent.name == "gemini" or is_end:
        return {"decision": "deny" if agent.name == "gemini" else "block", "reason": text}
    denial = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": denial}
