"""Build an agent's briefing: the run so far, and the nodes and decisions in force in the repository."""

import re
import shlex
from collections.abc import Iterator

from forge.index.project import Project
from forge.model.node import DECISION
from forge.model.session import Turn
from forge.model.turn_data import TurnKind, place_of
from forge.queries.ask.context import context
from forge.relay import gates, pending_code
from forge.relay.driver import Attempt
from forge.relay.feedback.departures import base_of
from forge.relay.plan_nodes import plan_nodes
from forge.relay.prompting import Briefing, NodeText, PromptMessage
from forge.relay.protected_files import gate_globs
from forge.relay.run_state import Run
from forge.relay.workflows.model import Step
from forge.search.terms import terms
from forge.store import worktrees
from forge.store.changes import differing
from forge.text.redaction import redact

_CONTEXT_TOKENS = 4000
_MAX_MESSAGES = 40
_MAX_EXCERPTS = 12
_EXCERPT_CHARACTERS = 2500
_MANIFESTS = ("pyproject.toml", "package.json", "go.mod", "Cargo.toml", "pom.xml", "Gemfile", "requirements.txt")
_SOURCE = r"[^.].*\.(?:py|[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|cpp|h|sql|vue)"
_VERDICT_LABELS = {"rejected": "rejecting the plan", "approved": "approving", "degraded": "accepting fewer reviews"}


def briefing(project: Project, attempt: Attempt) -> Briefing:
    run = attempt.run
    nodes = [(node, NodeText(node.path, project.readable_text(node.path).text)) for node in plan_nodes(project, run)]
    # Only the Architect needs to see a decision that was rejected.
    nodes = [(node, text) for node, text in nodes if node.status != "rejected" or attempt.step.role == "architect"]
    stories = [text for node, text in nodes if node.type == "UserStory"]
    design = [text for node, text in nodes if node.type not in ("UserStory", DECISION)]
    steps = attempt.driver.workflow.gates
    commands = [command for step in steps if (command := gates.command_of(project, step))]
    files = [path for path in project.files.tracked() if not project.is_record(path)]
    of_commands = [glob for command in commands for glob in gate_globs(command, set(files))]
    gate, review = _last_step(run, "gate"), _last_step(run, "review")
    return Briefing(
        requirement=run.requirement,
        conversation=list(_conversation(run))[-_MAX_MESSAGES:],
        stories=stories or _read_only_result(run, "pm"),
        decisions=[text for node, text in nodes if node.type == DECISION],
        design=design or _read_only_result(run, "architect"),
        context=_context(project, run),
        files=files,
        excerpts=_excerpts(project, attempt, files, stories),
        gate_commands=[shlex.join(command) for command in commands],
        protected=[*(glob for step in steps for glob in step.protect), *of_commands],
        gate_output=gate.text if gate and not (gate.data.get("ok") and run.open_comments) else "",
        findings=review.data.get("findings", []) if review and not review.data.get("ok") else (),
        diff=(pending_code.patch_of(project.repo, run) or b"").decode(errors="replace"),
        instructions=attempt.step.instructions,
        comments=[_comment(turn) for turn in run.open_comments],
        submitted=_submitted(project, run),
        summary="\n\n".join(turn.text for turn in run.turns(TurnKind.CODE)),
        may_redesign=design_step(attempt) is not None,
    )


def design_step(attempt: Attempt) -> Step | None:
    """The Architect's step, if the open comments have not been through it yet."""
    run, step = attempt.run, attempt.driver.workflow.writing_step("architect")
    if step is None or not run.open_comments:
        return None
    later = run.since[run.since.index(run.open_comments[-1]) :]
    return None if any(turn.data.get("step") == step.id for turn in later) else step


def _comment(turn: Turn) -> PromptMessage:
    speaker = f"the failed check “{turn.actor}”" if turn.data.get("check") else turn.actor
    return PromptMessage(", at ".join(filter(None, (speaker, place_of(turn.data)))), turn.text)


def _submitted(project: Project, run: Run) -> str:
    """Includes reviewers' own commits."""
    if not run.turns(TurnKind.CODE) or not (base := base_of(project)):
        return ""
    paths = sorted(path for path in differing(project.repo, base, "HEAD") if not project.is_record(path))
    return worktrees.patch_between(project.repo, base, "HEAD", paths[:200]).decode(errors="replace") if paths else ""


def _conversation(run: Run) -> Iterator[PromptMessage]:
    """People's messages from the whole Session, plus this run's approval comments, questions and notes for agents."""
    for turn in run.session.effective_turns:
        is_own = turn.data.get("run") == run.id
        if turn.kind == TurnKind.MESSAGE:
            yield PromptMessage(turn.actor, turn.text)
        elif is_own and turn.kind == TurnKind.COMMENT and not turn.data.get("check") and turn not in run.open_comments:
            yield PromptMessage(f"{_comment(turn).speaker}, in an earlier review", turn.text)
        elif is_own and turn.kind == TurnKind.APPROVAL and turn.data.get("worded"):
            yield PromptMessage(
                f"{turn.actor}, {_VERDICT_LABELS.get(turn.data.get('verdict', ''), 'answering')}", turn.text
            )
        elif is_own and turn.kind == TurnKind.STEP and (questions := turn.data.get("questions", [])):
            yield PromptMessage("The PM, asking", "\n".join(questions))
        elif is_own and turn.kind == TurnKind.STEP and turn.data.get("restart") and turn.data.get("role"):
            yield PromptMessage("The Code agent, asking for a new design", turn.text)
        elif is_own and turn.kind == TurnKind.NOTE and turn.data.get("for_agent"):
            yield PromptMessage("Forge, about an earlier attempt", turn.text)


def _read_only_result(run: Run, role: str) -> list[NodeText]:
    """A read-only step writes no nodes, so its result is only in the Session."""
    replies = [turn for turn in run.turns(TurnKind.AGENT) if turn.actor == role and turn.data.get("read_only")]
    return [NodeText(f"From the {role} agent", replies[-1].text)] if replies else []


def _excerpts(project: Project, attempt: Attempt, files: list[str], stories: list[NodeText]) -> list[NodeText]:
    """The README; for the Architect also the manifests, then sources whose names share words with the stories."""
    paths = [path for path in files if re.fullmatch(r"(?i)readme(?:\.\w+)?", path)]
    if attempt.step.role == "architect":
        story_terms = set(terms(" ".join([attempt.run.requirement, *(story.text for story in stories)])))
        sources = [path for path in files if re.fullmatch(_SOURCE, path)]
        paths += [path for path in files if path in _MANIFESTS]
        paths += sorted(sources, key=lambda path: (-len(story_terms.intersection(terms(path))), path.count("/")))
    starts = ((path, redact(project.readable_text(path).text)[:_EXCERPT_CHARACTERS]) for path in paths[:_MAX_EXCERPTS])
    return [NodeText(path, text) for path, text in starts if text.strip()]


def _last_step(run: Run, kind: str) -> Turn | None:
    return next((turn for turn in reversed(run.turns(TurnKind.STEP)) if turn.data.get("step_kind") == kind), None)


def _context(project: Project, run: Run) -> str:
    """All the context if it fits, because a search may miss a binding decision. Otherwise, the search results."""
    own = plan_nodes(project, run)  # shown in full already
    paths = [node.path for node in own]
    everything = context(project, [], None, _CONTEXT_TOKENS, paths)
    if not everything.omitted:
        return everything.text
    query = " ".join([run.requirement[:1000], *(node.title for node in own)])
    return context(project, [], query, _CONTEXT_TOKENS, paths).text or everything.text
