"""Kill writers at random moments, and run many at once: no acknowledged turn may be lost, doubled or half there.

Run as `python -m benchmarks.durability [KILLS]`.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from forge import Workspace

NODE = "ontology/Architecture/shared.md"
# Each turn writes a Decision, a section of the shared node, and the Session.
_WRITER = f"""
import sys
from forge import Workspace
import forge.actions.decisions.decide, forge.actions.recording.file_changes, forge.store.recovery
import filelock, markdown_it, frontmatter
workspace = Workspace(session="Shared")
print("ready", flush=True)
for number in range(int(sys.argv[2])):
    mark = f"{{sys.argv[1]}}n{{number}}"
    print(workspace.decide(mark, "test", nodes=["{NODE}"], section=mark, text=f"by {{mark}}").turn, flush=True)
"""


def git(root: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=root, check=True, capture_output=True, text=True).stdout


def prepare(root: Path) -> Workspace:
    workspace = Workspace.create(root)
    for setting in (("user.name", "Benchmark"), ("user.email", "benchmark@example.com"), ("gc.auto", "0")):
        git(root, "config", *setting)
    workspace.new_session("Shared")
    workspace.write_node(NODE, text="Shared by every writer.")
    return workspace


def start_writer(root: Path, name: str, turns: int) -> "subprocess.Popen[str]":
    command = [sys.executable, "-c", _WRITER, name, str(turns)]
    return subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True, start_new_session=True)


def faults(workspace: Workspace, acknowledged: list[str]) -> list[str]:
    """What is wrong, once a write has had the chance to tidy up."""
    root = workspace.root
    session = workspace.session("Shared")
    made = [turn for turn in session.turns if turn.kind == "decision"]
    file = (root / session.path).read_text("utf-8")
    marks = sorted(turn.text.split()[0] for turn in made)
    lines = (root / NODE).read_text("utf-8").splitlines()
    found = [f"lost: {turn}" for turn in set(acknowledged) - {turn.id for turn in made}]
    found += [f"doubled: {turn.id}" for turn in made if file.count(f"forge:end {turn.id}") != 1]
    if marks != sorted(line[3:] for line in lines if line.startswith("by ")):
        found.append("the node and the turns disagree")
    if marks != sorted(node.title for node in workspace.nodes(type="Decision").nodes):
        found.append("the Decisions and the turns disagree")
    return found + [f"not committed: {line}" for line in git(root, "status", "--porcelain").splitlines()]


def kills(root: Path, count: int, seed: int = 1) -> tuple[Counter[str], list[str]]:
    """Half the kills take Forge alone, so that its Git lives on; half take Git too."""
    workspace, chance = prepare(root), random.Random(seed)
    outcomes: Counter[str] = Counter()
    acknowledged: list[str] = []
    found: list[str] = []
    journal = root / ".git/forge/state/journal"
    for number in range(count):
        writer = start_writer(root, f"k{number}", 1000)
        assert writer.stdout
        writer.stdout.readline()
        # Most of a write is spent before it touches anything, so most kills are aimed from the moment it does.
        while number % 4 and not journal.exists() and writer.poll() is None:
            time.sleep(0.0002)
        time.sleep(chance.uniform(0, 0.02 if number % 4 else 0.2))
        (os.killpg if chance.random() < 0.5 else os.kill)(writer.pid, signal.SIGKILL)
        acknowledged += writer.communicate()[0].split()
        seen = {turn.id for turn in workspace.session("Shared").turns}
        notices: list[str] = []
        Workspace(root, session="Shared", on_notice=notices.append).say(f"after kill {number}")
        told = " ".join(notices)
        outcomes["undone" if "undone" in told else "finished" if "after all" in told else "nothing to recover"] += 1
        found += [
            f"a read saw {turn}, which was undone" for turn in seen - {t.id for t in workspace.session("Shared").turns}
        ]
        found += faults(workspace, acknowledged)
    return outcomes, found


def crowd(root: Path, writers: int, turns_each: int) -> tuple[int, list[str]]:
    workspace = prepare(root)
    running = [start_writer(root, f"w{number}", turns_each) for number in range(writers)]
    acknowledged = [turn for writer in running for turn in writer.communicate()[0].split()[1:]]
    return len(acknowledged), faults(workspace, acknowledged)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("kills:", *kills(Path(scratch, "kills"), int(sys.argv[1]) if sys.argv[1:] else 200))
        print("turns by 8 writers:", *crowd(Path(scratch, "crowd"), 8, 25))
