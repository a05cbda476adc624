"""What the record says of lines that turns wrote: their decisions, stories and review comments."""

from collections.abc import Iterator
from dataclasses import replace

from forge.index.catalog.sessions import TurnEntry
from forge.index.project import Project
from forge.model.turn_data import TurnKind, place_of
from forge.queries.decisions import decisions_at
from forge.queries.why.results import COMMENT, EXCERPT_LENGTH, INFERRED, STATED, Result, node_result
from forge.text.display import one_line
from forge.text.file import split_lines

_TURNS_TO_PATCH = 30  # gates and reviews lie between the step that stored a patch and the turn that commits it


def from_turns(project: Project, path: str, numbers: range) -> Iterator[Result]:
    """For lines that a turn wrote: its decision or, for code, the review and its Session's decisions and stories."""
    if not project.sessions.has_turns or not project.provenance(path).writes:
        return
    from forge.index.provenance.attribution import attribute

    file = project.readable_text(path)
    credits = list(zip(attribute(project.provenance(path), file), file.lines, strict=False))
    writers = (
        credit.turn or _squashed_writer(project, path, credit.commit, line)
        for credit, line in credits[numbers.start - 1 : numbers.stop - 1]
    )
    for turn in {turn.id: turn for turn in writers if turn}.values():
        yield from _comments_behind(project, turn, path, numbers)
        nodes = decisions_at(project, [turn.data.get("decision", "")])
        if not project.is_node(path):
            made = [ref for at, ref in project.sessions.refs_of(turn.session_path, "decision") if at <= turn.position]
            decisions = decisions_at(project, made[::-1])
            written = (project.nodes.get(name) for _, name in project.sessions.writes_of(turn.session_path))
            stories = [node for node in dict.fromkeys(written) if node and node.type == "UserStory"]
            nodes = [*decisions[:1], *stories, *decisions[1:]]
        evidence = f"{turn.actor} wrote this line for it in the Session “{turn.session_title}” ({turn.id})"
        for node in nodes:
            yield replace(node_result(project, node), link=STATED, evidence=evidence, session=turn.session)


def _squashed_writer(project: Project, path: str, commit: str | None, line: str) -> TurnEntry | None:
    """Of the code turns that a squash put in one commit, the only one whose stored patch adds this line."""
    writers = []
    for turn, _ in project.provenance(path).writes_in(commit) if commit and line.strip() else ():
        steps = project.sessions.turns_before(turn, _TURNS_TO_PATCH) if turn.kind == TurnKind.CODE else []
        coded = max((step for step in steps if "work" in step.data), key=lambda step: step.position, default=None)
        files = (coded.data.get("patch", "") if coded else "").split("\ndiff --git ")
        if any(f"/{path}" in part.partition("\n")[0] and f"+{line}" in split_lines(part) for part in files):
            writers.append(turn)
    return writers[0] if len(writers) == 1 else None


def _comments_behind(project: Project, turn: TurnEntry, path: str, numbers: range) -> Iterator[Result]:
    """The review comments that a turn answered: the nearest on this file, then those on no file."""
    found = (project.sessions.turn(name) for name in turn.data.get("sources", ()))
    comments = [one for one in found if one and one.kind == TurnKind.COMMENT]
    comments.sort(
        key=lambda c: (c.data.get("path") != path, "check" in c.data, abs(c.data.get("line", 0) - numbers.start))
    )
    for comment in comments[:2]:
        place = place_of(comment.data)
        kind = "Failed check" if comment.data.get("check") else "Review comment"
        yield Result(
            COMMENT,
            comment.id,
            f"{kind} on {place}" if place else kind,
            one_line(comment.text, EXCERPT_LENGTH),
            author=comment.actor,
            date=comment.at[:10],
            link=STATED if comment.data.get("path") == path or len(comments) == 1 else INFERRED,
            evidence=f"{turn.actor} wrote this line in the round that answered it ({turn.id})",
            session=comment.session,
        )
