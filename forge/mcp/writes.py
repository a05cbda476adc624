"""The tools that write. None accepts a decision, changes one, or approves a run: those are for people."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult as Result
from pydantic import Field

import forge
from forge.actions.client import Client
from forge.actions.learn.note import note as add_note
from forge.formats.markdown.document import Document
from forge.mcp.agent import Connection
from forge.mcp.questions import Node
from forge.model.errors import ForgeError
from forge.model.journal import AREAS, CATEGORIES, SEVERITIES
from forge.model.node import DECISION
from forge.queries.node_lookup import node_to_write
from forge.queries.session_lookup import current_session
from forge.text.file import TextFile
from forge.workspace import Workspace

InSession = Annotated[
    str | None, Field(description="An id or a title. By default the one you started, else the current one.")
]
Section = Annotated[str | None, Field(description="The heading of the one section to write.")]


def write_tools(agent: Connection) -> list[Callable[..., Any]]:
    def session_new(
        ctx: Context, title: Annotated[str, Field(description="What the work is about.")]
    ) -> Annotated[Result, forge.SessionState]:
        """Start a Session for a piece of work. Your later writes go to it."""

        def start(client: Client) -> forge.SessionState:
            started = Workspace._of(client).new_session(title)
            agent.adopt(started.id)
            return started

        return agent.call(ctx, start)

    def say(ctx: Context, text: str, session: InSession = None) -> Annotated[Result, forge.Recorded]:
        """Add a message to the Session: a finding, a question, or reasoning that later readers will want."""
        return agent.call(ctx, lambda client: Workspace._of(client).say(text), session)

    def decide(
        ctx: Context,
        title: Annotated[str, Field(description="The decision in one line.")],
        because: Annotated[str, Field(description="The reason.")],
        chose: Annotated[str | None, Field(description="The option taken.")] = None,
        over: Annotated[
            tuple[forge.RejectedOption | str, ...],
            Field(description="The options rejected, each with its reason. A string is `OPTION: REASON`."),
        ] = (),
        governs: Annotated[tuple[str, ...], Field(description="Globs of the code it applies to.")] = (),
        nodes: Annotated[tuple[str, ...], Field(description="The nodes it shapes; each gets a link to it.")] = (),
        supersedes: Annotated[tuple[str, ...], Field(description="Decisions to retire once it is accepted.")] = (),
        section: Section = None,
        text: Annotated[str | None, Field(description="New text for that section of the one node named.")] = None,
        anyway: Annotated[bool, Field(description="Record it even though it contradicts a decision.")] = False,
        session: InSession = None,
    ) -> Annotated[Result, forge.Decided]:
        """Propose a design decision, with the options you rejected. It is recorded as `proposed`, and only a person
        can accept it. Refused if it chooses what a decision in force rejected for the same code or node."""

        def propose(client: Client) -> forge.Decided:
            _check_node_edit(client, nodes, text)
            current = None if client.session else client.read(current_session)
            decided = Workspace._of(client).decide(
                title,
                because,
                chose=chose,
                over=over,
                supersedes=supersedes,
                governs=governs,
                status="proposed",
                nodes=nodes,
                section=section,
                text=text,
                anyway=anyway,
            )
            if not client.session and not (current and current.session.id == decided.session):
                agent.adopt(decided.session)  # it started one
            return decided

        return agent.call(ctx, propose, session)

    def node_write(
        ctx: Context,
        node: Node,
        text: Annotated[str, Field(description="Markdown: the section's text, or else the whole body.")],
        section: Section = None,
        base: Annotated[str | None, Field(description="The `revision` from `node_show`, if the node exists.")] = None,
        session: InSession = None,
    ) -> Annotated[Result, forge.Recorded]:
        """Create a node, or bring one up to date. Not for Decisions: use `decide`. With `base`, an edit that someone
        made meanwhile is merged, or refuses yours."""

        def write(client: Client) -> forge.Recorded:
            _check_node_edit(client, [node], text)
            return Workspace._of(client).write_node(node, section=section, text=text, base=base)

        return agent.call(ctx, write, session)

    def note(
        ctx: Context,
        category: Annotated[str, Field(json_schema_extra={"enum": list(CATEGORIES)})],
        text: str,
        area: Annotated[str | None, Field(description=f"One of {', '.join(AREAS)}.")] = None,
        severity: Annotated[str | None, Field(description=f"One of {', '.join(SEVERITIES)}.")] = None,
        evidence: Annotated[tuple[str, ...], Field(description="Paths, commands or commits that show it.")] = (),
        related: Annotated[tuple[str, ...], Field(description="The ids of earlier turns it bears on.")] = (),
        session: InSession = None,
    ) -> Annotated[Result, forge.Recorded]:
        """Write a journal entry, such as an error you met or a lesson you drew. Retrospectives are made of these."""

        def write(client: Client) -> forge.Recorded:
            return client.write("note", lambda r: add_note(r, category, text, area, severity, evidence, related), text)

        return agent.call(ctx, write, session)

    return [session_new, say, decide, node_write, note]


def _check_node_edit(client: Client, names: Sequence[str], text: str | None) -> None:
    """A Decision's text can accept it, and any node's frontmatter can retire one."""
    if text and Document(TextFile(text)).header.fields:
        hint = "Send the markdown below the frontmatter; the node keeps the fields it has."
        raise ForgeError("forbidden", "The text starts with frontmatter, which an agent cannot write.", hint)
    folders, paths = client.read(lambda project: (project.folders, [node_to_write(project, name) for name in names]))
    for path in paths:
        if folders.type_of(path) == DECISION:
            hint = "Propose a new one with `decide`, naming any that it should replace in `supersedes`."
            raise ForgeError("forbidden", f"{path} is a Decision, which an agent cannot write directly.", hint)
