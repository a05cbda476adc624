"""Time whole processes. Each run is paired with a run of a baseline, so that a busy machine skews both."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

RUNS = 11
FORGE = str(Path(sys.executable).with_name("forge"))
FLOOR = [sys.executable, "-c", "import typer; app = typer.Typer(); app.command()(lambda: None); app([])"]
_SAMPLE_SECONDS = 0.5


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    baseline: float = 0

    @property
    def ratio(self) -> float:
        return self.seconds / self.baseline


def once(root: Path, command: Sequence[str]) -> Timing:
    """Memory is the peak of the largest process, or of the sum of all the command's processes if that is higher."""
    started, ended, sums = time.perf_counter(), threading.Event(), []
    process = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                top = psutil.Process(process.pid)
                sums.append(sum(each.memory_info().rss for each in (top, *top.children(recursive=True))))

    threading.Thread(target=sample).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return Timing(seconds, max([usage.ru_maxrss * (1 if sys.platform == "darwin" else 2**10), *sums]) / 2**20)


def paired(
    root: Path,
    command: Sequence[str],
    before: Callable[[], object] = lambda: None,
    runs: int = RUNS,
    baseline: Sequence[str] = FLOOR,
) -> Timing:
    timings, baselines = [], []
    for _ in range(runs):
        before()
        timings.append(once(root, command))
        baselines.append(once(root, baseline).seconds)
    return Timing(median(t.seconds for t in timings), max(t.megabytes for t in timings), median(baselines))
