"""Share large builds among processes, one for each core.

`multiprocessing` does not fit. Forking is unsafe in a process with threads, and spawning runs the caller's main script
again and imports from the current folder, which is a repository that may hold anything.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")
_MOST_WORKERS = 6  # each one costs 30 to 60 MB


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def in_batches(work: Callable[[T], R], items: Iterable[T], size: int) -> Iterator[R]:
    """`map` for many small items. A batch of `size` items should take about as long as starting Python does."""
    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, size)), [])
    return chain.from_iterable(in_workers(partial(_mapped, work), batches))


def in_workers(work: Callable[[T], R], tasks: Iterable[T], here: Callable[[T], R] | None = None) -> Iterator[R]:
    """`map`, in other processes if there are several tasks. `work`, the tasks and the results must be picklable.

    A task that fails in a worker is done again in this process, so errors are raised here as usual. In this process,
    `here` takes the place of `work`.
    """
    local = here or work
    remaining = iter(tasks)
    first = list(islice(remaining, worker_count()))
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def ask(task: T) -> R:
        worker = idle.get()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((work, task), worker.stdin)
            worker.stdin.flush()
            return cast(R, pickle.load(worker.stdout))
        except BaseException:  # unread output must not be taken for the next task's result
            worker.kill()
            worker.stdout.close()
            raise
        finally:
            idle.put(worker)

    def result(task: T, answer: Future[R]) -> R:
        return local(task) if answer.exception() else answer.result()

    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(worker_count()))
        with suppress(OSError):  # no more processes can be started
            for _ in first if len(first) > 1 else ():
                idle.put(stack.enter_context(_worker()))
        if idle.empty():
            yield from map(local, chain(first, remaining))
            return
        waiting: deque[tuple[T, Future[R]]] = deque()
        for task in chain(first, remaining):
            waiting.append((task, threads.submit(ask, task)))
            if len(waiting) > 2 * len(first):
                yield result(*waiting.popleft())
        while waiting:
            yield result(*waiting.popleft())


def _mapped(work: Callable[[T], R], batch: list[T]) -> list[R]:
    return list(map(work, batch))


@contextmanager
def _worker() -> Iterator[subprocess.Popen[bytes]]:
    """A process that imports from the same places as this one. If this one is killed, it ends after its task."""
    start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
    command = [sys.executable, "-P", "-c", start, *map(str, sys.path)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        with suppress(OSError), process:  # closes the pipes and waits
            pass


def serve() -> None:
    """A worker's loop. Any error ends the process, and so does the end of its input."""
    gc.set_threshold(100_000)  # builds allocate much and free little
    while True:
        work, task = pickle.load(sys.stdin.buffer)
        sys.stdout.buffer.write(pickle.dumps(work(task)))
        sys.stdout.buffer.flush()
