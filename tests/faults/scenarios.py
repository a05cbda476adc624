"""Operations with several Git steps. Each scenario prepares `repo` and returns the command and what must hold after."""

from collections.abc import Callable
from typing import NamedTuple

from tests.agent_logs import prompt, reply, write_rows
from tests.relay.crew import GOOD, REQUIREMENT, Crew
from tests.sandbox import Sandbox

NODE = "ontology/Architecture/alert.md"
_TEXT = "# Alert\n\n## Limit\n\nOver 10.\n\n## Channel\n\nMail.\n\n## Time\n\nAt nine.\n"
RESOLVED = _TEXT.replace("Over 10.", "Over 65.")


class Scenario(NamedTuple):
    command: tuple[str, ...]
    verify: Callable[[Sandbox], None]


def sync_fast_forward(repo, team):
    other = _pair(repo, team)
    _add_code_and_decision(other)
    return _sync(repo, other, {"app.py": "theirs"})


def sync_merge(repo, team):
    other = _pair(repo, team)
    _add_code_and_decision(other)
    other.workspace.write_node(NODE, section="Time", text="At ten.")
    repo.workspace.write_node(NODE, section="Limit", text="Over 70.")
    repo.commit(files={"mine.py": "mine\n"})
    expected = _sync(repo, other, {"app.py": "theirs", "mine.py": "mine", NODE: "Over 70."}, also={NODE: "At ten."})
    _leave_uncommitted_work(repo)
    return expected._replace(verify=lambda clone: (expected.verify(clone), _assert_uncommitted_work(clone)))


def sync_conflict(repo, team):
    other = _pair(repo, team)
    _add_code_and_decision(other)
    for clone, limit in ((other, 60), (repo, 70)):
        clone.workspace.write_node(NODE, section="Limit", text=f"Over {limit}.")
    return _sync(repo, other, {"app.py": "theirs", NODE: "Over 65."})


def sync_after_resolving(repo, team):
    scenario = sync_conflict(repo, team)
    assert repo.workspace.sync().conflicts == [NODE]
    repo.write(NODE, RESOLVED)
    return scenario


def sync_after_squash(repo, team):
    other = _pair(repo, team)
    repo.workspace.new_session("Topic", branch=True)
    repo.workspace.write_node(NODE, section="Limit", text="Over 50.")
    repo.workspace.sync()
    team.squash("forge/topic")
    other.workspace.sync()
    _add_code_and_decision(other)
    repo.workspace.write_node(NODE, section="Limit", text="Over 60.")
    return _sync(repo, other, {"app.py": "theirs", NODE: "Over 60."}, branch="forge/topic")


def new_session_on_a_branch(repo, team):
    _pair(repo, team)
    _leave_uncommitted_work(repo)

    def verify(clone):
        assert clone.git("branch", "--show-current").startswith("forge/topic")
        assert clone.workspace.session().title == "Topic"
        assert "Topic" not in clone.git("log", "main")
        _assert_uncommitted_work(clone)

    return Scenario(("session", "new", "Topic", "--branch"), verify)


def land_code(repo, team):
    """The run has passed its gate, and waits only because a file of the user's was in the way."""
    crew = Crew(repo, repo.root.parent.parent / "crew")
    crew.workflow("steps:\n  implement: {kind: agent, role: code}\n  test: {kind: gate}\n")
    repo.write("alert.py", "in the way\n")
    assert repo.json("run", REQUIREMENT, "--workflow", "own", "--yes", "--no-pr", code=3)["waits_for"] == "changes"
    (repo.root / "alert.py").unlink()
    _leave_uncommitted_work(repo)

    def verify(clone):
        assert clone.git("show", "HEAD:alert.py") == GOOD["write"]["alert.py"].strip()
        assert len(crew.turns("code", clone)) == 1
        _assert_uncommitted_work(clone)

    return Scenario(("run",), verify)


def import_adrs(repo, team):
    folder = repo.root.parent.parent / "records"
    folder.mkdir()
    for number in (1, 2):
        (folder / f"000{number}-choice.md").write_text(f"# {number}. Choice\n\n## Status\n\nAccepted\n")

    def verify(clone):
        assert len(clone.git("ls-tree", "-r", "HEAD", "ontology").splitlines()) == 2

    return Scenario(("import", "adr", str(folder)), verify)


def import_minutes(repo, team):
    repo.workspace.new_session("Cost alerts")
    file = repo.root.parent.parent / "minutes.txt"
    file.write_text("PM: Warn us daily\nArchitect: By mail\n")

    def verify(clone):
        said = [turn.text for turn in clone.workspace.session().turns]
        assert (said.count("Warn us daily"), said.count("By mail")) == (1, 1)

    return Scenario(("import", "minutes", str(file)), verify)


def import_workplans(repo, team):
    folder = repo.root.parent.parent / "plans"
    folder.mkdir()
    for name in ("a", "b"):
        task = f"## Task\n\n```task\nid: {name}1\nstatus: todo\n```\n"
        (folder / f"{name}.md").write_text(f"---\ntype: workplan\nid: {name}\n---\n\n# Plan {name}\n\n{task}")

    def verify(clone):
        assert [task["id"] for task in clone.json("task", "list")["tasks"]] == ["a1", "b1"]

    return Scenario(("import", "workplan", str(folder)), verify)


def import_transcript(repo, team):
    file = write_rows(repo.root.parent.parent / "log.jsonl", [prompt(1, "Add an alert"), reply(2, "Done.")])

    def verify(clone):
        (session,) = [s for s in clone.workspace.sessions().sessions if s.title.startswith("Claude")]
        assert [turn.kind for turn in clone.workspace.session(session.id).turns].count("transcript") == 1

    return Scenario(("import", "transcript", str(file)), verify)


SCENARIOS = [
    *(sync_fast_forward, sync_merge, sync_conflict, sync_after_resolving, sync_after_squash),
    *(new_session_on_a_branch, land_code, import_adrs, import_minutes, import_workplans, import_transcript),
]


def _pair(repo, team):
    """A second clone, in the same Session."""
    repo.commit(files={NODE: _TEXT})
    repo.workspace.new_session("Cost alerts")
    repo.workspace.sync()
    other = team.clone("other")
    other.workspace.use_session("Cost alerts")
    return other


def _add_code_and_decision(clone):
    clone.commit(files={"app.py": "theirs\n"})
    clone.workspace.say("In the shared Session")
    clone.workspace.new_session("Queue")
    clone.workspace.decide("Use NATS", "Consumers replay")


def _sync(repo, other, contents, also=None, branch="main"):
    """Afterwards the remote has both sides' commits and turns, and these files hold these texts."""
    other.workspace.sync()
    commits, turns = [repo.head, other.head], _turns(repo, "HEAD") | _turns(other, "HEAD")

    def verify(clone):
        remote = Sandbox(clone.root.parent / "remote.git")
        assert remote.git("rev-parse", branch) == clone.head
        assert set(commits) <= set(remote.git("rev-list", branch).split())
        assert turns <= _turns(remote, branch)
        assert "use-nats" in remote.git("ls-tree", "-r", branch)
        for path, text in [*contents.items(), *(also or {}).items()]:
            assert text in remote.git("show", f"{branch}:{path}")

    return Scenario(("sync",), verify)


def _turns(repo, revision):
    return set(repo.git("grep", "-h", "-o", "forge:end turn_[0-9a-z]*", revision, "--", "sessions").splitlines())


def _leave_uncommitted_work(repo):
    repo.write("draft.py", "staged\n")
    repo.git("add", "draft.py")
    repo.write("draft.py", "edited again\n")
    repo.write("README.md", "unstaged\n")


def _assert_uncommitted_work(repo):
    kept = (repo.git("show", ":draft.py"), repo.read("draft.py"), repo.read("README.md"))
    assert kept == ("staged", "edited again\n", "unstaged\n")
    assert "draft.py" not in repo.git("log", "--all", "--name-only")
