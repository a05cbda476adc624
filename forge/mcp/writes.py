"""The tools that write. Only people can accept or change a decision, or approve a run, so no tool does that."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult as Result
from pydantic import Field

import forge
from forge.mcp.agent import Connection
from forge.mcp.questions import Node
from forge.model.journal import AREAS, CATEGORIES, SEVERITIES
from forge.workspace import Workspace

InSession = Annotated[
    str | None, Field(description="An id or a title. By default the one you started, else the current one.")
]
_CARD = "To help people find it: `gist`, a sentence in English and one in Chinese; `asks`, questions it answers."
Section = Annotated[str | None, Field(description="The heading of the one section to write.")]


def write_tools(agent: Connection) -> list[Callable[..., Any]]:
    def session_new(
        ctx: Context, title: Annotated[str, Field(description="What the work is about.")]
    ) -> Annotated[Result, forge.SessionState]:
        """Start a Session for a piece of work. Your later writes go to it."""

        def start(workspace: Workspace) -> forge.SessionState:
            started = workspace.new_session(title)
            agent.switch_session(started.id)
            return started

        return agent.call(ctx, start)

    def say(ctx: Context, text: str, session: InSession = None) -> Annotated[Result, forge.Recorded]:
        """Add a message to the Session: a finding, a question, or reasoning that later readers will want."""
        return agent.call(ctx, lambda workspace: workspace.say(text), session)

    def decide(
        ctx: Context,
        title: Annotated[str, Field(description="The decision in one line.")],
        because: Annotated[str, Field(description="The reason.")],
        chose: Annotated[str | None, Field(description="The option chosen.")] = None,
        over: Annotated[
            tuple[forge.RejectedOption | str, ...],
            Field(description="The options rejected, each with its reason. A string is `OPTION: REASON`."),
        ] = (),
        governs: Annotated[tuple[str, ...], Field(description="Globs of the code it applies to.")] = (),
        nodes: Annotated[tuple[str, ...], Field(description="The nodes it affects; each gets a link to it.")] = (),
        supersedes: Annotated[tuple[str, ...], Field(description="Decisions to replace once it is accepted.")] = (),
        section: Section = None,
        text: Annotated[str | None, Field(description="New text for that section of the one node named.")] = None,
        anyway: Annotated[bool, Field(description="Record it even though it contradicts a decision.")] = False,
        context: Annotated[str | None, Field(description="The problem that called for a decision.")] = None,
        consequences: Annotated[tuple[str, ...], Field(description="What follows from it, good or bad.")] = (),
        on_accept: Annotated[
            bool, Field(description="Change the nodes only once it is accepted. Prefer this.")
        ] = False,
        card: Annotated[dict[str, Any] | None, Field(description=_CARD)] = None,
        session: InSession = None,
    ) -> Annotated[Result, forge.Decided]:
        """Propose a design decision, with the options you rejected. It is recorded as `proposed`, and only a person
        can accept it. Refused if it chooses an option that a decision in force rejected for the same code or node."""

        def propose(workspace: Workspace) -> forge.Decided:
            named = workspace.caller.session
            current = None if named else workspace.status().session
            decided = workspace.decide(
                title,
                because,
                chose=chose,
                over=over,
                supersedes=supersedes,
                governs=governs,
                nodes=nodes,
                section=section,
                text=text,
                anyway=anyway,
                context=context,
                consequences=consequences,
                on_accept=on_accept,
                card=card,
            )
            if not named and decided.session != current:
                agent.switch_session(decided.session)  # `decide` started a new Session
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
        """Create a node, or bring one up to date. Not for Decisions: use `decide`. With `base`, any edit made since
        that revision is merged with yours; if the two conflict, yours is refused."""
        return agent.call(
            ctx, lambda workspace: workspace.write_node(node, section=section, text=text, base=base), session
        )

    def note(
        ctx: Context,
        category: Annotated[str, Field(json_schema_extra={"enum": list(CATEGORIES)})],
        text: str,
        area: Annotated[str | None, Field(description=f"One of {', '.join(AREAS)}.")] = None,
        severity: Annotated[str | None, Field(description=f"One of {', '.join(SEVERITIES)}.")] = None,
        evidence: Annotated[tuple[str, ...], Field(description="Paths, commands or commits that show it.")] = (),
        related: Annotated[tuple[str, ...], Field(description="The ids of related earlier turns.")] = (),
        session: InSession = None,
    ) -> Annotated[Result, forge.Recorded]:
        """Write a journal entry, such as an error you hit or a lesson you learned. Retrospectives use these entries."""

        def write(workspace: Workspace) -> forge.Recorded:
            return workspace.note(category, text, area=area, severity=severity, evidence=evidence, related=related)

        return agent.call(ctx, write, session)

    def distill(ctx: Context, session: InSession = None) -> Annotated[Result, forge.Distilled]:
        """Propose the decisions that a Session's talk marks with words such as `Decision:`. Use `decide` for others."""
        return agent.call(ctx, lambda workspace: workspace.distill(use_model=False), session)

    def cards_write(
        ctx: Context,
        cards: Annotated[list[dict[str, Any]], Field(description="In the form that `cards_needed` gives.")],
    ) -> Annotated[Result, forge.Enriched]:
        """Check and commit the cards that you wrote for `cards_needed`. Repeat both while `pending` is above 0."""
        return agent.call(ctx, lambda workspace: workspace.write_cards(cards))

    return [session_new, say, decide, node_write, note, distill, cards_write]
