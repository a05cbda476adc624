"""`why`, `search` and `context`."""

from typing import Annotated

import typer

import forge
from forge.cli import screen
from forge.cli.arguments import NodeType
from forge.cli.invocation import NOTHING_FOUND, show, text_argument, workspace
from forge.text.display import one_line

Limit = Annotated[int, typer.Option(metavar="N", help="Show at most this many.")]
_QUOTE_LENGTH = 600


def why(question: Annotated[list[str], typer.Argument(metavar="QUESTION|PATH")], limit: Limit = 3) -> None:
    """Find the decisions that explain a question, a node or code.

    Answers are quoted from the record, best first. If there is no clear answer, Forge says so and shows the closest.

    Examples:
      forge why "why NATS over Redis Streams"
      forge why 为什么用消息队列
      forge why src/events/bus.py
    """
    result = workspace().why(text_argument(" ".join(question)), limit=limit)
    show(result, _print_why, 0 if result.answers else NOTHING_FOUND)


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    type: NodeType = None,
    status: Annotated[str | None, typer.Option(metavar="S", help="Only nodes with this status.")] = None,
    limit: Limit = 20,
) -> None:
    """Find the nodes and turns that contain every word.

    The query is plain text, with no special syntax. `--type turn` searches only the conversation.

    Examples:
      forge search 队列
      forge search "token expiry" --type Architecture
    """
    result = workspace().search(text_argument(" ".join(query)), type=type, status=status, limit=limit)
    show(result, _print_search, 0 if result.hits else NOTHING_FOUND)


def context(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help="Code, folders or nodes. By default, all.")
    ] = None,
    query: Annotated[str | None, typer.Option(metavar="Q", help="Also include nodes relevant to this task.")] = None,
    budget: Annotated[int, typer.Option(metavar="TOKENS", help="The maximum size of the output.")] = 4000,
) -> None:
    """Print the decisions in force for code, as markdown for a prompt.

    Includes decisions with their rejected options, open risks, and related nodes.

    Examples:
      forge context src/events --query "retry failed deliveries" --budget 2000
    """
    result = workspace().context(paths or (), query=query, budget=budget)
    if not result.nodes:
        screen.notice("Nothing fits that budget." if result.omitted else "Nothing on record is relevant to that.")
    show(result, lambda context: screen.block(context.text, indent=""))


def _print_why(result: "forge.Why") -> None:
    if not result.confident:
        closest = " These are the closest:" if result.answers else ""
        screen.line(screen.yellow(f"Nothing on record {'clearly ' * bool(closest)}answers that."), closest)
    for number, answer in enumerate(result.answers):
        if number or not result.confident:
            screen.line()
        _print_answer(answer)
    if result.see_also:
        screen.line("\nIt is mentioned here:")
        _print_hits(result.see_also)


def _print_answer(answer: "forge.Answer") -> None:
    screen.line(screen.bold(answer.title), "  " * bool(answer.status), screen.status(answer.status))
    quoted = [answer.because or "", *(rejected.reason or "" for rejected in answer.over)]
    is_repeat = answer.turn or answer.excerpt == answer.title or any(q[:40] in answer.excerpt for q in quoted if q)
    decided = [
        answer.date,
        answer.actor and f"by {answer.actor}",
        answer.session and f"in “{answer.session_title}”",
    ]
    screen.fields(
        [
            *(("Superseded by", screen.yellow(path)) for path in answer.superseded_by),
            ("Chose", screen.green(one_line(answer.chose or "", _QUOTE_LENGTH))),
            ("Because", one_line(answer.because or "", _QUOTE_LENGTH)),
            *(
                ("Rejected", one_line(": ".join(filter(None, (r.option, r.reason))), _QUOTE_LENGTH))
                for r in answer.over
            ),
            ("Excerpt", None if is_repeat else answer.excerpt),
            ("Decided", " ".join(filter(None, decided))),
            *(("" if n else "Discussion", f"{said.actor}: {said.text}") for n, said in enumerate(answer.discussion)),
            ("Record", screen.cyan(answer.path)),
        ]
    )


def _print_search(result: "forge.SearchResult") -> None:
    if not result.hits:
        screen.line("Nothing contains all of those words. Try fewer words, or ask `forge why`.")
    _print_hits(result.hits)


def _print_hits(hits: "list[forge.Hit]") -> None:
    for hit in hits:
        screen.line(
            screen.bold(hit.title),
            "  ",
            screen.cyan(hit.path),
            screen.dim(f"  {hit.turn}" if hit.turn else ""),
        )
        screen.fields([("", hit.excerpt)], indent="")
