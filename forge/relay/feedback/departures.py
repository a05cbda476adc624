"""Where a run's code departs from a decision, by the agent's own word or by the guard. Each becomes a proposal."""

from forge.actions.recording.turns import Recording
from forge.index.project import Project
from forge.model.node import DECISION
from forge.model.session import Actor
from forge.model.turn_data import Departure, TurnKind
from forge.queries.guard.changes import ChangedFile, additions, conflicts_of, source_lines
from forge.relay.run_state import Run
from forge.scribe.drafts import Finding, propose_all
from forge.store import branches
from forge.text.display import one_line
from forge.text.names import is_chinese
from forge.text.quotes import bare


def base_of(project: Project) -> str | None:
    """The commit where the branch left the default branch, as the pull request sees it."""
    repo = project.repo
    bases = [base for tip in branches.default_branch_tips(repo) if (base := branches.merge_base(repo, tip, "HEAD"))]
    return next((base for base in bases if all(branches.merge_base(repo, base, o) == o for o in bases)), None)


def code_paths(run: Run) -> list[str]:
    return list(dict.fromkeys(write.path for turn in run.turns(TurnKind.CODE) for write in turn.writes))


def departures(project: Project, run: Run) -> list[Departure]:
    """The agent's last list counts. An empty one does only if that attempt changed a file."""
    stated: list[Departure] = []
    for turn in run.code_steps:
        listed = turn.data.get("report", {}).get("departures")
        if listed or (listed is not None and turn.data.get("files")):
            stated = listed or []
    base, repo = base_of(project), project.repo

    def lines(commit: str | None, path: str) -> list[str]:
        return source_lines(repo.blob(commit, path)) if commit else []

    files = [ChangedFile(path, lines(base, path), lines("HEAD", path)) for path in code_paths(run)]
    found = {
        conflict.decision: Departure(
            decision=conflict.decision,
            chose=conflict.option,
            because=f"{conflict.path}:{conflict.line} adds `{conflict.quote}`. The Code agent gave no reason.",
        )
        for conflict in conflicts_of(project, additions(files))[0]
    }
    for departure in stated:
        found.pop(departure["decision"] or "", None)
    return [*stated, *found.values()]


def propose_departures(recording: Recording, run: Run) -> None:
    """Each is proposed once for a decision, however the agent words it in later rounds."""
    project, session = recording.project, recording.use_session(any_status=True)
    own = [turn for turn in session.turns if turn.kind == TurnKind.DECISION and turn.actor == "code"]
    titles = {bare(turn.text.partition("\n")[0]) for turn in own}
    findings = []
    for departure in departures(project, run):
        old = project.nodes.get(departure["decision"] or "")
        what = f"“{one_line(old.title, 120)}”" if old else one_line(departure["chose"] or departure["because"], 120)
        title = (
            f"偏离决策：{what}"
            if is_chinese(run.requirement)
            else f"Depart from {what}"
            if old
            else f"Departure: {what}"
        )
        if bare(title) not in titles:
            titles.add(bare(title))
            replaced = [old.path] if old else []
            findings.append(
                Finding(DECISION, title, departure["because"], chose=departure["chose"] or None, supersedes=replaced)
            )
    recording.actor = Actor("code", agent=True)
    if propose_all(recording, findings):
        recording.commit("propose what the code does differently")
