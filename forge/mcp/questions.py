"""The tools that read. Each docstring is what the agent is told."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult as Result
from pydantic import Field

import forge
from forge.mcp.agent import Connection
from forge.queries.provenance.blame import blame_node
from forge.workspace import Workspace

Node = Annotated[str, Field(description="A node, such as `Architecture/auth.md` or `ADR-12`.")]
File = Annotated[str, Field(description="A node, or any file's path in the repository.")]


def question_tools(agent: Connection) -> list[Callable[..., Any]]:
    def ask(context: Context, query: Callable[[Workspace], object]) -> Result:
        return agent.call(context, lambda client: query(Workspace._of(client)))

    def context(
        ctx: Context,
        paths: Annotated[tuple[str, ...], Field(description="The files or folders you will change.")] = (),
        query: Annotated[str | None, Field(description="The task, in a few words.")] = None,
        budget: Annotated[int, Field(description="The most tokens to return.", ge=1)] = 4000,
    ) -> Annotated[Result, forge.Context]:
        """Call this before you change code. Gives the decisions in force for it, the options the team has already
        rejected, and the open risks, as markdown."""
        return ask(ctx, lambda workspace: workspace.context(paths, query=query, budget=budget))

    def why(
        ctx: Context,
        question: Annotated[str, Field(description="A question in any language, or the path of a node or of code.")],
        limit: Annotated[int, Field(ge=1)] = 3,
    ) -> Annotated[Result, forge.Why]:
        """Why something is the way it is: the decisions behind it, best first, with what was chosen, what was
        rejected, and the reasons. When `confident` is false these are only the closest matches. When `answers` is
        empty nothing is on record, so do not invent a reason."""
        return ask(ctx, lambda workspace: workspace.why(question, limit=limit))

    def who_wrote(ctx: Context, path: File) -> Annotated[Result, forge.WhoWrote]:
        """The last Session, turn and decision to write a file, and the hand edits since."""
        return ask(ctx, lambda workspace: workspace.who_wrote(path))

    def search(
        ctx: Context,
        query: str,
        type: Annotated[str | None, Field(description="A node type, such as Decision or Risk; or `turn`.")] = None,
        status: Annotated[str | None, Field(description="Such as accepted, proposed or draft.")] = None,
        limit: Annotated[int, Field(ge=1)] = 20,
    ) -> Annotated[Result, forge.SearchResult]:
        """Find the nodes and Session turns that hold every word of the query. For a question, use `why`."""
        return ask(ctx, lambda workspace: workspace.search(query, type=type, status=status, limit=limit))

    def impact(ctx: Context, node: Node) -> Annotated[Result, forge.Impact]:
        """What a change to a node would reach: other nodes, Sessions, pull requests and code, each with its route."""
        return ask(ctx, lambda workspace: workspace.impact(node))

    def blame(ctx: Context, node: Node) -> Annotated[Result, forge.Blame]:
        """Each line of a node, with the Session, turn and decision that wrote it."""
        return agent.call(ctx, lambda client: client.read(lambda project: blame_node(project, node)))

    def node_show(ctx: Context, node: Node) -> Annotated[Result, forge.NodeCard]:
        """A node's whole text, status, links and backlinks, and the `revision` that `node_write` takes as `base`."""
        return ask(ctx, lambda workspace: workspace.node(node))

    def session_show(
        ctx: Context,
        session: Annotated[str | None, Field(description="An id or a title; by default the one you write to.")] = None,
    ) -> Annotated[Result, forge.SessionDetail]:
        """A Session with all its turns: the talk that led to its decisions."""
        return ask(ctx, lambda workspace: workspace.session(session))

    def check(
        ctx: Context,
        base: Annotated[str | None, Field(description="A Git revision: give only the problems new since.")] = None,
    ) -> Annotated[Result, forge.Check]:
        """Find broken links, stale nodes and contradicting decisions. Call it before you finish."""
        return ask(ctx, lambda workspace: workspace.check(base=base))

    return [context, why, who_wrote, search, impact, blame, node_show, session_show, check]
