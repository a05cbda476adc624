"""The connected agent: its name, the Session it writes to, and how results are returned to it."""

import json
from collections.abc import Callable
from dataclasses import replace

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent

from forge.model.errors import ForgeError
from forge.model.json_form import to_json
from forge.text.display import one_line
from forge.workspace import Workspace

_NAME_LENGTH = 100


class Connection:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace.as_caller(replace(workspace.caller, access="mcp"), on_notice=lambda _: None)

    def switch_session(self, session: str) -> None:
        self.workspace = self.workspace.in_session(session)

    def call(
        self, context: Context, operation: Callable[[Workspace], object], session: str | None = None
    ) -> CallToolResult:
        """Return the result as `--json` prints it, followed by any notices; or the error, with its hint."""
        notices: list[str] = []
        caller = replace(self.workspace.caller, name=_name(context), session=session or self.workspace.caller.session)
        workspace = self.workspace.as_caller(caller, on_notice=notices.append)
        try:
            # A file name that is not UTF-8 cannot be encoded in JSON.
            text = json.dumps(to_json(operation(workspace)), ensure_ascii=False).encode(errors="replace").decode()
        except ForgeError as error:
            return refusal_result(error)
        blocks = [text, *(f"note: {notice}" for notice in notices)]
        # Claude Code shows the agent only the structured result.
        structured = json.loads(text) | ({"notices": notices} if notices else {})
        return CallToolResult(content=[TextContent(text=block) for block in blocks], structured_content=structured)


def refusal_result(error: ForgeError) -> CallToolResult:
    return CallToolResult(content=[TextContent(text=refusal_text(error))], is_error=True)


def refusal_text(error: ForgeError) -> str:
    return f"{error.code}: {error}".encode(errors="replace").decode()


def _name(context: Context) -> str:
    params = context.session.client_params
    return one_line(params.client_info.name if params else "", _NAME_LENGTH) or "agent"
