"""Whole-process times and peak memory on seeded workspaces of 1,000 and 10,000 nodes.

Run as `python -m benchmarks.speed [FOLDER]`. With a FOLDER, the workspaces are built there once and kept.
Every run of a command is paired with a run of the floor, an empty Typer app, so that a busy machine skews both.
"""

import compileall
import http.client
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import forge
from benchmarks import seeded_workspace as seeded

RUNS = 11
FORGE = str(Path(sys.executable).with_name("forge"))
FLOOR = [sys.executable, "-c", "import typer; app = typer.Typer(); app.command()(lambda: None); app([])"]
_WORDS = seeded.Words(random.Random(0))
# A frequent, a middling and a rare word, as real queries mix them.
ENGLISH = " ".join(_WORDS.english[rank] for rank in (30, 200, 1500))
CHINESE = "".join(_WORDS.chinese[rank] for rank in (30, 200, 1500))
WHO_WROTE = [FORGE, "who-wrote", seeded.OLD_NODE]
SEARCH = [FORGE, "search", " ".join(ENGLISH.split()[:2])]
WHY = [FORGE, "why", f"why {ENGLISH}"]
_EDIT = {"file_path": seeded.GOVERNED_CODE, "content": "import json"}
_EVENT = json.dumps({"hook_event_name": "PreToolUse", "session_id": "%s", "tool_name": "Write", "tool_input": _EDIT})
# The shell's process id makes each run a new conversation, which has the most to say.
EDIT_HOOK = ["sh", "-c", 'printf "$1" $$ | "$0" hook claude', FORGE, _EVENT]


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    floor: float = 0


def once(root: Path, command: Sequence[str]) -> Timing:
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return Timing(time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def paired(root: Path, command: Sequence[str], before: Callable[[], object] = lambda: None, runs: int = RUNS) -> Timing:
    timings, floors = [], []
    for _ in range(runs):
        before()
        floors.append(once(root, FLOOR).seconds)
        timings.append(once(root, command))
    return Timing(median(t.seconds for t in timings), max(t.megabytes for t in timings), median(floors))


def git(root: Path, *args: str) -> None:
    subprocess.run(["git", *args], cwd=root, check=True, capture_output=True)


def fresh_clone(folder: Path, nodes: int) -> Path:
    origin, root = folder / f"{nodes}.git", folder / f"{nodes}"
    if not origin.exists():
        seeded.build(origin, nodes)
    shutil.rmtree(root, ignore_errors=True)
    settings = ("user.name=Benchmark", "user.email=benchmark@example.com", "gc.auto=0")
    git(folder, "clone", *(f"--config={setting}" for setting in settings), origin.name, root.name)
    time.sleep(2)  # files younger than this are read again by every query
    git(root, "status")
    return root


def cold(root: Path) -> dict[str, Timing]:
    def forget() -> None:
        shutil.rmtree(root / ".git/forge", ignore_errors=True)

    found = {"git log --raw -z -M": paired(root, ["git", "log", "--raw", "-z", "-M"], runs=3)}
    found["first who-wrote"] = paired(root, WHO_WROTE, forget, runs=3)
    found["first search"] = paired(root, SEARCH, forget, runs=1)
    return found | {
        "stock Whoosh build": once(root, [sys.executable, str(Path(__file__).with_name("stock_whoosh.py"))])
    }


def warm(root: Path) -> dict[str, Timing]:
    commands = {
        "who-wrote": WHO_WROTE,
        "why": WHY,
        "why, in Chinese": [FORGE, "why", f"为什么{CHINESE}"],
        "search": SEARCH,
        "blame, 200 writes": [FORGE, "blame", seeded.BUSY_NODE],
        "impact": [FORGE, "impact", seeded.STORY],
        "context": [FORGE, "context", seeded.GOVERNED_CODE],
        "edit hook": EDIT_HOOK,
        "git log --follow": ["git", "log", "--follow", "--", seeded.OLD_NODE],
        "git blame": ["git", "blame", "-w", seeded.BUSY_NODE],
    }
    if shutil.which("rg"):
        commands["ripgrep"] = ["rg", "-l", ENGLISH.split()[1], "."]
    for command in commands.values():
        once(root, command)
    return {name: paired(root, command, runs=3 if command[0] == "git" else RUNS) for name, command in commands.items()}


def after_moving(root: Path) -> dict[str, Timing]:
    """Each run follows a move of HEAD by ten commits, back or forth."""
    git(root, "branch", "--force", "nearby", "main~10")
    found = {}
    for name, command in (("who-wrote", WHO_WROTE), ("why", WHY), ("search", SEARCH)):
        branches = iter(["nearby", "main"] * 5)
        found[f"{name}, after 10 commits"] = paired(
            root, command, lambda b=branches: git(root, "switch", next(b)), runs=10
        )
    return found


def served(root: Path) -> dict[str, Timing]:
    with subprocess.Popen([FORGE, "serve", "--port", "0"], cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(found[1] for line in server.stdout or () if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
            connection = http.client.HTTPConnection("127.0.0.1", int(port))
            time.sleep(2)
            times, floors = [], []
            for _ in range(3 * RUNS):
                floors.append(once(root, FLOOR).seconds)
                started = time.perf_counter()
                connection.request("GET", f"/api/v1/who-wrote?path={seeded.OLD_NODE}")
                assert b"sess_" in connection.getresponse().read()
                times.append(time.perf_counter() - started)
        finally:
            server.terminate()
    return {"who-wrote, through the server": Timing(median(times), 0, median(floors))}


def writes(root: Path) -> dict[str, Timing]:
    once(root, [FORGE, "session", "new", "Benchmark"])
    decide = [FORGE, "decide", "Use a queue", "--because", "load", "--chose", "a queue", "--over", "polling: slow"]
    found = {"say": paired(root, [FORGE, "say", "One more thing"])}
    found["decide"] = paired(root, [*decide, "--node", "Architecture/node-8.md"])
    once(root, [FORGE, "session", "use", seeded.LONG_SESSION])
    return found | {"say, in the long Session": paired(root, [FORGE, "say", "One more thing"])}


def main(folder: Path) -> None:
    compileall.compile_dir(Path(forge.__file__).parent, quiet=1)
    results = {}
    for nodes in (1000, 10_000):
        root = fresh_clone(folder, nodes)
        results[nodes] = cold(root) | warm(root) | served(root) | after_moving(root) | writes(root)
    print("| Operation | 1,000 nodes | 10,000 nodes | × floor | Peak memory |\n|---|--:|--:|--:|--:|")
    for name, large in results[10_000].items():
        ratio = f"{large.seconds / large.floor:.2f}" if large.floor else ""
        memory = f"{large.megabytes:.0f} MB" if large.megabytes else ""
        times = " | ".join(f"{timings[name].seconds * 1000:,.0f} ms" for timings in results.values())
        print(f"| {name} | {times} | {ratio} | {memory} |")
    print(f"\nFloor: {median(t.floor for t in results[10_000].values() if t.floor) * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        kept.mkdir(parents=True, exist_ok=True)
        main(kept)
