"""Forge's speed as ratios to baselines, on seeded repositories. Prints a markdown table.

Run as `python -m benchmarks.speed [--keep FOLDER] [PART ...]`. ripgrep and qmd are timed if they are on PATH.
"""

import argparse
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
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import forge
from benchmarks import seeded_history
from benchmarks import seeded_workspace as seeded
from benchmarks.timing import FLOOR, FORGE, RUNS, Timing, once, paired

FIRST_RELEASE = "88bfe22"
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
Rows = Iterator[tuple[str, str, Timing]]  # the work, the baseline, and the times of both


def git(root: Path, *args: str) -> None:
    subprocess.run(["git", *args], cwd=root, check=True, capture_output=True)


def fresh_clone(folder: Path, size: int, build: Callable[[Path, int], object] = seeded.build) -> Path:
    root = folder / f"{build.__module__.rpartition('_')[2]}-{size}"
    origin = root.with_suffix(".git")
    if not origin.exists():
        build(origin, size)
    shutil.rmtree(root, ignore_errors=True)
    settings = ("user.name=Benchmark", "user.email=benchmark@example.com", "gc.auto=0")
    git(folder, "clone", *(f"--config={setting}" for setting in settings), origin.name, root.name)
    time.sleep(2)  # files younger than this are read again by every query
    git(root, "status")
    return root


def forget(root: Path) -> None:
    shutil.rmtree(root / ".git/forge", ignore_errors=True)


def first_release(folder: Path) -> list[str]:
    """The command that runs the first release, which is taken from this repository's history."""
    git(Path(__file__).parents[1], "archive", f"--output={folder / 'release.tar'}", FIRST_RELEASE, "forge")
    shutil.unpack_archive(folder / "release.tar", folder / "release")
    compileall.compile_dir(folder / "release", quiet=1)
    return ["env", f"PYTHONPATH={folder / 'release'}", sys.executable, "-P", "-m", "forge"]


def cold(folder: Path) -> Rows:
    root, log = fresh_clone(folder, 10_000), ["git", "log", "--raw", "-z", "-M"]
    yield "First `who-wrote`", f"`{' '.join(log)}`", paired(root, WHO_WROTE, partial(forget, root), 3, log)
    old = once(root, [*first_release(folder), *SEARCH[1:]])
    forget(root)
    new = once(root, SEARCH)
    yield "First `search`", "Forge 0.1", new._replace(baseline=old.seconds)
    if shutil.which("qmd"):
        shutil.rmtree(folder / "qmd", ignore_errors=True)
        indexed = once(root, ["qmd", "collection", "add", str(root), "--name", "seeded"])
        yield "First `search`", "`qmd collection add`", new._replace(baseline=indexed.seconds)
        yield "`search`", "`qmd search`", paired(root, SEARCH, baseline=["qmd", *SEARCH[1:]])


def site(folder: Path) -> Rows:
    timings, sizes = [], []
    for program in (first_release(folder), [FORGE]):
        with tempfile.TemporaryDirectory() as target:
            timings.append(once(fresh_clone(folder, 1000), [*program, "site", target]))
            sizes.append(sum(file.stat().st_size for file in Path(target).rglob("*") if file.is_file()) / 2**20)
    size = f"{sizes[1]:.0f} MB against {sizes[0]:.0f} MB ({sizes[1] / sizes[0]:.2f})"
    yield f"`site`, 1,000 nodes: {size}", "Forge 0.1", timings[1]._replace(baseline=timings[0].seconds)


def history(folder: Path) -> Rows:
    short, long = (fresh_clone(folder, commits, seeded_history.build) for commits in (10_000, 100_000))
    baseline, whole = once(short, WHY), once(long, WHY)
    yield "First `why`, 100,000 commits", "10,000 commits", whole._replace(baseline=baseline.seconds)
    yield "`why`, 100,000 commits", "the floor", paired(long, WHY)
    forget(long)
    with subprocess.Popen(WHY, cwd=long, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as interrupted:
        time.sleep(whole.seconds * 0.7)
        interrupted.kill()
    yield "The rest of a build killed at 70%", "a whole build", once(long, WHY)._replace(baseline=whole.seconds)


def warm(folder: Path) -> Rows:
    small, root = fresh_clone(folder, 1000), fresh_clone(folder, 10_000)
    commands = {
        "`who-wrote`": WHO_WROTE,
        "`why`": WHY,
        "`why`, in Chinese": [FORGE, "why", f"为什么{CHINESE}"],
        "`search`": SEARCH,
        "`blame`, 200 writes": [FORGE, "blame", seeded.BUSY_NODE],
        "`impact`": [FORGE, "impact", seeded.STORY],
        "`context`": [FORGE, "context", seeded.GOVERNED_CODE],
        "The edit hook": EDIT_HOOK,
    }
    for name, command in commands.items():
        once(root, command)
        yield name, "the floor", paired(root, command)
    once(small, WHO_WROTE)
    yield "`who-wrote`", "1,000 nodes", paired(root, WHO_WROTE, baseline=[FORGE, "-C", str(small), *WHO_WROTE[1:]])
    others = [
        ("`who-wrote`", "`git log --follow`", ["git", "log", "--follow", "--", seeded.OLD_NODE]),
        ("`blame`, 200 writes", "`git blame -w`", ["git", "blame", "-w", seeded.BUSY_NODE]),
        ("`search`", "`rg -l`, one word", ["rg", "-l", ENGLISH.split()[1], "."]),
    ]
    for name, other, command in others:
        if shutil.which(command[0]):
            yield name, other, paired(root, commands[name], baseline=command)
    yield from served(root)
    yield from after_pull(root)
    yield from writes(root)


def after_pull(root: Path) -> Rows:
    """The same query runs twice after ten new commits: the second run is the baseline."""

    def pull(command: list[str]) -> None:
        git(root, "reset", "--hard", "origin/main~10")
        once(root, command)
        git(root, "merge", "--ff-only", "origin/main")
        time.sleep(2)

    for command in (WHO_WROTE, WHY, SEARCH):
        timing = paired(root, command, partial(pull, command), runs=7, baseline=command)
        yield f"`{command[1]}` after a pull of 10 commits", "its warm time", timing


def served(root: Path) -> Rows:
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
    yield "`who-wrote`, through the server", "the floor", Timing(median(times), 0, median(floors))


def writes(root: Path) -> Rows:
    once(root, [FORGE, "session", "new", "Benchmark"])
    say = [FORGE, "say", "One more thing"]
    decide = [FORGE, "decide", "Use a queue", "--because", "load", "--chose", "a queue", "--over", "polling: slow"]
    yield "`say`", "the floor", paired(root, say)
    decide += ["--node", "Architecture/node-8.md"]

    def index_the_last() -> None:
        time.sleep(2)
        once(root, SEARCH)

    yield "`decide`, with its guard, after a query", "the floor", paired(root, decide, index_the_last)
    yield "`decide`, straight after another", "the floor", paired(root, decide)
    once(root, [FORGE, "session", "use", seeded.LONG_SESSION])
    yield "`say`, in the long Session", "the floor", paired(root, say)


def shown(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def main() -> None:
    parts = {part.__name__: part for part in (cold, site, history, warm)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build the repositories here once, and keep them")
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART", help=", ".join(parts))
    options = parser.parse_args()
    compileall.compile_dir(Path(forge.__file__).parent, quiet=1)
    print("| Work | Time | Memory | Baseline | Its time | Ratio |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ |= dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(folder))
        for part in options.parts:
            for work, baseline, t in parts[part](folder):
                memory = f"{t.megabytes:.0f} MB" if t.megabytes else ""
                cells = (work, shown(t.seconds), memory, baseline, shown(t.baseline), f"{t.ratio:.2f}")
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
