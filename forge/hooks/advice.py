"""What to tell a coding agent at each moment. Silence is the usual answer. Facts are stated, and no orders given."""

import re
from collections.abc import Iterable, Iterator

from forge.hooks.clients import Advice
from forge.hooks.memory import Memory
from forge.index.project import Project
from forge.model.node import DECISION, Node
from forge.queries.decisions import decisions_at, decisions_on
from forge.queries.guard.changes import ChangedFile, additions, conflicts_of
from forge.queries.guard.findings import GuardConflict
from forge.queries.session_lookup import current_session, statuses
from forge.store.files import ignored
from forge.text.display import listed, one_line, tokens
from forge.text.globs import covers_everything
from forge.text.redaction import redact

_START_TOKENS = 400
_MORE_TOKENS = 280  # for a prompt or an edit
_PROMPT_LENGTH = 4000
_SUPERSEDING = (
    "If that decision no longer holds, Forge's `decide` tool (or `forge decide --on-accept`) proposes a new one, "
    "with `supersedes` set to its path. A person then accepts or rejects it."
)


def at_start(project: Project, memory: Memory) -> str:
    """The rules for the whole repository, and the current Session."""
    wide = [scope.source for scope in project.nodes.scopes() if covers_everything(scope.glob)]
    rules = [node for path in wide for node in decisions_at(project, [path]) or decisions_on(project, path)]
    lines = _briefly(project, memory, ((node, "") for node in rules), _START_TOKENS)
    lines = ["The team's rules for this whole repository, from Forge:", *lines] if lines else []
    found = current_session(project)
    if found and statuses(project, [found.session]) == ["active"]:
        session, goal = found.session, found.session.goal
        lines.append(f"The current Forge Session is “{one_line(session.title, 100)}” ({session.id}).")
        lines += [f"Its goal: {one_line(goal.text, 200)}"] if goal else []
    return "\n".join(lines)


def on_prompt(project: Project, memory: Memory, prompt: str) -> str:
    from forge.queries.guard.intent import clauses
    from forge.queries.guard.plans import conflicts_in, is_clearly_about, related_decisions
    from forge.search.query import subject_terms
    from forge.search.text_index import TextIndex, with_text_index

    # `gemini -p` puts the start hook's own text before the prompt.
    prompt = re.sub(r"(?s)\A<hook_context>.*?</hook_context>", "", prompt)[:_PROMPT_LENGTH]
    words = subject_terms(prompt)

    def find(index: TextIndex) -> list[tuple[Node, str]]:
        found = decisions_at(project, [c.decision for c in conflicts_in(project, index, prompt, list(clauses(prompt)))])
        found += [node for node, _ in related_decisions(project, index, prompt) if is_clearly_about(node, words)][:2]
        return [(node, "") for node in found]

    lines = _briefly(project, memory, with_text_index(project, find), _MORE_TOKENS)
    return "\n".join(["Decisions on record in Forge that bear on this request:", *lines]) if lines else ""


def before_edit(project: Project, memory: Memory, files: list[ChangedFile]) -> Advice:
    """A rejected option stops one edit in a conversation. After that, it gets one warning for each file."""
    files = [file for file in files if not project.is_record(file.path)]
    found = conflicts_of(project, additions(files))[0]
    skipped = ignored(project.repo, [conflict.path or "" for conflict in found])
    conflicts = [c for c in found if c.path not in skipped and memory.add("warned", f"{conflict_key(c)} {c.path}")]
    warnings = [f"{conflict.path} would gain `{conflict.quote}`. {rejection(conflict)}" for conflict in conflicts]
    if project.settings.hooks_block and sum(memory.add("stopped", conflict_key(conflict)) for conflict in conflicts):
        opening = "Forge stopped this edit: it brings back a rejected option."
        again = "This stop happens once: the same edit goes through if it is made again."
        return Advice("\n".join([opening, *warnings, _SUPERSEDING, again]), stops=True)
    lines = [*warnings, _SUPERSEDING * bool(warnings), for_files(project, memory, files)]
    return Advice("\n".join(filter(None, lines)))


def for_files(project: Project, memory: Memory, files: list[ChangedFile]) -> str:
    """The decisions for files that this conversation touches for the first time."""
    paths = [file.path for file in files if not (project.is_record(file.path) or project.is_node(file.path))]
    paths = [path for path in paths if memory.add("touched", path)]
    if not paths:
        return ""
    from forge.queries.why.code_links import links_by_path

    links = [link for found in links_by_path(project, paths, quickly=True).values() for link in found]
    stated = [(link.decision, "") for link in links if link.link == "stated"]
    inferred = [
        (link.decision, f"This link is only inferred: {link.evidence}.") for link in links if link.link != "stated"
    ]
    lines = _briefly(project, memory, [*stated, *inferred[:1]], _MORE_TOKENS)
    return "\n".join([f"Decisions on record in Forge for {listed(paths, 3)}:", *lines]) if lines else ""


def _briefly(project: Project, memory: Memory, found: Iterable[tuple[Node, str]], budget: int) -> list[str]:
    """A line for each decision in force that has not been mentioned yet, with its remark, as far as the budget goes."""
    lines: list[str] = []
    left_out = set()
    for node, remark in found:
        if node.type == DECISION and project.nodes.is_in_force(node) and node.path not in memory.all("said"):
            line = redact(" ".join(filter(None, [*_facts(node), remark])))
            if lines and tokens("\n".join([*lines, line])) > budget:
                left_out.add(node.path)
            else:
                memory.add("said", node.path)
                lines.append(line)
    return lines + [f"Forge's `context` tool has {len(left_out)} more."] * bool(left_out)


def _facts(node: Node) -> Iterator[str]:
    yield f"- “{one_line(node.title, 100)}” ({node.path})."
    if node.chose and node.chose not in node.title:
        yield f"Chose: {one_line(node.chose, 80).rstrip('.')}."
    if node.because:
        yield f"Because: {one_line(node.because, 140).rstrip('.')}."
    if node.over:
        yield f"Rejected: {'; '.join(one_line(rejected.option, 50) for rejected in node.over[:6])}."


def rejection(conflict: GuardConflict) -> str:
    reason = f": {one_line(conflict.reason, 400)}" if conflict.reason else "."
    return f"The decision “{one_line(conflict.title, 100)}” ({conflict.decision}) rejected {conflict.option}{reason}"


def conflict_key(conflict: GuardConflict) -> str:
    return f"{conflict.decision} {conflict.option}"
