"""`why`, `search` and `context`."""

from typing import Annotated

import typer

import forge
from forge.cli import invocation, screen
from forge.cli.arguments import NodeType
from forge.cli.invocation import NOTHING_FOUND, show, text_argument, workspace
from forge.text.display import one_line

Limit = Annotated[int, typer.Option(metavar="N", help="Show at most this many.")]
Kinds = Annotated[
    list[str] | None, typer.Option("--kind", metavar="K", help="decision, node, doc, commit or all. Repeatable.")
]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Only from this day, month or year on.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Only up to the end of this day, month or year.")]
_QUOTE_LENGTH = 600


def why(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION|PATH")],
    limit: Limit = 3,
    kinds: Kinds = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Find what explains a question, a file or a line.

    Decisions, nodes, docs and commit messages are ranked in one list and quoted. It needs no setup.
    If there is no clear answer, Forge says so and shows the closest.

    Examples:
      forge why "why is the upgrade timeout 20 minutes"
      forge why 为什么用消息队列 --kind decision --since 2025
      forge why src/events
      forge why src/events/bus.py:42
    """
    text = text_argument(" ".join(question))
    result = workspace().why(text, limit=limit, kinds=kinds or (), since=since, until=until)
    # Programs written for the first release read `answers`, and expect 1 when it is empty.
    is_found = result.answers if invocation.options.json and not kinds else result.results
    show(result, _print_why, 0 if is_found else NOTHING_FOUND)


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    type: NodeType = None,
    status: Annotated[str | None, typer.Option(metavar="S", help="Only nodes with this status.")] = None,
    limit: Limit = 20,
    kinds: Kinds = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Find the nodes and turns that contain every word.

    The query is plain text, with no special syntax. `--type turn` searches only the conversation.
    Docs and commit messages are searched when --kind names them.

    Examples:
      forge search 队列
      forge search "token expiry" --type Architecture
      forge search timeout --kind commit --since 2025-06
    """
    text = text_argument(" ".join(query))
    result = workspace().search(
        text, type=type, status=status, limit=limit, kinds=kinds or (), since=since, until=until
    )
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


def _print_why(why: "forge.Why") -> None:
    is_about_code = any(result.link for result in why.results)
    if not why.answered:
        verdict = "states why this code is so" if is_about_code else f"{'clearly ' * bool(why.results)}answers that"
        screen.line(screen.yellow(f"Nothing on record {verdict}."), " These are the closest:" * bool(why.results))
    answers = {answer.path: answer for answer in why.answers}
    shown = {result.ref for result in why.results}
    for number, result in enumerate(why.results):
        if number or not why.answered:
            screen.line()
        link = result.link and f"{result.link}: {result.evidence}"
        if answer := answers.get(result.ref):
            _print_answer(answer, link)
            for successor in (answers[path] for path in answer.superseded_by if path in answers.keys() - shown):
                screen.line()
                _print_answer(successor, None)
        else:
            _print_result(result, link)
    if mentions := [hit for hit in why.see_also if hit.turn or hit.path not in shown]:
        screen.line("\nIt is mentioned here:")
        _print_hits(mentions)


def _print_result(result: "forge.Result", link: str | None) -> None:
    screen.line(screen.bold(result.title), "  " * bool(result.status), screen.status(result.status))
    source = _place(result.ref[:12] if result.kind == "commit" else result.ref, result.line)
    screen.fields(
        [
            ("Reverted", result.reverted_by and screen.yellow(f"by {result.reverted_by[:12]}")),
            ("Says", None if result.excerpt == result.title else result.excerpt),
            ("Link", link),
            ("Date", " by ".join(filter(None, (result.date, result.author)))),
            ("Record" if result.kind == "decision" else result.kind.title(), screen.cyan(source)),
        ]
    )


def _print_answer(answer: "forge.Answer", link: str | None) -> None:
    status = "superseded" if answer.superseded_by else answer.status
    screen.line(screen.bold(answer.title), "  " * bool(status), screen.status(status))
    quoted = [answer.because or "", *(rejected.reason or "" for rejected in answer.over)]
    is_repeat = answer.turn or answer.excerpt == answer.title or any(q[:40] in answer.excerpt for q in quoted if q)
    decided = [
        answer.date,
        answer.actor and f"by {answer.actor}",
        answer.session and f"in “{answer.session_title}”",
    ]
    chose = one_line(answer.chose or "", _QUOTE_LENGTH)
    is_turned_down = answer.status == "rejected"
    screen.fields(
        [
            *(("Superseded by", screen.yellow(path)) for path in answer.superseded_by),
            ("Turned down", chose or answer.title) if is_turned_down else ("Chose", screen.green(chose)),
            ("Its argument" if is_turned_down else "Because", one_line(answer.because or "", _QUOTE_LENGTH)),
            *(
                (
                    "Proposed over" if is_turned_down else "Rejected",
                    one_line(r.with_reason(), _QUOTE_LENGTH),
                )
                for r in answer.over
            ),
            ("Excerpt", None if is_repeat else answer.excerpt),
            ("Link", link),
            ("Proposed" if is_turned_down else "Decided", " ".join(filter(None, decided))),
            *(("" if n else "Discussion", f"{said.actor}: {said.text}") for n, said in enumerate(answer.discussion)),
            ("Record", screen.cyan(answer.path)),
        ]
    )


def _place(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line and "#" not in path else path


def _print_search(result: "forge.SearchResult") -> None:
    if not result.hits:
        screen.line("Nothing contains all of those words. Try fewer words, or ask `forge why`.")
    _print_hits(result.hits)


def _print_hits(hits: "list[forge.Hit]") -> None:
    for hit in hits:
        screen.line(
            screen.bold(hit.title),
            "  ",
            screen.cyan(_place(hit.path or (hit.commit or "")[:12], hit.line)),
            screen.dim(f"  {hit.turn}" if hit.turn else ""),
        )
        screen.fields([("", hit.excerpt)], indent="")
