"""The read-only tools. Each docstring is the tool description that the agent sees."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult as Result
from pydantic import Field

import forge
from forge.mcp.agent import Connection

Node = Annotated[str, Field(description="A node, such as `Architecture/auth.md` or `ADR-12`.")]
File = Annotated[str, Field(description="A node, or any file's path in the repository.")]
Kinds = Annotated[tuple[str, ...], Field(description="Any of decision, node, doc, commit and all.")]
Date = Annotated[str | None, Field(description="A day, a month or a year, such as 2026-03-01.")]
Session = Annotated[str | None, Field(description="An id or a title; by default the one you write to.")]


def question_tools(agent: Connection) -> list[Callable[..., Any]]:
    def context(
        ctx: Context,
        paths: Annotated[tuple[str, ...], Field(description="The files or folders you will change.")] = (),
        query: Annotated[str | None, Field(description="The task, in a few words.")] = None,
        budget: Annotated[int, Field(description="The maximum number of tokens to return.", ge=1)] = 4000,
    ) -> Annotated[Result, forge.Context]:
        """Call this before you change code. Gives the decisions in force for it, the options the team has already
        rejected, and the open risks, as markdown."""
        return agent.call(ctx, lambda workspace: workspace.context(paths, query=query, budget=budget))

    def why(
        ctx: Context,
        question: Annotated[str, Field(description="A question in any language, a path, or `PATH:LINE`.")],
        limit: Annotated[int, Field(ge=1)] = 3,
        kinds: Kinds = (),
        since: Date = None,
        until: Date = None,
    ) -> Annotated[Result, forge.Why]:
        """Why something is the way it is. `results` quotes decisions, nodes, docs and commit messages, best first.
        `answers` gives the decisions in full, with what was rejected and why. When `answered` is false these are only
        the closest matches, so do not invent a reason."""
        return agent.call(
            ctx, lambda workspace: workspace.why(question, limit=limit, kinds=kinds, since=since, until=until)
        )

    def guard(
        ctx: Context,
        plan: Annotated[str | None, Field(description="What you mean to do, in a sentence or two.")] = None,
        base: Annotated[str | None, Field(description="Instead, check what the work since this revision adds.")] = None,
        staged: Annotated[bool, Field(description="Instead, check what the staged changes add.")] = False,
    ) -> Annotated[Result, forge.Guarded]:
        """Call this before you add a dependency or change a design. `conflicts` are options that the team has
        rejected: do not go on with one unless a person agrees. Read `related` and judge those yourself."""
        return agent.call(ctx, lambda workspace: workspace.guard(plan, base=base, staged=staged))

    def who_wrote(ctx: Context, path: File) -> Annotated[Result, forge.WhoWrote]:
        """Call this to learn who last wrote a file: its Session, turn and decision, and any later hand edits."""
        return agent.call(ctx, lambda workspace: workspace.who_wrote(path))

    def search(
        ctx: Context,
        query: str,
        type: Annotated[str | None, Field(description="A node type, such as Decision or Risk; or `turn`.")] = None,
        status: Annotated[str | None, Field(description="Such as accepted, proposed or draft.")] = None,
        limit: Annotated[int, Field(ge=1)] = 20,
        kinds: Kinds = (),
        since: Date = None,
        until: Date = None,
    ) -> Annotated[Result, forge.SearchResult]:
        """Find the nodes and Session turns that contain every word of the query, and the docs and commits if `kinds`
        names them. For a question, use `why`."""
        return agent.call(
            ctx,
            lambda workspace: workspace.search(
                query, type=type, status=status, limit=limit, kinds=kinds, since=since, until=until
            ),
        )

    def impact(ctx: Context, node: Node) -> Annotated[Result, forge.Impact]:
        """Call this before you change a node: the nodes, Sessions, pull requests and code that it would affect."""
        return agent.call(ctx, lambda workspace: workspace.impact(node))

    def blame(ctx: Context, node: Node) -> Annotated[Result, forge.Blame]:
        """Call this to trace one line of a node. Gives each line with the Session, turn and decision that wrote it."""
        return agent.call(ctx, lambda workspace: workspace.blame(node))

    def node_show(ctx: Context, node: Node) -> Annotated[Result, forge.NodeCard]:
        """Call this to read a node or a decision in full. Gives the `revision` that `node_write` takes as `base`."""
        return agent.call(ctx, lambda workspace: workspace.node(node))

    def session_show(ctx: Context, session: Session = None) -> Annotated[Result, forge.SessionDetail]:
        """Call this to read the discussion that led to a decision: a Session with all its turns."""
        return agent.call(ctx, lambda workspace: workspace.session(session))

    def check(
        ctx: Context,
        base: Annotated[str | None, Field(description="A Git revision. Report only problems added since.")] = None,
    ) -> Annotated[Result, forge.Check]:
        """Find broken links, stale nodes and contradicting decisions. Call it before you finish."""
        return agent.call(ctx, lambda workspace: workspace.check(base=base))

    def history(ctx: Context, path: File) -> Annotated[Result, forge.History]:
        """Call this to see how a file came to be: every revision, newest first, with its author and Session."""
        return agent.call(ctx, lambda workspace: workspace.history(path))

    def inbox(ctx: Context) -> Annotated[Result, forge.Inbox]:
        """What waits for a person: proposals, stopped runs and stale nodes. Call it before you propose."""
        return agent.call(ctx, lambda workspace: workspace.inbox())

    def cards_needed(ctx: Context, paths: tuple[str, ...] = ()) -> Annotated[Result, forge.CardRequest]:
        """Call this when asked to write Forge's search cards. Follow its `prompt`, then call `cards_write`."""
        return agent.call(ctx, lambda workspace: workspace.card_request(paths))

    return [
        *(context, guard, why, search, who_wrote, blame, history, impact),
        *(node_show, session_show, inbox, check, cards_needed),
    ]
